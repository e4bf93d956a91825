"""Reads the files, folders, listings and patches that a user names."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ...model.errors import NirReplayError
from ...model.usage import UserFile
from ..tree import MAX_FILE_BYTES, FolderTree, check_file_size

if TYPE_CHECKING:
    from ..patches import Hunk

MAX_CODE_BYTES = 1 << 28
MAX_LINE_NUMBER = 2_000_000
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".inl")
_CPLUSPLUS = (".cc", ".cpp", ".cxx", ".c++", ".hh", ".hpp", ".hxx", ".mm")
_CODE = (".c", ".m", *_HEADERS, *_CPLUSPLUS)
_PATCHES = (".patch", ".diff", ".mbox", ".mbx", ".eml")
_STANDARD_INPUT = "-"
# Ends all that a hunk left open, so that no call or variable reaches into the next one.
_HUNK_END = "}" * 16
_PATCH_MARK = re.compile(r"^(?:diff --git |@@ -\d+(?:,\d+)? \+\d|Content-Transfer-Encoding: )", re.M)
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")
_NUMBERED = re.compile(r"[ \t\xa0]*+(\d{1,7})(?:[ \t]?[:|]|[ \t\xa0]|$)")
_PATH = re.compile(r"[\w.+-]{1,255}+(?:/[\w.+-]{1,255}+){0,30}")
_FEWEST_LISTED_LINES = 3


def is_header(path: str) -> bool:
    return path.lower().endswith(_HEADERS)


def is_cplusplus(path: str) -> bool:
    return path.lower().endswith(_CPLUSPLUS) or path.endswith(".C")


def read_user_files(paths: Sequence[str]) -> list[UserFile]:
    """A folder gives its C and C++ files and its patches; `-` is standard input."""
    if not paths:
        raise NirReplayError("no code was given; name C or C++ files, folders or patches")
    files: dict[UserFile, None] = {}
    total = 0
    for path in paths:
        found: list[UserFile] = []
        for name, content in _contents(path):
            total += len(content)
            if total > MAX_CODE_BYTES:
                raise NirReplayError(f"{path} brings the code to over {MAX_CODE_BYTES} bytes; name fewer folders")
            found += _read(name, content)
        if not found:
            raise NirReplayError(f"{path} holds no C or C++ code")
        files |= dict.fromkeys(found)
    if all(file.text.isspace() or not file.text for file in files):
        raise NirReplayError(f"{', '.join(paths)}: empty; check the command or the download that made it")
    return list(files)


def _contents(path: str) -> Iterator[tuple[str, bytes]]:
    try:
        if path == _STANDARD_INPUT:
            yield "standard input", sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        elif os.path.isdir(path):
            tree = FolderTree(Path(path))
            for name in sorted(name for name in tree.paths if name.lower().endswith(_CODE + _PATCHES)):
                if (content := tree.read(name)) is not None:
                    yield os.path.normpath(os.path.join(path, name)), content
        else:
            with open(path, "rb") as file:
                yield os.path.normpath(path), file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise NirReplayError(f"{error.filename or path} cannot be read ({error.strerror}); check the path") from None


def _read(path: str, content: bytes) -> list[UserFile]:
    from ..patches.text import decode_input

    check_file_size(path, len(content))
    text = decode_input(content).replace("\r\n", "\n").replace("\r", "\n")
    text = _COLOUR.sub("", text)
    if "\0" in text:
        raise NirReplayError(f"{path} is not text; unpack it, or save it as UTF-8")
    if path.lower().endswith(_PATCHES) or (not path.lower().endswith(_CODE) and _PATCH_MARK.search(text)):
        return list(_patched_files(path, content))
    if re.match(r"\s*<(?:!doctype|html|\?xml)", text, re.IGNORECASE):
        raise NirReplayError(f"{path} is a web page's HTML; save the page as text, or save the raw file")
    return [_from_listing(path, text) or UserFile(path, text)]


def _from_listing(path: str, text: str) -> UserFile | None:
    """The longest run of lines that are numbered one after another, if it is most of the text."""
    lines = text.split("\n")
    runs: list[list[tuple[int, str]]] = []
    for line in lines:
        if found := _NUMBERED.match(line):
            if not runs or int(found[1]) != runs[-1][-1][0] + 1:
                runs.append([])
            runs[-1].append((int(found[1]), line[found.end() :].replace("\xa0", " ")))
    run = max(runs, key=len) if runs else []
    is_listing = len(run) >= _FEWEST_LISTED_LINES and 2 * sum(map(len, runs)) > sum(map(bool, lines))
    if not is_listing or not any(";" in code or "#" in code for _, code in run):
        return None
    if len(run) < 0.9 * sum(map(len, runs)):
        raise NirReplayError(f"{path}: the listing's line numbers break off after {run[-1][0]}; save the whole file")
    above = text[: text.index(run[0][1]) if run[0][1].strip() else 1000][:1000]
    title = next((name for name in _PATH.findall(above) if name.endswith(_CODE)), "")
    code = "\n" * (run[0][0] - 1) + "".join(f"{code}\n" for _, code in run)
    return UserFile(path, code, is_whole=run[0][0] <= 1, title=title)


def _patched_files(origin: str, content: bytes) -> Iterator[UserFile]:
    """The added and context lines of each C or C++ file, at their lines after the patch."""
    from ..patches import read_patches

    for patch in read_patches(content, origin).patches:
        for file in patch.files:
            if file.new_path and file.new_path.lower().endswith(_CODE) and file.hunks:
                lines: list[str] = []
                for hunk in file.hunks:
                    if hunk.new_start > MAX_LINE_NUMBER:
                        raise NirReplayError(f"{origin}: a hunk begins past line {MAX_LINE_NUMBER}, which is the limit")
                    if hunk.new_start - 1 > len(lines) > 0:
                        lines.append(_HUNK_END)
                    lines += [""] * (hunk.new_start - 1 - len(lines))
                    lines += _new_side(hunk)
                yield UserFile(file.new_path, "\n".join(lines) + "\n", is_whole=file.old_path is None)


def _new_side(hunk: "Hunk") -> list[str]:
    """A hunk may begin or end inside a comment, which is then opened or closed here."""
    lines = [text for mark, text in hunk.lines if mark != "-"]
    text = "\n".join(lines)
    opened, closed = text.find("/*"), text.find("*/")
    is_all_comment = all(re.match(r"\s*(?:\*(?:\s|$)|$)", line) for line in lines)
    if (closed >= 0 and not 0 <= opened < closed) or is_all_comment:
        text = "/* " + text
    if text.rfind("/*") > text.rfind("*/"):
        text += " */"
    return text.split("\n") if lines else []
