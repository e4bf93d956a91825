"""The two versions under judgement, and what each name of one is in the other."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...model import Change, Entity, Enum, Key, Member, Record, Snapshot
from ...model.renames import Renames, TypeNames, inverted


class Place(NamedTuple):
    """A member as it lies on one target, in bits from the start of the outermost record."""

    member: Member
    offset: int
    size: int


class Sides:
    def __init__(self, old: Snapshot, new: Snapshot, renames: Renames) -> None:
        self.old, self.new = old, new
        self.types = TypeNames(renames)
        self._former = inverted(renames)
        self._places: dict[tuple[str, str], tuple[dict[str, Place], dict[str, Place]]] = {}

    @cached_property
    def targets(self) -> tuple[str, ...]:
        """Headers that declare no record or enum are the same everywhere, which one nameless target stands for."""
        found: dict[str, object] = {}
        for snapshot in (self.new, self.old):
            for record in snapshot.records.values():
                found |= record.layouts
            for enum in snapshot.enums.values():
                found |= enum.sizes
        return tuple(found) or ("",)

    def old_name(self, owner: Key) -> str:
        kind, name = owner
        return name if name in self.old.table(kind) else self._former.get(owner, name)

    def before(self, change: Change) -> Entity | None:
        """The old declaration that a change is of."""
        return self.old.table(change.owner[0]).get(self.old_name(change.owner))

    def after(self, change: Change) -> Entity | None:
        return self.new.table(change.owner[0]).get(change.owner[1])

    def records(self, change: Change) -> tuple[Record, Record]:
        """Both versions of the record whose member changed."""
        return self.old.records[self.old_name(change.owner)], self.new.records[change.owner[1]]

    def places(self, change: Change, target: str) -> tuple[dict[str, Place], dict[str, Place]]:
        """The members of both those versions, by path."""
        key = change.owner[1], target
        if key not in self._places:
            old, new = self.records(change)
            self._places[key] = dict(_places(self.old, old, target)), dict(_places(self.new, new, target))
        return self._places[key]

    def is_filler(self, change: Change) -> bool:
        """Whether the old side of a member's change only took up room."""
        return Member((change.old or {})["name"], "").is_filler

    def enums(self, change: Change) -> tuple[Enum, Enum]:
        return self.old.enums[self.old_name(change.owner)], self.new.enums[change.owner[1]]

    def new_constant(self, name: str) -> int | None:
        """The value that a name has now, as an enumerator of any enum or as a macro."""
        if macro := self.new.macros.get(name):
            return macro.value if macro.value is not None else self._enumerator(macro.alias)
        return self._enumerator(name)

    def _enumerator(self, name: str) -> int | None:
        enum = self.new.enumerators.get(name)
        return enum and enum.numbers[enum.names.index(name)]


def _places(
    snapshot: Snapshot, record: Record, target: str, path: str = "", start: int = 0
) -> Iterator[tuple[str, Place]]:
    """Every member that C code can reach by a path, inside held records too."""
    layout = record.layouts.get(target)
    for member, offset, size in zip(record.members, layout.offsets, layout.sizes, strict=True) if layout else ():
        if offset >= 0:
            yield path + member.name, Place(member, start + offset, size)
            held = snapshot.records.get(member.holds)
            if held and held is not record:
                yield from _places(snapshot, held, target, f"{path}{member.name}.", start + offset)
