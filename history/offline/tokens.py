"""Outlines the comments and directives of C text, and leaves the tokens of its code."""

import re
from typing import NamedTuple

from ..c.chunks import KEYWORDS
from .outline import Part, Role

_TOKEN = re.compile(
    r"""/\*(?s:.*?)(?:\*/|\Z)|//(?:\\\r?\n|[^\n])*|"(?:[^"\\\n]|\\(?s:.))*"|'(?:[^'\\\n]|\\.)*'"""
    r"|\w+|\\[ \t\r]*\n|\n|\.\.\.|\S"
)
_SIMPLE_TEST = re.compile(r"(!? ?)defined (?:\( (\w+) \)|(\w+))")
_ANCHORED = re.compile(r"([A-Za-z_]\w*(?:(?: \| [A-Za-z_]\w*)+$)?)(?: [+-] \d+)?")
_PLAIN_INTEGER = re.compile(r"\d{1,9}|0[xX][0-7]?[0-9a-fA-F]{1,7}|[A-Za-z_]\w*|[-+*/%<>|&^~()]")
_CALL_OR_CAST = re.compile(r"\w \(|\) [\w(~]|\w \w")
_KEYWORDS = KEYWORDS - {"define", "undef"}
_NEVER_TRUE = (("ifdef", "__cplusplus"), ("if", "0"))


class Token(NamedTuple):
    text: str
    start: int


class Span(NamedTuple):
    """A part, between the offsets of its first and its last token."""

    start: int
    end: int
    part: Part | None


class UnfinishedError(Exception):
    """The text stops inside a comment or a declaration."""


def is_name(text: str) -> bool:
    return text.isidentifier() and text not in _KEYWORDS


def names(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(sorted({token.text for token in tokens if is_name(token.text)}))


def mark(token: Token) -> Span:
    return Span(token.start, token.start, Part(Role.MARK, token.text))


def closing(tokens: list[Token], at: int) -> int:
    """The position of the bracket that closes the one at `at`."""
    depth = 0
    for position in range(at, len(tokens)):
        text = tokens[position].text
        depth += (text in "({[") - (text in ")}]")
        if depth == 0:
            return position
    raise UnfinishedError


def anchor(value: list[Token]) -> str:
    """`A` for `A`, `A + 1` and `(A - 2)`; `A B` for the union of flags `A | B`."""
    text = " ".join(token.text for token in value)
    found = _ANCHORED.fullmatch(text[2:-2] if text.startswith("(") and text.endswith(")") else text)
    return " ".join(sorted(found[1].split(" | "))) if found else ""


class Lexer:
    """`skipped` has an entry for each open conditional: whether C is certain to skip its current branch."""

    def __init__(self, text: str, skipped: tuple[bool, ...]) -> None:
        self.skipped = skipped
        self.code: list[Token] = []
        self.spans: list[Span] = []
        line: list[Token] = []
        splices: list[Token] = []
        for found in _TOKEN.finditer(text + "\n"):
            token = Token(found[0], found.start())
            if token.text == "\n":
                self._end_line(line, splices)
                line, splices = [], []
            elif token.text.startswith(("/*", "//")):
                self._comment(token)
            else:
                (splices if token.text[-1] == "\n" else line).append(token)

    def _comment(self, token: Token) -> None:
        text, start = token
        if text[1] == "*" and not text[2:].endswith("*/"):
            raise UnfinishedError
        self.spans.append(mark(Token(text[:2], start)))
        for found in re.finditer("\n", text):
            at = start + found.end()
            self.spans.append(Span(at, at, Part(Role.FILLING)) if text[1] == "*" else Span(start, at, None))
        if text[1] == "*":
            self.spans.append(mark(Token("*/", start + len(text) - 1)))

    def _end_line(self, line: list[Token], splices: list[Token]) -> None:
        if not line:
            return
        keyword = line[1].text if line[0].text == "#" and line[1:] else ""
        start, end = line[0].start, max(line[-1].start, splices[-1].start + len(splices[-1].text) if splices else 0)
        if keyword.startswith(("if", "el", "endif")):
            self.spans.append(Span(start, end, self._condition(keyword, line[2:])))
        elif any(self.skipped):
            self.spans.append(Span(start, end, Part(Role.FILLING)))
        elif not keyword:
            self.code += line
        elif keyword == "define" and line[3:] and line[3] == ("(", line[2].start + len(line[2].text)):
            self._function_like(start, line[2:], splices)
        else:
            self.spans.append(Span(start, end, _directive(keyword, line[2:])))

    def _condition(self, keyword: str, test: list[Token]) -> Part:
        text = " ".join(token.text for token in test)
        if keyword == "if" and (found := _SIMPLE_TEST.fullmatch(text)):
            keyword, text = "ifndef" if found[1] else "ifdef", found[2] or found[3]
        is_never = (keyword, text) in _NEVER_TRUE
        outer = self.skipped if keyword.startswith("if") else self.skipped[:-1]
        self.skipped = outer if keyword == "endif" else (*outer, is_never)
        is_simple = is_never or keyword in ("ifdef", "ifndef")
        return Part(Role.CONDITION, text if is_simple else "", names(test), traits=(keyword,))

    def _function_like(self, start: int, tokens: list[Token], splices: list[Token]) -> None:
        """Its body's lines stand alone, since no fact depends on them until the macro is used."""
        end = next((at for at, token in enumerate(tokens) if token.text == ")"), len(tokens) - 1)
        name, parameters = tokens[0].text, [token.text for token in tokens[2:end]]
        head = Part(Role.DEFINE, name, traits=("function", *"".join(parameters).replace(",", " ").split()))
        self.spans.append(Span(start, tokens[end].start, head))
        rows: dict[int, list[Token]] = {}
        for token in tokens[end + 1 :]:
            rows.setdefault(sum(splice.start < token.start for splice in splices), []).append(token)
        for row in rows.values():
            uses = tuple(each for each in names(row) if each not in parameters)
            self.spans.append(Span(row[0].start, row[-1].start, Part(Role.MACRO_BODY, name, uses)))
        self.spans += (mark(Token("\\", splice.start)) for splice in splices)


def _directive(keyword: str, rest: list[Token]) -> Part:
    text = "".join(token.text for token in rest)
    if keyword == "include":
        return Part(Role.INCLUDE, text)
    if keyword == "undef":
        return Part(Role.UNDEF, text)
    if keyword == "pragma" and re.fullmatch(r"once|pack\([\w,]*\)", text):
        return Part(Role.PRAGMA, traits=tuple(re.findall(r"\w+", text)))
    if keyword != "define" or not rest:
        return Part(Role.OTHER)
    name, body = rest[0].text, rest[1:]
    texts = [token.text for token in body]
    is_enclosed = texts[:1] == ["("] and texts.count("(") == texts.count(")") and closing(body, 0) == len(body) - 1
    # Only then does the value stand for the body wherever the macro is used.
    is_operand = len(body) == 1 or is_enclosed or (len(body) == 2 and texts[0] == "-")
    is_int = is_operand and all(map(_PLAIN_INTEGER.fullmatch, texts)) and not _CALL_OR_CAST.search(" ".join(texts))
    traits = ("int",) if is_int else () if body else ("empty",)
    return Part(Role.DEFINE, name, names(body), (anchor(body) if is_operand else "",), traits)
