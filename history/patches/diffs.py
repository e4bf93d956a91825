"""The files that one message changes."""

import base64
import re
from collections.abc import Iterator

from unidiff.constants import LINE_TYPE_NO_NEWLINE
from unidiff.patch import PatchSet

from ...model.errors import NirReplayError
from . import paths
from .blobs import has_blob_id
from .sections import FETCH_AGAIN, Diffstat, Scan, Section
from .text import printable
from .values import FilePatch, Hunk

_NO_FILE = "/dev/null"
_BLOB_IDS = re.compile(r"([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})\b")
_TIME_STAMP = re.compile(r"\t| (?=\d{4}-\d\d-\d\d \d\d:|\((?:revision \d+|working copy|nonexistent)\))")
# How `diff -N` and Subversion mark the side on which a file does not exist.
_ABSENT_STAMP = re.compile(r"1970-01-01|1969-12-31|Jan +1 [\d:]{8} 1970|\(nonexistent\)|\(revision 0\)")
_BINARY_NAMES = re.compile(r"Binary files? (.*) (?:differ|has changed)")
_SYMLINK_MODE = "120000"
_SUBMODULE_MODE = "160000"


def read_diff(body: str, is_mail: bool) -> tuple[list[FilePatch], list[str]]:
    """The changed files, none if the text holds no diff, and notes on how they were read."""
    scan = Scan(body, is_mail)
    if scan.damage:
        raise NirReplayError(scan.damage)
    tree_folders = _tree_folders(scan.sections)
    files = [_file_patch(section, tree_folders) for section in scan.sections]
    notes = [*scan.notes, *_restoration_notes(files)]
    if scan.diffstat:
        notes += _compare_with_diffstat(files, scan.diffstat)
    return files, [printable(note) for note in notes]


def _restoration_notes(files: list[FilePatch]) -> Iterator[str]:
    for file in files:
        for hunk in file.hunks:
            if hunk.restored_lines:
                what = "a blank line was" if hunk.restored_lines == 1 else "blank lines were"
                yield f"{what} restored at the end of hunk {hunk.number} of {file.path}"


def _compare_with_diffstat(files: list[FilePatch], diffstat: Diffstat) -> list[str]:
    if len(files) < diffstat.files:
        raise NirReplayError(
            f"truncated: fewer files than the diffstat lists ({len(files)} of {diffstat.files}); "
            f"{FETCH_AGAIN}, or delete the diffstat if files were left out on purpose"
        )
    kinds = [kind for file in files for hunk in file.hunks for kind, _ in hunk.lines]
    added, removed = kinds.count("+"), kinds.count("-")
    if added >= diffstat.insertions and removed >= diffstat.deletions:
        return []
    return [
        f"the diff has +{added} -{removed} lines and its diffstat +{diffstat.insertions} "
        f"-{diffstat.deletions}: it was edited or cut short"
    ]


def _file_patch(section: Section, tree_folders: set[str]) -> FilePatch:
    headers = section.headers
    hunks = _hunks(section)
    old_path, new_path = _paths(section, hunks, tree_folders)
    ids = _BLOB_IDS.match(headers.get("index", ""))
    old_blob, new_blob = (blob if blob.strip("0") else "" for blob in ids.groups()) if ids else ("", "")
    mode = (
        headers.get("new mode")
        or headers.get("new file mode")
        or headers.get("deleted file mode")
        or headers.get("index", "").partition(" ")[2]
    )
    file = FilePatch(
        old_path,
        new_path,
        old_blob,
        new_blob,
        is_copy="copy from" in headers,
        is_binary=bool(section.binary_lines),
        is_symlink=mode.startswith(_SYMLINK_MODE),
        is_submodule=mode.startswith(_SUBMODULE_MODE),
        hunks=hunks,
        deflated=_deflated_content(section),
        ends_in_added_line=section.ends_in_added_line,
    )
    if not hunks and not file.is_binary and _needs_hunks(file, headers):
        raise NirReplayError(f"truncated: the file header of {file.path} has no hunk; {FETCH_AGAIN}")
    return file


def _needs_hunks(file: FilePatch, headers: dict[str, str]) -> bool:
    if "+++" in headers:
        return True
    if file.new_path is None:
        return False
    if file.old_path is None:
        return not has_blob_id(b"", file.new_blob)
    if file.old_blob != file.new_blob or headers.get("similarity index", "100%") != "100%":
        return True
    return file.old_path == file.new_path and "new mode" not in headers


