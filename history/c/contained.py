"""C text that clang can be given whole: it keeps its line numbers, and cannot make clang open a file."""

import re
from collections.abc import Callable
from typing import NamedTuple

from .chunks import HIDDEN_BREAK
from .flatten import HAS_INCLUDE
from .header import CONDITIONALS, INCLUDES

MISSING = "cannot find "
_DIRECTIVE = re.compile(r"^[ \t\v\f]*(?:#|%:)[ \t\v\f]*(\w*)(.*)", re.MULTILINE)
_KEPT = CONDITIONALS | {"define", "undef", "error"}
_KEPT_PRAGMA = re.compile(r"\s*(?:once|pack|push_macro|pop_macro)\b")
_DROPPED = ("", "warning", "line", "ident", "sccs", "pragma")
_UNPRINTABLE = re.compile(r"[^\t\n\f -~]")
_BACKSLASHES = re.compile(r"\\[ \t\\]*+(?P<end>[\n\f]|\Z)?")
_BODY = re.compile(r"(?<=\)\n\{\n)(?:[ \t#].*\n|\n)*+(?=\})")
_CODE_LINE = re.compile(r"^[ \t]*+[^#\n].*", re.MULTILINE)
_DEFINITION = re.compile(r"^#define\s+(\w+)(.*)", re.MULTILINE)


class Contained(NamedTuple):
    """`texts[0]` comes first, then the directive `asks[0]`, then `texts[1]`, and so on."""

    texts: list[str]
    asks: list[tuple[str, str]]
    """The directives that ask for files, by keyword and argument."""
    macros: dict[str, str]

    def answered(self, find: Callable[[str], str | None]) -> str:
        """`find` gives the name under which clang knows what follows an `#include`."""
        parts = [self.texts[0]]
        for (keyword, argument), text in zip(self.asks, self.texts[1:], strict=True):
            if keyword not in INCLUDES:
                parts.append(f"#{keyword} " + HAS_INCLUDE.sub(lambda found: "1" if find(found[1]) else "0", argument))
            elif name := find(argument):
                parts.append(f'#include "{name}"')
            else:
                parts.append(f"#error {MISSING}{argument}")
            parts.append(text)
        return "".join(parts)


def contain(code: str, *, keeps_bodies: bool) -> Contained:
    """From text without comments. What clang could still read as a comment, a splice or a space is defused."""
    code = _UNPRINTABLE.sub("_", code).replace("/*", "/ *")
    code = _BACKSLASHES.sub(lambda found: found[0] if found["end"] is None else found["end"], code)
    lines = (line if _DIRECTIVE.match(line) else line.replace(HIDDEN_BREAK, "\n") for line in code.split("\n"))
    parts = _DIRECTIVE.split("\n".join(lines))
    texts, asks = [[parts[0]]], list[tuple[str, str]]()
    for keyword, spliced, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        argument = spliced.replace(HIDDEN_BREAK, " ").strip()
        if keyword in INCLUDES or (keyword in CONDITIONALS and "__has_include" in argument):
            asks.append((keyword, argument))
            texts.append([])
        elif keyword in _KEPT or (keyword == "pragma" and _KEPT_PRAGMA.match(argument)):
            texts[-1].append(f"#{keyword} {argument}")
        elif keyword not in _DROPPED and not keyword.isdigit():
            texts[-1].append(f"#error the directive #{keyword} cannot be read")
        texts[-1].append("\n" * spliced.count(HIDDEN_BREAK) + after)
    joined = ["".join(pieces) for pieces in texts]
    macros = {name: "".join(rest.split()) for text in joined for name, rest in _DEFINITION.findall(text)}
    return Contained(joined if keeps_bodies else [_BODY.sub(_emptied, text) for text in joined], asks, macros)


def _emptied(body: re.Match[str]) -> str:
    """A header's bodies take most of a parse, and nothing outside them depends on them."""
    text = body[0]
    if text.count("{") != text.count("}"):
        return text
    return _CODE_LINE.sub("", text) if "#" in text else "\n" * text.count("\n")
