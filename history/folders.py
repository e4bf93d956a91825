"""Opens what a user names on disk as a version: a source tree, an archive of one, or a single header."""

import os
from pathlib import Path

from ..model.errors import NirReplayError
from ..model.reading import Reading
from .tree import MAX_FILES, FolderTree, MemoryTree, Tree, check_file_size, is_inside

MAX_ARCHIVE_BYTES = 1 << 30
_SEARCH_DEPTH = 3


def is_archive(path: Path) -> bool:
    return path.name.endswith((".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2"))


def open_sources(path: Path, reading: Reading) -> Tree:
    """The tree at a directory or in an archive. Mesa may lie a few folders further down."""
    tree = _open_archive(path, reading) if is_archive(path) else FolderTree(_root(path, reading), reading.folders)
    if not tree.matching(reading.headers):
        raise NirReplayError(
            f"{path} holds none of the profile's headers, such as {', '.join(reading.headers[:1])}\n"
            "  name the root of the source tree, or pass --profile"
        )
    return tree


def _root(path: Path, reading: Reading) -> Path:
    patterns = (
        "*/" * depth + f"{folder}/nir.h" for depth in range(_SEARCH_DEPTH + 1) for folder in reading.nir_folders
    )
    for pattern in patterns:
        roots = [found.parents[pattern.lstrip("*/").count("/")] for found in sorted(path.glob(pattern))]
        if len(roots) > 1:
            raise NirReplayError(f"{path} holds several copies of NIR; name one: {', '.join(map(str, roots))}")
        if roots and roots[0].resolve().is_relative_to(path.resolve()):
            return roots[0]
    return path


def _open_archive(path: Path, reading: Reading) -> Tree:
    """A release archive has one top folder. Nothing is unpacked to disk, and links are left out."""
    import lzma
    import tarfile

    wanted = tuple(f"{folder}/" for folder in reading.folders) or ("",)
    files: dict[str, bytes | None] = {}
    total = 0
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                name = os.path.normpath(member.name).replace(os.sep, "/").partition("/")[2]
                if member.isfile() and is_inside(name) and name.startswith(wanted):
                    check_file_size(name, member.size)
                    total += member.size
                    if total > MAX_ARCHIVE_BYTES or len(files) > MAX_FILES:
                        raise NirReplayError(f"{path} is too large to read in memory; unpack it, and name the folder")
                    content = archive.extractfile(member)
                    files[name] = content and content.read()
    except (tarfile.TarError, lzma.LZMAError, EOFError) as error:
        raise NirReplayError(f"cannot read the archive {path}: {error}") from None
    return MemoryTree(files)
