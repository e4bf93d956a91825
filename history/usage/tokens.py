"""C or C++ as tokens, with one character for the kind of each, so that patterns can match runs of them."""

import re
from typing import NamedTuple

from ..c.chunks import HIDDEN_BREAK, without_comments

NAME, TYPE, QUALIFIER, TAG_KEYWORD, KEYWORD, LITERAL, SCOPE, OPERATOR, DIRECTIVE = "ntqsk0N+#"

_TOKEN = re.compile(
    r"""(?:u8|[uUL])?(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+')"""
    r"|[\w$]++(?:\s*+##\s*+\w++)++|\.?\d[\w.']*+|[\w$]++|->|::|\.\.\.|&&|[-+*/%&|^!=<>]=|\S"
)
_RAW_STRING = re.compile(r'(?<![\w"])(?:u8|[uUL])?R"([^\s()\\",;]{0,16})\((?s:.*?)(?:(\)\1")|\Z)')
_WORDS = {
    TYPE: "_Bool _Complex auto bool char double float int long short signed unsigned void",
    QUALIFIER: "_Atomic _Noreturn _Thread_local __inline __inline__ __restrict __restrict__ const constexpr explicit "
    "extern friend inline mutable register restrict static thread_local typedef typename virtual volatile",
    TAG_KEYWORD: "class enum struct union",
    KEYWORD: "break case catch continue default delete do else false for goto if namespace new nullptr operator "
    "private protected public return sizeof switch template this throw true try using while",
}
_MARKS = {mark: mark for mark in "()[]{}<>;:,.=*&"} | {"->": ".", "::": SCOPE}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()} | _MARKS


class _Kinds(dict[str, str]):
    def __missing__(self, token: str) -> str:
        is_literal = token[0].isdigit() or '"' in token or "'" in token or (token[0] == "." and token[1:2].isdigit())
        is_name = token[0].isalpha() or token[0] in "_$"
        self[token] = kind = LITERAL if is_literal else NAME if is_name else OPERATOR
        return kind


class Tokens(NamedTuple):
    texts: list[str]
    kinds: str
    lines: list[int]


def code_of(text: str) -> str:
    """Without comments or the content of raw strings; each line stays where it is."""
    if 'R"' in text:
        text = _RAW_STRING.sub(lambda found: '""' + "\n" * found[0].count("\n") if found[2] else found[0], text)
    return without_comments(text.encode(errors="replace"))


def tokenize(code: str, first_line: int = 1, *, has_directives: bool = True) -> Tokens:
    """A directive is one token. So is a pasted name, such as `nir_op_##x`."""
    texts: list[str] = []
    lines: list[int] = []
    directives: list[int] = []
    number = first_line
    for line in code.split("\n"):
        if has_directives and "#" in line and line.lstrip().startswith("#"):
            directives.append(len(texts))
            texts.append(line)
            lines.append(number)
            number += line.count(HIDDEN_BREAK) + 1
            continue
        for part in line.split(HIDDEN_BREAK):
            if part:
                found = _TOKEN.findall(part)
                texts += found
                lines += [number] * len(found)
            number += 1
    kinds = list(map(_Kinds(_KINDS).__getitem__, texts))
    for at in directives:
        kinds[at] = DIRECTIVE
    return Tokens(texts, "".join(kinds), lines)
