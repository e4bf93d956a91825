"""How a stage's inputs and outputs are addressed, as variables and as intrinsics."""

from .instructions import Call, Variable
from .needs import Need
from .shader import Shader

_ARRAYED_STAGES = {"shader_in": ("tess_ctrl", "tess_eval", "geometry"), "shader_out": ("tess_ctrl", "mesh")}
_OUTPUTS = ("output", "per_vertex_output", "per_view_output", "per_primitive_output")
_INPUTS = ("input", "per_vertex_input", "per_primitive_input", "interpolated_input", "input_vertex")
_MODES = {
    **{f"load_{name}": "shader_in" for name in _INPUTS},
    **{f"{verb}_{name}": "shader_out" for name in _OUTPUTS for verb in ("load", "store")},
    "load_uniform": "uniform",
}


def io_mode(call: Call) -> str | None:
    """The mode of the variables that an intrinsic stands for. The last source of all these is an offset in slots."""
    return _MODES.get(call.name)


def has_array_of_views(shader: Shader, variable: Variable) -> bool:
    return bool(variable["per_view"]) and shader.dialect.has(Need("intrinsic", "store_per_view_output"))


def is_arrayed(shader: Shader, variable: Variable) -> bool:
    """Whether a variable's outermost index picks a vertex, a primitive or a view, and takes no slots."""
    if variable["patch"] or not variable.type.lengths:
        return False
    by_stage = shader.stage in _ARRAYED_STAGES.get(variable.mode, ())
    return by_stage or bool(variable["per_vertex"]) or has_array_of_views(shader, variable)


def location_name(shader: Shader, mode: str | None, location: int) -> str | None:
    sibling = {
        "system_value": "SYSTEM_VALUE_VERTEX_ID",
        "shader_in": "VERT_ATTRIB_POS" if shader.stage == "vertex" else "VARYING_SLOT_POS",
        "shader_out": "FRAG_RESULT_DEPTH" if shader.stage == "fragment" else "VARYING_SLOT_POS",
    }.get(mode or "")
    return shader.dialect.name_of(location, sibling) if sibling else None
