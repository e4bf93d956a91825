"""What a run of passes comes to, as values for reports."""

from dataclasses import dataclass
from typing import NamedTuple

from .printer import print_shader
from .shader import Shader


class PassResult(NamedTuple):
    name: str
    options: tuple[str, ...]
    progress: bool
    is_compared: bool
    """Whether the pass was compared with real NIR at this very version."""


@dataclass(frozen=True)
class Outcome:
    title: str
    """Of the version."""
    shader: Shader
    passes: tuple[PassResult, ...]
    lost: tuple[str, ...]
    """What the version had no field for."""

    @property
    def text(self) -> str:
        return print_shader(self.shader)

    @property
    def overflows(self) -> tuple[str, ...]:
        """The values that a pass stored in a field too narrow for them."""
        return tuple(self.shader.overflows)


class Offer(NamedTuple):
    """The modelled passes of a version."""

    options: dict[str, list[str]]
    """By the name of each pass that it has."""
    undecided: dict[str, str]
    """Why it cannot be told whether it has the others."""
    examples: list[str]
