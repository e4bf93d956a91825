"""The opcode and intrinsic tables from the years when they were C macros, expanded by clang."""

import re

from ...model.declarations import Intrinsic, Opcode
from ..c import libclang
from ..c.chunks import one_line, split_directives, without_comments
from ..c.header import CONDITIONALS
from .sandbox import TableError
from .tables import flag_names, plain_name

_ARGUMENT = re.compile(r"\s*(\{[^}]*\}|[^,]+)")


def read_macro_opcodes(table: bytes, main_header: bytes) -> list[Opcode]:
    return [
        Opcode(
            row["name"],
            int(row["output_size"]),
            _type(row["output_type"]),
            tuple(map(int, _items(row["input_sizes"], row["num_inputs"]))),
            tuple(map(_type, _items(row["input_types"], row["num_inputs"]))),
            tuple(sorted(re.findall(r"nir_op_is_(\w+)", row.get("algebraic_props", "").lower()))),
        )
        for row in _rows("OPCODE", table, main_header)
    ]


def read_macro_intrinsics(table: bytes, main_header: bytes) -> list[Intrinsic]:
    return [
        Intrinsic(
            row["name"],
            tuple(map(int, _items(row["src_components"], row["num_srcs"]))),
            int(row["dest_components"]) if row["has_dest"] in ("true", "1") else None,
            tuple(_index(row, slot) for slot in range(_count(row["num_indices"]))),
            flag_names(row["flags"]),
        )
        for row in _rows("INTRINSIC", table, main_header)
    ]


def _count(text: str) -> int:
    return sum(int(term) for term in re.sub(r"[()]", "", text).split("+"))


def _items(array: str, count: str) -> list[str]:
    """The first `count` elements; C fills an array up with zeros."""
    given = [item.strip() for item in array.strip("{} ").split(",") if item.strip()]
    return (given + ["0"] * _count(count))[: _count(count)]


def _type(constant: str) -> str:
    return constant.removeprefix("nir_type_")


def _index(row: dict[str, str], slot: int) -> str:
    name = row.get(f"idx{slot}", "xx")
    return f"<slot {slot}>" if name == "xx" else plain_name(name)


def _rows(macro: str, table: bytes, main_header: bytes) -> list[dict[str, str]]:
    """Each entry's arguments, by the parameter names that the main header gives the macro."""
    signature = re.search(rf"#\s*define {macro}\(([^)]*)\)", without_comments(main_header))
    if not signature:
        raise TableError(f"the main header does not define {macro}")
    lines = [
        "#define TEXT_OF(...) #__VA_ARGS__",
        f'#define {macro}(...) TEXT_OF(__VA_ARGS__) ";"',
        f"#define LAST_{macro}(name)",
        'char *rows = ""',
    ]
    for keyword, argument, code in split_directives(without_comments(table)):
        if keyword in ("define", "undef", *CONDITIONALS):
            lines.append(f"#{keyword} {one_line(argument)}")
        lines.append('"" ' + one_line(code))
    with libclang.parse("\n".join((*lines, ";")), "x86_64-linux-gnu") as unit:
        if errors := unit.errors():
            raise TableError(errors[0].message)
        text = str(libclang.evaluate(unit.declarations()[0]))
    names = signature[1].replace(",", " ").split()
    return [dict(zip(names, map(str.strip, _ARGUMENT.findall(row)), strict=True)) for row in text.split(";")[:-1]]
