"""Shortcuts for the long enums that most commits change: those with no attribute and no fixed type."""

import re
from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from ...model.declarations import Entity, Enum
from .chunks import Chunk

_BARE = re.compile(r"(?:typedef )?enum ?(\w*) ?\{([^{}#]*)\} ?(\w*) ?;")
_ONLY_SUMS = re.compile(r"[\w ,=+]*")
_SMALLEST_INT_LIMIT = 1 << 15


class Enumerators(NamedTuple):
    names: tuple[str, ...]
    numbers: tuple[int, ...]
    aliases: dict[str, str]


def follow_from_text(chunk: Chunk, enumerators: Enumerators) -> bool:
    """Whether any target gives the chunk these enumerators, unless one of its names is a macro there."""
    found = _BARE.fullmatch(chunk.text)
    return bool(
        found
        and _ONLY_SUMS.fullmatch(found[2])
        and chunk.names - {found[1], found[3]} == frozenset(enumerators.names)
        and all(0 <= number < _SMALLEST_INT_LIMIT for number in enumerators.numbers)
    )


def type_shape(chunk: Chunk, types: Collection[str], entities: Iterable[Entity]) -> Hashable | None:
    """If the chunk is one bare enum of ours: all that code which only names its type can see of it."""
    enum = next((each for each in entities if isinstance(each, Enum)), None)
    # A record carries a copy of each foreign enum that it holds, values and all.
    if enum is None or enum.foreign or enum.variants:
        return None
    found = _BARE.fullmatch(chunk.text)
    if not found or {found[1], found[3]} - {""} != set(types):
        return None
    return found[1], found[3], chunk.text.startswith("typedef"), tuple(enum.sizes.items()), min(enum.numbers) < 0
