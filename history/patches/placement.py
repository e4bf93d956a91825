"""Find where a file's hunks belong, and make their edits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from . import limits
from .text import to_bytes, to_text
from .values import Hunk

# Mail, editors and web pages change what ends a line, so it plays no part in matching.
_TRAILING = " \t\r\n"


@dataclass(frozen=True, slots=True)
class Place:
    hunk: Hunk
    start: int  # the index of the hunk's first line in the file
    offset: int  # from where the @@ line puts it
    matches: int  # how many places would have done


@dataclass(slots=True)
class SearchBudget:
    compared: int = 0

    def spend(self, lines: int) -> None:
        self.compared += lines
        advice = "pass the version that the patch was made against"
        limits.require_within(self.compared, limits.MAX_SEARCH_LINES, "lines searched for hunks", advice)


def side_of(hunk: Hunk, kind: str) -> list[str]:
    """The hunk's old ("-") or new ("+") lines, as they are matched."""
    return [text.rstrip(_TRAILING) for line_kind, text in hunk.lines if line_kind in (" ", kind)]


class TextFile:
    def __init__(self, content: bytes, budget: SearchBudget) -> None:
        *ended, last = to_text(content).split("\n")
        self._lines = [line + "\n" for line in ended] + ([last] if last else [])
        self._keys = [line.rstrip(_TRAILING) for line in self._lines]
        self._budget = budget

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = defaultdict(list)
        for index, key in enumerate(self._keys):
            positions[key].append(index)
        return positions

    def place(self, hunks: Sequence[Hunk], kind: str = "-") -> list[Place]:
        """Place the hunks by their old ("-") or new ("+") lines, up to the first that matches nowhere."""
        places: list[Place] = []
        floor = offset = 0
        for hunk in hunks:
            wanted = side_of(hunk, kind)
            stated = (hunk.old_start if kind == "-" else hunk.new_start) - bool(wanted)
            expected = stated + offset
            starts = self._starts(wanted, expected, floor)
            if not starts:
                break
            start = _nearest(starts, expected)
            offset = start - stated
            floor = start + len(wanted) - _trailing_context(hunk)
            places.append(Place(hunk, start, offset, len(starts)))
        return places

    def holds(self, lines: list[str], start: int) -> bool:
        return start + len(lines) <= len(self._keys) and self._keys[start : start + len(lines)] == lines

    def holds_but_for_spaces(self, lines: list[str]) -> bool:
        def squeezed(texts: list[str]) -> str:
            return "".join("\n" + "".join(text.split()) for text in texts) + "\n"

        return bool(lines) and squeezed(lines) in squeezed(self._keys)

    def _starts(self, wanted: list[str], expected: int, floor: int) -> list[int]:
        if expected >= floor and self.holds(wanted, expected):
            return [expected]
        if not wanted:
            return []
        rarest = min(range(len(wanted)), key=lambda index: len(self._positions[wanted[index]]))
        positions = self._positions[wanted[rarest]]
        self._budget.spend(len(positions) * len(wanted))
        return [at - rarest for at in positions if at - rarest >= floor and self.holds(wanted, at - rarest)]

    def edited(self, places: list[Place]) -> bytes:
        result: list[str] = []
        copied = 0
        for place in places:
            hunk, at = place.hunk, place.start
            file_end = self._end_for_added_lines(place)
            for (kind, text), end in zip(hunk.lines, hunk.line_ends, strict=True):
                if kind != " ":
                    result += self._lines[copied:at]
                    copied = at + (kind == "-")
                if kind == "+":
                    result.append(text + (end and (file_end or end)))
                else:
                    at += 1
        result += self._lines[copied:]
        ended = (line if line.endswith("\n") else line + "\n" for line in result[:-1])
        return to_bytes("".join([*ended, *result[-1:]]))

    def _end_for_added_lines(self, place: Place) -> str:
        """The file's own line end where the hunk's differ from it; "" where the hunk's are to be kept."""
        hunk = place.hunk
        ends = [end for (kind, _), end in zip(hunk.lines, hunk.line_ends, strict=True) if kind != "+"]
        ends = ends[: len(ends) - hunk.restored_lines]
        found = [_line_end(line) for line in self._lines[place.start : place.start + len(ends)]]
        if any(ends) and ends == found:
            return ""
        return next((end for end in (*found, *map(_line_end, self._lines[:1])) if end), "")


def _nearest(starts: list[int], expected: int) -> int:
    return min(starts, key=lambda start: abs(start - expected))


def _line_end(line: str) -> str:
    return "\r\n" if line.endswith("\r\n") else "\n" if line.endswith("\n") else ""


def _trailing_context(hunk: Hunk) -> int:
    return next(count for count, (kind, _) in enumerate(reversed(hunk.lines)) if kind != " ")
