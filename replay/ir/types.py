"""GLSL types of variables: scalars, vectors, matrices and arrays of them."""

import re
from math import prod
from typing import NamedTuple

from .needs import ShaderError

MAX_DIMENSIONS = 4
MAX_LENGTH = 65_536


class Scalar(NamedTuple):
    name: str
    prefix: str
    """What stands before `vec` and `mat`."""
    alu_type: str
    bits: int


_SCALARS = (
    Scalar("float", "", "float", 32),
    Scalar("double", "d", "float", 64),
    Scalar("float16_t", "f16", "float", 16),
    Scalar("int", "i", "int", 32),
    Scalar("uint", "u", "uint", 32),
    Scalar("bool", "b", "bool", 1),
    *(Scalar(f"{base}{bits}_t", f"{base[0]}{bits}", base, bits) for base in ("int", "uint") for bits in (8, 16, 64)),
)
_BY_NAME = {each.name: each for each in _SCALARS}
_BY_PREFIX = {each.prefix: each for each in _SCALARS}
_TYPE = re.compile(r"(?:(\w*?)(?:vec([2-4])|mat([2-4])(?:x([2-4]))?)|(\w+))((?:\[\d{1,9}\])*)", re.ASCII)


class Type(NamedTuple):
    scalar: Scalar
    components: int = 1
    columns: int = 1
    lengths: tuple[int, ...] = ()
    """Array bounds, outermost first."""

    @staticmethod
    def parse(text: str) -> "Type":
        found = _TYPE.fullmatch(text)
        scalar = found and (_BY_NAME.get(found[5]) if found[5] else _BY_PREFIX.get(found[1]))
        if not found or not scalar or (found[3] and scalar.alu_type != "float"):
            raise ShaderError(f"{text!r} is no type; write one such as float, ivec2, dmat3, uint64_t or vec4[2]")
        lengths = tuple(map(int, re.findall(r"\d+", found[6])))
        if len(lengths) > MAX_DIMENSIONS or not all(1 <= length <= MAX_LENGTH for length in lengths):
            raise ShaderError(f"an array has up to {MAX_DIMENSIONS} dimensions, each of 1 to {MAX_LENGTH:,} elements")
        return Type(scalar, int(found[2] or found[4] or found[3] or 1), int(found[3] or 1), lengths)

    @property
    def is_vector(self) -> bool:
        """A scalar is one too."""
        return not self.lengths and self.columns == 1

    @property
    def length(self) -> int:
        """The elements of an array, or the columns of a matrix."""
        return self.lengths[0] if self.lengths else self.columns

    @property
    def element(self) -> "Type":
        if self.is_vector:
            raise ShaderError(f"{self} is no array or matrix, so it has no elements")
        return self._replace(lengths=self.lengths[1:]) if self.lengths else self._replace(columns=1)

    @property
    def slots(self) -> int:
        """How many vec4 locations it takes."""
        return prod(self.lengths) * self.columns * (2 if self.scalar.bits == 64 and self.components > 2 else 1)

    def __str__(self) -> str:
        name = self.scalar.name if self.components == 1 else f"{self.scalar.prefix}vec{self.components}"
        if self.columns > 1:
            name = f"{self.scalar.prefix}mat{self.columns}" + f"x{self.components}" * (self.columns != self.components)
        return name + "".join(f"[{length}]" for length in self.lengths)
