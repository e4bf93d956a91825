"""The three verdicts, each with the changes that decide it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace as with_fields
from typing import Any

from msgspec.structs import replace

from ..replay.compat import CONTRACTS, Verdict
from ..replay.compat.comparison import Comparison
from .diff import markdown, text
from .diff.data import changes_data, context_data, ends_data
from .diff.document import title, verdicts
from .diff.items import Item
from .diff.outline import BREAKS, Section, Topic, outline
from .diff.porting import porting
from .markdown import escape
from .text import wrap

_CAVEAT = "Serialized bytes are judged by declarations alone: the writer's logic is not modelled."


def compat_data(comparison: Comparison, required: Sequence[str]) -> dict[str, Any]:
    def verdict(each: Verdict) -> dict[str, Any]:
        return {
            "verdict": each.verdict,
            "applies": each.applies,
            "targets": list(filter(None, each.targets)),
            "reasons": each.reasons,
            "changes": changes_data(each.changes, comparison),
        }

    compatibility = comparison.compatibility
    judged = {name: verdict(each) for name, each in compatibility.verdicts.items()}
    return {**ends_data(comparison), "verdict": compatibility.outcome(required), **judged, **context_data(comparison)}


def compat_text(comparison: Comparison) -> str:
    lines = [*text.heading(title(comparison)), *text.verdict_lines(verdicts(comparison))]
    lines += (line for note in _notes(comparison) for line in wrap(note))
    return "\n".join([*lines, *text.section_lines(_sections(comparison), comparison)])


def compat_markdown(comparison: Comparison) -> str:
    lines = [f"# {escape(title(comparison))}", "", *markdown.verdict_table(verdicts(comparison)), ""]
    lines += (line for note in _notes(comparison) for line in (escape(note), ""))
    return "\n".join([*lines, *markdown.section_lines(_sections(comparison), comparison)]).rstrip()


def _notes(comparison: Comparison) -> Iterator[str]:
    if comparison.narrowing:
        yield f"Narrowed: {'; '.join(comparison.narrowing)}."
    if comparison.compatibility.serialized.applies:
        yield _CAVEAT


def _sections(comparison: Comparison) -> Iterator[Section]:
    compatibility = comparison.compatibility
    if comparison.uses is not None:
        yield from porting(
            comparison,
            [use for use in comparison.uses if not use.is_certain or compatibility.broken_by(use.change, alone=True)],
        )
        return
    drawn: set[tuple[str, ...]] = set()

    def plain(item: Item) -> Item:
        """The heading says what it breaks, and one drawing of a word is enough."""
        is_repeat = tuple(item.diagram) in drawn
        drawn.add(tuple(item.diagram))
        return item._replace(breaks=(), diagram=() if is_repeat else item.diagram)

    for name, verdict in compatibility.verdicts.items():
        others = {other: Verdict("compatible") for other in CONTRACTS if other != name}
        alone = with_fields(comparison, compatibility=replace(compatibility, **others))
        for section in outline(alone, verdict.changes):
            if section.title == BREAKS:
                topics = [Topic(topic.title, list(map(plain, topic.items))) for topic in section.topics]
                yield Section(f"{BREAKS} {name}" + " data" * (name == "serialized"), topics)
