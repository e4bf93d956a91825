"""Finds the line on which a subject is declared, to point a reader at it. No verdict rests on it."""

import posixpath
import re
from collections.abc import Iterable

from ..tree import Tree
from .chunks import declaration_spans, line_breaks, without_comments

Place = tuple[str, int]
_NOT_C = re.compile(r'^[ \t]*#[^\n]*|extern\s*"C"\s*\{', re.MULTILINE)


def find_place(tree: Tree, paths: Iterable[str], subject: str) -> Place | None:
    """`subject` is a name, `record.member`, `enum.ENUMERATOR` or a file's base name."""
    if file := next((path for path in sorted(tree.paths) if path.endswith("/" + subject) or path == subject), None):
        return file, 1
    owner, *inner = subject.split(".")
    words = re.findall(r"\w+", owner)
    name = words[-1] if words else owner
    fallback: Place | None = None
    for path in sorted(paths):
        content = tree.read(path) or b""
        if name.encode() not in content:
            continue
        if posixpath.splitext(path)[1] == ".py":
            if found := re.search(rf"[\"']{re.escape(name)}[\"']".encode(), content):
                fallback = path, content.count(b"\n", 0, found.start()) + 1
            continue
        text = without_comments(content)
        if (offset := _definition(text, name, inner)) is not None:
            return path, line_breaks(text, offset) + 1
        if found := re.search(rf"(?:#[ \t]*define[ \t]+|[\s*]\b(?={re.escape(name)}\s*\())({re.escape(name)})\b", text):
            fallback = fallback or (path, line_breaks(text, found.start(1)) + 1)
    return fallback


def _definition(text: str, name: str, inner: list[str]) -> int | None:
    code = _NOT_C.sub(lambda found: " " * len(found[0]), text)
    word = re.escape(name)
    defines = re.compile(rf"\b{word}\s*\{{|\}}[^{{}}]*\b{word}\s*(?:,[^{{}}]*)?$|\benum\s*\{{\s*{word}\b")
    for start, end, _ in declaration_spans(code):
        if code.find(name, start, end) >= 0 and (found := defines.search(code[start:end])):
            return start + _member(code[start:end], inner, found.start() + found[0].rfind(name))
    return None


def _member(declaration: str, path: list[str], otherwise: int) -> int:
    """An inner record's name follows its members, so each name is looked for before that of its container."""
    end, offset = len(declaration), otherwise
    for depth, name in enumerate(path):
        places = [m.start() for m in re.finditer(rf"\b{re.escape(name)}\s*[;,:=\[}})]", declaration[:end])]
        if not places:
            break
        nesting = [declaration.count("{", 0, at) - declaration.count("}", 0, at) for at in places]
        offset = end = places[-1] if depth else places[nesting.index(min(nesting))]
    return offset
