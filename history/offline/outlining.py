"""Makes the outline of a file from its text."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from ..c.chunks import split_directives, without_comments
from ..patches.text import to_text
from ..reader import listed_names
from .declarations import outline_declarations
from .outline import Block, Line, Part, Role, line_hash
from .tokens import Lexer, Span, UnfinishedError

_PARAGRAPH = re.compile(r"(?<=\n\n)(?=[^\s}])")
_FILLING = Part(Role.FILLING)


def outline_c(content: bytes) -> list[Block] | None:
    """None if its brackets or comments do not end."""
    blocks: list[Block] = []
    skipped: tuple[bool, ...] = ()
    text = ""
    for paragraph in _PARAGRAPH.split(to_text(content)):
        text += paragraph
        if found := _block(text, skipped):
            blocks.append(found[0])
            skipped, text = found[1], ""
    return None if text else blocks


def outline_list(content: bytes) -> list[Block]:
    """A build file: the file names on each line."""
    return [(_listing(line),) for line in content.removesuffix(b"\n").split(b"\n")]


def outline_foreign(content: bytes) -> list[Block]:
    """A header that is only included: what it includes, and which macros it may define."""
    parts: list[Part] = []
    for keyword, argument, _ in split_directives(without_comments(content)):
        if keyword == "include":
            parts.append(Part(Role.INCLUDE, argument.strip()))
        elif keyword == "define" and (found := re.match(r"\s*(\w+)", argument)):
            parts.append(Part(Role.DEFINE, found[1]))
    return [(Line(0, tuple(dict.fromkeys(parts))),)]


@lru_cache(maxsize=1 << 13)
def _listing(line: bytes) -> Line:
    listed = tuple(sorted(listed_names(line)))
    return Line(line_hash(to_text(line)), (Part(Role.LISTED, uses=listed),) if listed else ())


@lru_cache(maxsize=1 << 14)
def _block(text: str, skipped: tuple[bool, ...]) -> tuple[Block, tuple[bool, ...]] | None:
    try:
        lexer = Lexer(text, skipped)
        spans = [*lexer.spans, *outline_declarations(lexer.code)]
    except UnfinishedError:
        return None
    texts = text.removesuffix("\n").split("\n")
    starts = list(accumulate((len(each) + 1 for each in texts[:-1]), initial=0))
    rows: list[list[Part]] = [[] for _ in texts]
    continued: set[int] = set()
    for start, end, part in _with_tables(sorted(spans, key=lambda span: span.start)):
        first = bisect_right(starts, start) - 1
        if end > start:
            continued.update(range(first + 1, bisect_right(starts, end)))
        if part:
            _append(rows[first], part)
    lines = (Line(line_hash(each), tuple(rows[at]), at in continued) for at, each in enumerate(texts))
    return tuple(lines), lexer.skipped


def _append(row: list[Part], part: Part) -> None:
    """Of a body's line, only the brackets that reach beyond it are kept."""
    if part == _FILLING and row[-1:] == [_FILLING]:
        return
    if part.name == ")" and row[-2:] == [Part(Role.MARK, "("), _FILLING]:
        del row[-2:]
        _append(row, _FILLING)
    else:
        row.append(part)


def _with_tables(spans: list[Span]) -> list[Span]:
    """A file that is included inside a declaration is a table of enumerators."""
    enclosing: list[str] = []
    for at, (start, end, part) in enumerate(spans):
        if part and part.role is Role.OPEN:
            enclosing.append(part.name)
        elif part and part.role is Role.CLOSE:
            enclosing.pop()
        elif part and part.role is Role.INCLUDE and enclosing:
            spans[at] = Span(start, end, Part(Role.TABLE, enclosing[-1], traits=(part.name.strip('"<>'),)))
    return spans
