"""What a patch says, free of the form that it came in.

Paths and hunk text keep bytes that are not UTF-8 as surrogate escapes. Origins, titles, authors and notes
are printable.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Hunk:
    number: int  # from 1, within its file
    old_start: int  # as on the @@ line: a side with no lines names the line before the hunk
    new_start: int
    section: str  # the text after the second @@
    lines: tuple[tuple[str, str], ...]  # " ", "-" or "+", and the text without its line end
    line_ends: tuple[str, ...] = ()  # for each of `lines`: "\n", "\r\n", or "" at the end of a file
    restored_lines: int = 0  # last context lines that the text lacked, taken to be blank


@dataclass(frozen=True, slots=True)
class FilePatch:
    old_path: str | None  # None: created
    new_path: str | None  # None: deleted
    old_blob: str = ""  # from the `index` line, perhaps abbreviated; "" if absent or all zeros
    new_blob: str = ""
    is_copy: bool = False
    is_binary: bool = False
    is_symlink: bool = False
    hunks: tuple[Hunk, ...] = ()
    is_submodule: bool = False
    deflated: bytes | None = None  # a binary file's new content, where the patch holds it whole
    ends_in_added_line: bool = False  # the input stops in this file's last added line, before any line end

    @property
    def path(self) -> str:
        """The file's name after the patch, or its last name if it is deleted."""
        return self.new_path or self.old_path or ""


@dataclass(frozen=True, slots=True)
class Patch:
    origin: str  # the input's name, with `#N` where it holds several messages
    title: str
    author: str
    commit: str  # the hash that the text claims, or ""
    files: tuple[FilePatch, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Series:
    patches: tuple[Patch, ...]  # in the order of application
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Applied:
    files: dict[str, bytes | None]  # None: deleted
    notes: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()  # changed as binary files, to a content that the patch does not hold
