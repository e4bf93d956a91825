"""Draws a packed record bit by bit."""

from itertools import cycle
from string import ascii_letters

from ..model import Record
from .text import wrap

_WORD = 32
_MOST_BITS = 128


def is_packed_word(record: Record) -> bool:
    """A small struct that is mostly bit-fields."""
    leaves = [member for member in record.members if not member.is_container]
    small = all(layout.size * 8 <= _MOST_BITS for layout in record.layouts.values())
    has_arms = record.is_union or any(member.is_union for member in record.members)
    return small and not has_arms and 2 * sum(member.width is not None for member in leaves) > len(leaves)


def letters_for(*records: Record) -> dict[str, str]:
    """A letter for each member, the same in all these versions of a record."""
    names = dict.fromkeys(m.name for record in records for m in record.members if not (m.is_filler or m.is_container))
    return dict(zip(names, cycle(ascii_letters), strict=False))


def bit_rows(record: Record, target: str, letters: dict[str, str]) -> list[str]:
    """One character for each bit in allocation order, 32 to a row: `.` is a filler and `-` a hole."""
    layout = record.layouts[target]
    bits = ["-"] * (layout.size * 8)
    for member, offset, size in zip(record.members, layout.offsets, layout.sizes, strict=True):
        if not member.is_container and offset >= 0:
            bits[offset : offset + size] = letters.get(member.name, ".") * size
    octets = ["".join(bits[at : at + 8]) for at in range(0, len(bits), 8)]
    return [" ".join(octets[at : at + _WORD // 8]) for at in range(0, len(octets), _WORD // 8)]


def ruler(start: int = 0) -> str:
    return "".join(f"{bit:<9}" for bit in range(start, start + _WORD, 8)).rstrip()


def legend(letters: dict[str, str], indent: str = "  ") -> list[str]:
    return wrap("  ".join(f"{letter}={name}" for name, letter in letters.items()), indent, "")


def diagram(record: Record, target: str, indent: str = "  ") -> list[str]:
    letters = letters_for(record)
    rows = bit_rows(record, target, letters)
    drawn = (line for at, row in enumerate(rows) for line in (ruler(at * _WORD), row))
    return [*(indent + line for line in drawn), *legend(letters, indent)]
