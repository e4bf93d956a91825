"""A version that a user named, and the way from one version to another."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from ..history.tree import Tree
from ..model import History, Profile, Snapshot, Step, diff
from ..model.history import Headline
from ..model.renames import Renames, chained, inverted


@dataclass(frozen=True, eq=False)
class Version:
    label: str
    """As the user wrote it."""
    commit: str | None
    """The full hash; None for a directory, an archive or a header."""
    date: str | None
    profile: Profile
    read_snapshot: Callable[["Version"], Snapshot] = field(repr=False)
    open_tree: Callable[[], Tree | None] = field(repr=False)

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.read_snapshot(self)

    @cached_property
    def tree(self) -> Tree | None:
        """Its sources; None if it is known only from the recorded history."""
        return self.open_tree()

    @property
    def title(self) -> str:
        """The label with the commit and the date behind it: `latest (e7a7d9ea2e2, 2025-05-14)`."""
        if self.commit is None:
            return self.label
        if self.commit.startswith(self.label):
            return f"{self.commit[:11]} ({self.date})"
        return f"{self.label} ({self.commit[:11]}, {self.date})"

    def as_json(self) -> dict[str, str | None]:
        return {"label": self.label, "commit": self.commit, "date": self.date}


@dataclass(frozen=True)
class Leg:
    """One entry of a history on the way between two versions."""

    history: History
    position: int
    is_backwards: bool

    @property
    def commit(self) -> str:
        """Empty for the jump to a directory or a header."""
        return self.history.entries[self.position].commit

    @property
    def renames(self) -> Renames:
        renames = self.history.entries[self.position].renames
        return inverted(renames) if self.is_backwards else renames

    @property
    def headlines(self) -> list[Headline]:
        """As the commit made them, even on the way back."""
        return self.history.entries[self.position].headlines

    @property
    def step(self) -> Step:
        step = self.history.step(self.position)
        return step.inverse() if self.is_backwards else step


@dataclass(frozen=True)
class Span:
    """From `old` back to the last version that the two share, and on to `new`."""

    old: Version
    new: Version
    legs: tuple[Leg, ...]

    @cached_property
    def net(self) -> Step:
        """All of it as one step. What came and went drops out, and chains of renames are followed."""
        return diff(self.old.snapshot, self.new.snapshot, chained(leg.renames for leg in self.legs))
