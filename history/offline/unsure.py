"""Says which hunk could not be replayed, and why."""

import re
from collections.abc import Sequence

from ...model.finding import Undecided
from ..patches import FilePatch
from ..patches.text import printable


class UnsureError(Exception):
    """What a patch does cannot be told for certain. `place` is a path and a hunk's number; `names` lead to one."""

    def __init__(self, reason: str, *names: str, place: tuple[str, int] | None = None) -> None:
        super().__init__(reason)
        self.names = names
        self.place = place

    def undecided(self, files: Sequence[FilePatch]) -> Undecided:
        path, number = self.place or self._blame(files)
        where = f"hunk {number}" if number else "the change"
        reason = f"{where} cannot be replayed with no clone: {self}; --repo settles it"
        return Undecided(printable(path), printable(reason))

    def _blame(self, files: Sequence[FilePatch]) -> tuple[str, int]:
        """The first hunk that changes one of the names, else one that shows it, else the first of all."""
        hunks = [(file.path, hunk) for file in files for hunk in file.hunks]
        for kinds in ("+-", " "):
            first: dict[str, tuple[str, int]] = {}
            for path, hunk in reversed(hunks):
                words = re.findall(r"\w+", " ".join(text for kind, text in hunk.lines if kind in kinds))
                first |= dict.fromkeys(words, (path, hunk.number))
            if found := next((first[name] for name in self.names if name in first), None):
                return found
        return (hunks[0][0], hunks[0][1].number) if hunks else (files[0].path, 0)
