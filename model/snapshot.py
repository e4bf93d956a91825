"""The IR at one version, and the edits that turn one version into another."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple, get_args

from .declarations import (
    Entity,
    Enum,
    File,
    Function,
    Index,
    Intrinsic,
    Key,
    Kind,
    Macro,
    Opcode,
    Record,
    Source,
    Typedef,
    Unread,
    Variable,
)
from .errors import StepConflictError

KINDS: tuple[Kind, ...] = get_args(Kind)


class Edit(NamedTuple):
    """One declaration, before and after; None where it does not exist. Both sides have one name."""

    old: Entity | None
    new: Entity | None

    @property
    def entity(self) -> Entity:
        either = self.new or self.old
        assert either is not None
        return either

    @property
    def key(self) -> Key:
        entity = self.entity
        return entity.kind, entity.name

    def inverse(self) -> "Edit":
        return Edit(self.new, self.old)


class Snapshot:
    """Every declaration of one version, by kind and name. Treat it as frozen: snapshots share tables."""

    def __init__(self, entities: Iterable[Entity] = ()) -> None:
        self._tables: dict[Kind, dict[str, Any]] = {kind: {} for kind in KINDS}
        for entity in entities:
            self._tables[entity.kind][entity.name] = entity

    @property
    def records(self) -> Mapping[str, Record]:
        return self._tables["record"]

    @property
    def enums(self) -> Mapping[str, Enum]:
        return self._tables["enum"]

    @property
    def typedefs(self) -> Mapping[str, Typedef]:
        return self._tables["typedef"]

    @property
    def macros(self) -> Mapping[str, Macro]:
        return self._tables["macro"]

    @property
    def functions(self) -> Mapping[str, Function]:
        return self._tables["function"]

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self._tables["variable"]

    @property
    def opcodes(self) -> Mapping[str, Opcode]:
        return self._tables["opcode"]

    @property
    def intrinsics(self) -> Mapping[str, Intrinsic]:
        return self._tables["intrinsic"]

    @property
    def indices(self) -> Mapping[str, Index]:
        return self._tables["index"]

    @property
    def sources(self) -> Mapping[str, Source]:
        return self._tables["source"]

    @property
    def files(self) -> Mapping[str, File]:
        return self._tables["file"]

    @property
    def unread(self) -> Mapping[str, Unread]:
        return self._tables["unread"]

    @cached_property
    def enumerators(self) -> Mapping[str, Enum]:
        """The enum that each enumerator belongs to."""
        return {name: enum for enum in self.enums.values() for name in enum.names}

    def table(self, kind: Kind) -> Mapping[str, Entity]:
        return self._tables[kind]

    def named(self, name: str) -> list[Entity]:
        """All that bears this name; C lets a record and a typedef share one."""
        return [table[name] for table in self._tables.values() if name in table]

    def doubts(self, name: str) -> Unread | None:
        """Why the presence or absence of this name proves nothing here, if so."""
        return next((each for each in self.unread.values() if not each.names or name in each.names), None)

    def apply(self, edits: Iterable[Edit]) -> "Snapshot":
        """The next version. Each edit's old side must be what this snapshot holds."""
        tables = dict(self._tables)
        for edit in edits:
            kind, name = edit.key
            if tables[kind] is self._tables[kind]:
                tables[kind] = tables[kind].copy()
            found = tables[kind].get(name)
            if found is not edit.old and found != edit.old:
                raise StepConflictError(f"{kind} {name}: {_mismatch(edit.old, found)}")
            if edit.new is None:
                del tables[kind][name]
            else:
                tables[kind][name] = edit.new
        return self._of(tables)

    def with_table(self, kind: Kind, entities: Iterable[Entity]) -> "Snapshot":
        """This snapshot with these in place of all that it holds of one kind."""
        return self._of({**self._tables, kind: {entity.name: entity for entity in entities}})

    @classmethod
    def _of(cls, tables: dict[Kind, dict[str, Any]]) -> "Snapshot":
        result = cls.__new__(cls)
        result._tables = tables
        return result

    def edits_to(self, other: "Snapshot") -> tuple[Edit, ...]:
        """What turns this snapshot into the other, by kind and then by name."""
        edits: list[Edit] = []
        for kind in KINDS:
            old, new = self._tables[kind], other._tables[kind]
            if old is not new and old != new:
                differing = [name for name, entity in new.items() if old.get(name) != entity]
                differing += old.keys() - new.keys()
                edits += [Edit(old.get(name), new.get(name)) for name in sorted(differing)]
        return tuple(edits)

    def __iter__(self) -> Iterator[Entity]:
        for table in self._tables.values():
            yield from table.values()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._tables == other._tables

    def __repr__(self) -> str:
        counts = ", ".join(f"{kind}={len(table)}" for kind, table in self._tables.items() if table)
        return f"Snapshot({counts})"


def _mismatch(expected: Entity | None, found: Entity | None) -> str:
    if expected is None:
        return "the step adds it, but it is already there"
    if found is None:
        return "the step changes it, but it is not there"
    field = next(name for name in found.__struct_fields__ if getattr(expected, name) != getattr(found, name))
    wanted, held = getattr(expected, field), getattr(found, field)
    if isinstance(expected, Record) and isinstance(found, Record) and field == "members":
        wanted = [(m.name, m.type, m.width) for m in expected.members if m not in found.members]
        held = [(m.name, m.type, m.width) for m in found.members if m not in expected.members]
    return f"the step expects {field} {wanted}, but found {held}"
