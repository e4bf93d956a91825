"""Cuts C text into directives and top-level declarations, so that clang reads only those that changed.

Nothing here gives a meaning to a declaration. A cut in the wrong place costs time, or shows as an error
from clang; comments, spacing and function bodies are dropped because no fact depends on them.
"""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

# As in clang, a literal that is never closed ends with its line.
_LITERAL = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_COMMENT = re.compile(rf"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/|//[^\n]*|{_LITERAL}|/\*(?s:.*)")
_SPLICE = re.compile(r"\\[ \t]*\n")
_DIRECTIVE = re.compile(r"\n[ \t\f\v]*(?:#|%:)[ \t]*(\w*)([^\n]*)")
_PARAGRAPH = re.compile(r"(?<=[;}]\n)(?=[\nA-Za-z_])")
_PUNCTUATION = re.compile(rf"[{{}}();]|{_LITERAL}")
_SPACING = re.compile(rf"({_LITERAL})|\s+")
_REST_OF_LINE = re.compile(r"[ \t]*(?:\n|$)")
_NOT_A_FUNCTION = re.compile(r"^\s*\w+\s*\([^()]*\)$|\btypedef\b|=|\b(?:struct|union|enum)\s+\w+\s*\([^()]*\)\s*$")
_MACRO = re.compile(r"#(?:define|undef) (\w+)")
_NAME = re.compile(r"\b[^\W\d]\w*")
_NAME_BY_VALUE = re.compile(r"\b[^\W\d]\w*\b(?! ?\*)")

KEYWORDS = frozenset(
    "_Bool char const define double enum extern float inline int long short signed static struct "  # noqa: SIM905
    "typedef undef union unsigned void volatile".split()
)

# A line end that a comment or a backslash hid from the preprocessor. It keeps line numbers countable.
HIDDEN_BREAK = "\f"
NOTHING = "__nir_replay_nothing"


class Chunk:
    """One declaration or one macro directive, as one line of C. Equal chunks are one object."""

    def __init__(self, text: str, path: str, *, is_function: bool = False) -> None:
        self.text = text
        self.path = path
        self.is_function = is_function
        """Whether a function's body was cut off it."""
        self.lines = text.count("\n") + 1
        found = _MACRO.match(text)
        self.macro: str = found[1] if found else ""
        """The macro that it defines or undefines, if any."""

    @cached_property
    def names(self) -> frozenset[str]:
        return names_in(self.text)

    @cached_property
    def names_by_value(self) -> frozenset[str]:
        """The names whose content it may depend on; behind a pointer, a type only has to exist."""
        if "sizeof" in self.text or "->" in self.text or "typeof" in self.text:
            return self.names
        return frozenset(_NAME_BY_VALUE.findall(self.text)) - KEYWORDS

    def __repr__(self) -> str:
        return f"Chunk({self.text[:60]!r})"


class Directive(NamedTuple):
    keyword: str
    argument: str
    code_after: str
    """The text up to the next directive."""


def without_comments(source: bytes) -> str:
    """The text as the preprocessor sees it, with one `\\n` or hidden break for each line end."""
    text = source.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\f", " ").replace("\0", " ").replace("\1", " ")
    if "\\" in text:
        text = _SPLICE.sub(_splice, text)
        text = re.sub("\0([^\0\\s]*)", rf"\1{HIDDEN_BREAK}", text) if "\0" in text else text
    return _COMMENT.sub(_blank_comment, text)


def _splice(found: re.Match[str]) -> str:
    # Inside a word the break must not part it, so it is marked and then moved to the word's end.
    start, end, text = found.start(), found.end(), found.string
    return HIDDEN_BREAK if text[start - 1 : start].isspace() or text[end : end + 1].isspace() else "\0"


def _blank_comment(found: re.Match[str]) -> str:
    text = found[0]
    if text[0] != "/":
        return text
    if text[1] == "*" and not text[2:].endswith("*/"):
        return "\n#error unterminated comment\n"
    return " " + HIDDEN_BREAK * line_breaks(text)


def names_in(text: str) -> frozenset[str]:
    return frozenset(_NAME.findall(text)) - KEYWORDS


