"""Places a file's hunks by the hashes of its lines, and makes their edits."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..c.chunks import without_comments
from ..patches import FilePatch, Patch, apply_patch
from ..patches.placement import Place, SearchBudget, TextFile, side_of
from .outline import Line, Role, line_hash
from .restoring import Row, content_of
from .unsure import UnsureError

# With fewer distinct lines than this, a hunk could fit another version of its file by chance.
_TELLING_LINES = 2
_STEERING = re.compile(r"(?:^|\*/|\r)[ \t\f\v\0\x01\ufeff]*(?:#|%:)[\s\0\x01]*(?:/\*|\w*\\|if|el|endif|pragma)|_Pragma")
_OPENS_A_HEADER = re.compile(r"#\s*(?:ifndef\s+\w+_H_*|ifdef\s+__cplusplus|endif\b.*|pragma\s+once)\s*")
_QUOTED = re.compile(r"'.'|\"[^\"\n]*\"")
_VALUED = (Role.MEMBER, Role.DECLARATOR, Role.ENUMERATOR, Role.DEFINE, Role.PARAMETER, Role.TYPEDEF)


class Edited(NamedTuple):
    before: list[Row]
    """The old rows, with the real text of some."""
    after: list[Row]
    shown: list[str]
    """The real text that has come into `after`."""
    removed: list[Row]


def place_hunks(
    patch: Patch, file: FilePatch, rows: Sequence[Row], *, is_its_base: bool
) -> tuple[list[Place], list[str]]:
    """Where the hunks go, and notes. A misfit is refused in the words that the real text would get."""
    hashed = tuple(
        dataclasses.replace(hunk, lines=tuple((kind, f"{line_hash(text):x}") for kind, text in hunk.lines))
        for hunk in file.hunks
    )
    content = "".join(f"{row.outline.hash:x}\n" for row in rows).encode()
    places = TextFile(content, SearchBudget()).place(hashed)
    notes: list[str] = []
    if len(places) < len(hashed) or not is_its_base or any(place.offset for place in places):
        alone = dataclasses.replace(patch, files=(FilePatch(file.path, file.path, hunks=hashed),))
        notes += apply_patch(alone, lambda _: content).notes
    for place, hunk in zip(places, file.hunks, strict=True):
        is_telling = len({text for text in side_of(hunk, "-") if re.search(r"\w", text)}) >= _TELLING_LINES
        is_certain = (is_its_base and not place.offset) or (place.matches == 1 and (is_telling or not place.offset))
        if not is_certain or not (is_its_base or side_of(hunk, "-")):
            raise UnsureError("its context does not single out one place", place=(file.path, hunk.number))
    return [dataclasses.replace(place, hunk=hunk) for place, hunk in zip(places, file.hunks, strict=True)], notes


def check_directives(file: FilePatch) -> None:
    """A conditional decides over text that the hunk does not show, by macros that the model may lack."""
    is_whole = file.old_path is None or file.new_path is None
    for hunk in file.hunks:
        for kind, text in hunk.lines:
            if kind != " " and _STEERING.search(text) and not (is_whole and _OPENS_A_HEADER.fullmatch(text)):
                raise UnsureError("it changes a conditional or a pragma", place=(file.path, hunk.number))


def edit(path: str, rows: Sequence[Row], places: Sequence[Place], *, with_context: bool) -> Edited:
    """The real text replaces the restored one where the hunks change it, or on request wherever it tells more."""
    known = {at: text for place in places for at, kind, text in _numbered(place) if kind != "+"}
    before = list(rows)
    for place in places:
        for at, kind, _ in _numbered(place):
            is_inside = kind == "-" or (kind == "+" and at < len(rows) and rows[at].outline.continues)
            is_wanted = kind == " " and with_context and any(part.role in _VALUED for part in rows[at].hidden)
            problem = "" if kind == " " else _problem(rows, at, kind)
            if (is_inside or is_wanted) and not _reveal(before, at, known) and is_inside:
                problem = "it shows only a part of the declaration that it changes"
            if problem:
                raise UnsureError(problem, place=(path, place.hunk.number))
    after: list[Row] = []
    removed: list[Row] = []
    copied = 0
    for at, kind, text in (line for place in places for line in _numbered(place) if line[1] != " "):
        after += before[copied:at]
        copied = at + (kind == "-")
        if kind == "-":
            removed.append(before[at])
        else:
            after.append(Row(Line(line_hash(text)), text, is_seen=True))
    after += before[copied:]
    shown = [text for place in places for kind, text in place.hunk.lines if kind == "+"]
    gone = {at for place in places for at, kind, _ in _numbered(place) if kind == "-"}
    shown += (text for at, text in known.items() if before[at] is not rows[at] and at not in gone)
    return Edited(before, after, shown, removed)


def check_brackets(file: FilePatch, edited: Edited) -> None:
    """One that stays open swallows all later declarations, and clang would blame those."""
    opened = {hunk.number: _open(side_of(hunk, "+")) - _open(side_of(hunk, "-")) for hunk in file.hunks}
    if sum(opened.values()) > 0:
        before, after = (_open([without_comments(content_of(rows))]) for rows in (edited.before, edited.after))
        if after > before:
            raise UnsureError("it leaves a bracket open", place=(file.path, max(opened, key=opened.__getitem__)))


def _open(lines: Sequence[str]) -> int:
    code = _QUOTED.sub("", "\n".join(lines))
    return sum(map(code.count, "({")) - sum(map(code.count, ")}"))


def _numbered(place: Place) -> Iterator[tuple[int, str, str]]:
    """Each line with its old position; an added one has that of the line after it."""
    at = place.start
    for kind, text in place.hunk.lines:
        yield at, kind, text
        at += kind != "+"


def _problem(rows: Sequence[Row], at: int, kind: str) -> str:
    if kind == "-" and any(part.role in (Role.INCLUDE, Role.TABLE) for part in rows[at].outline.parts):
        return "it removes an #include, and the model does not know all that came from there"
    if at >= (kind == "+") and rows[at - (kind == "+")].is_unsure:
        return "it stands under a conditional that cannot be worked out"
    return ""


def _reveal(rows: list[Row], at: int, known: dict[int, str]) -> bool:
    """Put in the real text of a line, and of those that share a part with it, if all of it is known."""
    first, end = at, at + 1
    while rows[first].outline.continues and not rows[first].is_seen:
        first -= 1
    while end < len(rows) and rows[end].outline.continues and not rows[end].is_seen:
        end += 1
    if any(each not in known for each in range(first, end)):
        return False
    rows[first:end] = (
        Row(rows[each].outline, known[each], True, (), rows[each].is_unsure) for each in range(first, end)
    )
    return True
