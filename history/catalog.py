"""Every commit of upstream's first-parent line, with its date, and the releases among them."""

import datetime
import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

import msgspec

from ..model.declarations import Value

HASH_BYTES = 20
_EPOCH = datetime.date(2000, 1, 1).toordinal()


class Stored(Value, frozen=True):
    hashes: bytes
    days: list[tuple[int, int]]
    """Runs of commits on one day: the days since the run before, and the number of commits."""
    entry_gaps: list[int]
    """For each entry of the recorded history, how many commits it lies after the one before."""
    releases: dict[str, int]


class Catalog:
    """Commits are known by their *place* on the line, counted from 0."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.releases = stored.releases
        """The place of each release's branch point, oldest first."""

    @staticmethod
    def pack(commits: Sequence[tuple[str, str]], entries: Iterable[str], releases: dict[str, str]) -> bytes:
        """From the line's hashes and dates, the commits of the history's entries, and the branch points."""
        places = {commit: at for at, (commit, _) in enumerate(commits)}
        days: list[tuple[int, int]] = []
        last = _EPOCH
        for _, text in commits:
            day = datetime.date.fromisoformat(text).toordinal()
            if days and day == last:
                days[-1] = (days[-1][0], days[-1][1] + 1)
            else:
                days.append((day - last, 1))
            last = day
        at = [places[commit] for commit in entries]
        gaps = [place - before for place, before in zip(at, [0, *at], strict=False)]
        hashes = bytes.fromhex("".join(commit for commit, _ in commits))
        branch_points = {name: places[commit] for name, commit in releases.items() if commit in places}
        return msgspec.msgpack.encode(Stored(hashes, days, gaps, branch_points))

    def __len__(self) -> int:
        return len(self._stored.hashes) // HASH_BYTES

    def commit(self, place: int) -> str:
        return self._stored.hashes[place * HASH_BYTES : (place + 1) * HASH_BYTES].hex()

    def date(self, place: int) -> str:
        return datetime.date.fromordinal(self._days[place]).isoformat()

    def position(self, place: int) -> int:
        """The position in the recorded history that holds this commit's version."""
        return bisect_right(self.entry_places, place) - 1

    def find(self, prefix: str) -> list[int]:
        """The places of the commits whose hash begins so."""
        if not re.fullmatch(r"[0-9a-f]{4,40}", prefix):
            return []
        hashes, needle = self._stored.hashes, bytes.fromhex(prefix[: len(prefix) & ~1])
        found: list[int] = []
        at = -1
        while (at := hashes.find(needle, at + 1)) >= 0:
            if at % HASH_BYTES == 0 and self.commit(at // HASH_BYTES).startswith(prefix):
                found.append(at // HASH_BYTES)
        return found

    def among(self, commits: Iterable[str]) -> set[str]:
        """Those of many commits that are on the line."""
        digits, width = self._stored.hashes.hex(), 2 * HASH_BYTES
        return set(commits).intersection(digits[at : at + width] for at in range(0, len(digits), width))

    def last_on(self, day: datetime.date) -> int | None:
        """The last commit made on or before a day, in UTC."""
        ordinal, days = day.toordinal(), self._days
        return next((place for place in reversed(range(len(days))) if days[place] <= ordinal), None)

    @cached_property
    def entry_places(self) -> list[int]:
        return list(accumulate(self._stored.entry_gaps))

    @cached_property
    def _days(self) -> "array[int]":
        days, day = array("i"), _EPOCH
        for gap, count in self._stored.days:
            day += gap
            days += array("i", (day,)) * count
        return days


def release_branched(before: str, after: str) -> str | None:
    """The release that branched off just before Mesa's VERSION file went from one text to the other.

    Releases were sometimes renumbered after the bump, so the next number is the better witness.
    """
    old, new = (re.match(r"(\d+)\.(\d+)\.0-devel", text) for text in (before, after))
    if not old or not new or old.groups() == new.groups():
        return None
    if new[2] != "0":
        return f"{new[1]}.{int(new[2]) - 1}"
    # A year has four releases; a new major number after any other only renames the coming release.
    return f"{old[1]}.3" if old[2] == "3" else None
