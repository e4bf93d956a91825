from collections.abc import Iterator

from ...model import Layout, Record
from ..checking.rule import Problem, rule
from ..checking.runs import has_bit_fields, on_each_layout
from ..checking.view import View
from ..checking.words import fills, word_of


@rule("packed-word-not-filled", "error", "record", advice="cover the rest of the word with a filler")
def check(record: Record, view: View) -> Iterator[Problem]:
    """Bit-fields and their filler cover their whole word.

    An initializer sets members, not the bits between them. A word that is written or compared as one integer
    carries whatever was in memory in the bits that no field covers, so equal shaders get different bytes and
    different cache keys. This holds for indices, `serialized_words` and `word_sizes`, and for any run of
    bit-fields that has a filler. For another union of an integer and bit-fields it is a note.

    Add a filler, or widen the one that is there.
    """
    if not has_bit_fields(record):
        return
    word = word_of(record, view)

    def of_layout(layout: Layout) -> Iterator[Problem]:
        for fill in fills(record, layout, word):
            if fill.bits < fill.wanted:
                severity = "error" if fill.is_stored else "note"
                yield Problem(fill.subject, fill.message, extent=fill.wanted - fill.bits, severity=severity)

    yield from on_each_layout(record, of_layout)
