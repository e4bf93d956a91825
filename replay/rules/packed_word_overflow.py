from collections.abc import Iterator

from ...model import Layout, Record
from ..checking.rule import Problem, rule
from ..checking.runs import has_bit_fields, on_each_layout
from ..checking.view import View
from ..checking.words import fills, word_of


@rule("packed-word-overflow", "error", "record", advice="shrink the filler by the bits that were added")
def check(record: Record, view: View) -> Iterator[Problem]:
    """Bit-fields do not overflow their word.

    A filler (`_pad`, `unused`, `reserved`, `spare` and the like) says that a run of bit-fields is meant to fill
    whole units of its base type. A field that is added or widened while the filler stays as it was spills into
    another unit: the record grows, and all that follows it moves. In a packed word, each arm is held to the
    word's size, with a filler or without.

    Shrink the filler by the bits that were added. If it has none left, narrow another field or add a whole word.
    """
    if not has_bit_fields(record):
        return
    word = word_of(record, view)

    def of_layout(layout: Layout) -> Iterator[Problem]:
        for fill in fills(record, layout, word):
            if fill.bits > fill.wanted:
                yield Problem(fill.subject, fill.message, extent=fill.bits - fill.wanted)
            elif fill.bits == fill.wanted and fill.pushed:
                cause = f"{fill.pushed} would cross the end of a unit and begins the next"
                yield Problem(fill.subject, f"{fill.subject}: {fill.fields} take more than {fill.bits} bits: {cause}")

    yield from on_each_layout(record, of_layout)
