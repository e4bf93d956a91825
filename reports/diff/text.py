"""The change report for a terminal."""

from collections.abc import Iterable, Iterator

from ...replay.compat.comparison import Comparison
from ..text import columns, paint, short, wrap
from .document import TALLY_HEADERS, Document, Judged
from .items import Citations, Commit, Item, abridged
from .outline import Section

_COLOURS = {"compatible": "green", "incompatible": "red", "undecided": "yellow"}


def render(document: Document) -> str:
    lines = [*heading(document.title), *wrap(document.summary), "", *verdict_lines(document.verdicts)]
    lines += (line for note in document.notes for line in wrap(note))
    if document.tally:
        lines += ["", *columns([TALLY_HEADERS, *document.tally], right=range(1, len(TALLY_HEADERS)))]
    return "\n".join([*lines, *section_lines(document.sections, document.comparison)])


def heading(text: str) -> list[str]:
    return [paint(line, "bold") for line in wrap(text)]


def verdict_lines(verdicts: Iterable[Judged]) -> Iterator[str]:
    for line in columns(verdicts):
        word = next((word for word in line.split()[1:2] if word in _COLOURS), None)
        yield line.replace(word, paint(word, _COLOURS[word]), 1) if word else line


def section_lines(sections: Iterable[Section], comparison: Comparison) -> Iterator[str]:
    citations = Citations(comparison.described)
    for section in sections:
        yield from ("", *heading(section.title))
        for topic in section.topics:
            yield from wrap(topic.title, "  ")
            for item in topic.items:
                yield from _item_lines(item, citations)


def _item_lines(item: Item, citations: Citations) -> Iterator[str]:
    commits, more = abridged(item.commits)
    phrase = "".join([short(part) if isinstance(part, Commit) else part for part in item.phrase])
    breaks = f" [{', '.join(item.breaks)}]" if item.breaks else ""
    yield from wrap(f"{phrase}{breaks}  {', '.join(map(short, commits))}{more}".rstrip(), "    ")
    for commit in commits:
        if said := citations.once(commit):
            yield from (paint(line, "dim") for line in wrap(f"{short(commit)} {said}", "      "))
    yield from (f"      {line}" for line in item.diagram)
