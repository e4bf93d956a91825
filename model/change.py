"""A change, as a maintainer would say it. It holds both sides, and no verdict."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from .declarations import Key

Noun = Literal[
    "record", "member", "enum", "enumerator", "flag", "typedef", "macro",
    "function", "pass", "variable", "opcode", "intrinsic", "index",
]  # fmt: skip
Verb = Literal["added", "removed", "renamed", "changed", "respelt", "carved", "moved", "renumbered", "resized"]
Side = dict[str, Any] | None


class Change(Struct, frozen=True):
    noun: Noun
    verb: Verb
    subject: str
    """`nir_io_semantics.per_view`, `nir_lower_io`: by its new name, unless it was removed."""
    owner: Key
    """The declaration that it is a change of, by its new name likewise."""
    old: Side
    new: Side
    summary: str
    """One line that makes sense after the subject."""
    consequences: tuple["Change", ...] = ()
    """What follows from it: shifted members, renumbered values, generated names, grown holders."""
    targets: tuple[str, ...] = ()
    """For a move or a new size: the targets on which it happens."""
    former: str = ""
    """For a rename, which is always inferred: the old subject."""
    commits: tuple[str, ...] = ()
    """The commits behind it, oldest first; none for a patch."""

    @property
    def kind(self) -> str:
        return f"{self.noun}-{self.verb}"

    def walk(self) -> Iterator["Change"]:
        """This change and all that follows from it."""
        yield self
        for consequence in self.consequences:
            yield from consequence.walk()

    def causing(self, *consequences: "Change") -> "Change":
        return replace(self, consequences=self.consequences + consequences) if consequences else self
