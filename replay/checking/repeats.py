"""Finds the enumerators that repeat a value and are not known, or named, as aliases.

An enum's initializers are not kept, so `B = A` and `B = 3` look alike: only names and places tell.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...model import Enum
from ...model.checks import matcher
from ...model.enums import sentinels, stem_words
from .view import View

_MARKERS = frozenset(
    "first last min max begin start end count num total default all any mask alias compat legacy old deprecated "
    "latest current native host base".split()
)
_SPELT_ALIKE = 0.75
_SHORTEST_WORD = 4


class Repeat(NamedTuple):
    at: int
    earlier: int
    """The position of the last enumerator before it that has its value."""


def repeats(enum: Enum, view: View) -> Iterator[Repeat]:
    last_with = {number: at for at, number in enumerate(enum.numbers)}
    if len(last_with) == len(enum.numbers):
        return
    is_alias, counts = matcher(view.checks.enumerator_aliases), sentinels(enum)
    holders: dict[int, int] = {}
    for at, number in enumerate(enum.numbers):
        name = enum.names[at]
        if (last_with[number] == at and number not in holders) or name in counts or is_alias(name):
            continue
        if number in holders and not _is_named_as_alias(enum, at, holders[number]):
            yield Repeat(at, holders[number])
        holders[number] = at


def is_marker(enum: Enum, at: int) -> bool:
    """Whether its name says that it stands for other values: `KNOB_DEFAULT`, `FIRST_KNOB`, `KNOB_ALL`."""
    words = stem_words(enum, enum.names[at])
    # `SWIZZLE_MASK` is a thing of its own, while `MASK` alone is not.
    return bool(words) and any(word in _MARKERS and (word != "mask" or len(words) == 1) for word in words)


def _is_named_as_alias(enum: Enum, at: int, earlier: int) -> bool:
    if is_marker(enum, at) or is_marker(enum, earlier):
        return True
    ours, theirs = (enum.names[each].lower().split("_") for each in (at, earlier))
    # The same name under another prefix, or with a suffix as when an extension is promoted.
    if ours[1:] == theirs[1:] != [] or ours[:-1] == theirs or theirs[:-1] == ours:
        return True
    return _is_respelling(*("".join(stem_words(enum, enum.names[each])) for each in (at, earlier)))


def _is_respelling(first: str, second: str) -> bool:
    """`grey` and `gray`, but not `data0` and `data1`."""
    from difflib import SequenceMatcher  # Few enums get this far.

    if re.findall(r"\d+", first) != re.findall(r"\d+", second) or min(len(first), len(second)) < _SHORTEST_WORD:
        return first == second
    matching = SequenceMatcher(None, first, second)
    is_one_letter = sum(block.size for block in matching.get_matching_blocks()) >= max(len(first), len(second)) - 1
    return is_one_letter and first[0] == second[0] and matching.ratio() >= _SPELT_ALIKE
