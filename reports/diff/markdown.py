"""The change report for release notes or a merge request."""

from collections.abc import Iterable, Iterator

from ...replay.compat.comparison import Comparison
from ..markdown import code, commit_link, escape, fenced, table
from .document import TALLY_HEADERS, Document, Judged
from .items import Citations, Code, Commit, Item, abridged
from .outline import Section


def render(document: Document) -> str:
    lines = [f"# {escape(document.title)}", "", escape(document.summary), "", *verdict_table(document.verdicts), ""]
    lines += (line for note in document.notes for line in (f"> {escape(note)}", ""))
    if document.tally:
        lines += [*table(TALLY_HEADERS, document.tally), ""]
    return "\n".join([*lines, *section_lines(document.sections, document.comparison)]).rstrip()


def verdict_table(verdicts: Iterable[Judged]) -> list[str]:
    return table(("For", "Verdict", "Why"), ((v.contract, f"**{v.word}**", escape(v.detail)) for v in verdicts))


def section_lines(sections: Iterable[Section], comparison: Comparison) -> Iterator[str]:
    citations = Citations(comparison.described)
    for section in sections:
        yield from (f"## {section.title}", "")
        for topic in section.topics:
            yield from (f"### {escape(topic.title)}", "")
            for item in topic.items:
                yield from _item_lines(item, citations, comparison.commit_url)
            yield ""


def _item_lines(item: Item, citations: Citations, commit_url: str) -> Iterator[str]:
    def cited(commit: str) -> str:
        return f"{commit_link(commit, commit_url)} {escape(citations.once(commit))}".rstrip()

    def written(part: str) -> str:
        if isinstance(part, Commit):
            return commit_link(part, commit_url)
        return code(part) if isinstance(part, Code) else escape(part)

    commits, more = abridged(item.commits)
    breaks = f" Breaks **{', '.join(item.breaks)}**." if item.breaks else ""
    yield f"- {''.join(map(written, item.phrase))}.{breaks} {', '.join(map(cited, commits))}{more}".rstrip()
    yield from (f"  {line}" for line in (fenced(item.diagram) if item.diagram else ()))
