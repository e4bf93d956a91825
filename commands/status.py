"""Exit statuses. A failure never looks like a verdict."""

from enum import IntEnum


class Status(IntEnum):
    HOLDS = 0
    BROKEN = 1
    ERROR = 2
    UNDECIDED = 3
    INTERRUPTED = 130
    PIPE_CLOSED = 141
