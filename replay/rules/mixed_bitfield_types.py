from collections.abc import Iterator

from ...model import Layout, Record
from ..checking.rule import Problem, rule
from ..checking.runs import Run, has_bit_fields, have_equal_members, on_each_layout, path, runs, splitting_members
from ..checking.view import View
from ..checking.words import word_of


@rule("mixed-bitfield-types", "error", "record", advice="give all the bit-fields of the run one base type")
def check(record: Record, view: View) -> Iterator[Problem]:
    """The bit-fields of a run have base types of one size.

    GCC and clang pack `bool a:1` and `unsigned b:7` together. Microsoft's layout begins a new unit wherever the
    size of the base type changes, so the record is laid out differently there, and is usually larger. That is an
    error where it breaks the size of a packed word or of a run that has a filler, and otherwise a note.

    Give all the bit-fields of the run one base type.
    """
    if not has_bit_fields(record):
        return
    word = word_of(record, view)

    def of_layout(layout: Layout) -> Iterator[Problem]:
        splits = [(run, *pair) for run in runs(record, layout) for pair in splitting_members(run).items()]
        if not splits:
            return
        # With several splits, or on a target with other pointers, a different size has other causes too.
        alike = [each.size for each in record.layouts.values() if have_equal_members(record, layout, each)]
        usual_size = word.bits // 8 if word else min(alike) if len(splits) == 1 else layout.size
        for run, at, neighbour in splits:
            yield _problem(run, at, neighbour, usual_size, is_word=word is not None)

    yield from on_each_layout(record, of_layout)


def _problem(run: Run, at: int, neighbour: int, usual_size: int, *, is_word: bool) -> Problem:
    record, layout, last = run.record, run.layout, run.places[-1]
    spread = layout.offsets[last] + layout.sizes[last] - layout.offsets[run.places[0]]
    has_grown = layout.size > usual_size
    effect = f"its run takes {spread} bits, not {run.bits}"
    effect = f"{record.name} has size {layout.size}, not {usual_size}" if has_grown else effect
    culprit, other = record.members[at].declaration, record.members[neighbour].declaration
    message = f"{path(record, at)}: {culprit} cannot share a unit with {other}, so {effect}"
    is_guarded = has_grown if is_word else run.filler is not None and spread > run.bits + -run.bits % run.unit
    return Problem(path(record, at), message, severity="error" if is_guarded else "note")
