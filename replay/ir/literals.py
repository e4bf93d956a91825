"""The numbers in a shader's text: constants of a given size, and the values of fields and indices."""

import re
import struct

from .dialect import Dialect
from .instructions import channel_letters
from .needs import ShaderError

FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}
_INTEGER = re.compile(r"-?(?:0[xX][0-9a-fA-F]{1,128}|0|[1-9]\d{0,39})", re.ASCII)
_FLOAT = re.compile(r"-?(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d{1,3})?", re.ASCII)
_TERM = re.compile(r"(1<<)?([A-Za-z_]\w*|\d{1,3})(?:\+(\d{1,9}))?", re.ASCII)
_MAX_SHIFT = 511


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


def bit_pattern(text: str, bit_size: int) -> int:
    """An integer, a float, `true` or `false` as the unsigned bits of a constant."""
    if text in ("true", "false"):
        return (1 << bit_size) - 1 if text == "true" else 0
    if is_integer(text):
        return unsigned(int(text, 0), bit_size)
    if not _FLOAT.fullmatch(text) or bit_size not in FLOAT_FORMATS:
        raise ShaderError(f"{text!r} is no {bit_size}-bit constant; write one such as 7, -1, 0xff, 0.5 or true")
    try:
        return int.from_bytes(struct.pack(FLOAT_FORMATS[bit_size], float(text)), "little")
    except OverflowError:
        raise ShaderError(f"{text} does not fit a {bit_size}-bit float") from None


def unsigned(number: int, bits: int) -> int:
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise ShaderError(f"{number} does not fit in {bits} bits")
    return number % (1 << bits)


def expression(dialect: Dialect, text: str) -> int:
    """Terms joined by `|`: a number, `NAME`, `NAME+2`, or `1<<NAME` for a bit of a mask."""
    value = 0
    for term in text.split("|"):
        if is_integer(term):
            value |= int(term, 0)
            continue
        found = _TERM.fullmatch(term)
        if not found or (found[2].isdigit() and not found[1]):
            raise ShaderError(f"{term!r} is no value; write a number, NAME, NAME+2 or 1<<NAME, and join them with |")
        number = (int(found[2]) if found[2].isdigit() else dialect.constant(found[2])) + int(found[3] or 0)
        if found[1] and not 0 <= number <= _MAX_SHIFT:
            raise ShaderError(f"{term} shifts by {number}, and no mask has such a bit")
        value |= 1 << number if found[1] else number
    return value


def channels(letters: str, components: int) -> tuple[int, ...]:
    """`zw` is (2, 3)."""
    known = channel_letters(components)[:components]
    if not letters or not set(letters) <= set(known):
        raise ShaderError(f"{letters!r} names no channels of a vec{components}, which has {known or 'none'}")
    return tuple(map(known.index, letters))
