"""The change report for a terminal."""

from collections.abc import Iterable, Iterator

from ...replay.compat.comparison import Comparison
from ..text import columns, paint, short, wrap
from .document import TALLY_HEADERS, Document, Judged
from .items import Commit, Item, abridged
from .outline import Topic

_COLOURS = {"compatible": "green", "incompatible": "red", "undecided": "yellow"}


def render(document: Document) -> str:
    lines = [*heading(document.title), *wrap(document.summary), "", *verdict_lines(document.verdicts)]
    lines += (line for note in document.notes for line in wrap(note))
    if document.tally:
        lines += ["", *columns([TALLY_HEADERS, *document.tally], right=range(1, len(TALLY_HEADERS)))]
    for section in document.sections:
        lines += ["", *heading(section.title), *topic_lines(section.topics, document.comparison)]
    return "\n".join(lines)


def heading(text: str) -> list[str]:
    return [paint(line, "bold") for line in wrap(text)]


def verdict_lines(verdicts: Iterable[Judged]) -> Iterator[str]:
    for line in columns(verdicts):
        word = next((word for word in line.split()[1:2] if word in _COLOURS), None)
        yield line.replace(word, paint(word, _COLOURS[word]), 1) if word else line


def topic_lines(topics: Iterable[Topic], comparison: Comparison, *, with_breaks: bool = True) -> Iterator[str]:
    for topic in topics:
        yield from wrap(topic.title, "  ")
        for item in topic.items:
            yield from _item_lines(item, comparison, with_breaks)


def _item_lines(item: Item, comparison: Comparison, with_breaks: bool) -> Iterator[str]:
    commits, more = abridged(item.commits)
    described = [each for each in commits if each in comparison.described]
    breaks = f" [{', '.join(item.breaks)}]" if item.breaks and with_breaks else ""
    hashes = f"  {', '.join(map(short, commits))}{more}" if len(described) < len(commits) or more else ""
    yield from wrap(
        "".join(short(part) if isinstance(part, Commit) else part for part in item.phrase) + breaks + hashes, "    "
    )
    for commit in described:
        subject, author = comparison.described[commit]
        yield from (paint(line, "dim") for line in wrap(f"{short(commit)} {subject} ({author})", "      "))
    yield from (f"      {line}" for line in item.diagram)
