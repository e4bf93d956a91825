"""A version as a rule sees it. It notes what was looked at, so that a change to that calls the rule again."""

import posixpath
from collections.abc import Iterator

from ...model import Edit, Enum, File, Index, Macro, Record, Snapshot
from ...model.checks import Checks

Lookup = tuple[str, str]
"""The key of a declaration, or of a question that several declarations answer."""


class View:
    def __init__(self, state: Snapshot, checks: Checks, matched: set[tuple[str, str]] | None = None) -> None:
        self._state = state
        self.checks = checks
        self.looked_at: list[Lookup] = []
        self.matched = set[tuple[str, str]]() if matched is None else matched
        """The profile's entries, by key and name, that a rule found a use for."""
        self._indices: dict[str, list[Index]] | None = None

    def record(self, name: str) -> Record | None:
        self.looked_at.append(("record", name))
        return self._state.records.get(name)

    def enum(self, name: str) -> Enum | None:
        self.looked_at.append(("enum", name))
        return self._state.enums.get(name)

    def macro(self, name: str) -> Macro | None:
        self.looked_at.append(("macro", name))
        return self._state.macros.get(name)

    def index(self, name: str) -> Index | None:
        self.looked_at.append(("index", name))
        return self._state.indices.get(name)

    def record_tagged(self, tag: str) -> Record | None:
        self.looked_at.append(("tagged", tag))
        return next((each for each in self._state.records.values() if each.tag == tag), None)

    def indices_of(self, record: Record) -> list[Index]:
        """The indices whose type is this record."""
        if self._indices is None:
            self._indices = {}
            for index in self._state.indices.values():
                self._indices.setdefault(index.type_name, []).append(index)
        names = dict.fromkeys((record.name, record.tag or record.name))
        self.looked_at += [("index type", name) for name in names]
        return sorted((index for name in names for index in self._indices.get(name, ())), key=lambda each: each.name)

    def files_named(self, base_name: str) -> int:
        self.looked_at.append(("file name", base_name))
        return sum(posixpath.basename(path) == base_name for path in self._state.files)


def lookups_changed_by(edit: Edit) -> Iterator[Lookup]:
    yield edit.key
    for side in edit:
        if isinstance(side, Index):
            yield "index type", side.type_name
        elif isinstance(side, Record) and side.tag:
            yield "tagged", side.tag
        elif isinstance(side, File) and None in edit:
            yield "file name", posixpath.basename(side.name)
