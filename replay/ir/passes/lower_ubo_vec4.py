"""Turns UBO loads at byte offsets into loads of whole vec4s, as few as the known alignment allows.

Upstream mishandled some loads at first. This is the correct pass at every version.
"""

from collections.abc import Collection, Sequence

from ..builder import Builder, rewrite
from ..instructions import Call, Instr
from ..needs import Need, ShaderError
from ..shader import Shader
from .definition import Pass

_VEC4 = 16
_HALF = 8


def lower(shader: Shader, _: Collection[str]) -> bool:
    return rewrite(shader, _lower_load)


def _lower_load(builder: Builder, load: Instr) -> Instr | None:
    if not isinstance(load, Call) or load.name != "load_ubo":
        return None
    block, offset = load.sources
    size = load.bit_size // 8
    stride, phase = min(load["align_mul"], _VEC4), load["align_offset"] % _VEC4
    if not size or phase % size:
        raise ShaderError(f"nir_lower_ubo_vec4 cannot place {load.bit_size}-bit channels at align_offset {phase}")
    if offset.bit_size != 32:
        raise ShaderError(f"a UBO offset has 32 bits, not {offset.bit_size}")
    end, lanes = phase + size * load.components, _VEC4 // size
    row = builder.divide(offset, _VEC4)

    def fetch(at: Instr, components: int = lanes, access: int = 0, component: int = 0) -> Call:
        shape = components, load.bit_size
        return builder.call("load_ubo_vec4", block, at, shape=shape, access=access, component=component)

    def lane(byte: Instr) -> Instr:
        return builder.alu("iand", builder.divide(byte, size), lanes - 1)

    if stride == _VEC4 and end <= _VEC4:
        return fetch(row, load.components, load.get("access"), phase // size)
    first = fetch(row, access=load.get("access"))
    if load.components == 1:
        return _extract(builder, first, lane(offset))
    if stride == _HALF and end <= _HALF:
        low, high = (builder.channels(first, (start + phase) // size, load.components) for start in (0, _HALF))
        return builder.alu("bcsel", _is_set(builder, builder.alu("iand", offset, _HALF)), high, low)

    # The load may straddle: fetch each row that it can reach, and pick channel by channel.
    furthest = _VEC4 - stride + end - 1
    rows = [(row, first)]
    for ahead in range(1, furthest // _VEC4 + 1):
        later = builder.add(row, ahead)
        rows.append((later, fetch(later)))
    channels: list[Instr] = []
    for at in range(load.components):
        byte = builder.add(offset, at * size)
        own_row, own_lane = builder.divide(byte, _VEC4), lane(byte)
        data: Instr = rows[-1][1]
        for candidate, fetched in rows[:-1]:
            data = builder.alu("bcsel", builder.alu("ieq", own_row, candidate), fetched, data)
        channels.append(_extract(builder, data, own_lane))
    return builder.vector(channels)


def _is_set(builder: Builder, bits: Instr) -> Instr:
    return builder.alu("i2b1", bits) if builder.dialect.has(Need("opcode", "i2b1")) else builder.alu("ine", bits, 0)


def _extract(builder: Builder, vector: Instr, index: Instr) -> Instr:
    """The channel at an index that is known only at run time, by a binary search."""

    def search(candidates: Sequence[Instr], first: int) -> Instr:
        if len(candidates) == 1:
            return candidates[0]
        half = len(candidates) // 2
        low, high = search(candidates[:half], first), search(candidates[half:], first + half)
        return builder.alu("bcsel", builder.alu("ilt", index, first + half), low, high)

    return search([builder.channels(vector, at) for at in range(vector.components)], 0)


PASS = Pass("nir_lower_ubo_vec4", "turn byte-addressed UBO loads into vec4 loads", lower, compared_at=("b516208a559",))
