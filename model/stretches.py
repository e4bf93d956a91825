"""Sets of positions in a history, as the bits of one integer, so that thousands of them combine at once."""

import re
from collections.abc import Iterable

Positions = int


def between(first: int, until: int) -> Positions:
    """From `first` to just before `until`."""
    return (1 << until) - (1 << first) if until > first else 0


def union(sets: Iterable[Positions]) -> Positions:
    result = 0
    for each in sets:
        result |= each
    return result


def holds(positions: Positions, position: int) -> bool:
    return position >= 0 and bool(positions >> position & 1)


def stretches(positions: Positions) -> list[tuple[int, int]]:
    """Each unbroken run, as its first position and the one after its last."""
    return [found.span() for found in re.finditer("1+", f"{positions:b}"[::-1])]
