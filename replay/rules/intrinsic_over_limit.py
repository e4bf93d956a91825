from collections.abc import Iterator

from ...model import Intrinsic
from ..checking.limits import index_words, limit_of
from ..checking.rule import Problem, Unchecked, rule
from ..checking.view import View


@rule("intrinsic-over-limit", "error", "intrinsic", advice="raise the limit, or pack two operands into one")
def check(intrinsic: Intrinsic, view: View) -> Iterator[Problem | Unchecked]:
    """No intrinsic has more indices or sources than the limits allow.

    An instruction keeps its indices, and the table of intrinsics their sources, in arrays of a fixed length. An
    intrinsic with more writes past the array's end. An index of several words counts as that many.
    `index_limit` and `source_limit` name the limits.

    Raise the limit, which for indices makes every intrinsic instruction larger, or pack two indices into one.
    """
    excesses: list[tuple[str, int]] = []
    for noun, count, names in (
        ("index words", index_words(intrinsic, view), view.checks.index_limit),
        ("sources", len(intrinsic.sources), view.checks.source_limit),
    ):
        if not names or not count:
            continue
        if (limit := limit_of(names, view)) is None:
            yield Unchecked(names[0], f"the limit on {noun} is not declared as an integer")
        elif count > limit.value:
            excesses.append((f"{count} {noun}, but {limit.name} allows {limit.value}", count - limit.value))
    if excesses:
        message = f"{intrinsic.name} has " + "; and ".join(text for text, _ in excesses)
        yield Problem(intrinsic.name, message, extent=sum(excess for _, excess in excesses))
