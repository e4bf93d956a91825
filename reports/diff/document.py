"""A whole report: its heading, its summary and its sections."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...model import Change
from ...replay.compat import Contract, Verdict
from ...replay.compat.comparison import Comparison
from ..text import counted, target_names
from .items import Code, Item, Phrase, packed
from .outline import NEW, TOPICS, Section, Topic, outline

if TYPE_CHECKING:
    from ...replay.compat.porting import Use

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


def porting(comparison: Comparison, uses: Sequence["Use"]) -> list[Section]:
    """File by file, in the order of the lines: what must be edited, and then what a rebuild takes care of."""
    titles = ("What to edit", "What to check", "What a rebuild takes care of")
    found: dict[str, dict[str, list[tuple[int, Item]]]] = {title: {} for title in titles}
    for use in uses:
        breaks = comparison.compatibility.broken_by(use.change, alone=True) if use.is_certain else ()
        is_doubtful = not use.is_certain or use.change.verb == "changed"
        section = titles[0] if "source" in breaks else titles[1] if is_doubtful else titles[2]
        places: dict[str, dict[int, None]] = {}
        for mention in use.mentions:
            places.setdefault(mention.path, {})[mention.line] = None
        for path, lines in places.items():
            first, *others = lines
            also = f" (also line{'s' * (len(others) > 1)} {', '.join(map(str, others))})" if others else ""
            names = dict.fromkeys(mention.name for mention in use.mentions if mention.path == path)
            phrase = (Code(f"{path}:{first}"), ": ", *_advice(use, list(names)), also)
            found[section].setdefault(path, []).append((first, Item(phrase, (use.change,), breaks)))
    return [
        Section(
            title,
            [
                Topic(path, [item for _, item in sorted(files[path], key=lambda each: each[0])])
                for path in sorted(files)
            ],
        )
        for title, files in found.items()
        if files
    ]


def _advice(use: "Use", names: Sequence[str]) -> Phrase:
    change: Change = use.change
    doubt = () if use.is_certain else ("if ", Code(names[0]), " is this member: ")
    if change.kind == "enum-renumbered":
        return (Code(change.subject), f": renumbered, and with it {', '.join(names)}")
    if change.verb == "renamed":
        new = change.subject if change.noun == "member" else use.replacement
        return (*doubt, Code(change.former if change.noun == "member" else names[0]), " is now ", Code(new))
    heir = ("; use " if change.verb == "removed" else "; now ", Code(use.replacement)) if use.replacement else ()
    return (*doubt, Code(change.subject), f": {change.summary}", *(heir if change.noun != "member" else ()))
