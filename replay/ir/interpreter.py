"""Runs a shader once, to show that a pass keeps its meaning.

All that a shader reads or writes is a 32-bit cell with a `Place`, whether it gets there through a variable or through
an intrinsic. Undefined values, and reads past the end of an array, are 0; writes past the end are dropped.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .arithmetic import Vector, evaluate
from .instructions import WORD, Alu, Block, Call, Constant, Deref, If, Instr
from .interface import io_mode, is_arrayed
from .needs import ShaderError, located
from .shader import Shader


class Place(NamedTuple):
    space: str
    """A variable mode, or `ubo`."""
    slot: int
    """The location. For uniforms, the driver location; in a UBO, the vec4."""
    component: int
    outer: int = 0
    """The vertex, view or primitive of arrayed IO; the UBO's block."""
    blend_source: int = 0

    def advanced(self, cells: int) -> "Place":
        slots, component = divmod(self.component + cells, 4)
        return self._replace(slot=self.slot + slots, component=component)


def interpret(shader: Shader, read: Callable[[Place], int]) -> dict[Place, int]:
    """What the shader writes. `read` gives each cell that it has not written."""
    machine = _Machine(shader, read)
    machine.run(shader.body)
    return machine.written


class _Machine:
    def __init__(self, shader: Shader, read: Callable[[Place], int]) -> None:
        self._shader = shader
        self._read = read
        self._values: dict[Instr, Vector] = {}
        self.written: dict[Place, int] = {}

    def run(self, block: Block) -> None:
        for node in block:
            if isinstance(node, If):
                is_taken = bool(self._values[node.condition][0])
                self.run(node.then if is_taken else node.otherwise)
                self._values |= {phi: self._values[phi.sources[0 if is_taken else 1]] for phi in node.phis}
            else:
                with located(self._shader.name, node.line):
                    self._values[node] = self._execute(node)

    def _execute(self, instr: Instr) -> Vector:
        match instr:
            case Constant():
                return instr.values
            case Alu():
                return evaluate(instr, [self._values[source] for source in instr.sources])
            case Call() if instr.name in ("load_ubo", "load_ubo_vec4") and len(instr.sources) == 2:
                return tuple(self._from_ubo(instr))
            case Call() if not instr.name.startswith("load_barycentric"):
                return self._access(instr)
            case _:
                return (0,) * instr.components

    def _scalar(self, value: Instr) -> int:
        return self._values[value][0]

    def _cell(self, place: Place) -> int:
        return self.written[place] if place in self.written else self._read(place) & WORD

    def _access(self, call: Call) -> Vector:
        first = call.sources[0] if call.sources else None
        if isinstance(first, Deref) and (call.is_a("load_deref") or call.is_a("store_deref")):
            start, stored = self._variable_place(first), call.sources[-1]
        elif first and (mode := io_mode(call)):
            start, stored = self._lowered_place(call, mode), first
        else:
            raise ShaderError(f"the interpreter does not model {call.name}")
        if start is None:
            return (0,) * call.components
        if call.components:
            return tuple(self._load(start, at, call.bit_size) for at in range(call.components))
        for at, value in enumerate(self._values[stored]):
            if call.get("write_mask", WORD) >> at & 1:
                self._store(start, at, stored.bit_size, value)
        return ()

    def _load(self, start: Place, channel: int, bits: int) -> int:
        if bits == 64:
            return self._cell(start.advanced(2 * channel)) | self._cell(start.advanced(2 * channel + 1)) << 32
        cell = self._cell(start.advanced(channel))
        return int(cell != 0) if bits == 1 else cell % (1 << bits)

    def _store(self, start: Place, channel: int, bits: int, value: int) -> None:
        cells = (value & WORD, value >> 32) if bits == 64 else (value * WORD if bits == 1 else value,)
        for at, cell in enumerate(cells, channel * len(cells)):
            self.written[start.advanced(at)] = cell

    def _variable_place(self, deref: Deref) -> Place | None:
        variable = deref.variable
        steps = [(array, self._scalar(index)) for array, index in deref.steps]
        if any(index >= array.length for array, index in steps):
            return None
        outer = steps.pop(0)[1] if is_arrayed(self._shader, variable) else 0
        slot = variable["driver_location" if variable.mode == "uniform" else "location"]
        start = Place(variable.mode, slot, variable["location_frac"], outer, variable["index"])
        cells = sum(index * (1 if variable["compact"] else 4 * array.element.slots) for array, index in steps)
        return start.advanced(cells)

    def _lowered_place(self, call: Call, mode: str) -> Place:
        has_outer = call.name != "load_interpolated_input" and len(call.sources) > (1 if call.components else 2)
        outer = self._scalar(call.sources[-2]) if has_outer else 0
        slot, blend_source = call["base"], 0
        if call.has("io_semantics"):
            semantics = self._shader.semantics(call)
            slot, blend_source = semantics["location"], semantics.get("dual_source_blend_index", 0)
        elif mode != "uniform":
            # Before intrinsics carried their location, it was found through the variable.
            earlier = [each for each in self._shader.variables if each.mode == mode and each["driver_location"] <= slot]
            if owner := max(earlier, key=lambda each: each["driver_location"], default=None):
                slot, blend_source = slot - owner["driver_location"] + owner["location"], owner["index"]
        return Place(mode, slot + self._scalar(call.sources[-1]), call.get("component"), outer, blend_source)

    def _from_ubo(self, call: Call) -> Iterator[int]:
        block, offset = map(self._scalar, call.sources)
        size = max(call.bit_size // 8, 1)
        if call.name == "load_ubo_vec4":
            offset = 16 * (offset + call.get("base")) + size * call.get("component")
        origin = Place("ubo", 0, 0, block)
        for start in range(offset, offset + size * call.components, size):
            data = bytes(self._cell(origin.advanced(at // 4)) >> at % 4 * 8 & 0xFF for at in range(start, start + size))
            yield int.from_bytes(data, "little") % (1 << call.bit_size)
