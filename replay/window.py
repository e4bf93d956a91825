"""Judges by names and argument counts with which versions some code may compile.

Each mention rules out only the versions at which it surely fails, so the result is never narrower than the truth.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeVar

from ..model import Entity, Function, Intrinsic, Macro, Member, Record, Typedef, Variable
from ..model.presence import Presence
from ..model.stretches import Positions, between, holds, stretches, union
from ..model.usage import Mention, Owner, Usage, member_at, stands_for, type_name
from ..model.window import Reason

_MOST_ALIASES = 4
_Key = TypeVar("_Key", bound=Hashable)


class Obstacle(NamedTuple):
    """Why some versions are ruled out."""

    when: Positions
    reason: Reason


class _Scope(NamedTuple):
    """Where members are looked up during some versions: a record, or an unnamed type inside it."""

    when: Positions
    record: Record
    prefix: str


class Judge:
    """`elsewhere` gives the positions at which a name may be declared where the model does not look."""

    def __init__(self, usage: Usage, presence: Presence, elsewhere: Callable[[str], Positions]) -> None:
        self._usage = usage
        self._presence = presence
        self._elsewhere = elsewhere
        self._declared = cache(presence.declared)
        self._scopes = cache(self._find_scopes)
        self.obstacles = list(self._find_obstacles())

    def possible(self) -> Positions:
        """A stretch that could not be read goes with the versions beside it, if either is possible."""
        unread = self._presence.unread
        possible = self._presence.always & ~union(obstacle.when for obstacle in self.obstacles)
        for first, until in stretches(unread):
            if holds(possible, first - 1) or holds(possible, until):
                possible |= between(first, until)
        return possible

    def reasons(self, position: int) -> tuple[Reason, ...]:
        """What rules a version out: each name once, in the order of the code."""
        found = sorted((each.reason for each in self.obstacles if holds(each.when, position)), key=_place)
        return tuple(sorted({reason.name: reason for reason in reversed(found)}.values(), key=_place))

    def nearest(self) -> int:
        """The last of the versions with the fewest obstacles."""
        steps = Counter[int]({0: 0, len(self._presence.history) - 1: 0})
        for obstacle in self.obstacles:
            for first, until in stretches(obstacle.when):
                steps.update({first: 1, until: -1})
        count, best = 0, (len(self.obstacles), 0)
        for position in sorted(steps):
            count += steps[position]
            if holds(self._presence.always, position):
                best = min(best, (count, -position))
        return -best[1]

    def unknown_names(self) -> list[str]:
        """Those that begin as most of the code base's functions do, and that no version declares."""
        starts = Counter(name.partition("_")[0] + "_" for name in self._presence.history.names("function"))
        start = max(sorted(starts), key=starts.__getitem__, default=" ")
        return [
            name
            for name, mentions in self._usage.mentions.items()
            if name.startswith(start)
            and not self._declared(name)
            and any(each.is_certain and each.role == "name" for each in mentions)
        ]

    def forms(self) -> dict[str, list[Positions]]:
        """For each name of the code base that the code mentions: when it had each of its forms, or none."""
        forms: dict[str, list[Positions]] = {}
        for name, mentions in (*self._usage.mentions.items(), *self._usage.own.items()):
            groups = [self._member_forms(owner, name) for owner in {each.owner for each in mentions if each.owner}]
            if any(each.role != "member" for each in mentions) and self._declared(name):
                groups += self._name_forms(name)
            for group in filter(None, groups):
                forms.setdefault(name, []).extend((*group, self._presence.always & ~union(group)))
        return forms

    def _name_forms(self, name: str) -> list[list[Positions]]:
        presence = self._presence
        lives = presence.lives(name)
        origins = {entity.origin.partition(" ")[2] for _, entity in lives if isinstance(entity, Macro)} - {""}
        rows = [life for origin in origins for life in presence.history.lives(origin, "intrinsic")]
        return [
            [self._declared(name)],
            _grouped((when, _form(entity)) for when, entity in lives if _form(entity)),
            _grouped((presence.during(life), _form(life.entity)) for life in rows),
        ]

    def _member_forms(self, owner: Owner, name: str) -> list[Positions]:
        return _grouped((when, member.type) for when, _, member in self._members(owner, name) if member)

    def _find_obstacles(self) -> Iterator[Obstacle]:
        for mentions in self._usage.mentions.values():
            judged = set[Hashable]()
            for mention in mentions:
                key = (mention.role, mention.owner, mention.arguments, mention.spreading, mention.within)
                if not mention.is_certain or mention.role == "tag" or key in judged:
                    continue
                judged.add(key)
                for subject, when, message in self._faults(mention):
                    when &= ~self._presence.in_doubt(subject)
                    # A call of what the model does not know may be a macro that drops its arguments.
                    for callee in mention.within:
                        when &= self._declared(callee) | self._missing(callee)
                    if when:
                        yield Obstacle(when, Reason(subject, mention.path, mention.line, message))

    def _faults(self, mention: Mention) -> Iterator[tuple[str, Positions, str]]:
        name = mention.name
        if mention.role == "name":
            yield name, self._missing(name), "it is not declared"
            if mention.arguments is not None and self._presence.is_ours(name):
                yield from ((name, when, message) for when, message in self._miscounts(mention, name, 0))
        elif mention.owner:
            root = mention.owner[0]
            if any(isinstance(entity, Record) for _, entity in self._presence.lives(root)):
                yield root, self._missing(root), "it is not defined"
            members = list(self._members(mention.owner, name))
            # One that was never there may be C++'s or a debug build's; and a macro may stand for a member.
            if any(member for _, _, member in members):
                macros = union(when for when, entity in self._presence.lives(name) if isinstance(entity, Macro))
                lacking = ((when, scope) for when, scope, member in members if not member)
                for scope, when in _by_key(lacking).items():
                    yield name, when & ~macros, f"{scope} has no such member"

    def _missing(self, name: str) -> Positions:
        if not self._presence.is_ours(name):
            return 0
        return self._presence.always & ~self._declared(name) & ~self._elsewhere(name)

    def _miscounts(self, call: Mention, name: str, depth: int) -> Iterator[tuple[Positions, str]]:
        lives = self._presence.lives(name)
        macros = union(when for when, entity in lives if isinstance(entity, Macro))
        for when, entity in lives:
            if isinstance(entity, Macro) and entity.alias and depth < _MOST_ALIASES:
                yield from ((when & also, text) for also, text in self._miscounts(call, entity.alias, depth + 1))
            elif isinstance(entity, Macro) and entity.arity is not None:
                yield from self._miscount(call, when, entity.arity, entity.variadic)
            elif isinstance(entity, Function) and entity.parameters:
                # With none, it may have been declared as `f()`, which takes any.
                yield from self._miscount(call, when & ~macros, len(entity.parameters), entity.variadic)

    def _miscount(
        self, call: Mention, when: Positions, takes: int, is_variadic: bool
    ) -> Iterator[tuple[Positions, str]]:
        given = call.arguments or 0
        may_be_more = any(name != "NULL" and not self._declared(name) for name in call.spreading)
        # To a macro, `f()` has one empty argument.
        if (max(given, 1) < takes and not may_be_more) or (given > takes and not is_variadic):
            least, noun = "at least " if is_variadic else "", "argument" if takes == 1 else "arguments"
            yield when, f"it takes {least}{takes} {noun}, not {given}"

    def _members(self, owner: Owner, name: str) -> Iterator[tuple[Positions, str, Member | None]]:
        for when, record, prefix in self._scopes(owner):
            yield when, f"{record.name}.{prefix}".removesuffix("."), member_at(record, prefix + name)

    def _find_scopes(self, owner: Owner) -> list[_Scope]:
        if len(owner) == 1:
            return list(self._records_behind(owner[0], self._presence.always, 0))
        scopes: list[_Scope] = []
        types: list[tuple[Positions, str]] = []
        for when, record, prefix in self._scopes(owner[:-1]):
            member = member_at(record, prefix + owner[-1])
            if member and member.is_container:
                scopes.append(_Scope(when, record, f"{member.name}."))
            elif member:
                types.append((when, member.holds or type_name(member.type)))
        for type_, when in _by_key(types).items():
            scopes += self._records_behind(type_, when, 0)
        return scopes

    def _records_behind(self, name: str, during: Positions, depth: int) -> Iterator[_Scope]:
        lives = [(when & during, entity) for when, entity in self._presence.lives(name) if when & during]
        yield from (_Scope(when, entity, "") for when, entity in lives if isinstance(entity, Record))
        for type_, when in _by_key((when, stands_for(entity)) for when, entity in lives).items():
            if type_ not in ("", name) and depth < _MOST_ALIASES:
                yield from self._records_behind(type_, when, depth + 1)


def _place(reason: Reason) -> tuple[str, int]:
    return reason.path, reason.line


def _form(entity: Entity) -> Hashable:
    """All of a declaration that decides whether a use of its name compiles."""
    if isinstance(entity, Function):
        return entity.signature
    if isinstance(entity, Macro):
        return entity.arity, entity.variadic, entity.alias
    if isinstance(entity, Intrinsic):
        return len(entity.sources), entity.indices, entity.destination is None
    return entity.type if isinstance(entity, Typedef | Variable) else None


def _by_key(pairs: Iterable[tuple[Positions, _Key]]) -> dict[_Key, Positions]:
    joined: dict[_Key, Positions] = {}
    for when, key in pairs:
        joined[key] = joined.get(key, 0) | when
    return joined


def _grouped(pairs: Iterable[tuple[Positions, Hashable]]) -> list[Positions]:
    return list(_by_key(pairs).values())
