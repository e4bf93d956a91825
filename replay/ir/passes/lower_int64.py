"""Counts the bits of a 64-bit integer in two halves. The pass's other lowerings are not modelled."""

from collections.abc import Collection

from ..builder import Builder, rewrite
from ..dialect import Dialect
from ..instructions import Alu, Instr
from ..needs import Need, ShaderError
from ..shader import Shader
from .definition import Options, Pass

_BIT_COUNT = "nir_lower_bit_count64"
_NEVER_LOWERED = ("mov", "imov", "vec", "pack_", "unpack_")


def options_of(dialect: Dialect) -> Options:
    """Drivers pass a mask of many, so all are taken."""
    enum = dialect.enum_of("nir_lower_imul64")
    return {name: (Need("enumerator", name),) for name in (_BIT_COUNT, *(enum.names if enum else ()))}


def lower(shader: Shader, options: Collection[str]) -> bool:
    others = sorted(set(options) - {_BIT_COUNT})

    def lower_alu(builder: Builder, alu: Instr) -> Instr | None:
        if not isinstance(alu, Alu) or not _is_on_int64(alu):
            return None
        if alu.opcode.name == "bit_count":
            return _count_halves(builder, alu) if _BIT_COUNT in options else None
        if others and not alu.opcode.name.startswith(_NEVER_LOWERED):
            raise ShaderError(
                f"{', '.join(others)} may lower this 64-bit {alu.opcode.name}, and only bit_count is modelled\n"
                f"  pass {_BIT_COUNT} alone"
            )
        return None

    return rewrite(shader, lower_alu)


def _is_on_int64(alu: Alu) -> bool:
    operands = zip((alu, *alu.sources), (alu.opcode.output_type, *alu.opcode.input_types), strict=True)
    return any(value.bit_size == 64 and "int" in type_ for value, type_ in operands)


def _count_halves(builder: Builder, count: Alu) -> Instr:
    halves = [builder.alu(f"unpack_64_2x32_split_{half}", count.sources[0]) for half in "xy"]
    for half in halves:
        half.components, half.swizzles = count.components, list(count.swizzles)
    return builder.alu("iadd", *(builder.alu("bit_count", half) for half in halves))


PASS = Pass(
    "nir_lower_int64",
    "lower 64-bit integer operations; only bit_count is modelled",
    lower,
    options_of,
    compared_at=("a54695ddcb2",),
)
