"""A whole report: its heading, its summary and its sections."""

from collections import Counter
from typing import NamedTuple

from ...replay.compat import Contract, Verdict
from ...replay.compat.comparison import Comparison
from ..text import counted, target_names
from .items import packed
from .outline import NEW, TOPICS, Section, Topic, outline
from .porting import porting

TALLY_HEADERS = ("", "added", "removed", "renamed", "changed", "breaking")
_MOST_LINES = 12


class Judged(NamedTuple):
    contract: Contract
    word: str
    detail: str


class Document(NamedTuple):
    title: str
    summary: str
    verdicts: list[Judged]
    notes: list[str]
    tally: list[tuple[str, ...]]
    sections: list[Section]
    comparison: Comparison


def document(comparison: Comparison, *, is_compact: bool = True) -> Document:
    """A compact one gives long lists of additions by name alone."""
    sections = (
        outline(comparison, comparison.changes) if comparison.uses is None else porting(comparison, comparison.uses)
    )
    if is_compact:
        sections = [
            Section(NEW, [Topic(t.title, packed(t.items)) for t in s.topics]) if s.title == NEW else s for s in sections
        ]
    changes = comparison.changes
    breaking = sum(bool(comparison.compatibility.broken_by(each)) for each in changes)
    summary = f"{counted(len(changes), 'change')}, {breaking:,} of them breaking" if changes else "No changes"
    summary += f" ({'; '.join(comparison.narrowing)})" if comparison.narrowing else ""
    summary += f"; {counted(comparison.steps, 'commit')} on the way changed the interface." if comparison.steps else "."
    return Document(
        title(comparison),
        summary,
        verdicts(comparison),
        [f"Undecided: could not read {each}" for each in comparison.unread],
        _tally(comparison) if len(changes) > _MOST_LINES and comparison.uses is None else [],
        sections,
        comparison,
    )


def title(comparison: Comparison) -> str:
    return f"From {comparison.old.title} to {comparison.new.title}"


def verdicts(comparison: Comparison) -> list[Judged]:
    everywhere = comparison.compatibility.targets

    def detail(verdict: Verdict) -> str:
        if verdict.verdict != "incompatible":
            more = f"; and {len(verdict.reasons) - 3} more" if len(verdict.reasons) > 3 else ""
            return "; ".join(verdict.reasons[:3]) + more
        where = f", on {target_names(verdict.targets)} only" if len(verdict.targets) < len(everywhere) else ""
        return counted(len(verdict.changes), "change") + where

    found = comparison.compatibility.verdicts.items()
    return [Judged(name, each.verdict if each.applies else "does not apply", detail(each)) for name, each in found]


def _tally(comparison: Comparison) -> list[tuple[str, ...]]:
    counts: dict[str, Counter[str]] = {topic: Counter() for topic in TOPICS.values()}
    for change in comparison.changes:
        verb = "added" if change.verb == "carved" else change.verb
        counts[TOPICS[change.noun]][verb if verb in TALLY_HEADERS else "changed"] += 1
        counts[TOPICS[change.noun]]["breaking"] += bool(comparison.compatibility.broken_by(change))
    return [
        (topic, *(str(found[each] or "") for each in TALLY_HEADERS[1:])) for topic, found in counts.items() if found
    ]
