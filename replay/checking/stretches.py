"""Keeps each finding from the commit that brought it to the one that fixed it."""

from dataclasses import dataclass

from msgspec.structs import replace

from ...model import Finding, Undecided
from ...model.finding import Severity

RANKS: dict[Severity, int] = {"note": 0, "warning": 1, "error": 2}


@dataclass
class Stretch:
    """One finding through time."""

    finding: Finding
    extent: int
    first_message: str

    def is_worsened_by(self, finding: Finding, extent: int) -> bool:
        if finding.severity != self.finding.severity:
            return RANKS[finding.severity] > RANKS[self.finding.severity]
        return extent > self.extent or not set(finding.targets) <= set(self.finding.targets)

    def update(self, finding: Finding, extent: int) -> None:
        self.finding, self.extent = replace(finding, introduced=self.finding.introduced), extent

    def close(self, commit: str | None) -> Finding:
        """Once it is over, a finding has the numbers of the commit that brought it."""
        last = replace(self.finding, fixed=commit)
        self.finding = replace(last, message=self.first_message)
        return last


class Doubts:
    """What is undecided, each from its first commit until the one that ended it."""

    def __init__(self) -> None:
        self.all: list[Undecided] = []
        self._standing: dict[Undecided, int] = {}

    def update(self, now: list[Undecided], commit: str | None) -> dict[Undecided, Undecided]:
        """Takes what is undecided now, and gives each with its first commit."""
        for ended in self._standing.keys() - set(now):
            at = self._standing.pop(ended)
            self.all[at] = replace(self.all[at], until=commit)
        for each in now:
            if each not in self._standing:
                self._standing[each] = len(self.all)
                self.all.append(replace(each, first=commit))
        return {each: self.all[at] for each, at in self._standing.items()}
