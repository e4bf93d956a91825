"""Finds the commits behind each change of a net diff, from the headlines of the commits on the way."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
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
_NAME = attrgetter("name")
_UNDONE = {"added": "removed", "carved": "removed", "removed": "added"}


def attributed(changes: Iterable[Change], legs: Sequence[Leg]) -> tuple[Change, ...]:
    """The changes with their commits, in the order of the way."""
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
        self._shifts: dict[Key, tuple[list[tuple[int, Entity, Entity]], dict[tuple[str, str], list[int]]]] = {}
        for at, leg in enumerate(legs):
            # Headlines bear the names that their commit left behind.
            if not leg.is_backwards:
                self._rename(leg.renames)
            for kind, subject, _ in leg.headlines:
                noun, _, verb = kind.partition("-")
                self._note(_name(noun, subject), at, _UNDONE.get(verb, verb) if leg.is_backwards else verb)
            if leg.is_backwards:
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
        # Shifts are mostly consequences, which have no headlines of their own.
        is_shift = change.noun in ("member", "enumerator", "flag") and change.verb in ("moved", "resized", "renumbered")
        legs = self._shifted(change) if is_shift else _telling(events, change.verb)
        legs = legs or [event.leg for event in events] or [leg for leg, _ in self._edited(change.owner)]
        return tuple(dict.fromkeys(filter(None, map(self._commits.__getitem__, legs))))

    @cached_property
    def _edits(self) -> dict[_Name, list[int]]:
        found: dict[_Name, list[int]] = {}
        for at, leg in enumerate(self._legs):
            ledger = leg.history.ledger
            for place in map(max, leg.history.entries[leg.position].edits):
                found.setdefault((ledger.kinds[place], ledger.names[place]), []).append(at)
        return found

    def _edited(self, owner: Key) -> list[tuple[int, str]]:
        """The legs that touched a declaration, each with the name that it had then."""
        kind, name = owner
        names = (name, *self._former.get(_name(kind, name), ()))
        return sorted((at, each) for each in names for at in self._edits.get((kind, each), ()))

    def _versions(self, owner: Key) -> Iterator[tuple[int, Entity, Entity]]:
        for at, name in self._edited(owner):
            for old, new in self._legs[at].history.step(self._legs[at].position, only=(name,)).edits:
                if old and new and new.kind == owner[0]:
                    yield at, old, new

    def _shifted(self, change: Change) -> list[int]:
        """The legs that gave a member another place or size, or an enumerator another value."""
        owner, names = change.owner, {side["name"] for side in (change.old, change.new) if side}
        if owner not in self._shifts:
            self._shifts[owner] = list(self._versions(owner)), {}
        versions, by_member = self._shifts[owner]
        if owner[0] == "enum":
            return [at for at, old, new in versions if _values(old, names) != _values(new, names)]
        if not by_member:
            for at, old, new in versions:
                for shift in _member_shifts(old, new):
                    by_member.setdefault(shift, []).append(at)
        return sorted(at for name in names for at in by_member.get((change.verb, name), ()))


def _values(enum: Entity, names: set[str]) -> list[int]:
    assert isinstance(enum, Enum)
    return [enum.numbers[enum.names.index(name)] for name in names if name in enum.names]


def _member_shifts(old: Entity, new: Entity) -> Iterator[tuple[str, str]]:
    """`moved` or `resized`, with the member's name."""
    assert isinstance(old, Record)
    assert isinstance(new, Record)
    for verb, numbers in (("moved", attrgetter("offsets")), ("resized", attrgetter("sizes"))):
        before, after = (
            dict(zip(map(_NAME, each.members), zip(*map(numbers, each.layouts.values()), strict=True), strict=False))
            for each in (old, new)
        )
        yield from [(verb, name) for name, _ in after.items() - before.items() if name in before]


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
