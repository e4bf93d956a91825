"""What an enum's shape tells: which names only count the others, and whether the values are flags."""

import re
from functools import lru_cache

from .declarations import Enum

_SENTINEL = re.compile(
    r"(?:^|_)(?:count|max|num|nr|last|end|total)(?:_|$)|(?:^|_)force_?(?:u?int|dword|32|size)", re.IGNORECASE
)
_may_count = lru_cache(maxsize=1 << 12)(_SENTINEL.search)
_TAIL = 4


def sentinels(enum: Enum) -> frozenset[str]:
    """The names near the end, such as `KNOB_COUNT`, that count or mark the values and are not one."""
    found: set[str] = set()
    counted = None
    is_at_end = True
    for at in reversed(range(max(len(enum.names) - _TAIL, 1), len(enum.names))):
        name, number = enum.names[at], enum.numbers[at]
        # `REPEAT_COUNT` is a value if `NUM_INDICES` counts it, and `BLEND_MAX` if there is a `BLEND_MIN`.
        is_candidate = _may_count(name) and not _has_twin(enum, name)
        is_counted = is_candidate and counted == number + 1 and number not in enum.numbers[:at]
        if is_candidate and not is_counted and _marks_the_end(enum, at, is_at_end=is_at_end):
            found.add(name)
            counted = number
        else:
            is_at_end = False
    return frozenset(found)


def _has_twin(enum: Enum, name: str) -> bool:
    twins = (name.replace(big, small) for big, small in (("MAX", "MIN"), ("max", "min")) if big in name)
    return any(twin in enum.names for twin in twins)


def _marks_the_end(enum: Enum, at: int, *, is_at_end: bool) -> bool:
    earlier, number = enum.numbers[:at], enum.numbers[at]
    highest = max(earlier)
    if _are_flags(earlier) and highest > 2:
        is_next_flag = number > highest and number.bit_count() == 1
        counts_bits = highest.bit_length() == number
        return counts_bits or (is_at_end and number >= highest and not is_next_flag)
    if is_at_end:
        is_next_flag = number == 2 * highest and (number > 2 or earlier == (1,))
        return number >= highest - 1 and not is_next_flag
    # Before a last value such as `PRIM_UNKNOWN`, only a bare `PRIM_COUNT` or `PRIM_MAX` is sure to be one.
    is_bare = all(map(_SENTINEL.fullmatch, stem_words(enum, enum.names[at])))
    return is_bare and (number in earlier or enum.numbers[at + 1] != number + 1)


def stem_words(enum: Enum, name: str) -> list[str]:
    """The words of a name, in lower case, without those that the enum's first, middle and last name share."""
    samples = [enum.names[at].lower().split("_") for at in (0, len(enum.names) // 2, -1)]
    shared = {word for word in samples[0] + samples[1] if sum(word in each for each in samples) >= 2}
    if len(set(map(tuple, samples))) < len(samples):
        shared = set(samples[0]) & set(samples[-1])
    return [word for word in name.lower().split("_") if word not in shared] or name.lower().split("_")[-1:]


def is_flags(enum: Enum) -> bool:
    """Whether its values are bits to combine, not a count."""
    return _are_flags(enum.numbers)


def _are_flags(numbers: tuple[int, ...]) -> bool:
    if numbers[:5] in ((0, 1, 2, 3, 4), (1, 2, 3, 4, 5)):
        return False
    distinct = set(numbers) - {0}
    bits = {number for number in distinct if number > 0 and number & (number - 1) == 0}
    if len(bits) < 3:
        return bits == distinct == {1, 2} and numbers[0] == 1
    is_counting = {3, 5} <= distinct and max(bits) <= len(distinct) + 1
    return not is_counting and 2 * len(bits) >= len(distinct)
