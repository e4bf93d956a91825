"""Makes a vertex shader begin by copying the edge flag from its last input to an output."""

from collections.abc import Collection

from .. import revisions
from ..builder import Builder
from ..needs import Need, ShaderError
from ..shader import Shader
from ..types import Type
from .definition import Pass

_NAME = "nir_lower_passthrough_edgeflags"
_INPUT, _OUTPUT = "VERT_ATTRIB_EDGEFLAG", "VARYING_SLOT_EDGE"


def lower(shader: Shader, _: Collection[str]) -> bool:
    _check_preconditions(shader)
    if shader.dialect.has_field("shader_info", "vs.needs_edge_flag"):
        shader.set_info("vs.needs_edge_flag", 1)
    builder = Builder(shader, [])
    if shader.info.get("io_lowered"):
        _copy_with_intrinsics(builder)
    else:
        _copy_with_variables(builder)
    shader.body[:0] = builder.block
    return True


def _check_preconditions(shader: Shader) -> None:
    dialect, is_lowered = shader.dialect, shader.info.get("io_lowered")
    if shader.stage != "vertex" and dialect.has_field("shader_info", "vs.needs_edge_flag"):
        raise ShaderError(f"{_NAME} takes a vertex shader, not a {shader.stage} shader")
    if not is_lowered and dialect.has(revisions.EDGE_FLAG_NEEDS_LOWERED_IO):
        raise ShaderError(f"{_NAME} takes only lowered IO at this version; add the line: info io_lowered=1")
    is_unassigned = not shader.info.get("num_inputs") and dialect.has(revisions.EDGE_FLAG_RUNS_BEFORE_LOCATIONS)
    if dialect.has(revisions.EDGE_FLAG_IS_COUNTED) and not is_unassigned:
        _check_count(shader, "num_inputs", "inputs_read")
    has_both_paths = dialect.has_field("shader_info", "io_lowered")
    if is_lowered or (has_both_paths and not dialect.has(revisions.EDGE_FLAG_VARIABLES_SKIP_OUTPUT_COUNT)):
        _check_count(shader, "num_outputs", "outputs_written")


def _check_count(shader: Shader, count: str, mask: str) -> None:
    stated, bits = shader.info.get(count, 0), shader.info.get(mask, 0).bit_count()
    if stated != bits:
        raise ShaderError(
            f"{_NAME} puts the edge flag last, so {count} ({stated}) must equal the bits set in {mask} ({bits})\n"
            "  real NIR asserts here; make the two agree on an info line"
        )


def _take_next(shader: Shader, count: str) -> int:
    taken = shader.info.get(count, 0)
    shader.set_info(count, taken + 1)
    return taken


def _mark(shader: Shader, mask: str, location: int) -> None:
    shader.set_info(mask, shader.info.get(mask, 0) | 1 << location)


def _copy_with_intrinsics(builder: Builder) -> None:
    shader, float32 = builder.shader, builder.alu_type("float", 32)
    source, sink = ({"location": shader.dialect.constant(name), "num_slots": 1} for name in (_INPUT, _OUTPUT))
    base = _take_next(shader, "num_inputs")
    flag = builder.call("load_input", builder.constant(0), shape=(1, 32), semantics=source, base=base, type=float32)
    base = _take_next(shader, "num_outputs")
    builder.call("store_output", flag, builder.constant(0), semantics=sink, base=base, type=float32)


def _copy_with_variables(builder: Builder) -> None:
    shader, dialect, vec4 = builder.shader, builder.dialect, Type.parse("vec4")
    # NIR's helper names a variable after its location, and gives outputs a driver location too.
    has_helper = dialect.has(Need("function", "nir_create_variable_with_location"))
    names = (_INPUT, _OUTPUT) if has_helper else ("edgeflag_in", "edgeflag_out")
    source = builder.variable(names[0], "shader_in", vec4, location=dialect.constant(_INPUT))
    sink = builder.variable(names[1], "shader_out", vec4, location=dialect.constant(_OUTPUT))
    if dialect.has(revisions.EDGE_FLAG_IS_COUNTED):
        shader.set_data(source, "driver_location", _take_next(shader, "num_inputs"))
        _mark(shader, "inputs_read", source["location"])
    if has_helper:
        shader.set_data(sink, "driver_location", _take_next(shader, "num_outputs"))
    if dialect.has(revisions.EDGE_FLAG_RUNS_BEFORE_LOCATIONS):
        _mark(shader, "outputs_written", sink["location"])
    flag = builder.load(builder.deref(source))
    builder.call("store_deref", builder.deref(sink), flag)


PASS = Pass(
    _NAME,
    "copy the edge flag from an input to an output",
    lower,
    compared_at=("484a60d5474", "bc8a5c07522", "56251f924de"),
)
