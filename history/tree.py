"""The files of one version, wherever they are kept. Nothing outside the tree can be reached through it."""

import hashlib
import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ..model.errors import NirReplayError

MAX_FILE_BYTES = 32 << 20
MAX_FILES = 500_000


def blob_id(content: bytes) -> str:
    """What git calls this content."""
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


@cache
def glob_pattern(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Matches whole paths: `*` and `?` stay within a folder, and `**/` is any number of folders."""
    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    alternatives = (
        "".join(meanings.get(part) or re.escape(part) for part in re.split(r"(\*\*/?|\*|\?)", pattern))
        for pattern in map(posixpath.normpath, patterns)
    )
    return re.compile(f"(?:{'|'.join(alternatives) or '(?!)'})\\Z")


def is_inside(path: str) -> bool:
    """Whether a relative path stays within the tree."""
    normal = posixpath.normpath(path.replace("\\", "/"))
    return not (normal.startswith(("/", "../")) or normal == ".." or normal[1:2] == ":")


def check_file_size(path: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise NirReplayError(f"{path} has {size} bytes; the limit for one file is {MAX_FILE_BYTES}")


class Tree(ABC):
    """Paths are relative, with `/` between folders."""

    @property
    @abstractmethod
    def paths(self) -> Collection[str]: ...

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """A file's content, or None if there is no such file."""

    def blob(self, path: str) -> str | None:
        """Git's name for a file's content, or None if there is no such file."""
        content = self.read(path)
        return None if content is None else blob_id(content)

    def prefetch(self, paths: Iterable[str]) -> None:  # noqa: B027
        """A hint that these files are about to be read."""

    def matching(self, patterns: tuple[str, ...]) -> list[str]:
        """The paths that match, in the order of the patterns."""
        found = sorted(filter(glob_pattern(patterns).match, self.paths))
        ordered = (path for each in patterns for path in filter(glob_pattern((each,)).match, found))
        return list(dict.fromkeys(ordered))


class MemoryTree(Tree):
    """Files in memory, over another tree if one is given; None deletes a file."""

    def __init__(self, files: Mapping[str, bytes | None], base: Tree | None = None) -> None:
        if isinstance(base, MemoryTree):
            files, base = {**base._files, **files}, base._base
        self._files: Mapping[str, bytes | None] = files
        self._base: Tree | None = base

    @cached_property
    def _paths(self) -> Collection[str]:
        below = set(self._base.paths) if self._base else set[str]()
        return below.union(self._files) - {path for path, content in self._files.items() if content is None}

    @property
    def paths(self) -> Collection[str]:
        return self._paths

    def read(self, path: str) -> bytes | None:
        return self._base.read(path) if self._base and path not in self._files else self._files.get(path)

    def blob(self, path: str) -> str | None:
        return self._base.blob(path) if self._base and path not in self._files else super().blob(path)

    def prefetch(self, paths: Iterable[str]) -> None:
        if self._base:
            self._base.prefetch(paths)


class FolderTree(Tree):
    """A directory. A symbolic link that leads out of it is no file."""

    def __init__(self, root: Path, folders: Sequence[str] = (), listed: Collection[str] | None = None) -> None:
        self.root = root.resolve()
        self._folders = folders or ("",)
        self._listed = listed
        self._contents: dict[str, bytes | None] = {}

    @property
    def paths(self) -> Collection[str]:
        if self._listed is None:
            self._listed = self._walk()
        return self._listed

    def _walk(self) -> set[str]:
        found: set[str] = set()
        for folder in self._folders:
            if not (self.root / folder).resolve().is_relative_to(self.root):
                continue
            for parent, children, names in os.walk(self.root / folder):
                children[:] = [name for name in children if name != ".git"]
                prefix = Path(parent).relative_to(self.root).as_posix()
                found.update(name if prefix == "." else f"{prefix}/{name}" for name in names)
                if len(found) > MAX_FILES:
                    raise NirReplayError(f"{self.root} has over {MAX_FILES} files; set `folders` in the profile")
        return found

    def read(self, path: str) -> bytes | None:
        # Each file is read once, so an edit made meanwhile cannot split one version in two.
        if path not in self._contents:
            self._contents[path] = self._load(path)
        return self._contents[path]

    def _load(self, path: str) -> bytes | None:
        joined = os.path.join(self.root, path)
        if not os.path.isfile(joined):
            return None
        real = Path(os.path.realpath(joined))
        if not real.is_relative_to(self.root):
            return None
        check_file_size(path, real.stat().st_size)
        return real.read_bytes()
