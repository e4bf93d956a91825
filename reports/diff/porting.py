"""The porting report: file by file and in the order of the lines, what a user's code must do about each change."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING

from ...replay.compat import CONTRACTS, Contract
from ...replay.compat.comparison import Comparison
from .items import Code, Item, Phrase, listed
from .outline import Section, Topic, is_shift

if TYPE_CHECKING:
    from ...replay.compat.porting import Use

_EDIT, _CHECK, _REBUILD = "What to edit", "What to check", "What a rebuild takes care of"
_MOST_LINES = 12


def porting(comparison: Comparison, uses: Iterable["Use"]) -> list[Section]:
    groups: dict[tuple[str, str, object], list[Use]] = {}
    for use in uses:
        change = use.change
        must_edit = use.is_certain and "source" in comparison.compatibility.broken_by(change, alone=True)
        title = (
            _EDIT if must_edit else _REBUILD if is_shift(change) or change.verb in ("renumbered", "resized") else _CHECK
        )
        for path, mentions in groupby(use.mentions, attrgetter("path")):
            # All that shifted in one record is one line.
            key = change.owner if is_shift(change) else (change.kind, change.subject, use.is_certain)
            groups.setdefault((title, path, key), []).append(use._replace(mentions=tuple(mentions)))
    found: dict[str, dict[str, list[Item]]] = {_EDIT: {}, _CHECK: {}, _REBUILD: {}}
    for (title, path, _), alike in sorted(groups.items(), key=lambda each: (each[0][1], _lines(each[1])[0])):
        found[title].setdefault(path, []).append(_item(comparison, path, alike))
    return [Section(title, [Topic(*each) for each in files.items()]) for title, files in found.items() if files]


def _lines(uses: Sequence["Use"]) -> list[int]:
    return sorted({mention.line for use in uses for mention in use.mentions})


def _item(comparison: Comparison, path: str, uses: Sequence["Use"]) -> Item:
    first, *others = _lines(uses)
    more = f" and {len(others) - _MOST_LINES} more" if len(others) > _MOST_LINES else ""
    also = f" (also line{'s' * (len(others) > 1)} {', '.join(map(str, others[:_MOST_LINES]))}{more})" if others else ""
    broken = {
        each for use in uses if use.is_certain for each in comparison.compatibility.broken_by(use.change, alone=True)
    }
    breaks = tuple[Contract, ...](each for each in CONTRACTS if each in broken)
    advice = _shifts(uses) if is_shift(uses[0].change) else _advice(uses[0])
    return Item((Code(f"{path}:{first}"), ": ", *advice, also), tuple(use.change for use in uses), breaks)


def _shifts(uses: Sequence["Use"]) -> Phrase:
    changes = [use.change for use in uses]
    if len(changes) == 1:
        return Code(changes[0].subject), f": {changes[0].summary}"
    size = next((each.summary for each in changes if each.noun == "record"), "laid out anew")
    members = dict.fromkeys(each.subject.partition(".")[2] for each in changes if each.noun == "member")
    return Code(changes[0].owner[1]), f": {size}, which shifts or resizes ", *listed(members)


def _advice(use: "Use") -> Phrase:
    change, names = use.change, list(dict.fromkeys(mention.name for mention in use.mentions))
    doubt = () if use.is_certain else ("if ", Code(names[0]), " is this member: ")
    if change.kind == "enum-renumbered":
        return (Code(change.subject), ": renumbered, and with it ", *listed(names))
    if change.verb == "renamed":
        old, new = (change.former, change.subject) if change.noun == "member" else (names[0], use.replacement)
        return (*doubt, Code(old), " is now ", Code(new))
    said = (*doubt, Code(change.subject), f": {change.summary}")
    if use.replacement and change.noun != "member":
        return (*said, "; use " if change.verb == "removed" else "; now ", Code(use.replacement))
    return (*said, "; the same commit added ", Code(use.lead)) if use.lead else said
