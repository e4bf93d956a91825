"""Draws a packed record bit by bit."""

import textwrap
from itertools import cycle, zip_longest
from string import ascii_letters

from ..model import Record
from .text import target_names, wrap

_WORD = 32
_MOST_BITS = 128
_LEGEND_WIDTH = 100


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
    return wrap(_key(letters), indent, "")


def _key(letters: dict[str, str]) -> str:
    return "  ".join(f"{letter}={name}" for name, letter in letters.items())


def diagram(record: Record, target: str, indent: str = "  ") -> list[str]:
    letters = letters_for(record)
    rows = bit_rows(record, target, letters)
    drawn = (line for at, row in enumerate(rows) for line in (ruler(at * _WORD), row))
    return [*(indent + line for line in drawn), *legend(letters, indent)]


def before_and_after(old: Record, new: Record) -> list[str]:
    """Two versions of a word, bit under bit: on the first target on which they differ."""
    letters = letters_for(old, new)
    drawn = {t: (bit_rows(old, t, letters), bit_rows(new, t, letters)) for t in new.layouts if t in old.layouts}
    target = next((target for target, (before, after) in drawn.items() if before != after), None)
    if target is None:
        return []
    lines: list[str] = []
    for at, (before, after) in enumerate(zip_longest(*drawn[target], fillvalue="")):
        lines += [f"bit     {ruler(at * _WORD)}", f"before  {before}".rstrip(), f"after   {after}".rstrip()]
    lines[0] += f"{'':9}  on {target_names([target])}"
    # Reports indent these lines, and most are not for this terminal.
    return [*lines, *textwrap.wrap(_key(letters), _LEGEND_WIDTH, initial_indent=" " * 8, subsequent_indent=" " * 8)]
