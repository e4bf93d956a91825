"""What a user's code declares, and what is in scope between its brackets."""

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import Literal

from ...model.usage import Mention, Owner

Shape = Literal["file", "fragment", "block", "record", "enum", "initializer", "parameters", "expression"]
"""A `fragment` is a patch's hunk, which may stand in any of the others."""
Members = dict[str, str]
"""The name of each member's type; empty where that cannot be told."""


@dataclass
class Declared:
    """The declarations of one file, over those of the user's headers."""

    names: set[str] = field(default_factory=set[str])
    """In any scope of this file."""
    public: set[str] = field(default_factory=set[str])
    """Those that another file may see."""
    suspected: set[str] = field(default_factory=set[str])
    """Names given to a macro that may declare them, as a loop does its variable."""
    members: set[str] = field(default_factory=set[str])
    records: MutableMapping[str, Members] = field(default_factory=dict[str, Members])
    """Structs, unions and enums by tag, or by an invented name."""
    types: MutableMapping[str, str] = field(default_factory=dict[str, str])
    """What each typedef stands for, and what each function returns."""
    functions: set[str] = field(default_factory=set[str])
    spreading: set[str] = field(default_factory=set[str])
    """Macros whose body may be several arguments."""

    def below(self) -> "Declared":
        return Declared(
            records=ChainMap({}, self.records), types=ChainMap({}, self.types), spreading=set(self.spreading)
        )

    def owner(self, type_: str) -> Owner:
        type_ = self.types.get(type_, type_)
        return (type_,) if type_ else ()


@dataclass(slots=True)
class Frame:
    """One pair of brackets that is open."""

    shape: Shape
    closer: str
    opened: int
    """The place of its opening token."""
    within: tuple[str, ...] = ()
    owner: Owner = ()
    """For an initializer, what it fills; for others, the type of the expression once they close."""
    call: Mention | None = None
    commas: list[int] = field(default_factory=list[int])
    is_countable: bool = True
    """Whether the compiler and the preprocessor surely see just these commas."""
    variables: Members = field(default_factory=Members)
    passing: Members = field(default_factory=Members)
    """Parameters and loop variables, which last until the statement ends."""
    statement: int = 0
    """Where the current statement or parameter begins."""
    declaring: str | None = None
    """The type of the declaration that is going on, for its further declarators."""
    is_typedef: bool = False
    filling: Owner = ()
    """What braces would fill if they came next."""
    record: str = ""
