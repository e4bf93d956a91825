"""Finds the enumerators that repeat a value and are not written, listed or named as aliases."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...model import Enum
from ...model.checks import matcher
from ...model.enums import sentinels, stem_words
from .view import View

_MARKERS = re.compile(
    r"(^|_)(first|last|default|all|any|num|alias|compat|legacy|old|deprecated|latest|current|native|host)(_|$)"
    r"|(^|_)(min|max|begin|start|end|count|total)$|^mask$"
)
_EXTENSION = re.compile(r"_(khr|ext|arb|oes)$")
_SHORTEST_RESPELT = 4


class Repeat(NamedTuple):
    at: int
    earlier: int
    """The position of the last enumerator before it that has its value."""


def repeats(enum: Enum, view: View) -> Iterator[Repeat]:
    if len(set(enum.numbers)) + len(enum.aliases) == len(enum.numbers):
        return
    last_with = {number: at for at, number in enumerate(enum.numbers)}
    is_listed, counts = matcher(view.checks.enumerator_aliases), sentinels(enum)
    holders: dict[int, int] = {}
    for at, number in enumerate(enum.numbers):
        name = enum.names[at]
        is_alone = last_with[number] == at and number not in holders
        if is_alone or name in counts or name in enum.aliases or is_listed(name):
            continue
        if number in holders and not _is_named_as_alias(enum, at, holders[number]):
            yield Repeat(at, holders[number])
        holders[number] = at


def is_marker(enum: Enum, at: int) -> bool:
    """Whether its name says that it stands for other values: `KNOB_DEFAULT`, `FIRST_KNOB`, `KNOB_ALL`."""
    name = enum.names[at]
    return name.lower().startswith(("max_", "min_")) or bool(_MARKERS.search("_".join(stem_words(enum, name))))


def _is_named_as_alias(enum: Enum, at: int, earlier: int) -> bool:
    if is_marker(enum, at) or is_marker(enum, earlier):
        return True
    ours, theirs = (_EXTENSION.sub("", enum.names[each].lower()).split("_") for each in (at, earlier))
    has_other_prefix = len(ours) > 2 and ours[1:] == theirs[1:]
    return has_other_prefix or (len(ours) == len(theirs) and all(map(_is_one_word, ours, theirs)))


def _is_one_word(first: str, second: str) -> bool:
    """`grey` and `gray`, but not `imul` and `umul`."""
    skeletons = {word[:1] + re.sub("[aeiou]", "", word[1:]) for word in (first, second)}
    return first == second or (len(skeletons) == 1 and min(len(first), len(second)) >= _SHORTEST_RESPELT)
