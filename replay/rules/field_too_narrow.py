from collections.abc import Iterator

from ...model import Record
from ..checking.bindings import Slot, bound_slots, too_narrow, typed_slots
from ..checking.rule import Problem, Unchecked, rule
from ..checking.view import View


@rule("field-too-narrow", "error", "record", advice="widen the field")
def check(record: Record, view: View) -> Iterator[Problem | Unchecked]:
    """A field is wide enough for its enum.

    A value that is wider than its field is cut off without a word, and reads back as another one. The commit
    that does it usually adds only an enumerator, in another file. A bit-field of an enum type is checked by
    itself; `field_enums` binds a plain integer field to its enum. Counts such as `KNOB_COUNT` are not values.

    Widen the field. If some values never reach it, say which in its binding.
    """
    slots = {slot.at: slot for slot in typed_slots(record, view)}
    for each in bound_slots(record, view, "field_enums"):
        if isinstance(each, Slot):
            slots[each.at] = each
        else:
            yield each
    for slot in slots.values():
        yield from too_narrow(slot)
