"""A record's fields as 32-bit words, the way that a target's machine holds them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from .declarations import Member, Record
from .errors import NirReplayError
from .snapshot import Snapshot
from .suggest import did_you_mean

WORD_BITS = 32
MAX_PACKED_BYTES = 1 << 16
_BIG_ENDIAN = re.compile(r"s390|sparc(?!el)|m68k|(?:powerpc|ppc|mips)(?!\w*(?:le|el)\b)|\w+(?:_be|eb)\b")


class Field(NamedTuple):
    """One number in a record."""

    name: str
    """As C reaches it: `location`, `out[1].buffer`."""
    offset: int
    """Bits from the record's start, in allocation order."""
    width: int
    is_signed: bool
    member: Member

    @property
    def values(self) -> range:
        """What it can hold."""
        lowest = -(1 << self.width - 1) if self.is_signed else 0
        return range(lowest, lowest + (1 << self.width))


def is_big_endian(target: str) -> bool:
    return bool(_BIG_ENDIAN.match(target))


def word_count(record: Record, target: str | None = None) -> int:
    return -(-record.layouts[_chosen(record, target)].size * 8 // WORD_BITS)


def fields_of(record: Record, target: str | None = None, snapshot: Snapshot | None = None) -> list[Field]:
    """All its numbers, fillers too. A held record is opened if `snapshot` has it, and is one number if not."""
    target = _chosen(record, target)
    if (size := record.layouts[target].size) > MAX_PACKED_BYTES:
        raise NirReplayError(f"{record.name} has {size} bytes; the limit for a packed record is {MAX_PACKED_BYTES}")
    return list(_fields(record, target, snapshot or Snapshot(), -1, "", 0))


def pack(
    record: Record, values: Mapping[str, int], target: str | None = None, *, snapshot: Snapshot | None = None
) -> tuple[int, ...]:
    """Fillers, and the fields that are not named, are zero. A value is never truncated."""
    target = _chosen(record, target)
    fields = {field.name: field for field in fields_of(record, target, snapshot)}
    count = word_count(record, target)
    bits = 0
    for name, value in values.items():
        field = field_named(record, fields, name)
        _check_fit(record, field, value)
        bits |= value % (1 << field.width) << _shift(field.offset, field.width, count, target)
    for name, value in values.items():
        if _read(bits, fields[name], count, target) != value:
            others = ", ".join(other for other in values if other != name and _overlap(fields[name], fields[other]))
            raise NirReplayError(f"{record.name}.{name} shares its bits with {others}; set only one of them")
    return tuple((bits >> _shift(at * WORD_BITS, WORD_BITS, count, target)) % (1 << WORD_BITS) for at in range(count))


def unpack(
    record: Record, words: Sequence[int], target: str | None = None, *, snapshot: Snapshot | None = None
) -> dict[str, int]:
    """Every field but the fillers, in the order of declaration."""
    fields = (field for field in fields_of(record, target, snapshot) if not field.member.is_filler)
    return read_fields(record, fields, words, target)


def read_fields(
    record: Record, fields: Iterable[Field], words: Sequence[int], target: str | None = None
) -> dict[str, int]:
    target = _chosen(record, target)
    count = word_count(record, target)
    if len(words) != count:
        noun = "word" if count == 1 else "words"
        raise NirReplayError(f"{record.name} takes {count} {noun} of {WORD_BITS} bits, not {len(words)}")
    bits = 0
    for at, word in enumerate(words):
        if not 0 <= word < 1 << WORD_BITS:
            raise NirReplayError(f"{word:#x} does not fit a word of {WORD_BITS} bits")
        bits |= word << _shift(at * WORD_BITS, WORD_BITS, count, target)
    return {field.name: _read(bits, field, count, target) for field in fields}


def field_named(record: Record, fields: Mapping[str, Field], name: str) -> Field:
    if name not in fields:
        known = [each for each, field in fields.items() if not field.member.is_filler]
        hint = did_you_mean(name, known) or f"; it has {', '.join(known)}"
        raise NirReplayError(f"{record.name} has no field {name}{hint}")
    return fields[name]


def _chosen(record: Record, target: str | None) -> str:
    target = target or next(iter(record.layouts), "any target")
    if target not in record.layouts:
        raise NirReplayError(f"{record.name} has no layout for {target}; it has {', '.join(record.layouts) or 'none'}")
    return target


def _fields(record: Record, target: str, snapshot: Snapshot, parent: int, prefix: str, start: int) -> Iterator[Field]:
    layout = record.layouts[target]
    for at, member in enumerate(record.members):
        if member.parent != parent or layout.offsets[at] < 0 or not layout.sizes[at]:
            continue
        held, enum = snapshot.records.get(member.holds), snapshot.enums.get(member.holds)
        width = member.width or layout.units[at]
        for number, subscripts in enumerate(_subscripts(member, layout.sizes[at] // width)):
            name, shift = prefix + member.leaf + subscripts, start + number * width
            if member.is_container:
                yield from _fields(record, target, snapshot, at, prefix if member.is_anonymous else f"{name}.", shift)
            elif held and target in held.layouts:
                yield from _fields(held, target, snapshot, -1, f"{name}.", shift + layout.offsets[at])
            else:
                is_signed = member.scalar == "signed" or bool(enum and min(enum.numbers) < 0)
                yield Field(name, shift + layout.offsets[at], width, is_signed, member)


def _subscripts(member: Member, elements: int) -> list[str]:
    bounds = [int(bound) for bound in re.findall(r"\[(\d+)]", member.type)]
    if prod(bounds) != elements:
        # A typedef hides the bounds, or they belong to what a pointer points at.
        bounds = [elements] if elements > 1 else []
    return ["".join(f"[{at}]" for at in place) for place in product(*map(range, bounds))]


def _check_fit(record: Record, field: Field, value: int) -> None:
    if field.member.is_filler and value:
        raise NirReplayError(f"{record.name}.{field.name} is a filler and must be 0, not {value}")
    values = field.values
    if value not in values:
        noun = "bit" if field.width == 1 else "bits"
        raise NirReplayError(
            f"{value} does not fit {record.name}.{field.name}, "
            f"which has {field.width} {noun} and holds {values.start} to {values.stop - 1}"
        )


def _shift(offset: int, width: int, words: int, target: str) -> int:
    return words * WORD_BITS - offset - width if is_big_endian(target) else offset


def _read(bits: int, field: Field, words: int, target: str) -> int:
    value = (bits >> _shift(field.offset, field.width, words, target)) % (1 << field.width)
    return value if value in field.values else value - (1 << field.width)


def _overlap(first: Field, second: Field) -> bool:
    return first.offset < second.offset + second.width and second.offset < first.offset + first.width
