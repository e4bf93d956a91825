"""Turns loads and stores of variables into intrinsics that address vec4 slots and carry IO semantics."""

from collections.abc import Collection, Iterator

from .. import revisions
from ..builder import REMOVED, Builder, rewrite
from ..instructions import Call, Constant, Deref, Instr
from ..interface import has_array_of_views, is_arrayed
from ..needs import Need, ShaderError
from ..shader import SEMANTICS, Shader
from .definition import Options, Pass

_INTERPOLATED, _SPLIT, _PER_SAMPLE = (
    "use_interpolated_input_intrinsics",
    "lower_64bit_to_32",
    "force_sample_interpolation",
)
_MODES = ("shader_in", "shader_out", "uniform")
_OPTIONS: Options = {
    **{mode: (Need("enumerator", f"nir_var_{mode}"),) for mode in _MODES},
    **{name: (Need("enumerator", f"nir_lower_io_{name}"),) for name in (_SPLIT, _PER_SAMPLE)},
    _INTERPOLATED: (
        Need("record", "nir_shader_compiler_options", _INTERPOLATED),
        Need("enumerator", f"nir_lower_io_{_INTERPOLATED}"),
    ),
}
_COLOURS = ("VARYING_SLOT_COL0", "VARYING_SLOT_COL1", "VARYING_SLOT_BFC0", "VARYING_SLOT_BFC1")


def lower(shader: Shader, options: Collection[str]) -> bool:
    # Until indices had names, no table said which word holds what.
    shader.dialect.require(Need("index", "base"))
    modes = [mode for mode in _MODES if mode in options] or ["shader_in", "shader_out"]

    def lower_access(builder: Builder, call: Instr) -> Instr | None:
        deref = call.sources[0] if call.sources else None
        if not isinstance(call, Call) or not isinstance(deref, Deref) or deref.mode not in modes:
            return None
        if call.name.startswith("interp_") and _INTERPOLATED in options:
            raise ShaderError(f"nir_lower_io would lower {call.name}, which is not modelled")
        if not (call.is_a("load_deref") or call.is_a("store_deref")):
            return None
        if _is_out_of_bounds(deref) and shader.dialect.has(revisions.OUT_OF_BOUNDS_IO_IS_DROPPED):
            return builder.constant(*[0] * call.components, bit_size=call.bit_size) if call.components else REMOVED
        access = _Access(builder, deref, options)
        if call.components:
            return access.load(call.components, call.bit_size)
        access.store(call.sources[1], call["write_mask"])
        return REMOVED

    return rewrite(shader, lower_access)


def _is_out_of_bounds(deref: Deref) -> bool:
    return any(isinstance(index, Constant) and index.values[0] >= array.length for array, index in deref.steps)


