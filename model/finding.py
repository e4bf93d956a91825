"""What a rule has to say about a version."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "note"]


class Finding(Struct, frozen=True):
    rule: str
    severity: Severity
    subject: str
    """`record`, `record.member`, `enum.ENUMERATOR`, an intrinsic or a file: by its latest name."""
    message: str
    """The thing and the numbers."""
    targets: tuple[str, ...] = ()
    """The targets on which it holds."""
    introduced: str | None = None
    """The commit that brought it in."""
    fixed: str | None = None
    """The commit that ended it; None while it stands."""


class Undecided(Struct, frozen=True):
    """What could not be read or checked. It is never a pass."""

    subject: str
    reason: str
    rule: str = ""
    first: str | None = None
    """The commit from which it is so."""
    until: str | None = None
    """The commit that ended it; None while it stands."""
