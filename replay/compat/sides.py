"""The two versions under judgement, and what each name of one is in the other."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ...model import Change, Entity, Enum, Key, Member, Record, Snapshot
from ...model.enums import sentinels
from ...model.renames import Renames, TypeNames, inverted


class Place(NamedTuple):
    """A member as it lies on one target, in bits from the start of the outermost record."""

    member: Member
    offset: int
    size: int


class Sides:
    def __init__(self, old: Snapshot, new: Snapshot, renames: Renames) -> None:
        self.old, self.new, self.renames = old, new, renames
        self.types = TypeNames(renames)
        self._former = inverted(renames)
        self._survivors: dict[str, set[int]] = {}
        self._sentinels: dict[int, frozenset[str]] = {}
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

    @cached_property
    def new_tags(self) -> dict[str, str]:
        """The name of the record or enum that each tag stands for."""
        return {each.tag: each.name for each in (*self.new.records.values(), *self.new.enums.values())}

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

    def sentinels(self, enum: Enum) -> frozenset[str]:
        if id(enum) not in self._sentinels:
            self._sentinels[id(enum)] = sentinels(enum)
        return self._sentinels[id(enum)]

    def real_values(self, enum: Enum) -> dict[str, int]:
        counters = self.sentinels(enum)
        return {name: value for name, value in enum.values.items() if name not in counters}

    def surviving_values(self, old: Enum) -> set[int]:
        """The values of an old enum that one of their names still has, in any enum or as a macro."""
        if old.name not in self._survivors:
            now = self._new_constants
            self._survivors[old.name] = {
                value for name, value in self.real_values(old).items() if now.get(name) == value
            }
        return self._survivors[old.name]

    @cached_property
    def _new_constants(self) -> dict[str, int | None]:
        values: dict[str, int | None] = {}
        for enum in self.new.enums.values():
            values |= enum.values
        return values | {m.name: values.get(m.alias) if m.value is None else m.value for m in self.new.macros.values()}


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
