"""Puts each change to each contract."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from ...model import Change, Key, Snapshot, Step
from ...model.checks import Checks
from .layout import breaks_layout
from .scope import chosen, matching_types, pruned
from .serialized import breaks_serialized, code_changes, doubt, written
from .sides import Sides
from .source import breaks_source
from .verdicts import Compatibility, Verdict

if TYPE_CHECKING:
    from .porting import Reliance

_NOTHING_WRITTEN = "nothing here is serialized, as far as the profile says"
_Rule = Callable[[Change, Sides], tuple[str, ...]]


def judge(
    old: Snapshot,
    new: Snapshot,
    step: Step,
    checks: Checks,
    only: Sequence[str] = (),
    *,
    changes: Sequence[Change] | None = None,
    reliance: "Reliance | None" = None,
    needs_serializer: bool = False,
) -> Compatibility:
    """`step` leads from `old` to `new`, and `changes` are its own unless the caller has them with more commits.

    `reliance` narrows the source and layout verdicts to what some code relies on. With `needs_serializer`, a
    version from before its serializer existed wrote nothing.
    """
    sides = Sides(old, new, step.renames)
    changes = step.changes if changes is None else changes
    scope = chosen(sides, only) if only else None
    private = matching_types(old, checks.private_types)
    stored = written(old, checks) if scope is None else written(old, checks) & scope
    public: list[Change] = []
    serialized: list[Change] = []
    for each in (each for change in changes for each in change.walk() if each.old is not None):
        owner = each.owner[0], sides.old_name(each.owner)
        if owner in stored:
            serialized.append(each)
        if (scope is None or owner in scope) and owner not in private:
            public.append(each)

    def verdict(rule: _Rule, candidates: list[Change], reasons: list[str]) -> Verdict:
        culprits = {(each.kind, each.subject): targets for each in candidates if (targets := rule(each, sides))}
        deciding = (pruned(change, lambda each: (each.kind, each.subject) in culprits) for change in changes)
        broken = {target for targets in set(culprits.values()) for target in targets}
        return Verdict(
            "incompatible" if culprits else "undecided" if reasons else "compatible",
            tuple(filter(None, deciding)) if culprits else (),
            tuple(target for target in sides.targets if target in broken),
            tuple(reasons),
            culprits=culprits,
        )

    def for_users(contract: str, rule: _Rule) -> Verdict:
        reasons = _unread(sides, scope)
        if reliance is None:
            return verdict(rule, public, reasons)
        for each in public:
            if (mentions := reliance.perhaps(each)) and not reliance.surely(each) and rule(each, sides):
                name, path, line = mentions[0].name, mentions[0].path, mentions[0].line
                reasons.append(f"{path}:{line}: {name} may be {each.subject}, which was {each.verb}")
        return verdict(rule, [each for each in public if reliance.surely(each, contract)], reasons)

    if needs_serializer and not old.unread and not any(each.code_digest for each in old.files.values()):
        as_bytes = Verdict("undecided", reasons=("the old version has no serializer",), applies=False)
    elif reliance and not reliance.serializes:
        as_bytes = Verdict("undecided", reasons=("the code calls no serializer",), applies=False)
    elif stored or (old.unread and checks.serialized_records):
        doubts = [*_unread(sides, stored or None), *code_changes(old, new)]
        as_bytes = verdict(breaks_serialized, serialized, doubts)
        if as_bytes.verdict != "incompatible" and (more := [why for each in serialized if (why := doubt(each, sides))]):
            as_bytes = Verdict("undecided", reasons=(*doubts, *more))
    elif scope is None and (doubts := code_changes(old, new)):
        as_bytes = Verdict("undecided", reasons=tuple(doubts))
    else:
        as_bytes = Verdict("undecided", reasons=(_NOTHING_WRITTEN,), applies=False)
    return Compatibility(
        for_users("source", breaks_source), for_users("layout", breaks_layout), as_bytes, sides.targets
    )


def _unread(sides: Sides, scope: Collection[Key] | None) -> list[str]:
    names = {name for _, name in scope or ()}
    found = (
        f"{each.name} could not be read in the {side} version: {each.reason}"
        for side, snapshot in (("old", sides.old), ("new", sides.new))
        for each in snapshot.unread.values()
        if scope is None or not each.names or names.intersection(each.names)
    )
    return list(found)
