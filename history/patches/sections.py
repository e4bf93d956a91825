"""Find each file's diff within a message.

unidiff passes over what it does not expect, and takes some prose for diff lines. So it is given only what
is cut out here, and whatever looks like a piece of a diff but belongs to none is recorded as damage.
"""

import re
from dataclasses import dataclass, field

from . import limits
from .text import excerpt

_HUNK_HEADER = re.compile(r"@@ -\d{1,9}(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")
_GIT_HEADER = re.compile(
    r"(index|(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index) "
)
_BINARY_STUB = re.compile(r"Binary files? .* (?:differ|has changed)$")
_DIFFSTAT = re.compile(r" ?(\d{1,9}) files? changed(?:, (\d{1,9}) insertions?\(\+\))?(?:, (\d{1,9}) del)?")
# Signatures, rules and MIME boundaries; after a blank line, also the items of a list.
_DASHED_PROSE = re.compile(r"--\s*$|---")
_LIST_ITEM = re.compile(r"[-+] \w|\+1\b|-\w+\s*$")
_WORD_DIFF = re.compile(r"\[-.{1,200}?-\]|\{\+.{1,200}?\+\}")
_MOST_BLANK_LINES_RESTORED = 2
_USUAL_CONTEXT = 3

FETCH_AGAIN = "save the whole patch again, as raw text"


@dataclass(slots=True)
class Section:
    """One file's part of a diff, as text."""

    git_names: str | None = None  # what follows `diff --git`
    headers: dict[str, str] = field(default_factory=dict[str, str])  # git's, and `---` and `+++`
    hunk_lines: list[str] = field(default_factory=list[str])
    restored_lines: list[int] = field(default_factory=list[int])  # for each hunk
    binary_lines: list[str] = field(default_factory=list[str])  # from `Binary files` or `GIT binary patch`
    ends_in_added_line: bool = False

    @property
    def name(self) -> str:
        return excerpt(self.headers.get("+++", self.git_names or "").partition("\t")[0].removeprefix("b/"))


@dataclass(frozen=True, slots=True)
class Diffstat:
    files: int
    insertions: int
    deletions: int


