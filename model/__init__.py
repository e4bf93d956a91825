"""Frozen values: declarations, snapshots, changes, steps, findings and profiles."""

from .change import Change
from .declarations import (
    Entity,
    Enum,
    File,
    Function,
    Index,
    Intrinsic,
    Key,
    Layout,
    Macro,
    Member,
    Opcode,
    Record,
    Source,
    Typedef,
    Unread,
    Variable,
)
from .errors import NirReplayError, StepConflictError
from .finding import Finding, Undecided
from .history import History
from .profile import Profile
from .snapshot import Edit, Snapshot
from .step import Step, diff

__all__ = [
    "Change", "Edit", "Entity", "Enum", "File", "Finding", "Function", "History", "Index", "Intrinsic", "Key",
    "Layout", "Macro", "Member", "NirReplayError", "Opcode", "Profile", "Record", "Snapshot", "Source", "Step",
    "StepConflictError", "Typedef", "Undecided", "Unread", "Variable", "diff",
]  # fmt: skip
