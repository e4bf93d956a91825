"""What a shader or a pass needs a version to declare, and the errors that point at a line of a shader."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from ...model import Entity, Enum, Intrinsic, NirReplayError, Record


class Need(NamedTuple):
    """A declaration, or one part of it: a record's member or an intrinsic's index."""

    kind: Literal["record", "function", "intrinsic", "opcode", "index", "macro", "enumerator"]
    name: str
    part: str = ""

    def is_met_by(self, entity: Entity) -> bool:
        if isinstance(entity, Enum):
            return self.name in entity.names
        if self.part and isinstance(entity, Record):
            return entity.position(self.part) is not None
        if self.part and isinstance(entity, Intrinsic):
            return self.part in entity.indices
        return True

    def __str__(self) -> str:
        if self.kind == "intrinsic" and self.part:
            return f"index {self.part} on {self.name}"
        if self.kind in ("intrinsic", "opcode", "index"):
            return f"{self.kind} {self.name}"
        return f"{self.name}.{self.part}" if self.part else self.name


class ShaderError(NirReplayError):
    """A shader that is not valid, or that a pass cannot take."""

    place = ""

    def __str__(self) -> str:
        return f"{self.place}: {self.args[0]}" if self.place else self.args[0]


class MissingError(ShaderError):
    """This version lacks something. Whoever has the history can tell when it came or went."""

    def __init__(self, *needs: Need, hint: str = "") -> None:
        super().__init__(f"this version has no {needs[0]}")
        self.needs = needs
        """Any one of them would have done."""
        self.hint = hint
        """Names that are near, in case no version has it."""


class UndecidedError(ShaderError):
    """Something that is needed could not be read at this version."""


@contextmanager
def located(name: str, line: int) -> Generator[None]:
    """Gives errors that have no place yet this one. Line 0 is the shader as a whole."""
    try:
        yield
    except ShaderError as error:
        error.place = error.place or (f"{name}:{line}" if line else name)
        raise
