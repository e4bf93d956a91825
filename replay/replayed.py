"""The outcome of a replay."""

from dataclasses import dataclass

from ..model import Finding, Undecided
from .headroom import Headroom


@dataclass(frozen=True)
class Replayed:
    start: str | None
    """The title of the version before the first step; None from the history's beginning."""
    end: str
    """The title of the last version, with its commit and date."""
    end_commit: str | None
    end_date: str | None
    targets: tuple[str, ...]
    steps: int
    """The commits that changed a declaration."""
    steps_by_kind: dict[str, int]
    """How many steps hold a change of each kind, commonest first."""
    findings: tuple[Finding, ...]
    """All that held at some version of the range, oldest first."""
    undecided: tuple[Undecided, ...]
    headroom: tuple[Headroom, ...]
    """At the last version."""

    @property
    def ends_undecided(self) -> bool:
        return any(each.until is None for each in self.undecided)
