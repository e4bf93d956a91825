"""Apply a patch in memory."""

import zlib
from collections.abc import Callable

from ...model.errors import NirReplayError
from . import limits
from .blobs import has_blob_id
from .placement import Place, SearchBudget, TextFile, side_of
from .sections import FETCH_AGAIN
from .text import errors_from, printable, to_bytes
from .values import Applied, FilePatch, Patch

_NAME_THE_BASE = "pass --base with the version that the patch was made against"


def apply_patch(patch: Patch, read: Callable[[str], bytes | None]) -> Applied:
    """The files that the patch changes. `read` gives a file of the base, or None if there is none."""
    tree = _Tree(read)
    with errors_from(patch.origin):
        for file in patch.files:
            tree.apply(file)
    return Applied(tree.changed, tuple(map(printable, tree.notes)), tuple(tree.unknown))


def _already_applied(file: FilePatch) -> NirReplayError:
    return NirReplayError(f"the patch is already applied: {file.path} has its change; {_NAME_THE_BASE}")


class _Tree:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        self.changed: dict[str, bytes | None] = {}
        self.notes: list[str] = []
        self.unknown: list[str] = []
        self._read_base = read
        self._bytes_left = limits.MAX_RESULT_BYTES
        self._budget = SearchBudget()

    def _read(self, path: str) -> bytes | None:
        return self.changed[path] if path in self.changed else self._read_base(path)

    def apply(self, file: FilePatch) -> None:
        if file.is_submodule:
            self.notes.append(f"{file.path} is a submodule, and was left as it is")
            return
        new = self._binary_content(file) if file.is_binary else self._text_content(file)
        if file.old_path and file.old_path != file.new_path and not file.is_copy:
            self.changed[file.old_path] = None
        if file.new_path and new is not None:
            self._bytes_left -= len(new)
            produced = limits.MAX_RESULT_BYTES - self._bytes_left
            limits.require_within(produced, limits.MAX_RESULT_BYTES, "bytes of patched files")
            self.changed[file.new_path] = new

    def _binary_content(self, file: FilePatch) -> bytes | None:
        if file.new_path is None:
            return None
        if file.deflated is None:
            self.notes.append(f"{file.path} is binary, and the patch has no content for it")
            self.unknown.append(file.path)
            return None
        inflater = zlib.decompressobj()
        try:
            content = inflater.decompress(file.deflated, self._bytes_left + 1)
        except zlib.error:
            content = b""
        if not inflater.eof and len(content) <= self._bytes_left:
            raise NirReplayError(f"the binary data of {file.path} is truncated or damaged; {FETCH_AGAIN}")
        return content

    def _text_content(self, file: FilePatch) -> bytes | None:
        if file.is_symlink:
            self.notes.append(f"{file.path} is a symbolic link, and is not followed")
            if file.new_path is None:
                return None
            if file.hunks:  # a link is its target's name, which a hunk gives whole
                return to_bytes("".join(side_of(file.hunks[0], "+")))
        old = self._old_content(file)
        is_its_base = has_blob_id(old, file.old_blob) if file.old_blob else file.old_path is None
        if not is_its_base and file.hunks and file.new_blob and has_blob_id(old, file.new_blob):
            raise _already_applied(file)
        if file.old_blob and not is_its_base:
            self.notes.append(f"{file.old_path} is not the version that the patch was made against")
        new = self._edited(file, old, is_its_base) if file.hunks else old

        if file.new_path is None:
            if new and (file.hunks or not is_its_base):
                raise NirReplayError(f"{file.path} holds more than the patch deletes; {_NAME_THE_BASE}")
            return None
        if file.new_path != file.old_path and (present := self._read(file.new_path)) is not None:
            if present.splitlines() == new.splitlines():
                raise _already_applied(file)
            raise NirReplayError(f"the patch creates {file.path}, which exists; {_NAME_THE_BASE}")
        if is_its_base and file.new_blob and not has_blob_id(new, file.new_blob):
            self._explain_other_result(file)
        return new

    def _old_content(self, file: FilePatch) -> bytes:
        if file.old_path is None:
            return b""
        # Git states a copy against the base, even where the same patch edits the original.
        old = self._read_base(file.old_path) if file.is_copy else self._read(file.old_path)
        if old is not None:
            return old
        if file.new_path is None:
            raise NirReplayError(
                f"the patch deletes {file.path}, which is not there: is it already applied? {_NAME_THE_BASE}"
            )
        if file.new_path != file.old_path and self._read(file.new_path) is not None:
            raise _already_applied(file)
        raise NirReplayError(f"the patch changes {file.old_path}, which the base lacks; {_NAME_THE_BASE}")

    def _explain_other_result(self, file: FilePatch) -> None:
        lacks_id = f"{file.path} does not come out with the blob id on its `index` line"
        if file.ends_in_added_line:
            raise NirReplayError(f"truncated: the input ends inside a line, and {lacks_id}; {FETCH_AGAIN}")
        self.notes.append(f"{lacks_id}: the patch was edited by hand")

    def _edited(self, file: FilePatch, old: bytes, is_its_base: bool) -> bytes:
        text = TextFile(old, self._budget)
        places = text.place(file.hunks)
        if len(places) < len(file.hunks):
            raise _mismatch(file, text, len(places))
        if not is_its_base:
            if all(_is_repeated(text, place) for place in places):
                raise _already_applied(file)
            blind = next((hunk for hunk in file.hunks if not side_of(hunk, "-")), None)
            if blind and file.old_blob:
                raise NirReplayError(
                    f"hunk {blind.number} of {file.path} has no context to place it in another version of "
                    f"the file; {_NAME_THE_BASE}"
                )
        for place in places:
            if place.offset:
                nearest = f", the nearest of {place.matches} matches" if place.matches > 1 else ""
                self.notes.append(
                    f"hunk {place.hunk.number} of {file.path} applies at line {place.start + 1} "
                    f"(offset {place.offset:+d} lines{nearest})"
                )
        return text.edited(places)


def _is_repeated(text: TextFile, place: Place) -> bool:
    """An addition with no context after it still matches once it has been made."""
    new_lines = side_of(place.hunk, "+")
    is_open_ended = place.hunk.lines[-1][0] == "+" and all(kind != "-" for kind, _ in place.hunk.lines)
    return is_open_ended and text.holds(new_lines, place.start)


def _mismatch(file: FilePatch, text: TextFile, placed: int) -> NirReplayError:
    has_evidence = all(side_of(hunk, "+") for hunk in file.hunks)
    if has_evidence and len(text.place(file.hunks, "+")) == len(file.hunks):
        return _already_applied(file)
    hunk = file.hunks[placed]
    problem = f"hunk {hunk.number} of {file.old_path or file.path} matches nowhere"
    wanted = side_of(hunk, "-")
    if text.place([hunk]):
        return NirReplayError(f"{problem} after hunk {placed}; put the hunks in the file's order")
    if text.holds_but_for_spaces(wanted):
        return NirReplayError(f"{problem}, as its tabs or spaces were changed; {FETCH_AGAIN}")
    if hunk.restored_lines and text.holds_but_for_spaces(wanted[: -hunk.restored_lines]):
        return NirReplayError(f"truncated hunk: {problem}, as it has lost its last lines; {FETCH_AGAIN}")
    return NirReplayError(f"{problem}; {_NAME_THE_BASE}")
