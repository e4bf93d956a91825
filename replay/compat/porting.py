"""Which changes concern a user's code, and where."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...model import Change, Function, Index, Intrinsic, Macro, Opcode
from ...model.checks import Checks
from ...model.diffing.names import are_kindred
from ...model.usage import Mention, Usage, member_at, member_reached
from .scope import matching_types
from .sides import Sides
from .source import breaks_source


class Use(NamedTuple):
    """A change, without its consequences, at the places that it concerns."""

    change: Change
    mentions: tuple[Mention, ...]
    is_certain: bool
    """False for a member of that name whose record cannot be told from the code."""
    replacement: str
    """The new name, declaration or signature, where there is one."""
    lead: str = ""
    """For a removal with no replacement: the one like it that the same commit added."""


class Reliance:
    """What some code that was written for the old version takes from it."""

    def __init__(self, usage: Usage, sides: Sides) -> None:
        self._sides = sides
        self._names: dict[str, list[Mention]] = {}
        self._members: dict[tuple[str, str], list[Mention]] = {}
        self._loose: dict[str, list[Mention]] = {}
        self._builders: dict[str, list[Mention]] = {}
        reached: dict[tuple[str, ...], tuple[str, str] | None] = {}
        for name, mentions in usage.mentions.items():
            for mention in mentions:
                if mention.role != "member":
                    self._names.setdefault(name, []).append(mention)
                    continue
                if (chain := (*mention.owner, name)) not in reached:
                    found = member_reached(mention, sides.old)
                    reached[chain] = (found[0].name, found[1]) if found and member_at(*found) else None
                key = reached[chain]
                (self._members.setdefault(key, []) if key else self._loose.setdefault(name, [])).append(mention)
            if (generated := sides.old.macros.get(name) or sides.old.functions.get(name)) and generated.origin:
                self._builders.setdefault(generated.origin, []).extend(self._names.get(name, ()))

    def surely(self, change: Change, contract: str = "") -> list[Mention]:
        """The mentions of a change's old side; for the `source` contract, only those that it can stop compiling."""
        if change.old is None or change.verb == "respelt":
            return []
        owner, before = self._sides.old_name(change.owner), self._sides.before(change)
        if change.noun == "member":
            return self._members.get((owner, change.old["name"]), [])
        if isinstance(before, Opcode | Intrinsic | Index):
            by_value = [] if contract == "source" else self._names.get(before.enumerator, [])
            # If it went or has a new name, so did the generated names, which are changes of their own.
            return [*self._builders.get(f"{before.kind} {owner}", ()), *by_value] if change.verb == "changed" else []
        if change.kind == "enum-renumbered":
            names = list(change.old)
        elif change.noun in ("enumerator", "flag"):
            names = [change.old["name"]]
        else:
            names = [change.old["name"], getattr(before, "tag", "")]
            names += getattr(before, "names", ()) if change.verb == "removed" else ()
        return [mention for name in dict.fromkeys(names) for mention in self._names.get(name, ())]

    def perhaps(self, change: Change) -> list[Mention]:
        if change.noun != "member" or change.old is None or change.verb == "respelt":
            return []
        return self._loose.get(change.old["name"].rpartition(".")[2], [])

    @property
    def serializes(self) -> bool:
        """Whether the code calls a function that is named for serializing."""
        return any("serializ" in name.lower() for name in self._names if name in self._sides.old.functions)

    def uses(self, changes: Sequence[Change], checks: Checks) -> Iterator[Use]:
        private = matching_types(self._sides.old, checks.private_types)
        added: dict[str, list[Change]] = {}
        for change in changes:
            if change.verb == "added" and change.commits:
                added.setdefault(change.commits[0], []).append(change)
        for change in _without_twins(changes):
            if (change.owner[0], self._sides.old_name(change.owner)) in private:
                continue
            # A member that may be someone else's is worth a look only if it would stop the build.
            doubtful = self.perhaps(change) if self.perhaps(change) and breaks_source(change, self._sides) else []
            for mentions, is_certain in ((self.surely(change), True), (doubtful, False)):
                if mentions:
                    in_order = tuple(sorted(mentions, key=lambda each: (each.path, each.line)))
                    heir = self._replacement(change)
                    is_lost = change.verb == "removed" and change.commits and not heir
                    lead = _lead(change, added.get(change.commits[-1], [])) if is_lost else ""
                    yield Use(change, in_order, is_certain, heir, lead)

    def _replacement(self, change: Change) -> str:
        old, new = change.old or {}, change.new or {}
        if change.verb == "removed" and old.get("origin"):
            generated: Sequence[Macro | Function] = (
                *self._sides.new.macros.values(),
                *self._sides.new.functions.values(),
            )
            heirs = (each.name for each in generated if each.origin == old["origin"] and not each.name.startswith("_"))
            return min(heirs, key=len, default="")
        if change.verb == "removed":
            # Its new name may have been in use before, for something else.
            heir = self._sides.renames.get(change.owner, "") if change.owner[1] == change.subject else ""
            return heir if self._sides.new.named(heir) else ""
        if change.verb == "changed" and "signature" in new:
            return new["signature"]
        if change.verb == "renamed":
            return new["name"]
        if change.kind == "member-changed":
            member = member_at(self._sides.records(change)[1], new["name"])
            return member.declaration if member else ""
        return ""


def _lead(removal: Change, additions: Sequence[Change]) -> str:
    alike = [
        each.subject
        for each in additions
        if each.noun == removal.noun
        and (each.owner == removal.owner or ("." not in each.subject and are_kindred(each.subject, removal.subject)))
    ]
    return alike[0] if len(alike) == 1 else ""


def _without_twins(changes: Iterable[Change], parent: Change | None = None) -> Iterator[Change]:
    """Every change and consequence, save a typedef that only shares the fate of its record or enum."""
    for change in changes:
        if not (parent and change.noun == "typedef" and change.subject == parent.subject):
            yield change
        yield from _without_twins(change.consequences, change)
