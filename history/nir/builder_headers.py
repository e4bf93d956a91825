"""The generated headers that only function bodies need: builders, index accessors and built-in types."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ...model.declarations import Function
from ..c.includes import Includes
from .builders import BuilderStyle, builder_parameters, intrinsic_builders
from .generated import Generated
from .sandbox import TableError, run_table
from .tables import IntrinsicRow

_BUILTIN_TABLE = "src/compiler/builtin_types.py"


def headers_for_code(made: Generated, files: Includes) -> dict[str, str]:
    """`made.headers`, with declarations in those that are empty there."""
    helpers = made.style.helpers if made.style else ()
    builders: list[str] = []
    accessors: list[str] = []
    for entity in made.entities:
        if isinstance(entity, Function):
            is_builder = entity in helpers if not entity.origin else not entity.origin.startswith("index ")
            (builders if is_builder else accessors).append(_definition(entity))
    if made.style and made.style.intrinsics == "all":
        types = {index.name: index.type for index in made.indices}
        for row in made.rows:
            builders += _intrinsic_builder(row, made.style, types)
    texts = {"nir_builder_opcodes.h": builders, "nir_intrinsics_indices.h": accessors}
    if files.version(_BUILTIN_TABLE):
        texts["builtin_types.h"] = _builtin_types(files.content(_BUILTIN_TABLE))
    return made.headers | {name: "\n".join(("#pragma once", *lines, "")) for name, lines in texts.items()}


def _definition(function: Function) -> str:
    # With a body, so that a user's function of the same name clashes, as it does in a build.
    return f"static inline {function.signature} {{}}"


def _intrinsic_builder(row: IntrinsicRow, style: BuilderStyle, types: dict[str, str]) -> Iterator[str]:
    """A function that takes the indices as a struct, and macros that fill the struct from designators."""
    worker, struct = f"_nir_build_{row.name}", f"struct _nir_{row.name}_indices"
    parameters = builder_parameters(row, style)
    returns = style.value_type if row.components >= 0 else "nir_intrinsic_instr *"
    arguments = ", ".join(f"a{at}" for at in range(len(parameters)))
    if row.indices:
        members = (f"{types.get(name, 'unsigned')} {name};" for name in row.indices)
        yield f"{struct} {{ int _; {' '.join(members)} }};"
    yield _definition(Function(worker, returns, (*parameters, struct) if row.indices else parameters))
    for macro in intrinsic_builders(row, style):
        if row.indices:
            yield f"#define {macro.name}({arguments}, ...) {worker}({arguments}, ({struct}){{0, __VA_ARGS__}})"
        else:
            yield f"#define {macro.name} {worker}"


@lru_cache(maxsize=4)
def _builtin_types(table: bytes) -> list[str]:
    try:
        names = run_table(table.decode("utf-8-sig", "replace"), '" ".join([t["name"] for t in BUILTIN_TYPES])')
    except TableError:
        return ["#error cannot find the built-in types"]
    return [f"extern const struct glsl_type glsl_type_builtin_{name};" for name in re.findall(r"\w+", str(names))]
