"""All that the site shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...model import History
from ...replay.compat.comparison import Comparison
from ...replay.headroom import Headroom
from ...replay.replayed import Replayed


class Milestone(NamedTuple):
    """A release, or what stands for one, compared with the one before it."""

    name: str
    position: int
    """In the history."""
    comparison: Comparison


@dataclass(frozen=True)
class Timeline:
    name: str
    history: History
    replayed: Replayed
    milestones: Sequence[Milestone]
    headroom: Sequence[tuple[str, Sequence[Headroom]]]
    """Samples by date, oldest first."""
    described: Mapping[str, tuple[str, str]]
    commit_url: str

    @cached_property
    def dates(self) -> dict[str, str]:
        """By commit."""
        return {entry.commit: entry.date for entry in self.history.entries}

    @property
    def first_date(self) -> str:
        return min(self.dates.values())

    @property
    def last_date(self) -> str:
        return max(*self.dates.values(), self.replayed.end_date or "")
