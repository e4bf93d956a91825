"""Carries a linked GLSL shader's interface over to NIR. What a version has no field for is lost."""

from collections.abc import Collection

from ..dialect import field_needs
from ..needs import Need
from ..shader import VARIABLE_DATA, Shader, info_record
from .definition import Pass


def lower(shader: Shader, _: Collection[str]) -> bool:
    def is_kept(record: str, member: str, value: int) -> bool:
        has_field = shader.dialect.has_field(record, member)
        if value and not has_field:
            shader.lost[field_needs(record, member)] = None
        return has_field

    info, shader.info = shader.info, {}
    for member, value in info.items():
        if is_kept(info_record(member), member, value):
            shader.set_info(member, value)
    for variable in shader.variables:
        data, variable.data = variable.data, {}
        for member, value in data.items():
            if is_kept(VARIABLE_DATA, member, value):
                shader.set_data(variable, member, value)
    shader.is_glsl = False
    return True


PASS = Pass(
    "glsl_to_nir",
    "carry a linked GLSL shader's interface over to NIR",
    lower,
    compared_at=("00c72acba5a", "97ac3eba58a"),
    compared_with="a reading of NIR's source",
    # Its own header is C++, which is not read. It is as old as the variables that it makes.
    stands_for=Need("record", "nir_variable"),
    takes_glsl=True,
)
