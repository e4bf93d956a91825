from collections.abc import Iterator

from ...model import Enum
from ...model.enums import is_flags
from ..checking.repeats import repeats
from ..checking.rule import Problem, rule
from ..checking.view import View


@rule("duplicate-enumerator", "error", "enum", advice="give it a free value or, if it is an alias, write `B = A`")
def check(enum: Enum, view: View) -> Iterator[Problem]:
    """No two enumerators share a value by accident.

    When values are numbered by hand, a copied line or a merge gives two names one number, and a table indexed by
    them keeps one entry for both. It is an error where the numbering shows a slip: the value repeats the one just
    before it, or the value that was due is skipped. Any other repeat is a warning. An alias written as `B = A`,
    counts, markers (`LAST`, `DEFAULT`), the same name in another spelling, and `enumerator_aliases` are left alone.

    Give it a free value, or let the compiler count. If it is meant, write it as `B = A`, or list it in
    `enumerator_aliases`.
    """
    found = list(repeats(enum, view))
    if not found or is_flags(enum):
        return
    numbers, taken = enum.numbers, set(enum.numbers)
    for at, earlier in found:
        due = numbers[at - 1] + 1
        is_slip = earlier == at - 1 or (due not in taken and numbers[at + 1 : at + 2] == (due + 1,))
        subject = f"{enum.name}.{enum.names[at]}"
        message = f"{subject} is {numbers[at]}, the same as {enum.names[earlier]}"
        yield Problem(subject, message, tuple(enum.sizes), severity="error" if is_slip else "warning")
