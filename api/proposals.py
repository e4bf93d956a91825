"""What the gate is given, in one shape: a base, and the steps that are proposed on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from ..history.series import Read, Truths
from ..history.tree import Tree
from ..model import Edit, NirReplayError, Snapshot, Step, Undecided
from ..model.declarations import on_targets
from .project import Project


@dataclass(frozen=True)
class Proposal:
    label: str
    step: Step
    title: str = ""
    author: str = ""
    undecided: tuple[Undecided, ...] = ()
    touched: tuple[str, ...] = ()
    """The paths that it changes."""
    notes: tuple[str, ...] = ()
    open_tree: Callable[[], Tree | None] = lambda: None
    """Its sources, where there are any."""
    places: Mapping[str, tuple[str, int]] = field(default_factory=dict[str, tuple[str, int]])
    """Where subjects are declared, when there are none."""


@dataclass(frozen=True)
class Chain:
    """Steps that build on each other."""

    base_title: str
    base_commit: str | None
    base: Snapshot
    proposals: Sequence[Proposal]
    truths: Sequence[Truths] | None = None
    """Of the user's invariants, if they were evaluated on the sources."""
    alerts: tuple[str, ...] = ()
    upstream: Callable[[], Snapshot] | None = None
    """The branch that it is meant for, if that has moved on from the base."""


def step_of(project: Project, edits: Sequence[Edit], commit: str = "", date: str = "") -> Step:
    """Edits that were read for all of the project's `reading`, as a step on the chosen targets."""
    from ..model.diffing import infer_renames

    if project.targets != project.reading.targets:
        sides = ((side and on_targets(side, project.targets) for side in edit) for edit in edits)
        edits = [edit for edit in (Edit(*pair) for pair in sides) if edit.old != edit.new]
    return Step(tuple(edits), infer_renames(edits), commit, date)


def expressions_of(project: Project) -> list[str]:
    return [each.expression for each in project.profile.policy.invariants]


def truths_of(project: Project, read: Read) -> list[Truths]:
    return [{target: each for target, each in truths.items() if target in project.targets} for truths in read.truths]


def require_headers(read: Read, label: str) -> None:
    """With nothing read, there would be nothing to fail."""
    if not read.base.files and not any(edit.key[0] == "file" for edits in read.edits for edit in edits):
        raise NirReplayError(
            f"{label} has none of the profile's headers, so nothing was checked\n"
            '  pass --profile, or add a nir-replay.toml with a line such as: headers = ["include/*.h"]'
        )
