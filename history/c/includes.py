"""Finds the file that an `#include` means: in the tree or among the stand-ins, and never anywhere else."""

import posixpath
import re
import tomllib
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from pathlib import Path

from ...model.reading import Reading
from ..tree import Tree, is_inside

GENERATED = "<generated>/"
STAND_IN = "<stand-in>/"
_HEADER_NAME = re.compile(r'\s*(?:"([^"]+)"|<([^>]+)>)')


@cache
def libc_headers() -> dict[str, str]:
    data = tomllib.loads((Path(__file__).parent.parent / "data" / "libc.toml").read_text(encoding="utf-8"))
    return dict.fromkeys(data["empty"], "") | data["headers"]


def is_virtual(path: str) -> bool:
    return path.startswith((GENERATED, STAND_IN))


@lru_cache(maxsize=1 << 12)
def _candidates(name: str, folders: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(is_inside, (posixpath.normpath(posixpath.join(folder, name)) for folder in folders)))


class Includes:
    """The headers that one version can reach. It notes each path that it looks at, found or not."""

    def __init__(self, tree: Tree, reading: Reading) -> None:
        self.tree = tree
        self.consulted: dict[str, str | None] = {}
        """The blob of each path in the tree that had a say."""
        self._reading = reading
        self.generated: Mapping[str, str] = {}
        """Headers that a build would make, by base name."""

    def find(self, argument: str, includer: str) -> str | None:
        """The path for what follows `#include` in the file `includer`."""
        found = _HEADER_NAME.match(argument)
        if not found:
            return None
        name = found[1] or found[2]
        if includer.startswith(STAND_IN):
            return STAND_IN + name if name in libc_headers() or name in self._reading.stand_ins else None
        if posixpath.basename(name) in self.generated:
            return GENERATED + posixpath.basename(name)
        if name in self._reading.stand_ins:
            return STAND_IN + name
        beside = (posixpath.dirname(includer),) if found[1] and not is_virtual(includer) else ()
        for path in _candidates(name, beside) + _candidates(name, self._reading.include_dirs):
            if self.version(path) is not None:
                return path
        return STAND_IN + name if name in libc_headers() else None

    def version(self, path: str) -> str | None:
        """Something that differs whenever the content does."""
        if is_virtual(path):
            return self._virtual(path)
        if path not in self.consulted:
            self.consulted[path] = self.tree.blob(path)
        return self.consulted[path]

    def versions(self, paths: Collection[str]) -> dict[str, str | None]:
        """Of many paths in the tree at once."""
        found = dict(zip(paths, map(self.tree.blob, paths), strict=True))
        self.consulted |= found
        return found

    def content(self, path: str) -> bytes:
        if is_virtual(path):
            return (self._virtual(path) or "").encode()
        return self.tree.read(path) or b""

    def _virtual(self, path: str) -> str | None:
        name = path.partition("/")[2]
        if path.startswith(GENERATED):
            return self.generated.get(name)
        return "#pragma once\n" + self._reading.stand_ins.get(name, libc_headers().get(name, ""))
