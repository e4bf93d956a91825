"""Splits each 64-bit phi into two of 32 bits."""

from collections.abc import Collection

from ..builder import Builder, rewrite
from ..instructions import Instr, Phi
from ..shader import Shader
from .definition import Pass


def lower(shader: Shader, _: Collection[str]) -> bool:
    return rewrite(shader, _split)


def _split(builder: Builder, phi: Instr) -> Instr | None:
    if not isinstance(phi, Phi) or phi.bit_size != 64:
        return None
    assert builder.last_if
    sides = [Builder(builder.shader, block, phi.line) for block in (builder.last_if.then, builder.last_if.otherwise)]
    halves = [
        builder.phi(*(side.alu(unpack, source) for side, source in zip(sides, phi.sources, strict=True)))
        for unpack in ("unpack_64_2x32_split_x", "unpack_64_2x32_split_y")
    ]
    return builder.alu("pack_64_2x32_split", *halves)


PASS = Pass("nir_lower_64bit_phis", "split 64-bit phis in two", lower, compared_at=("a54695ddcb2",))
