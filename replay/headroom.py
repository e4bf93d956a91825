"""How much room a version has left in the places that have a fixed size."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from ..model import Record, Snapshot
from ..model.checks import Checks
from .checking.bindings import Slot, bound_slots
from .checking.limits import index_words, limit_of
from .checking.runs import has_bit_fields
from .checking.view import View
from .checking.words import fills, word_of


class Headroom(Struct, frozen=True):
    kind: Literal["pad bits", "index slots", "sources", "opcodes"]
    subject: str
    """The word, the limit or the serializer's field."""
    used: int
    capacity: int
    user: str = ""
    """The intrinsic that uses the most, or the enum that the field holds."""

    @property
    def left(self) -> int:
        return self.capacity - self.used


def headroom(state: Snapshot, checks: Checks) -> list[Headroom]:
    view = View(state, checks)
    records = [state.records[name] for name in sorted(state.records)]
    return [
        *(each for record in records for each in _pad_bits(record, view)),
        *_operands(state, view),
        *(each for record in records for each in _opcodes(record, view)),
    ]


def _pad_bits(record: Record, view: View) -> Iterator[Headroom]:
    if has_bit_fields(record) and record.layouts:
        for fill in fills(record, next(iter(record.layouts.values())), word_of(record, view)):
            yield Headroom("pad bits", fill.subject, fill.bits - fill.spare_bits, fill.wanted)


def _operands(state: Snapshot, view: View) -> Iterator[Headroom]:
    intrinsics = [state.intrinsics[name] for name in sorted(state.intrinsics)]
    if intrinsics and (limit := limit_of(view.checks.index_limit, view)):
        fullest = max(intrinsics, key=lambda each: index_words(each, view))
        yield Headroom("index slots", limit.name, index_words(fullest, view), limit.value, fullest.name)
    if intrinsics and (limit := limit_of(view.checks.source_limit, view)):
        fullest = max(intrinsics, key=lambda each: len(each.sources))
        yield Headroom("sources", limit.name, len(fullest.sources), limit.value, fullest.name)


def _opcodes(record: Record, view: View) -> Iterator[Headroom]:
    for slot in bound_slots(record, view, "opcode_fields"):
        if isinstance(slot, Slot) and slot.values and slot.bits:
            capacity = 1 << min(slot.bits.values()) - slot.is_signed
            yield Headroom("opcodes", slot.subject, max(slot.values.values()) + 1, capacity, slot.enum.name)
