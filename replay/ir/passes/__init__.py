"""The modelled passes, one to a file, in the order in which a compiler would run them."""

from . import (
    add_const_offset_to_base,
    constant_folding,
    dce,
    glsl_to_nir,
    lower_64bit_phis,
    lower_int64,
    lower_io,
    lower_passthrough_edgeflags,
    lower_sysvals_to_varyings,
    lower_ubo_vec4,
)
from .definition import Pass

PASSES: dict[str, Pass] = {
    each.name: each
    for each in (
        glsl_to_nir.PASS,
        lower_sysvals_to_varyings.PASS,
        lower_passthrough_edgeflags.PASS,
        lower_io.PASS,
        lower_ubo_vec4.PASS,
        lower_int64.PASS,
        lower_64bit_phis.PASS,
        constant_folding.PASS,
        add_const_offset_to_base.PASS,
        dce.PASS,
    )
}
