"""Writes out what a compiler needs to read a version."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from ...model import NirReplayError
from ...model.reading import Reading
from ..c.chunks import Cutter
from ..c.header import INCLUDES, Header
from ..c.includes import Includes, is_virtual, libc_headers
from ..reader import Reader
from ..tree import Tree, is_inside


def export(reading: Reading, tree: Tree, folder: Path) -> str:
    """Fill `tree/`, `generated/`, `stand-ins/` and `libc/`, and give the C text that includes the headers."""
    reader = Reader(reading)
    reader.read(tree)
    return write_out(reader, tree, reader.generated.headers, folder)


def write_out(reader: Reader, tree: Tree, generated: Mapping[str, str], folder: Path) -> str:
    """As `export`, for a reader that has just read the tree."""
    reading = reader.reading
    # Where the tree has the real header, the compiler gets that and not the profile's stand-in.
    includes = Includes(tree, replace(reading, stand_ins={}))
    includes.generated = generated
    numbers: dict[str, int] = {}
    pending, cutter = list(reader.roots), Cutter()
    while pending:
        path = pending.pop()
        if path in numbers or is_virtual(path):
            continue
        numbers[path] = len(numbers)
        content = includes.content(path).removeprefix(b"\xef\xbb\xbf")
        _write(folder / "tree", path, b"#define __seen_%d\n%s\n" % (numbers[path], content))
        for keyword, argument in Header(path, content, cutter).steering:
            if keyword in (*INCLUDES, "embed"):
                found = includes.find(argument, path)
                pending += [found] if found else []
                _refuse_escape(path, argument, is_found=bool(found))
    groups = {"generated": generated, "stand-ins": reading.stand_ins, "libc": libc_headers()}
    for group, headers in groups.items():
        for name, text in headers.items():
            for each in (name, f"util/format/{name}") if group == "generated" else (name,):
                _write(folder / group, each, f"#pragma once\n{text}\n".encode())
    return "".join(f'#ifndef __seen_{numbers[path]}\n#include "tree/{path}"\n#endif\n' for path in reader.roots)


def search_flags(reading: Reading) -> list[str]:
    """For a compiler that runs in the folder."""
    return ["-Igenerated", *(f"-Itree/{each}" for each in reading.include_dirs), "-Istand-ins"]


def _refuse_escape(path: str, argument: str, *, is_found: bool) -> None:
    """The compiler follows includes on the real disk, even those that only it takes."""
    name = re.match(r'["<]([^">]+)[">]', argument)
    beside = name and posixpath.join(posixpath.dirname(path), name[1])
    if not name or not (is_inside(name[1]) or (is_found and is_inside(beside or ""))):
        raise NirReplayError(
            f"{path} includes {argument}, which may lie outside the tree; it is not given to a compiler"
        )


def _write(root: Path, name: str, content: bytes) -> None:
    if not is_inside(name) or '"' in name or "\n" in name:
        raise NirReplayError(f"{name!r} cannot be written out for a compiler")
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    (root / name).write_bytes(content)
