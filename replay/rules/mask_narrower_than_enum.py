from collections.abc import Iterator

from ...model import Record
from ...model.enums import is_flags
from ..checking.bindings import Slot, bound_slots, too_narrow
from ..checking.rule import Problem, Unchecked, rule
from ..checking.view import View


@rule("mask-narrower-than-enum", "error", "record", advice="widen the mask, or make it a bit set")
def check(record: Record, view: View) -> Iterator[Problem | Unchecked]:
    """A mask has a bit for each value of its enum.

    Code sets bit N of a mask for the value N. Past the mask's width the shift is undefined, and in practice
    sets the bit of another value or none. `mask_enums` binds a mask to its enum; an array counts as one bit set.
    The values of an enum of flags are bits already, and must fit as they are.

    Widen the mask, or make it an array whose length follows the enum's count.
    """
    for slot in bound_slots(record, view, "mask_enums"):
        if not isinstance(slot, Slot):
            yield slot
        else:
            yield from too_narrow(slot) if is_flags(slot.enum) else _shortfall(slot)


def _shortfall(slot: Slot) -> Iterator[Problem]:
    needs = max(slot.values.values(), default=-1) + 1
    layouts = slot.record.layouts
    short = {target: layouts[target].sizes[slot.at] for target in slot.bits if layouts[target].sizes[slot.at] < needs}
    if short:
        has = min(short.values())
        lost = {name: number for name, number in slot.values.items() if number >= has}
        first = min(lost, key=lost.__getitem__)
        message = (
            f"{slot.subject} has {has} bits, but {slot.enum.name} needs {needs}: "
            f"there is none from {first} = {lost[first]} on"
        )
        yield Problem(slot.subject, message, tuple(short), needs - has)