def _hunks(section: Section) -> tuple[Hunk, ...]:
    if not section.hunk_lines:
        return ()
    # The names stay out of it: unidiff keeps their quotes, and misreads those with spaces.
    (parsed,) = PatchSet(["--- old", "+++ new", *section.hunk_lines])
    hunks: list[Hunk] = []
    for hunk, restored in zip(parsed, section.restored_lines, strict=True):
        lines: list[tuple[str, str]] = []
        ends: list[str] = []
        for line in hunk:
            if line.line_type == LINE_TYPE_NO_NEWLINE:
                kind, text = lines[-1]
                lines[-1], ends[-1] = (kind, text + ends[-1].removesuffix("\n")), ""
            else:
                lines.append((line.line_type, line.value.removesuffix("\r")))
                ends.append("\r\n" if line.value.endswith("\r") else "\n")
        starts = hunk.source_start, hunk.target_start
        hunks.append(Hunk(len(hunks) + 1, *starts, hunk.section_header, tuple(lines), tuple(ends), restored))
    return tuple(hunks)


def _names(section: Section) -> tuple[str, str]:
    """The old and the new name as written, with any prefix."""
    if "+++" in section.headers:
        old, new = (_TIME_STAMP.split(section.headers[side], 1)[0].strip() for side in ("---", "+++"))
    elif section.git_names is not None:
        return paths.git_header_names(section.git_names)
    else:
        old, _, new = _BINARY_NAMES.sub(r"\1", section.binary_lines[0]).partition(" and ")
    return paths.unquote(old), paths.unquote(new or old)


def _tree_folders(sections: list[Section]) -> set[str]:
    """The prefixes that stand for the tree's root, to be dropped where a file has only one name."""
    folders = {"a/", "b/"}
    for section in sections:
        if section.git_names is None and _NO_FILE not in (names := _names(section)):
            path = paths.path_of_both(*names)
            folders.update(name.removesuffix(path) for name in names if name.endswith("/" + path))
    return folders


def _paths(section: Section, hunks: tuple[Hunk, ...], tree_folders: set[str]) -> tuple[str | None, str | None]:
    headers = section.headers
    for move in ("rename", "copy"):
        if f"{move} from" in headers:
            old, new = (paths.unquote(headers.get(f"{move} {side}", "")) for side in ("from", "to"))
            return paths.checked(old), paths.checked(new)

    old, new = _names(section)
    is_created = old == _NO_FILE or "new file mode" in headers or _is_absent(headers.get("---"), hunks, "+")
    is_deleted = new == _NO_FILE or "deleted file mode" in headers or _is_absent(headers.get("+++"), hunks, "-")
    if is_created and is_deleted:
        raise NirReplayError(f"{section.name} is both created and deleted; make the diff again")
    if _NO_FILE not in (old, new):
        path = paths.path_of_both(old, new)
    elif section.git_names is not None:
        path = paths.path_of_both(*paths.git_header_names(section.git_names))
    else:
        path = new if is_created else old
        roots = (path[: slash.end()] for slash in re.finditer("/", path))
        path = path.removeprefix(next((root for root in roots if root in tree_folders), ""))
    path = paths.checked(path)
    return None if is_created else path, None if is_deleted else path


def _is_absent(name_line: str | None, hunks: tuple[Hunk, ...], only_kind: str) -> bool:
    if name_line is None or len(hunks) != 1 or not _ABSENT_STAMP.search(name_line):
        return False
    start = hunks[0].old_start if only_kind == "+" else hunks[0].new_start
    return start == 0 and all(kind == only_kind for kind, _ in hunks[0].lines)


def _deflated_content(section: Section) -> bytes | None:
    if len(section.binary_lines) < 2 or not section.binary_lines[1].startswith("literal "):
        return None
    try:
        # A line's first letter gives its length. Only the last line is padded, and zlib ignores padding.
        return base64.b85decode("".join(line[1:] for line in section.binary_lines[2:]))
    except ValueError:
        raise NirReplayError(f"the binary data of {section.name} is damaged; {FETCH_AGAIN}") from None
