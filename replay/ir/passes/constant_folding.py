"""Replaces ALU operations on constants by their results."""

from collections.abc import Collection

from ..arithmetic import evaluate
from ..builder import Builder, rewrite
from ..instructions import Alu, Constant, Instr
from ..shader import Shader
from . import lower_int64, lower_io
from .definition import Pass


def lower(shader: Shader, _: Collection[str]) -> bool:
    return rewrite(shader, _fold)


def _fold(builder: Builder, alu: Instr) -> Instr | None:
    constants = [source.values for source in alu.sources if isinstance(source, Constant)]
    if not isinstance(alu, Alu) or len(constants) < len(alu.sources):
        return None
    return builder.constant(*evaluate(alu, constants), bit_size=alu.bit_size)


PASS = Pass(
    "nir_opt_constant_folding",
    "compute ALU operations on constants",
    lower,
    compared_at=(*lower_io.PASS.compared_at, *lower_int64.PASS.compared_at),
)
