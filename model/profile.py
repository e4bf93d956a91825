"""All that is particular to one code base. docs/profiles.md describes each key."""

from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

from .checks import Checks
from .reading import Reading, Section

_Text = Annotated[str, Meta(pattern=r"\S")]


class Waiver(Section, frozen=True):
    """Lets one finding through the gate."""

    rule: _Text
    subject: _Text
    reason: _Text
    expires: date | None = None
    """The last day on which it holds."""


class Invariant(Section, frozen=True):
    """A C constant expression that must be true on every target."""

    expression: Annotated[str, Meta(pattern=r"^(?=\s*\S)[^;{}#]*$")]
    name: str = ""
    since: str = ""
    """The first version for which it must hold."""
    until: str = ""
    """The first version for which it need not."""


class Policy(Section, frozen=True):
    """The keys that neither the readers nor the built-in rules look at."""

    waivers: tuple[Waiver, ...] = ()
    invariants: tuple[Invariant, ...] = ()
    commit_url: str = ""


class Profile(Struct, frozen=True):
    reading: Reading
    checks: Checks
    policy: Policy
