"""When each name that C code can write was declared, through a whole history."""

from collections.abc import Collection, Iterator
from functools import cached_property

from .declarations import Entity, Enum, Record, Unread
from .history import History, Life
from .stretches import Positions, between, union

_ORDINARY_KINDS = ("function", "macro", "typedef", "variable", "record", "enum")


class Presence:
    def __init__(self, history: History) -> None:
        self.history = history
        self.always = between(0, len(history))
        self._lives: dict[str, list[tuple[Positions, Entity]]] = {}

    def lives(self, name: str) -> list[tuple[Positions, Entity]]:
        """Every version of the functions, macros, variables and types that bore this name or tag."""
        if name not in self._lives:
            found = [life for life in self.history.lives(name) if life.entity.kind in _ORDINARY_KINDS]
            self._lives[name] = [(self.during(life), life.entity) for life in found + self._tagged.get(name, [])]
        return self._lives[name]

    def declared(self, name: str) -> Positions:
        return union(when for when, _ in self.lives(name)) | self._enumerators.get(name, 0)

    def is_ours(self, name: str) -> bool:
        """Whether the profile's headers ever declared it. What they only borrow comes and goes with its holders."""
        lives = self.lives(name)
        is_borrowed = any(isinstance(entity, Record | Enum) and entity.foreign for _, entity in lives)
        return name in self._enumerators or (bool(lives) and not is_borrowed)

    def names(self) -> set[str]:
        return set(filter(self.is_ours, {*self.history.names(*_ORDINARY_KINDS), *self._tagged, *self._enumerators}))

    def in_doubt(self, name: str) -> Positions:
        """Where a declaration that may hold this name could not be read."""
        return union(when for when, names in self._doubts if name in names)

    @cached_property
    def unread(self) -> Positions:
        """Where the whole version is in doubt."""
        return union(when for when, names in self._doubts if not names)

    def during(self, life: Life) -> Positions:
        return between(life.born, len(self.history) if life.died is None else life.died)

    def _all(self, kind: str) -> Iterator[Life]:
        return (life for name in self.history.names(kind) for life in self.history.lives(name, kind))

    @cached_property
    def _doubts(self) -> list[tuple[Positions, Collection[str]]]:
        lives = self._all("unread")
        return [(self.during(life), life.entity.names) for life in lives if isinstance(life.entity, Unread)]

    @cached_property
    def _tagged(self) -> dict[str, list[Life]]:
        """The records and enums whose tag is not their name."""
        tagged: dict[str, list[Life]] = {}
        for life in (*self._all("record"), *self._all("enum")):
            if isinstance(life.entity, Record | Enum) and life.entity.tag not in ("", life.entity.name):
                tagged.setdefault(life.entity.tag, []).append(life)
        return tagged

    @cached_property
    def _enumerators(self) -> dict[str, Positions]:
        # Versions of an enum differ in a few of hundreds of names, so only those few are looked at.
        present: dict[str, Positions] = {}
        for name in self.history.names("enum"):
            since: dict[str, int] = {}
            end = 0
            for born, died, enum in self.history.lives(name, "enum"):
                names = set(enum.names) if isinstance(enum, Enum) and not enum.foreign else set[str]()
                for gone in since.keys() - names if born == end else list(since):
                    present[gone] = present.get(gone, 0) | between(since.pop(gone), end)
                since |= dict.fromkeys(names.difference(since), born)
                end = len(self.history) if died is None else died
            for left, born in since.items():
                present[left] = present.get(left, 0) | between(born, end)
        return present