class Scan:
    """One pass over a message's body."""

    def __init__(self, body: str, is_mail: bool) -> None:
        self.sections: list[Section] = []
        self.damage = ""  # the first thing that makes the diff unsafe to apply
        self.diffstat: Diffstat | None = None
        self.notes: list[str] = []
        self._is_mail = is_mail
        self._ends_mid_line = not body.endswith(("\n", "\r"))
        self._lines = body.removesuffix("\n").split("\n")
        self._at = 0
        self._is_in_message = True
        self._is_after_separator = False
        self._next_diffstat: Diffstat | None = None
        while self._at < len(self._lines):
            if self._starts_section():
                self._read_section()
            else:
                self._read_prose(self._line())
                self._at += 1

    def _line(self, ahead: int = 0) -> str:
        at = self._at + ahead
        return self._lines[at].rstrip("\r") if at < len(self._lines) else ""

    def _report(self, damage: str) -> None:
        self.damage = self.damage or damage

    def _starts_section(self) -> bool:
        line = self._line()
        return line.startswith("diff --git ") or self._at_file_names() or bool(_BINARY_STUB.match(line))

    def _at_file_names(self) -> bool:
        return self._line().startswith("--- ") and self._line(1).startswith("+++ ")

    def _read_prose(self, line: str) -> None:
        if line.rstrip() == "---":
            self._is_after_separator = True
        elif counts := _DIFFSTAT.match(line):
            self._next_diffstat = Diffstat(*(int(count or 0) for count in counts.groups()))
        elif line.startswith(("diff --cc ", "diff --combined ", "@@@ -")):
            self._report(
                "a combined diff of a merge leaves out hunks; "
                "make the diff against the first parent, with `git show --first-parent`"
            )
        elif line.startswith("*** ") and self._line(1).startswith("--- ") and self._line(2).startswith("***"):
            self._report("not a unified diff but a context diff; make it with `diff -u` or `git diff`")
        elif line.startswith("@@ -"):
            self._report(f"the hunk {excerpt(line)} is damaged or follows no file header; {FETCH_AGAIN}")
        elif line.startswith("Only in "):
            self.notes.append(f"{excerpt(line)}: that file is not in the patch; `diff -N` includes it")
        elif self.sections and line.startswith(("diff --g", "--- a/", "+++ b/")):
            self._report(f"truncated or damaged at the file header {excerpt(line)}; {FETCH_AGAIN}")

    def _read_section(self) -> None:
        if self._is_after_separator and self._is_in_message and (self._is_mail or self._next_diffstat):
            # What came before the `---` line is the commit message, whatever it looks like.
            self._is_in_message = False
            if self.sections:
                self.notes.append("a diff within the commit message was not applied")
            self.sections, self.damage = [], ""
        if not self.sections:
            self.diffstat = self._next_diffstat
        self._is_after_separator, self._next_diffstat = False, None
        section = Section()
        self.sections.append(section)
        limits.require_within(len(self.sections), limits.MAX_FILES, "files in one patch")
        self._read_git_headers(section)
        if self._at_file_names():
            section.headers |= {"---": self._line()[4:], "+++": self._line(1)[4:]}
            self._at += 2
            while self._reach_hunk():
                self._read_hunk(section)
            self._check_for_stray_lines(section)
        elif _BINARY_STUB.match(self._line()):
            section.binary_lines.append(self._line())
            self._at += 1
        elif self._line().rstrip() == "GIT binary patch":
            while line := self._line().rstrip():
                section.binary_lines.append(line)
                self._at += 1

    def _read_git_headers(self, section: Section) -> None:
        if not self._line().startswith("diff --git "):
            return
        section.git_names = self._line().removeprefix("diff --git ").rstrip()
        self._at += 1
        while header := _GIT_HEADER.match(self._line()):
            section.headers[header[1]] = self._line()[header.end() :].rstrip()
            self._at += 1

    def _reach_hunk(self) -> bool:
        """Move to the file's next hunk, which web pages set off with blank lines."""
        ahead = 0
        while self._at + ahead < len(self._lines) and not self._line(ahead).strip():
            ahead += 1
        if not _HUNK_HEADER.match(self._line(ahead)):
            return False
        self._at += ahead
        return True

    def _read_hunk(self, section: Section) -> None:
        lines, header = self._lines, self._line()
        counts = _HUNK_HEADER.match(header)
        assert counts
        old_left, new_left = (int(count or 1) for count in counts.groups())
        # A carriage return on the @@ line came in transit; one on the other lines alone is the file's own.
        transit_end = "\r" if lines[self._at].endswith("\r") else ""
        # A terminal pads every line that is copied from it, headers included.
        is_padded = header.endswith(" ") and section.headers["+++"].endswith(" ")
        body: list[str] = []
        self._at += 1
        while self._at < len(lines):
            line = lines[self._at].removesuffix(transit_end)
            if is_padded:
                line = line.rstrip(" \t")
            if line in ("", "\r"):
                line = " " + line
            kind = line[0]
            if kind == " " and old_left and new_left:
                old_left -= 1
                new_left -= 1
            elif kind == "+" and new_left:
                new_left -= 1
            elif kind == "-" and old_left and not (old_left == new_left and self._at_signature()):
                old_left -= 1
            elif kind == "\\" and body and body[-1][0] != "\\":
                line = "\\ No newline at end of file"  # diff(1) translates it
            else:
                break
            body.append(line)
            self._at += 1

        kinds = "".join(line[0] for line in body)
        is_changed = "+" in kinds or "-" in kinds
        restored = old_left if old_left == new_left and is_changed and _lost_blanks(kinds, old_left) else 0
        section.restored_lines.append(restored)
        section.hunk_lines += [header.rstrip(), *body, *[" "] * restored]
        section.ends_in_added_line = self._at == len(lines) and self._ends_mid_line and kinds.endswith("+")
        if not self.damage and (not is_changed or old_left != restored or new_left != restored):
            self._report(self._hunk_damage(section, body, is_complete=not old_left and not new_left))

    def _at_signature(self) -> bool:
        return self._line().rstrip() == "--" and self._line(1)[:1] not in ("", " ", "+", "-", "\\")

    def _hunk_damage(self, section: Section, body: list[str], is_complete: bool) -> str:
        hunk = f"hunk {len(section.restored_lines)} of {section.name}"
        line = self._line()
        if any(_WORD_DIFF.search(text) for text in (*body, line)):
            return "not a unified diff but a word diff; make it again without `--word-diff`"
        if is_complete:
            return f"{hunk} changes no line; make it again with a plain `git diff`"
        if line.startswith("\xa0"):
            return f"{hunk} has no-break spaces, as text copied from a web page does; {FETCH_AGAIN}"
        if line.startswith((" ", "+", "-")) and not self._at_signature():
            return f"{hunk} does not have the lines that its @@ line counts; correct the counts"
        place = f"at {excerpt(line)}" if line else "with the input"
        return f"truncated hunk: {hunk} ends {place}, short of what its @@ line counts; {FETCH_AGAIN}"

    def _check_for_stray_lines(self, section: Section) -> None:
        """Added or removed lines just after a hunk were meant to be in it."""
        ahead = 0
        while self._at + ahead < len(self._lines) and self._line(ahead)[:1] in ("", " "):
            ahead += 1
        line = self._line(ahead)
        is_list_item = ahead > 0 and not self._line(ahead - 1) and _LIST_ITEM.match(line)
        if line.startswith(("+", "-")) and not _DASHED_PROSE.match(line) and not is_list_item:
            self._report(
                f"diff lines outside any hunk of {section.name}, from {excerpt(line)}; "
                "correct the counts on the @@ line, or make the diff again"
            )


def _lost_blanks(kinds: str, missing: int) -> bool:
    """Could the missing lines be the hunk's last context, trimmed away for being blank?"""
    leading = len(kinds) - len(kinds.lstrip(" "))
    trailing = len(kinds) - len(kinds.rstrip(" "))
    return missing <= _MOST_BLANK_LINES_RESTORED and trailing + missing <= max(leading, _USUAL_CONTEXT)
