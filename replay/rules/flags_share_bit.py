from collections.abc import Iterator

from ...model import Enum
from ...model.enums import is_flags, sentinels
from ..checking.repeats import is_marker, repeats
from ..checking.rule import Problem, rule
from ..checking.view import View


@rule("flags-share-bit", "error", "enum", advice="give it a free bit or, if it is an alias, write `B = A`")
def check(enum: Enum, view: View) -> Iterator[Problem]:
    """No two flags share a bit.

    Two options with one bit switch each other on. It happens when two branches each take the next free bit. A
    name for several whole flags is fine, and aliases are left alone as in `duplicate-enumerator`. A flag that is
    one more than the flag before it has probably lost its initializer, which is a warning.

    Give it a free bit. If it is meant, write it as `B = A`, or list it in `enumerator_aliases`.
    """
    if not is_flags(enum):
        return
    names, numbers, targets = enum.names, enum.numbers, tuple(enum.sizes)
    for at, earlier in repeats(enum, view):
        # A second bit 31 is what an overflowing shift looks like, which `flag-outgrows-type` reports.
        if numbers[at].bit_count() == 1 and 0 < numbers[at] != 1 << 31:
            subject = f"{enum.name}.{names[at]}"
            message = f"{subject} is {numbers[at]:#x}, bit {numbers[at].bit_length() - 1}, the same as {names[earlier]}"
            yield Problem(subject, message, targets)
    counts = sentinels(enum)
    for at, before in enumerate(numbers[:-1], 1):
        is_counted_on = before > 2 and before.bit_count() == 1 and numbers[at] == before + 1
        if is_counted_on and names[at] not in counts and not is_marker(enum, at):
            subject = f"{enum.name}.{names[at]}"
            message = f"{subject} is {numbers[at]:#x}, so it shares a bit with {names[at - 1]} = {before:#x}"
            yield Problem(subject, message, targets, severity="warning")
