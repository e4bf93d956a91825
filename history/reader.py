"""Reads a tree into a snapshot: its C, its tables and its build lists."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from ..model.declarations import Entity, File, Key, Source, Unread
from ..model.reading import Reading
from ..model.snapshot import Edit, Snapshot
from .c.assertions import evaluate
from .c.chunks import without_comments
from .c.flatten import Flat, Flattener, define_arguments
from .c.includes import GENERATED, Includes, is_virtual
from .c.reader import DeclarationReader
from .nir.generated import FORMAT_HEADER, Generated, Generator, handwritten_indices
from .tree import Tree, glob_pattern


class Reader:
    """Give it one version after another: it reads again only what differs."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.snapshot = Snapshot()
        self.flat: Flat | None = None
        self.roots: list[str] = []
        """The headers that are included, in order, unless another has included them."""
        self.generated = Generated()
        self._generator = Generator(reading.nir_folders)
        self._flattener = Flattener(reading)
        self._is_ours = cache(self._owns)
        self._declarations = DeclarationReader(reading, self._is_ours)
        self._listed = (*reading.headers, *reading.serializers, *reading.build_sources, *reading.build_files)
        self._paths: frozenset[str] | None = None
        self._matches: dict[tuple[str, ...], list[str]] = {}
        self._consulted: dict[str, str | None] = {}
        self._declared: dict[Key, Entity] = {}
        self._derived: dict[Key, Entity] = {}
        self._bookkeeping: dict[Key, Entity] = {}
        self._by_blob: dict[str, tuple[str, frozenset[str]]] = {}

    def cares_about(self, path: str, *, came_or_went: bool) -> bool:
        """Whether a change to this file can change the last snapshot."""
        return path in self._consulted or (came_or_went and bool(glob_pattern(self._listed).match(path)))

    def read(self, tree: Tree) -> tuple[Edit, ...]:
        """Move `snapshot` on to this tree, and give the edits that did it."""
        self._list(tree)
        files = Includes(tree, self.reading)
        generated_before, self.generated = self.generated, self._generator.generate(files)
        files.generated = self.generated.headers
        self.roots = [
            path
            for path in (*self._matches[self.reading.headers], *self._matches[self.reading.serializers])
            if self._is_ours(path) and posixpath.basename(path) not in files.generated and files.version(path)
        ]
        if self.reading.nir_folders and self.generated.folder is None:
            self.roots = []
        self.flat = self._flattener.flatten(files, self.roots)
        declared = self._declarations.read(self.flat)
        for key, entity in declared.items():
            if entity is None:
                self._declared.pop(key, None)
            else:
                self._declared[key] = entity
        keys = {*declared, *_refill(self._bookkeeping, self._other_entities(files, self.flat))}
        if self.generated is not generated_before:
            keys |= _refill(self._derived, self.generated.entities)
        self._consulted = files.consulted
        return self._advance(keys)

    def evaluate(self, expressions: Sequence[str]) -> dict[str, list[bool | str]]:
        """By target: whether each C constant expression is true in the last version, or why it cannot be said."""
        sources = self._declarations.sources_for(" ".join(expressions))
        return {
            target: evaluate(expressions, source, target, define_arguments(self.reading, target))
            for target, source in sources.items()
        }

    def _advance(self, keys: Iterable[Key]) -> tuple[Edit, ...]:
        old = self.snapshot
        pairs = ((old.table(kind).get(name), self._entity((kind, name))) for kind, name in keys)
        new = old.apply(Edit(before, after) for before, after in pairs if before != after)
        if self.reading.nir_folders:
            new = new.with_table("index", self.generated.indices or handwritten_indices(new))
        self.snapshot = new
        return old.edits_to(new)

    def _entity(self, key: Key) -> Entity | None:
        # A header may undefine a generated macro, to put a function in its place.
        is_overridden = key[0] == "macro" and self._declarations.has_directive(key[1])
        return (
            self._declared.get(key) or (None if is_overridden else self._derived.get(key)) or self._bookkeeping.get(key)
        )

    def _owns(self, path: str) -> bool:
        if is_virtual(path):
            return path.startswith(GENERATED) and not path.endswith(FORMAT_HEADER)
        patterns = (*self.reading.headers, *self.reading.serializers)
        return bool(glob_pattern(patterns).match(path)) and not glob_pattern(self.reading.exclude).match(path)

    def _list(self, tree: Tree) -> None:
        paths = frozenset(tree.paths)
        if self._paths is None or any(map(glob_pattern(self._listed).match, paths ^ self._paths)):
            reading = self.reading
            groups = (reading.headers, reading.serializers, reading.build_sources, reading.build_files)
            self._matches = {patterns: tree.matching(patterns) for patterns in groups}
        self._paths = paths

    def _other_entities(self, files: Includes, flat: Flat) -> Iterator[Entity]:
        yield from self._declarations.unread
        yield from (Unread(posixpath.basename(path), reason) for path, reason in flat.errors.items())
        if not flat.headers:
            return
        build_files = [path for path in self._matches[self.reading.build_files] if files.version(path)]
        for path in (*flat.headers, *self.generated.inputs, *build_files):
            if not is_virtual(path):
                is_serializer = path in self._matches[self.reading.serializers]
                yield File(path, files.version(path) or "", self._scan(files, path)[0] if is_serializer else "")
        if lists := tuple((posixpath.basename(path), self._scan(files, path)[1]) for path in build_files):
            yield from _sources(tuple(self._matches[self.reading.build_sources]), lists)

    def _scan(self, files: Includes, path: str) -> tuple[str, frozenset[str]]:
        blob = files.version(path) or ""
        if blob not in self._by_blob:
            content = files.content(path)
            self._by_blob[blob] = (code_digest(content), listed_names(content))
        return self._by_blob[blob]


@lru_cache(maxsize=1)
def _sources(paths: tuple[str, ...], lists: tuple[tuple[str, frozenset[str]], ...]) -> list[Source]:
    names = map(posixpath.basename, paths)
    return [Source(name, tuple(build for build, listed in lists if name not in listed)) for name in names]


def _refill(table: dict[Key, Entity], entities: Iterable[Entity]) -> set[Key]:
    """Make a table hold just these, and give the keys at which it changed."""
    fresh: dict[Key, Entity] = {(each.kind, each.name): each for each in entities}
    changed = {key for key, entity in fresh.items() if table.get(key) != entity} | (table.keys() - fresh.keys())
    table.clear()
    table.update(fresh)
    return changed


def code_digest(source: bytes) -> str:
    """The same for two versions of a C file that differ only in comments, spacing and includes."""
    code = re.sub(r"(?m)^\s*#\s*include.*", "", without_comments(source))
    return hashlib.sha256("".join(code.split()).encode()).hexdigest()[:16]


def listed_names(build_file: bytes) -> frozenset[str]:
    """The base names of the files that a Meson, Make or CMake list mentions outside comments."""
    return frozenset(re.findall(r"[\w+-]+\.\w+", re.sub(r"#.*", "", build_file.decode(errors="replace"))))
