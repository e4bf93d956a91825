"""Finds the commits behind each change of a net diff, from the headlines of the commits on the way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from msgspec.structs import replace

from ..model import Change, Enum, History, Record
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
    """The changes with their commits, in the order of the way. A shifted member has those of its cause."""
    trails = _Trails(legs)

    def with_commits(change: Change, inherited: tuple[str, ...]) -> Change:
        is_shift = change.noun == "member" and change.verb in ("moved", "resized")
        commits = inherited if is_shift and inherited else trails.commits(change) or inherited
        following = tuple([with_commits(each, commits) for each in change.consequences])
        return replace(change, commits=commits, consequences=following)

    return tuple(with_commits(change, ()) for change in changes)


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
        self._edits: dict[_Name, list[int]] | None = None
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
        # Moves are mostly consequences, which have no headlines of their own.
        is_move = change.verb == "moved" or (change.verb == "renumbered" and change.noun != "enum")
        legs = [] if is_move else _telling(events, change.verb)
        legs = legs or self._edited(change, is_move) or [event.leg for event in events]
        return tuple(dict.fromkeys(filter(None, map(self._commits.__getitem__, legs))))

    def _edited(self, change: Change, is_move: bool) -> list[int]:
        """The legs that moved a member or a value; else, all that touched its declaration."""
        if self._edits is None:
            self._edits = {}
            for at, leg in enumerate(self._legs):
                ledger = leg.history.ledger
                for old, new in leg.history.entries[leg.position].edits:
                    kind, name = ledger.kinds[max(old, new)], ledger.names[max(old, new)]
                    self._edits.setdefault((_FAMILIES.get(kind, kind), name), []).append(at)
        family, owner = _name(*change.owner)
        names = (owner, *self._former.get((family, owner), ()))
        edits = sorted((at, name) for name in names for at in self._edits.get((family, name), ()))
        if is_move and change.old and change.new:
            parts = {change.old["name"], change.new["name"]}
            if moving := [edit for edit in edits if self._moves(*edit, parts)]:
                edits = moving
        return [at for at, _ in edits]

    def _moves(self, leg: int, name: str, parts: set[str]) -> bool:
        edits = self._legs[leg].history.step(self._legs[leg].position, only=(name,)).edits
        return any(old and new and _place(old, parts) != _place(new, parts) for old, new in edits)


def _place(entity: object, names: set[str]) -> object:
    if isinstance(entity, Enum):
        return [entity.numbers[entity.names.index(name)] for name in names if name in entity.names]
    if isinstance(entity, Record):
        found = [at for at, member in enumerate(entity.members) if member.name in names]
        return [layout.offsets[at] for layout in entity.layouts.values() for at in found]
    return None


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
