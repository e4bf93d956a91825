"""Has clang evaluate a user's C constant expressions."""

from collections.abc import Sequence

from . import libclang
from .chunks import one_line, without_comments

_NAME = "__nir_replay_holds_"
# What an invariant may use even if the headers do not bring it in.
_BASICS = """
#ifndef offsetof
#define offsetof(type, member) __builtin_offsetof(type, member)
#endif
#ifndef alignof
#define alignof _Alignof
#endif
"""


def evaluate(
    expressions: Sequence[str], declarations: str, target: str, arguments: Sequence[str] = ()
) -> list[bool | str]:
    """For each expression, whether it is true after `declarations`, or why that cannot be said."""
    head = f"{declarations}\n{_BASICS}"
    first_line = head.count("\n") + 1
    lines = (
        f"const int {_NAME}{at} = ({one_line(without_comments(text.encode()))}) != 0;\n"
        for at, text in enumerate(expressions)
    )
    results: list[bool | str] = ["it is no constant expression"] * len(expressions)
    with libclang.parse(head + "".join(lines), target, arguments) as unit:
        for cursor in unit.declarations()[-len(expressions) :]:
            name, value = libclang.spelling(cursor), libclang.evaluate(cursor)
            if name.startswith(_NAME) and isinstance(value, int):
                results[int(name.removeprefix(_NAME))] = bool(value)
        for _, line, message in reversed(unit.errors()):
            if line < first_line:
                return [f"what it names cannot be read: {message}"] * len(expressions)
            results[min(line - first_line, len(expressions) - 1)] = message
    return results
