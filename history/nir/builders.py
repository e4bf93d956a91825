"""The functions and macros that Mesa generates from its tables, derived without running its generators.

Their shapes changed over the years. Which shape holds is told from the names that the generator mentions.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...model.declarations import Function, Index, Macro, Opcode
from .tables import IntrinsicRow

_BUILDER = "nir_builder *"
_INSTRUCTION = "nir_intrinsic_instr *"
_LITERAL_LOOP = re.compile(r"^% for (\w+) in \[([^\]]*)\]:\n(.*?)^% endfor", re.MULTILINE | re.DOTALL)
_INLINE_HEAD = re.compile(r"^static inline ([\w ]+\*?)\n([\w${}]+)\(([^)]*)\)", re.MULTILINE)


class BuilderStyle(NamedTuple):
    value_type: str
    skipped_part: str
    """Opcodes with this in their name get no builder."""
    renamed: tuple[tuple[str, str], ...]
    """Pairs of a builder's name and the opcode that it builds, where they differ."""
    intrinsics: str
    """Which intrinsics get a builder: `none`, `system values` or `all`."""
    takes: frozenset[str]
    """What a system value's builder may take: `index`, `components`, `bit_size`."""
    prefixed: frozenset[str] | None
    """The intrinsics that also have a `nir_build_` name; None for all."""
    helpers: tuple[Function, ...]
    """What the generator spells out with no help from the tables."""


def builder_style(generator: str) -> BuilderStyle:
    skipped = re.search(r'return "(\w+)" in opcode\.name', generator)
    prefixed = re.search(r"^build_prefixed_intrinsics = \[([^\]]*)\]", generator, re.MULTILINE)
    marks = {"index": "opcode.indices", "components": "dest_components == 0", "bit_size": "opcode.bit_sizes"}
    return BuilderStyle(
        value_type="nir_def *" if "nir_def *" in generator else "nir_ssa_def *",
        skipped_part=skipped[1] if skipped else "",
        renamed=tuple(re.findall(r"'(\w+)' : '(\w+)'", generator)),
        intrinsics="all" if "_nir_build_" in generator else "system values" if ".sysval" in generator else "none",
        takes=frozenset(name for name, mark in marks.items() if mark in generator),
        prefixed=frozenset(re.findall(r"\w+", prefixed[1])) if prefixed else None,
        helpers=tuple(spelt_out(generator)),
    )


def spelt_out(generator: str) -> Iterator[Function]:
    """The inline functions whose names are written in a generator, outright or as a list to loop over."""
    loops = (
        body.replace(f"${{{variable}}}", item)
        for variable, items, body in _LITERAL_LOOP.findall(generator)
        for item in re.findall(r"\w+", items)
    )
    for returns, name, parameters in _INLINE_HEAD.findall("\n".join((generator, *loops))):
        if "$" not in name + parameters:
            types = (re.sub(r"\s*\w+$", "", each.strip()) for each in parameters.split(","))
            yield Function(name, _as_clang_spells(returns), tuple(map(_as_clang_spells, types)))


def _as_clang_spells(type_: str) -> str:
    return "unsigned int" if type_ == "unsigned" else type_


def opcode_builders(opcodes: Iterable[Opcode], style: BuilderStyle) -> Iterator[Function]:
    builder_names = {opcode: builder for builder, opcode in style.renamed}
    hidden = set(builder_names.values())
    for opcode in opcodes:
        if opcode.name not in hidden and not (style.skipped_part and style.skipped_part in opcode.name):
            parameters = (_BUILDER, *[style.value_type] * len(opcode.input_sizes))
            name = "nir_" + builder_names.get(opcode.name, opcode.name)
            yield Function(name, style.value_type, parameters, origin=f"opcode {opcode.name}")


def builder_parameters(row: IntrinsicRow, style: BuilderStyle) -> tuple[str, ...]:
    """The types of what an intrinsic's builder takes before its indices."""
    has_destination = row.components >= 0
    takes_components = row.components == 0 and 0 not in row.sources
    takes_bit_size = has_destination and len(row.bit_sizes or ()) != 1 and row.bit_size_source == -1
    counts = ["unsigned int"] * (takes_components + takes_bit_size)
    return (_BUILDER, *counts, *[style.value_type] * len(row.sources))


@lru_cache(maxsize=1 << 12)
def intrinsic_builders(row: IntrinsicRow, style: BuilderStyle) -> tuple[Function | Macro, ...]:
    origin = f"intrinsic {row.name}"
    if style.intrinsics == "all":
        is_prefixed = style.prefixed is None or row.name in style.prefixed
        names = [f"nir_{row.name}", *([f"nir_build_{row.name}"] if is_prefixed else [])]
        arity = len(builder_parameters(row, style))
        return tuple(Macro(name, arity=arity, variadic=bool(row.indices), origin=origin) for name in names)
    if style.intrinsics == "none" or not row.is_system_value:
        return ()
    needs = {
        "index": row.indices,
        "components": row.components == 0,
        "bit_size": len(row.bit_sizes or ()) != 1,
    }
    parameters = (_BUILDER, *("unsigned int" for name in style.takes if needs[name]))
    return (Function(f"nir_{row.name}", style.value_type, parameters, origin=origin),)


def index_accessors(indices: Sequence[Index]) -> Iterator[Function]:
    for index in indices:
        type_, origin = _as_clang_spells(index.type), f"index {index.name}"
        yield Function(f"nir_intrinsic_{index.name}", type_, (f"const {_INSTRUCTION}",), origin=origin)
        yield Function(f"nir_intrinsic_set_{index.name}", "void", (_INSTRUCTION, type_), origin=origin)
        yield Function(f"nir_intrinsic_has_{index.name}", "bool", (f"const {_INSTRUCTION}",), origin=origin)
