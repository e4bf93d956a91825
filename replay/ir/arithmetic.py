"""What ALU operations compute. Snapshots hold their types but not their expressions, so these are our own."""

import math
import operator
import re
import struct
from collections.abc import Callable, Sequence

from .instructions import WORD, Alu
from .literals import FLOAT_FORMATS
from .needs import ShaderError

Vector = tuple[int, ...]

_UNARY: dict[str, Callable[[int], int]] = {
    **dict.fromkeys(("mov", "imov", "i2i", "u2u"), int),
    **dict.fromkeys(("b2b", "i2b"), bool),
    "b2i": lambda a: int(a != 0),
    "ineg": operator.neg,
    "iabs": abs,
    "inot": operator.invert,
    "bit_count": int.bit_count,
    "ufind_msb": lambda a: a.bit_length() - 1,
    "unpack_64_2x32_split_x": lambda a: a & WORD,
    "unpack_64_2x32_split_y": lambda a: a >> 32,
    "fneg": operator.neg,
    "fabs": abs,
}
_BINARY: dict[str, Callable[[int, int], int]] = {
    **dict.fromkeys(("iadd", "fadd"), operator.add),
    **dict.fromkeys(("isub", "fsub"), operator.sub),
    **dict.fromkeys(("imul", "amul", "fmul"), operator.mul),
    **dict.fromkeys(("ilt", "ult", "flt"), operator.lt),
    **dict.fromkeys(("ige", "uge", "fge"), operator.ge),
    **dict.fromkeys(("ieq", "feq"), operator.eq),
    **dict.fromkeys(("imin", "umin"), min),
    **dict.fromkeys(("imax", "umax"), max),
    **dict.fromkeys(("ishr", "ushr"), int.__rshift__),
    "ishl": int.__lshift__,
    "iand": int.__and__,
    "ior": int.__or__,
    "ixor": int.__xor__,
    "ine": operator.ne,
    "udiv": lambda a, b: a // b if b else 0,
    "umod": lambda a, b: a % b if b else 0,
    "pack_64_2x32_split": lambda low, high: low | high << 32,
}
_TERNARY: dict[str, Callable[[int, int, int], int]] = {"bcsel": lambda condition, a, b: a if condition else b}
_BY_CHANNEL: dict[str, Callable[..., float]] = {**_UNARY, **_BINARY, **_TERNARY}
"""An operand arrives as its opcode's type says: signed, unsigned or a float."""
_BY_VECTOR: dict[str, Callable[[Vector], Vector]] = {
    "vec": tuple,
    "pack_64_2x32": lambda halves: (halves[0] | halves[1] << 32,),
    "unpack_64_2x32": lambda whole: (whole[0] & WORD, whole[0] >> 32),
}
_SIZED = re.compile(r"(vec|[biu]2[biu])\d+")


def evaluate(alu: Alu, sources: Sequence[Vector]) -> Vector:
    """Sources and result are unsigned bit patterns."""
    name = found[1] if (found := _SIZED.fullmatch(alu.opcode.name)) else alu.opcode.name
    operands = [tuple(source[at] for at in swizzle) for source, swizzle in zip(sources, alu.swizzles, strict=True)]
    if name in _BY_VECTOR:
        return _BY_VECTOR[name](sum(operands, ()))
    function = _BY_CHANNEL.get(name)
    if function is None:
        raise ShaderError(f"the model cannot compute {alu.opcode.name}; docs/ir.md lists the operations that it can")
    results: list[int] = []
    for channel in zip(*operands, strict=True):
        numbers = list(map(_number, channel, alu.opcode.input_types, (each.bit_size for each in alu.sources)))
        if name in ("ishl", "ishr", "ushr"):
            numbers[1] %= alu.bit_size
        results.append(_pattern(function(*numbers), alu.bit_size))
    return tuple(results)


def _number(pattern: int, type_: str, bits: int) -> float:
    if type_.startswith("float"):
        if bits not in FLOAT_FORMATS:
            raise ShaderError(f"there are no {bits}-bit floats")
        return struct.unpack(FLOAT_FORMATS[bits], pattern.to_bytes(bits // 8, "little"))[0]
    return pattern - (pattern >> bits - 1 << bits) if type_.startswith("int") else pattern


def _pattern(number: float, bits: int) -> int:
    if isinstance(number, int):
        # True has all bits set, at any size.
        return (-number if isinstance(number, bool) else number) % (1 << bits)
    try:
        return int.from_bytes(struct.pack(FLOAT_FORMATS[bits], number), "little")
    except OverflowError:
        return _pattern(math.copysign(math.inf, number), bits)
