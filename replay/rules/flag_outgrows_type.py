from collections.abc import Iterator

from ...model import Enum
from ...model.enums import is_flags
from ..checking.bindings import read_back
from ..checking.repeats import is_marker
from ..checking.rule import Problem, rule
from ..checking.view import View

_TOP_BIT = 1 << 31


@rule("flag-outgrows-type", "error", "enum", advice="move the flags to 64-bit constants, or free a bit")
def check(enum: Enum, view: View) -> Iterator[Problem]:
    """No flag outgrows its enum's type.

    GCC and clang widen an enum to hold `1ull << 32`. MSVC keeps it an `int` and cuts the value to 0, so the flag
    can be neither set nor tested there. `1 << 32` overflows on every target.

    Free a bit, begin a second enum, or make the flags 64-bit constants.
    """
    if max(enum.numbers, default=0) < _TOP_BIT and min(enum.numbers, default=0) > -_TOP_BIT:
        return
    top = [at for at, number in enumerate(enum.numbers) if abs(number) == _TOP_BIT]
    for at, (name, number) in enumerate(zip(enum.names, enum.numbers, strict=True)):
        subject = f"{enum.name}.{name}"
        cut = {t: 8 * size for t, size in enum.sizes.items() if not -(1 << 8 * size - 1) <= number < 1 << 8 * size}
        if cut:
            bits = min(cut.values())
            message = (
                f"{subject} is {number:#x}, but the enum has {bits} bits: it becomes {read_back(number, bits, True)}"
            )
            yield Problem(subject, message, tuple(cut))
        elif abs(number) == _TOP_BIT and top[0] != at and is_flags(enum) and not is_marker(enum, at):
            # clang folds a shift that is too long to the longest that there is.
            message = f"{subject} has no bit of its own: {enum.names[top[0]]} has bit 31, the last of an int"
            yield Problem(subject, message, tuple(enum.sizes))