class _Access:
    """One load or store, with its deref worked out as an outer index, a slot offset and a first component."""

    def __init__(self, builder: Builder, deref: Deref, options: Collection[str]) -> None:
        self._builder, self._dialect, self._options = builder, builder.dialect, options
        self._stage, self._scalar = builder.shader.stage, deref.type.scalar
        self._variable = variable = deref.variable
        self._is_per_view = has_array_of_views(builder.shader, variable) and bool(variable.type.lengths)
        if self._is_per_view and (self._stage, variable.mode) != ("vertex", "shader_out"):
            raise ShaderError("only a vertex shader's outputs can be per_view at this version")
        steps = deref.steps
        self._outer = [steps.pop(0)[1]] if is_arrayed(builder.shader, variable) else []
        self._slots = (variable.type.element if self._outer else variable.type).slots
        self._component = variable["location_frac"]
        if variable["compact"]:
            index = steps[0][1] if len(steps) == 1 else None
            if not isinstance(index, Constant):
                raise ShaderError(f"{variable.name} is compact, so nir_lower_io needs one constant index into it")
            slot, self._component = divmod(self._component + index.values[0], 4)
            self._offset: Instr = builder.constant(slot)
        else:
            self._offset = builder.constant(0)
            for array, index in steps:
                self._offset = builder.alu("iadd", self._offset, builder.multiply(index, array.element.slots))

    def load(self, components: int, bit_size: int) -> Instr:
        builder = self._builder
        if bit_size == 64 and _SPLIT in self._options:
            doubles: list[Instr] = []
            for _, count in self._slot_by_slot(components):
                halves = self._emit_load(2 * count, 32, "uint")
                doubles += [builder.alu("pack_64_2x32", builder.channels(halves, 2 * at, 2)) for at in range(count)]
            return builder.vector(doubles)
        if bit_size == 1 and self._dialect.has(Need("opcode", "b2b1")):
            return builder.alu("b2b1", self._emit_load(components, 32, "bool"))
        return self._emit_load(components, bit_size, self._scalar.alu_type)

    def store(self, value: Instr, write_mask: int) -> None:
        builder = self._builder
        if value.bit_size != 64 or _SPLIT not in self._options:
            # Upstream means to widen booleans here too, but tests the store's result, which it has none of.
            self._emit_store(value, write_mask, self._scalar.alu_type)
            return
        for first, count in self._slot_by_slot(value.components):
            if mask := sum(0b11 << 2 * at for at in range(count) if write_mask >> first + at & 1):
                doubles = builder.channels(value, first, count)
                halves = [
                    builder.channels(builder.alu("unpack_64_2x32", builder.channels(doubles, at // 2)), at % 2)
                    for at in range(2 * count)
                ]
                self._emit_store(builder.vector(halves), mask, "uint")

    def _slot_by_slot(self, components: int) -> Iterator[tuple[int, int]]:
        """The first channel and the count of the 64-bit channels in each slot. The address moves along."""
        if self._component % 2:
            raise ShaderError(f"a 64-bit value starts at component 0 or 2, not {self._component}")
        first = 0
        while first < components:
            count = min(components - first, 2 - self._component // 2)
            yield first, count
            first += count
            self._component, self._offset = 0, self._builder.add(self._offset, 1)

    def _emit_load(self, components: int, bit_size: int, base_type: str) -> Call:
        variable = self._variable
        name, leading = self._input() if variable.mode == "shader_in" else (f"load_{self._output()}", self._outer)
        is_coherent = variable["access"] and variable["access"] & self._dialect.constant("ACCESS_COHERENT")
        semantics = self._semantics(
            fb_fetch_output=variable["fb_fetch_output"],
            fb_fetch_output_coherent=int(bool(variable["fb_fetch_output"] and is_coherent)),
            interp_explicit_strict=variable["per_vertex"],
        )
        return self._builder.call(
            "load_uniform" if variable.mode == "uniform" else name,
            *leading,
            self._offset,
            shape=(components, bit_size),
            semantics=semantics,
            **self._indices(base_type, bit_size),
        )

    def _emit_store(self, value: Instr, write_mask: int, base_type: str) -> None:
        variable = self._variable
        semantics = self._semantics(
            dual_source_blend_index=variable["index"],
            gs_streams=self._streams(value.components),
            per_view=variable["per_view"],
            invariant=variable["invariant"],
        )
        sources, indices = (value, *self._outer, self._offset), self._indices(base_type, value.bit_size)
        call = self._builder.call(f"store_{self._output()}", *sources, shape=(0, 0), semantics=semantics, **indices)
        call["write_mask"] = write_mask

    def _output(self) -> str:
        if not self._outer:
            return "output"
        kind = "view" if self._is_per_view else "primitive" if self._variable["per_primitive"] else "vertex"
        return f"per_{kind}_output"

    def _input(self) -> tuple[str, list[Instr]]:
        """The intrinsic, and its sources before the offset."""
        variable, dialect = self._variable, self._dialect
        if variable["per_primitive"] and dialect.has(Need("intrinsic", "load_per_primitive_input")):
            return "load_per_primitive_input", []
        is_flat = variable["per_primitive"] or variable["interpolation"] == dialect.constant("INTERP_MODE_FLAT")
        if self._stage != "fragment" or _INTERPOLATED not in self._options or is_flat:
            return "load_per_vertex_input" if self._outer else "load_input", self._outer
        if self._outer:
            return "load_input_vertex", self._outer
        if dialect.name_of(variable["interpolation"], "INTERP_MODE_FLAT") == "INTERP_MODE_EXPLICIT":
            raise ShaderError(f"{variable.name} has explicit interpolation, so it can be read only at a vertex")
        mode = variable["interpolation"]
        is_smooth = not mode and dialect.has(revisions.INTERPOLATION_DEFAULTS_TO_SMOOTH)
        if is_smooth and variable["location"] not in map(dialect.constant, _COLOURS):
            mode = dialect.constant("INTERP_MODE_SMOOTH")
        is_per_sample = variable["sample"] or _PER_SAMPLE in self._options
        where = "sample" if is_per_sample else "centroid" if variable["centroid"] else "pixel"
        weights = self._builder.call(f"load_barycentric_{where}", shape=(2, 32), interp_mode=mode)
        return "load_interpolated_input", [weights]

    def _indices(self, base_type: str, bit_size: int) -> dict[str, int]:
        return {
            "base": self._variable["driver_location"],
            "range": self._slots,
            "component": self._component,
            "access": self._variable["access"],
            "type": self._builder.alu_type(base_type, bit_size),
        }

    def _streams(self, components: int) -> int:
        """Two bits for each component."""
        stream = self._variable["stream"]
        if self._stage != "geometry" or not stream or not self._dialect.has_field(SEMANTICS, "gs_streams"):
            return 0
        is_packed = self._dialect.constant("NIR_STREAM_PACKED")
        if stream & is_packed:
            return stream & ~is_packed
        if stream > 3:
            raise ShaderError(f"{self._variable.name} is on stream {stream}; use 0 to 3, or NIR_STREAM_PACKED|MASK")
        return sum(stream << 2 * at for at in range(components))

    def _semantics(self, **particular: int) -> dict[str, int]:
        """Those of the fields that this version has."""
        variable, constant = self._variable, self._dialect.constant
        precision = variable["precision"]
        is_reduced = precision and precision in (constant("GLSL_PRECISION_MEDIUM"), constant("GLSL_PRECISION_LOW"))
        shared = {"location": variable["location"], "num_slots": self._slots, "medium_precision": int(is_reduced)}
        fields = shared | particular
        return {name: value for name, value in fields.items() if self._dialect.has_field(SEMANTICS, name)}


PASS = Pass(
    "nir_lower_io",
    "turn loads and stores of variables into IO intrinsics",
    lower,
    lambda _: _OPTIONS,
    compared_at=("502abfce7f5", "c2ae39e0cea", "5a88db682e0", "bc8a5c07522", "56251f924de"),
)
