"""The change report for release notes or a merge request."""

from collections.abc import Iterable, Iterator

from ...replay.compat.comparison import Comparison
from ..markdown import code, commit_link, escape, fenced, table
from .document import TALLY_HEADERS, Document, Judged
from .items import Code, Commit, Item, abridged
from .outline import Topic


def render(document: Document) -> str:
    lines = [f"# {escape(document.title)}", "", escape(document.summary), "", *verdict_table(document.verdicts), ""]
    lines += (line for note in document.notes for line in (f"> {escape(note)}", ""))
    if document.tally:
        lines += [*table(TALLY_HEADERS, document.tally), ""]
    for section in document.sections:
        lines += [f"## {section.title}", "", *topic_lines(section.topics, document.comparison)]
    return "\n".join(lines).rstrip()


def verdict_table(verdicts: Iterable[Judged]) -> list[str]:
    return table(("For", "Verdict", "Why"), ((v.contract, f"**{v.word}**", escape(v.detail)) for v in verdicts))


def topic_lines(topics: Iterable[Topic], comparison: Comparison, *, with_breaks: bool = True) -> Iterator[str]:
    for topic in topics:
        yield from (f"### {escape(topic.title)}", "")
        for item in topic.items:
            yield from _item_lines(item, comparison, with_breaks)
        yield ""


def _item_lines(item: Item, comparison: Comparison, with_breaks: bool) -> Iterator[str]:
    def cited(commit: str) -> str:
        subject, author = comparison.described.get(commit, ("", ""))
        return commit_link(commit, comparison.commit_url) + (" " + escape(f"{subject} ({author})") if author else "")

    def written(part: str) -> str:
        if isinstance(part, Commit):
            return commit_link(part, comparison.commit_url)
        return code(part) if isinstance(part, Code) else escape(part)

    commits, more = abridged(item.commits)
    text = "".join(map(written, item.phrase))
    breaks = f" **{', '.join(item.breaks)}**." if item.breaks and with_breaks else ""
    yield f"- {text}.{breaks} {', '.join(map(cited, commits))}{more}".rstrip()
    yield from (f"  {line}" for line in (fenced(item.diagram) if item.diagram else ()))
