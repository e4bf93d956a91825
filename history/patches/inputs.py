"""Read patches from bytes, files, folders and standard input."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...model.errors import NirReplayError
from . import limits, paths
from .entries import Entry, read_entry
from .messages import Message, split_messages
from .ordering import arrange
from .text import decode_input, errors_from, printable
from .values import Patch, Series

_STANDARD_INPUT = "-"
_PATCH_SUFFIXES = (".patch", ".diff", ".mbox", ".mbx", ".eml")


def read_patches(data: bytes, origin: str) -> Series:
    """Read one input; `origin` names it in notes and refusals."""
    return arrange(_Reader().entries(data, origin))


def read_patch_inputs(inputs: Sequence[str]) -> Series:
    """Read files, folders of patches and `-` for standard input, as one series."""
    if not inputs:
        raise NirReplayError("no patch was given; name a file, a folder, or `-` for standard input")
    reader = _Reader()
    notes: list[str] = []
    batches: list[list[Entry]] = [[]]
    for name in inputs:
        with errors_from(name):
            files, is_ordered = _files_of(name, notes)
        for file in files:
            entries = reader.entries(_read_bytes(file), "standard input" if file == _STANDARD_INPUT else file)
            # A `series` file fixes the order, whatever numbers the subjects have kept from upstream.
            if is_ordered:
                batches += [entries, []]
            else:
                batches[-1] += entries
    patches: list[Patch] = []
    for series in map(arrange, filter(None, batches)):
        patches += series.patches
        notes += series.notes
    return Series(tuple(patches), tuple(notes))


class _Reader:
    """Reads inputs one after another, within the limits that they share."""

    def __init__(self) -> None:
        self._inputs = self._bytes = self._lines = self._patches = 0

    def entries(self, data: bytes, origin: str) -> list[Entry]:
        origin = printable(origin)
        self._inputs += 1
        with errors_from(origin):
            self._bytes += len(data)
            limits.require_within(self._bytes, limits.MAX_INPUT_BYTES, "bytes of patches")
            messages = list(self._counted(split_messages(self._text(data))))
            if not messages:
                raise NirReplayError("empty file; check the command or the download that made it")
            entries = [
                read_entry(message, f"{origin}#{number}" if messages[1:2] else origin, self._inputs)
                for number, message in enumerate(messages, 1)
            ]
            self._patches += sum(len(entry.patches[1:]) for entry in entries)
            limits.require_within(self._patches, limits.MAX_PATCHES, "patches")
        return entries

    def _text(self, data: bytes) -> str:
        limits.require_within(self._lines + data.count(b"\n"), limits.MAX_LINES, "lines of patches")
        return decode_input(data)

    def _counted(self, messages: Iterable[Message]) -> Iterator[Message]:
        for message in messages:
            self._patches += 1
            self._lines += message.body.count("\n")  # base64 can hide lines until now
            limits.require_within(self._patches, limits.MAX_PATCHES, "patches")
            limits.require_within(self._lines, limits.MAX_LINES, "lines of patches")
            yield message


def _read_bytes(name: str) -> bytes:
    """At most one byte more than the limit, so that an endless stream is refused too."""
    try:
        if name == _STANDARD_INPUT:
            return sys.stdin.buffer.read(limits.MAX_INPUT_BYTES + 1)
        with open(name, "rb") as file:
            return file.read(limits.MAX_INPUT_BYTES + 1)
    except OSError as error:
        raise NirReplayError(printable(f"{name}: cannot be read ({error.strerror}); check the path")) from None


def _files_of(name: str, notes: list[str]) -> tuple[list[str], bool]:
    """The files that an argument stands for, and whether a `series` file ordered them."""
    folder = Path(name)
    try:
        if name in (_STANDARD_INPUT, "") or not folder.is_dir():
            return [name], False
        is_ordered = (folder / "series").is_file()
        files = _quilt_series(folder) if is_ordered else _patch_files(folder, notes)
    except OSError as error:
        raise NirReplayError(f"cannot be read ({error.strerror}); check the path") from None
    if not files:
        raise NirReplayError("the folder holds no patch; name the patch files themselves")
    return [str(file) for file in files], is_ordered


def _patch_files(folder: Path, notes: list[str]) -> list[Path]:
    files = [file for file in folder.iterdir() if file.is_file() and not file.name.startswith(".")]
    files.sort(key=_natural_order)
    patches = [file for file in files if file.suffix.lower() in _PATCH_SUFFIXES]
    if not patches:
        return files
    others = (file for file in files if file.suffix.lower() not in _PATCH_SUFFIXES)
    notes += (printable(f"skipped {file}: not named as a patch") for file in others)
    return patches


def _natural_order(file: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name)


def _quilt_series(folder: Path) -> list[Path]:
    files: list[Path] = []
    for line in decode_input(_read_bytes(str(folder / "series"))).splitlines():
        name, *options = re.split(r"(?:^|\s)#", line)[0].split() or [""]
        if "-R" in options:
            raise NirReplayError(f"`series` applies {name} in reverse; put the reversed diff in its place")
        if name:
            files.append(folder / paths.checked(name))
            limits.require_within(len(files), limits.MAX_PATCHES, "patches")
    return files
