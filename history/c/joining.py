"""Joins the stretches that a target reads into chunks. A declaration may run across directives and files."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from .chunks import Chunk, Cutter, embedded
from .header import Header


class _Open(NamedTuple):
    """A declaration that has begun and not ended."""

    code: str = ""
    path: str = ""
    directives: tuple[Chunk, ...] = ()
    """Those that stand inside it. They are repeated after it, where their macros are known by name."""


_NOTHING_OPEN = _Open()


class Joiner:
    def __init__(self, cutter: Cutter) -> None:
        self._cutter = cutter
        self._stay = lru_cache(maxsize=1 << 11)(self._cut_stay)

    def join(self, stays: Iterable[tuple[Header, tuple[int, ...]]]) -> list[Chunk]:
        chunks: list[Chunk] = []
        left = _NOTHING_OPEN
        for header, numbers in stays:
            whole, left = self._stay(header, numbers, left)
            chunks += whole
        return [*chunks, self._cutter.unfinished(left.code, left.path), *left.directives] if left.code else chunks

    def _cut_stay(self, header: Header, numbers: tuple[int, ...], left: _Open) -> tuple[list[Chunk], _Open]:
        chunks: list[Chunk] = []
        code, path, directives = left
        for item in (item for number in numbers for item in header.stretches[number].items):
            if not isinstance(item, str):
                if code:
                    code, directives = code + embedded(item), (*directives, item)
                else:
                    chunks.append(item)
                continue
            path = path if code else header.path
            whole, rest = self._cutter.cut(code + item, header.path)
            if whole:
                # A declaration belongs to the file in which it began.
                first = whole[0] if path == header.path else self._cutter.cut(code + item, path)[0][0]
                chunks += (first, *directives, *whole[1:])
                path, directives = header.path, ()
            code = rest
        return chunks, _Open(code, path, directives) if code else _NOTHING_OPEN
