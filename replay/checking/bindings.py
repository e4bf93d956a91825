"""Finds the fields that a profile binds to enums, and the values that reach each."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from operator import attrgetter
from typing import Literal, NamedTuple

from ...model import Enum, Record
from ...model.checks import Binding, Bindings, matcher
from ...model.enums import is_flags, sentinels
from .rule import Problem, Unchecked
from .runs import path
from .view import View

BindingKey = Literal["field_enums", "mask_enums", "opcode_fields"]
_name_of = attrgetter("name")


class Slot(NamedTuple):
    """A field, and the values of an enum that it is given."""

    record: Record
    at: int
    enum: Enum
    values: dict[str, int]

    @property
    def subject(self) -> str:
        return path(self.record, self.at)

    @property
    def bits(self) -> dict[str, int]:
        """By target; of one element, for an array."""
        width = self.record.members[self.at].width
        layouts = self.record.layouts.items()
        return {target: width or each.units[self.at] for target, each in layouts if each.offsets[self.at] >= 0}

    @property
    def is_signed(self) -> bool:
        """As GCC and clang have it."""
        member = self.record.members[self.at]
        if member.holds == self.enum.name:
            return min(self.enum.numbers) < 0 and max(self.values.values(), default=0) < 1 << 31
        return member.scalar == "signed"


def values_of(enum: Enum) -> dict[str, int]:
    """What a field of this type is given: no count, and of flags only the bits, not masks such as `~0`."""
    values = enum.values
    for name in sentinels(enum):
        del values[name]
    if is_flags(enum):
        unsigned = {name: number & 0xFFFFFFFF if number == -(1 << 31) else number for name, number in values.items()}
        return {name: number for name, number in unsigned.items() if number >= 0 and number.bit_count() <= 1}
    return values


def bound_slots(record: Record, view: View, key: BindingKey) -> Iterator[Slot | Unchecked]:
    table: Bindings = getattr(view.checks, key)
    pattern_for = _pattern_finders(tuple(table)).get(record.name)
    patterns = map(pattern_for, map(_name_of, record.members)) if pattern_for else ()
    for at, pattern in enumerate(patterns):
        if not pattern or record.members[at].is_container:
            continue
        given = table[pattern]
        binding = Binding(enum=given) if isinstance(given, str) else given
        enum = next(filter(None, map(view.enum, binding.enums)), None)
        is_encoded = 0 < (record.members[at].width or 0) < binding.encoded_below
        if is_encoded or (enum and binding.first and binding.first not in enum.names):
            continue
        if enum:
            view.matched.add((key, pattern))
            yield Slot(record, at, enum, _values_reaching(enum, binding))
        elif not binding.optional:
            reason = f"{key} binds it to {' or '.join(binding.enums)}, which is not among the enums that were read"
            yield Unchecked(path(record, at), reason)


@lru_cache(maxsize=16)
def _pattern_finders(fields: tuple[str, ...]) -> dict[str, Callable[[str], str]]:
    """By record: what gives the entry that covers a member's name, or ""."""
    entries: dict[str, list[str]] = {}
    for field in fields:
        entries.setdefault(field.partition(".")[0], []).append(field)
    return {record: cache(partial(_last_covering, each)) for record, each in entries.items()}


def _last_covering(fields: list[str], member: str) -> str:
    """A user's entry comes after the built-in ones, and wins over a pattern that covers the same field."""
    return next((field for field in reversed(fields) if matcher((field.partition(".")[2],))(member)), "")


def members_matching(record: Record, pattern: str) -> list[int]:
    name, _, member = pattern.partition(".")
    if name != record.name:
        return []
    matches = matcher((member,))
    return [at for at, each in enumerate(record.members) if matches(each.name)]


def typed_slots(record: Record, view: View) -> Iterator[Slot]:
    """The bit-fields whose own type is an enum, with the values that a binding lets reach them."""
    typed = [at for at, member in enumerate(record.members) if member.width and member.holds]
    bound = bound_slots(record, view, "field_enums") if typed else ()
    narrowed = {each.at: each for each in bound if isinstance(each, Slot)}
    for at in typed:
        if enum := view.enum(record.members[at].holds):
            slot = narrowed.get(at)
            yield slot if slot and slot.enum is enum else Slot(record, at, enum, values_of(enum))


def _values_reaching(enum: Enum, binding: Binding) -> dict[str, int]:
    values = values_of(enum)
    if binding.only:
        is_wanted = matcher(binding.only)
        values = {name: number for name, number in values.items() if is_wanted(name)}
    if binding.never:
        is_unwanted = matcher(binding.never)
        values = {name: number for name, number in values.items() if not is_unwanted(name)}
    if binding.below in enum.names:
        end = enum.numbers[enum.names.index(binding.below)]
        values = {name: number for name, number in values.items() if number < end}
    if binding.first:
        start = enum.numbers[enum.names.index(binding.first)]
        values = {name: number - start for name, number in values.items() if number >= start}
    return values


def too_narrow(slot: Slot) -> Iterator[Problem]:
    """The problem, if some of a slot's values do not come back as they went in."""
    if not slot.values or not slot.bits:
        return
    is_signed, has = slot.is_signed, min(slot.bits.values())
    ends = (max(slot.values.values()), min(slot.values.values()))
    if ends[1] >= 0 and bits_for(ends[0], is_signed=is_signed) <= has:
        return
    lost = {name: number for name, number in slot.values.items() if read_back(number, has, is_signed) != number}
    if not lost:
        return
    needs = max(bits_for(number, is_signed=is_signed or ends[1] < 0) for number in ends)
    name = max(lost, key=lambda each: abs(lost[each]))
    sign = " and a sign" if ends[1] < 0 and not is_signed else ""
    message = (
        f"{slot.subject} has {has} bit{'s' * (has != 1)}, but {slot.enum.name} needs {needs}{sign}: "
        f"{name} = {lost[name]} reads back as {read_back(lost[name], has, is_signed)}"
    )
    targets = tuple(target for target, bits in slot.bits.items() if bits < needs or sign)
    yield Problem(slot.subject, message, targets, len(set(lost.values())))


def bits_for(number: int, *, is_signed: bool) -> int:
    return (~number if number < 0 else number).bit_length() + (is_signed or number < 0)


def read_back(number: int, bits: int, is_signed: bool) -> int:
    kept = number & ((1 << bits) - 1)
    return kept - (1 << bits) if is_signed and kept >> (bits - 1) else kept
