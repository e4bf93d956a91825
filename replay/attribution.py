"""Finds the commits behind each change of a net diff, from the headlines of the commits on the way."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from ..model import Change, Entity, Enum, History, Key, Record
from ..model.history import Headline
from ..model.renames import Renames


class Leg(Protocol):
    """One entry of a history on the way between two versions."""

    @property
    def history(self) -> History: ...
    @property
    def position(self) -> int: ...
    @property
    def is_backwards(self) -> bool: ...
    @property
    def commit(self) -> str: ...
    @property
    def renames(self) -> Renames: ...
    @property
    def headlines(self) -> list[Headline]: ...


class _Event(NamedTuple):
    leg: int
    verb: str


_Name = tuple[str, str]
# A function may turn into a macro, and an enum into flags, and stay the same name.
_FAMILIES = {"pass": "function", "macro": "function", "flag": "enumerator"}
_UNDONE = {"added": "removed", "carved": "removed", "removed": "added"}


def attributed(changes: Iterable[Change], legs: Sequence[Leg]) -> tuple[Change, ...]:
    """The changes with their commits, in the order of the way."""
    if not any(leg.commit for leg in legs):
        return tuple(changes)
    trails = _Trails(legs)

    def with_commits(change: Change) -> Change:
        following = tuple(map(with_commits, change.consequences))
        return replace(change, commits=trails.commits(change), consequences=following)

    return tuple(map(with_commits, changes))


def _name(noun: str, subject: str) -> _Name:
    family = _FAMILIES.get(noun, noun)
    return family, subject.partition(".")[2] if family == "enumerator" else subject


class _Trails:
    """What happened to each name. A renamed one keeps its trail, under the old name and under the new."""

    def __init__(self, legs: Sequence[Leg]) -> None:
        self._legs = legs
        self._commits = [leg.commit for leg in legs]
        self._events: dict[_Name, list[_Event]] = {}
        self._members: dict[str, set[str]] = {}
        self._retired: set[_Name] = set()
        self._former: dict[_Name, set[str]] = {}
        self._shifts: dict[tuple[Key, str], dict[str, list[int]]] = {}
        for at, leg in enumerate(legs):
            # Headlines bear the names that their commit left behind.
            if not (is_backwards := leg.is_backwards):
                self._rename(leg.renames)
            for kind, subject, _ in leg.headlines:
                noun, _, verb = kind.partition("-")
                self._note(_name(noun, subject), at, _UNDONE.get(verb, verb) if is_backwards else verb)
            if is_backwards:
                self._rename(leg.renames)

    def _note(self, name: _Name, leg: int, verb: str) -> None:
        if name in self._retired:
            self._retired.remove(name)
            self._events[name] = list(self._events[name])  # The name is in use again, for something else.
        self._events.setdefault(name, []).append(_Event(leg, "added" if verb == "carved" else verb))
        if name[0] == "member":
            record, _, member = name[1].partition(".")
            self._members.setdefault(record, set()).add(member)

    def _rename(self, renames: Renames) -> None:
        if not renames:
            return
        moves: dict[_Name, _Name] = {}
        for (kind, old), new in renames.items():
            family = _FAMILIES.get(kind, kind)
            moves[family, old] = family, new
            self._former[family, new] = {old, *self._former.get((family, old), ())}
            for member in self._members.get(old, ()) if kind == "record" else ():
                moves.setdefault(("member", f"{old}.{member}"), ("member", f"{new}.{member}"))
        trails = {new: self._events.setdefault(old, []) for old, new in moves.items()}
        for (family, name), trail in trails.items():
            self._events[family, name] = trail
            if family == "member":
                record, _, member = name.partition(".")
                self._members.setdefault(record, set()).add(member)
        self._retired = self._retired.union(moves).difference(trails)

    def commits(self, change: Change) -> tuple[str, ...]:
        events = self._events.get(_name(change.noun, change.subject), [])
        if change.kind in ("member-moved", "member-resized"):
            legs = self._shifted(change)
        elif change.verb == "renumbered" and change.noun != "enum":
            legs = self._renumbered(change, {event.leg for event in events if event.verb == "renumbered"})
        else:
            legs = _telling(events, change.verb)
        legs = legs or [event.leg for event in events] or [leg for leg, _ in self._edited(change.owner)]
        return tuple(dict.fromkeys(filter(None, map(self._commits.__getitem__, legs))))

    @cached_property
    def _edits(self) -> dict[_Name, list[tuple[int, int]]]:
        found: dict[_Name, list[tuple[int, int]]] = {}
        for at, leg in enumerate(self._legs):
            ledger = leg.history.ledger
            for number, place in enumerate(map(max, leg.history.entries[leg.position].edits)):
                found.setdefault((ledger.kinds[place], ledger.names[place]), []).append((at, number))
        return found

    def _edited(self, owner: Key) -> list[tuple[int, int]]:
        """The legs that touched a declaration under any of its names, each with the number of the edit."""
        kind, name = owner
        names = (name, *self._former.get(_name(kind, name), ()))
        return sorted(edit for each in names for edit in self._edits.get((kind, each), ()))

    def _shifted(self, change: Change) -> list[int]:
        """The legs that gave a member another place or size, which headlines do not tell."""
        key = change.owner, change.verb
        if key not in self._shifts:
            self._shifts[key] = found = dict[str, list[int]]()
            # One leg's result is mostly the next one's start.
            last: tuple[Entity | None, dict[str, object]] = None, {}
            for at, old, new in self._versions(self._edited(change.owner)):
                before = last[1] if old is last[0] else _numbers(old, change.verb)
                last = new, (after := _numbers(new, change.verb))
                for name in [name for name, now in after.items() if before.get(name, now) != now]:
                    found.setdefault(name, []).append(at)
        return sorted(at for name in _own_names(change) for at in self._shifts[key].get(name, ()))

    def _renumbered(self, change: Change, known: set[int]) -> list[int]:
        """Beyond its own headlines, a value may have been one of many that an enum's headline stands for."""
        wholesale = {event.leg for event in self._events.get(change.owner, ()) if event.verb == "renumbered"} - known
        versions = self._versions([each for each in self._edited(change.owner) if each[0] in wholesale])
        names = _own_names(change)
        return sorted(known.union(at for at, old, new in versions if _values(old, names) != _values(new, names)))

    def _versions(self, edits: Iterable[tuple[int, int]]) -> Iterator[tuple[int, Entity, Entity]]:
        for at, number in edits:
            leg = self._legs[at]
            old, new = leg.history.edit(leg.position, number)
            if old and new:
                yield (at, new, old) if leg.is_backwards else (at, old, new)


