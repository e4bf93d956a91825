"""One version of one file, as the directives that steer the preprocessor and the stretches between them."""

import re
from typing import NamedTuple

from .chunks import Chunk, Cutter, Directive, names_in, one_line, split_directives, without_comments

CONDITIONALS = frozenset(("if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"))
INCLUDES = frozenset(("include", "include_next", "import"))
_SILENT = frozenset(("", "warning", "line", "ident", "sccs"))
_LAYOUT_PRAGMA = re.compile(r"\s*(pack|ms_struct|options|align|push_macro|pop_macro|clang\s+attribute)\b")


class Stretch(NamedTuple):
    """Code and macro directives with nothing that steers between them: they are all read, or none is."""

    path: str
    items: tuple[str | Chunk, ...]


class Header:
    """`stretches[0]` comes first, then `steering[0]`, then `stretches[1]`, and so on."""

    def __init__(self, path: str, content: bytes, cutter: Cutter) -> None:
        self.path = path
        self.steering: list[tuple[str, str]] = []
        self.stretches: list[Stretch] = []
        self.macros: list[tuple[int, Chunk]] = []
        """Its macro directives and pragmas, each with the number of its stretch."""
        directives = split_directives(without_comments(content))
        self.guard = include_guard(directives)
        items: list[str | Chunk] = []
        for keyword, argument, code in directives:
            if keyword in ("define", "undef") or (keyword == "pragma" and _LAYOUT_PRAGMA.match(argument)):
                chunk = cutter.chunk(f"#{keyword} {one_line(argument)}".rstrip("\\ "), path)
                items.append(chunk)
                self.macros.append((len(self.stretches), chunk))
            elif keyword not in _SILENT and (keyword != "pragma" or argument.split() == ["once"]):
                self.stretches.append(Stretch(path, tuple(items)))
                self.steering.append((keyword, one_line(argument).rstrip("\\ ")))
                items = []
            if code and not code.isspace():
                items.append(code)
        self.stretches.append(Stretch(path, tuple(items)))

    @property
    def tested_names(self) -> frozenset[str]:
        """The names that its conditions ask about."""
        return names_in(" ".join(argument for keyword, argument in self.steering if keyword in CONDITIONALS))


def include_guard(directives: list[Directive]) -> str:
    """The include guard, which is no part of what a header offers."""
    opening = [each for each in directives[1:] if each.keyword != "pragma"][:2]
    if [each.keyword for each in opening] not in (["ifndef", "define"], ["if", "define"]):
        return ""
    name, *body = opening[1].argument.split() or [""]
    is_guard = name in names_in(opening[0].argument) and (not body or (body == ["1"] and "_H" in name))
    return name if is_guard else ""
