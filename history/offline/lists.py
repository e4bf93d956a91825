"""Follows the source files of a version, and the build files that should list them."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence

from ...model.declarations import Source
from ...model.reading import Reading
from ...model.snapshot import Snapshot
from ..patches import FilePatch
from ..reader import listed_names
from ..tree import MemoryTree, glob_pattern
from .outline import Line
from .restoring import Row, content_of


def list_rows(lines: Iterable[Line]) -> list[Row]:
    return [Row(line, " ".join(name for part in line.parts for name in part.uses)) for line in lines]


def source_paths(snapshot: Snapshot, reading: Reading) -> list[str]:
    """The snapshot has only base names; the folder is the one that this version has files in."""
    folders = {posixpath.dirname(path) for path in snapshot.files}
    folder = next((each for each in map(posixpath.dirname, reading.build_sources) if each in folders), "")
    return [posixpath.join(folder, name) for name in snapshot.sources]


def source_names(known: Collection[str], files: Sequence[FilePatch], reading: Reading) -> set[str]:
    """The base names of the sources once these files have come, gone or moved."""
    is_source = glob_pattern(reading.build_sources).match
    moves = [file for file in files if file.old_path != file.new_path]
    gone = {file.old_path for file in moves if file.old_path and not file.is_copy and is_source(file.old_path)}
    come = {file.new_path for file in moves if file.new_path and is_source(file.new_path)}
    return (set(known) - set(map(posixpath.basename, gone))) | set(map(posixpath.basename, come))


def sources(names: Iterable[str], lists: Mapping[str, Sequence[Row]], reading: Reading) -> list[Source]:
    paths = MemoryTree(dict.fromkeys(lists, b"")).matching(reading.build_files)
    listed = [(posixpath.basename(path), listed_names(content_of(lists[path]))) for path in paths]
    return [Source(name, tuple(file for file, held in listed if name not in held)) for name in sorted(names)]
