from collections.abc import Iterator

from ...model import Record
from ..checking.bindings import read_back, typed_slots
from ..checking.rule import Problem, rule
from ..checking.view import View

_INT_BYTES = 4


@rule("msvc-signed-enum-bitfield", "error", "record", advice="declare the field `unsigned`, or add a bit")
def check(record: Record, view: View) -> Iterator[Problem]:
    """An enum-typed bit-field does not use its top bit.

    GCC and clang make an enum with no negative value unsigned. MSVC makes every enum an `int`, so a value with
    the field's top bit set reads back negative and equals no enumerator. An enum that has a negative value is
    signed everywhere, and `field-too-narrow` covers it.

    Declare the field `unsigned` and bind it in `field_enums`, or give it one more bit.
    """
    for slot in typed_slots(record, view):
        width = record.members[slot.at].width or 0
        # An enum of another size there has a fixed underlying type, whose sign MSVC keeps.
        targets = tuple(each for each in slot.bits if "msvc" in each and slot.enum.sizes.get(each) == _INT_BYTES)
        if not targets or slot.is_signed or width >= 8 * _INT_BYTES:
            continue
        if flipped := {name: number for name, number in slot.values.items() if number >> (width - 1) == 1}:
            name = min(flipped, key=flipped.__getitem__)
            message = (
                f"{slot.subject}:{width} is signed on MSVC: "
                f"{name} = {flipped[name]} reads back as {read_back(flipped[name], width, True)}"
            )
            yield Problem(slot.subject, message, targets, len(set(flipped.values())))
