"""NIR's opcode and intrinsic tables, from Python, as the model's declarations."""

import re
from functools import lru_cache

import msgspec

from ...model.declarations import Index, Intrinsic, Opcode, Value
from .sandbox import TableError, run_table

_OPCODES = """[
    (o.name, o.output_size, o.output_type, o.input_sizes, o.input_types, o.algebraic_properties)
    for o in opcodes.values()
]"""
# Older tables lack some attributes, and name their indices by strings.
_INTRINSICS = """
try:
    _indices = [(i.name, i.c_data_type, getattr(i, "size", 1)) for i in INTR_INDICES]
except NameError:
    _indices = []
(_indices, [
    (i.name, i.src_components, i.dest_components, [getattr(x, "name", x) for x in i.indices], i.flags,
     getattr(i, "bit_sizes", None), getattr(i, "bit_size_src", -1), i.sysval)
    for i in INTR_OPCODES.values()
])"""
_C_NAME = re.compile(r"\w+\Z", re.ASCII)
_C_TYPE = re.compile(r"[\w *]+\Z", re.ASCII)


class IntrinsicRow(Value, frozen=True):
    """An intrinsic with all that decides the parameters of its builder."""

    name: str
    sources: tuple[int, ...]
    components: int
    indices: tuple[str, ...]
    flags: tuple[str, ...]
    bit_sizes: tuple[int, ...] | None
    bit_size_source: int
    is_system_value: bool


def plain_name(constant: str) -> str:
    """`NIR_INTRINSIC_CAN_REORDER` is `can_reorder`, as the tables came to write their indices."""
    return constant.strip().removeprefix("NIR_INTRINSIC_").lower()


def flag_names(flags: str) -> tuple[str, ...]:
    return tuple(sorted({plain_name(flag) for flag in flags.split("|")} - {"", "0"}))


@lru_cache(maxsize=1 << 12)
def intrinsic_of(row: IntrinsicRow) -> Intrinsic:
    return Intrinsic(
        row.name,
        row.sources,
        row.components if row.components >= 0 else None,
        tuple(map(plain_name, row.indices)),
        flag_names("|".join(row.flags)),
        row.bit_sizes or (),
    )


def read_opcodes(source: str) -> list[Opcode]:
    """In the order of their numbers."""
    try:
        rows = msgspec.convert(
            run_table(source, _OPCODES), list[tuple[str, int, str, tuple[int, ...], tuple[str, ...], str]]
        )
    except msgspec.ValidationError as error:
        raise TableError(f"an opcode is malformed: {error}") from None
    _check_names([row[0] for row in rows])
    return [Opcode(*row[:5], tuple(sorted(row[5].split()))) for row in sorted(rows)]


def read_intrinsics(source: str) -> tuple[list[Index], list[IntrinsicRow]]:
    """Both in the order of their numbers. Older tables declare no indices."""
    try:
        indices, rows = msgspec.convert(
            run_table(source, _INTRINSICS), tuple[list[tuple[str, str, int]], list[IntrinsicRow]]
        )
    except msgspec.ValidationError as error:
        raise TableError(f"an intrinsic is malformed: {error}") from None
    _check_names([row.name for row in rows] + [name for name, _, _ in indices])
    if not all(_C_TYPE.match(type_) for _, type_, _ in indices):
        raise TableError("the type of an index is no C type")
    return [Index(*row) for row in indices], sorted(rows, key=lambda row: row.name)


def _check_names(names: list[str]) -> None:
    """These names go into C text, where anything else would be code."""
    if not names:
        raise TableError("the table is empty")
    if bad := next((repr(name) for name in names if not _C_NAME.match(name)), None):
        raise TableError(f"{bad} is no C name")
