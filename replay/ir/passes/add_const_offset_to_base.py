"""Moves the constant offsets of IO intrinsics into their base and their location."""

from collections.abc import Collection

from .. import revisions
from ..builder import Builder, rewrite
from ..instructions import Call, Constant, Instr
from ..interface import io_mode
from ..needs import Need
from ..shader import Shader
from . import lower_io
from .definition import Pass

_MODES = ("shader_in", "shader_out")


def lower(shader: Shader, options: Collection[str]) -> bool:
    def fold_offset(builder: Builder, call: Instr) -> Instr | None:
        if not isinstance(call, Call) or io_mode(call) not in (options or _MODES):
            return None
        offset = call.sources[-1]
        semantics = shader.semantics(call) if call.has("io_semantics") else {}
        stays = semantics.get("per_view") and shader.dialect.has(revisions.PER_VIEW_OFFSETS_STAY)
        if stays or not isinstance(offset, Constant):
            return None
        call["base"] += offset.values[0]
        if semantics and shader.dialect.has(revisions.OFFSETS_MOVE_SEMANTICS):
            value = call if call.components else call.sources[0]
            slots = 2 if value.bit_size == 64 and value.components > 2 else 1
            location = semantics.get("location", 0) + offset.values[0]
            shader.set_semantics(call, semantics | {"location": location, "num_slots": slots})
        call.sources[-1] = builder.constant(0)
        return builder.emit(call)

    return rewrite(shader, fold_offset)


PASS = Pass(
    "nir_io_add_const_offset_to_base",
    "move constant IO offsets into the base and the location",
    lower,
    lambda _: {mode: (Need("enumerator", f"nir_var_{mode}"),) for mode in _MODES},
    compared_at=lower_io.PASS.compared_at,
)
