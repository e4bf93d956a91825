from collections.abc import Iterator

from ...model import Record
from ..checking.bindings import Slot, bound_slots, too_narrow
from ..checking.rule import Problem, Unchecked, rule
from ..checking.view import View


@rule("opcode-outgrows-field", "error", "record", advice="widen the serializer's field, and keep its word's size")
def check(record: Record, view: View) -> Iterator[Problem | Unchecked]:
    """Opcodes and intrinsics fit the serializer's fields.

    The serializer stores an instruction's opcode or intrinsic in a few bits of its header. They are numbered
    alphabetically, so when one too many is added, it is the last in the alphabet that comes back as the first.
    `opcode_fields` names the fields.

    Widen the field with a bit from its word's filler.
    """
    for each in bound_slots(record, view, "opcode_fields"):
        yield from too_narrow(each) if isinstance(each, Slot) else (each,)
