"""One commit, or one patch, as edits that can be applied, inverted and described."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from .change import Change
from .declarations import Unread
from .renames import Renames, inverted
from .snapshot import Edit, Snapshot


@dataclass(frozen=True)
class Step:
    edits: tuple[Edit, ...]
    renames: Renames = field(default_factory=Renames)
    commit: str = ""
    date: str = ""
    unread: Collection[Unread] = ()
    """What was in doubt on either side, beyond what the edits say."""

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        return self.changes_of(self.edits)

    def changes_of(self, edits: Iterable[Edit]) -> tuple[Change, ...]:
        """What some of its edits come to, taken alone."""
        from .diffing import describe  # Replaying needs no descriptions, and starts faster without.

        changes = describe(tuple(edits), self.renames, self.unread)
        return tuple(replace(each, commits=(self.commit,)) for each in changes) if self.commit else changes

    def apply(self, state: Snapshot) -> Snapshot:
        """Raises `StepConflictError` if the state is not the one that the step was made for."""
        return state.apply(self.edits)

    def inverse(self) -> "Step":
        edits = tuple(edit.inverse() for edit in self.edits)
        return Step(edits, inverted(self.renames), self.commit, self.date, self.unread)


def diff(old: Snapshot, new: Snapshot, renames: Renames | None = None) -> Step:
    """The step from one snapshot to another. With no `renames` given, it infers them as for one commit."""
    from .diffing import infer_renames

    edits = old.edits_to(new)
    unread = (*old.unread.values(), *new.unread.values())
    return Step(edits, infer_renames(edits) if renames is None else renames, unread=unread)
