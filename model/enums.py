"""What an enum's shape tells: which names only count the others, and whether the values are flags."""

import re

from .declarations import Enum

_SENTINEL = re.compile(r"(?:^|_)(?:count|max|num|last|end|total)(?:_|$)", re.IGNORECASE)
_TAIL = 4


def sentinels(enum: Enum) -> frozenset[str]:
    """The names at the end, such as `KNOB_COUNT`, that count or mark the values and are not one."""
    found: set[str] = set()
    for at in reversed(range(max(len(enum.names) - _TAIL, 1), len(enum.names))):
        name = enum.names[at]
        # `BLEND_MAX` beside `BLEND_MIN` is an operation.
        has_twin = any(name.replace(big, small) in enum.names for big, small in _twins(name))
        if not _SENTINEL.search(name) or has_twin or not _follows_the_rest(enum, at):
            break
        found.add(name)
    return frozenset(found)


def _twins(name: str) -> list[tuple[str, str]]:
    return [pair for pair in (("MAX", "MIN"), ("max", "min")) if pair[0] in name]


def _follows_the_rest(enum: Enum, at: int) -> bool:
    earlier, number = enum.numbers[:at], enum.numbers[at]
    is_next_flag = number > 2 and number == 2 * max(earlier)
    return number >= max(earlier) - 1 and not is_next_flag


def is_flags(enum: Enum) -> bool:
    """Whether its values are bits to combine, not a count."""
    bits = {number for number in enum.numbers if number > 0 and number & (number - 1) == 0}
    distinct = set(enum.numbers) - {0}
    if len(bits) < 3:
        return bits == distinct == {1, 2} and enum.numbers[0] == 1
    is_counting = {3, 5} <= distinct or enum.numbers[:5] == (0, 1, 2, 3, 4)
    return not is_counting and 2 * len(bits) >= len(distinct)