def _own_names(change: Change) -> set[str]:
    return {side["name"] for side in (change.old, change.new) if side}


def _values(enum: Entity, names: set[str]) -> set[int]:
    assert isinstance(enum, Enum)
    return {enum.numbers[enum.names.index(name)] for name in names if name in enum.names}


def _numbers(entity: Entity, verb: str) -> dict[str, object]:
    """The offsets or the sizes of a record's members, on all targets."""
    assert isinstance(entity, Record)
    rows = (layout.offsets if verb == "moved" else layout.sizes for layout in entity.layouts.values())
    return dict(zip([member.name for member in entity.members], zip(*rows, strict=True), strict=False))


def _telling(events: Sequence[_Event], verb: str) -> list[int]:
    """Of all that happened to a name, what explains a net change."""
    verb = "added" if verb == "carved" else verb
    alike = [event.leg for event in events if event.verb == verb]
    if verb == "added":
        return alike[-1:] + [
            event.leg for event in events if event.verb == "renamed" and event.leg > max(alike, default=-1)
        ]
    if verb == "removed":
        return alike[-1:] or [event.leg for event in events if event.verb == "renamed"][:1]
    # It may also have gone and come back in another form.
    return alike or [event.leg for event in events if event.verb in ("added", "removed", "renamed")]