def line_breaks(text: str, end: int | None = None) -> int:
    return text.count("\n", 0, end) + text.count(HIDDEN_BREAK, 0, end)


def split_directives(text: str) -> list[Directive]:
    """All of a comment-free text; the first entry has no keyword and holds the code before any directive."""
    parts = _DIRECTIVE.split("\n" + text)
    return [Directive("", "", parts[0]), *map(Directive, parts[1::3], parts[2::3], parts[3::3])]


def one_line(text: str) -> str:
    if '"' in text or "'" in text:
        return _SPACING.sub(lambda found: found[1] or " ", text).strip()
    return " ".join(text.split())


def _as_code(text: str) -> str:
    line = one_line(text)
    # A stray `#` must not become a directive by coming to stand first on a line.
    return ";" + line if line.startswith(("#", "%:")) else line


def embedded(directive: Chunk) -> str:
    """A directive that stands inside a declaration, as a word that no cut can look into."""
    return f" \1{directive.text.encode().hex()}\1 "


def _unpack(found: re.Match[str]) -> str:
    # The empty macro keeps what follows from standing first on its line.
    return f"\n{bytes.fromhex(found[1]).decode()}\n{NOTHING} "


class Cutter:
    """Cuts code into chunks, remembering each paragraph: a commit changes few of them."""

    def __init__(self) -> None:
        self._chunks: dict[tuple[str, str], Chunk] = {}
        self._paragraph = lru_cache(maxsize=1 << 15)(self._cut_paragraph)
        self.cut = lru_cache(maxsize=1 << 12)(self._cut)

    def chunk(self, text: str, path: str, *, is_function: bool = False) -> Chunk:
        key = (text, path)
        if key not in self._chunks:
            unpacked = re.sub("\1(\\w*)\1", _unpack, text) if "\1" in text else text
            self._chunks[key] = Chunk(unpacked, path, is_function=is_function)
        return self._chunks[key]

    def unfinished(self, code: str, path: str) -> Chunk:
        """Code that never comes to an end, for clang to say what is wrong with it."""
        return self.chunk(_as_code(code), path)

    def _cut(self, code: str, path: str) -> tuple[tuple[Chunk, ...], str]:
        """The whole declarations in the code, and the unfinished one at its end."""
        chunks: list[Chunk] = []
        rest = ""
        waiting: list[str] = []
        for paragraph in _PARAGRAPH.split(code):
            # Nothing can end inside braces, and trying at each paragraph would take quadratic time.
            if rest and "}" not in paragraph and rest.count("{") > rest.count("}"):
                waiting.append(paragraph)
                continue
            if rest:
                paragraph = "".join((rest, *waiting, paragraph))
                waiting.clear()
            whole, rest = self._paragraph(paragraph, path)
            chunks += whole
        return tuple(chunks), rest + "".join(waiting)

    def _cut_paragraph(self, code: str, path: str) -> tuple[tuple[Chunk, ...], str]:
        spans = declaration_spans(code)
        chunks = tuple(
            self.chunk(_as_code(code[start:head_end]) + ";", path, is_function=code[head_end] == "{")
            for start, head_end, _ in spans
        )
        rest = code[spans[-1][2] :] if spans else code
        return chunks, "" if rest.isspace() else rest


def declaration_spans(code: str) -> list[tuple[int, int, int]]:
    """For each top-level declaration: where it starts, where its `;` or its body stands, and its end."""
    spans: list[tuple[int, int, int]] = []
    start = depth = 0
    body = -1
    for found in _PUNCTUATION.finditer(code):
        mark = found[0]
        if mark in "{(":
            if depth == 0 and mark == "{":
                head = code[start : found.start()].rstrip()
                body = found.start() if head.endswith(")") and not _NOT_A_FUNCTION.search(head) else -1
            depth += 1
        elif mark in "})":
            depth = max(depth - 1, 0)
            if depth == 0 and mark == "}" and body >= 0 and _REST_OF_LINE.match(code, found.end()):
                spans.append((start, body, found.end()))
                start, body = found.end(), -1
        elif mark == ";" and depth == 0:
            spans.append((start, found.start(), found.end()))
            start, body = found.end(), -1
    return spans
