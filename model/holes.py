"""The bits of a record that no member covers."""

from typing import NamedTuple

from .declarations import Record


class Hole(NamedTuple):
    offset: int
    bits: int


def holes(record: Record, target: str) -> list[Hole]:
    """Gaps between members and at the end. In a union, a bit that any arm covers is no hole."""
    layout = record.layouts[target]
    spans = sorted(
        (offset, offset + size)
        for member, offset, size in zip(record.members, layout.offsets, layout.sizes, strict=True)
        # Only the first element of an array of unnamed records has its members listed.
        if offset >= 0 and (not member.is_container or "[" in member.type)
    )
    found: list[Hole] = []
    covered = 0
    for start, end in (*spans, (layout.size * 8, 0)):
        if start > covered:
            found.append(Hole(covered, start - covered))
        covered = max(covered, end)
    return found
