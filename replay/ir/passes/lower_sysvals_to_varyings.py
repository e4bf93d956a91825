"""Turns chosen system values into input varyings. The masks of what is read stay as they were."""

from collections.abc import Collection

from ..instructions import Deref
from ..needs import Need
from ..shader import Shader
from .definition import Pass

_SLOTS = {
    "frag_coord": "POS",
    "front_face": "FACE",
    "point_coord": "PNTC",
    "layer_id": "LAYER",
    "view_index": "VIEW_INDEX",
    "primitive_id": "PRIMITIVE_ID",
}


def lower(shader: Shader, options: Collection[str]) -> bool:
    constant = shader.dialect.constant
    slots = {constant(f"SYSTEM_VALUE_{name.upper()}"): constant(f"VARYING_SLOT_{_SLOTS[name]}") for name in options}
    chosen = [each for each in shader.variables if each.mode == "system_value" and each["location"] in slots]
    for variable in chosen:
        variable.mode = "shader_in"
        shader.set_data(variable, "location", slots[variable["location"]])
    for instr in shader.instructions():
        if isinstance(instr, Deref):
            instr.mode = instr.variable.mode
    return bool(chosen)


PASS = Pass(
    "nir_lower_sysvals_to_varyings",
    "turn system values into input varyings",
    lower,
    lambda _: {name: (Need("record", "nir_lower_sysvals_to_varyings_options", name),) for name in _SLOTS},
    compared_at=("56251f924de",),
)
