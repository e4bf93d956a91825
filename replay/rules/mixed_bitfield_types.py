from collections.abc import Iterator

from ...model import Layout, Record
from ..checking.rule import Problem, rule
from ..checking.runs import Run, has_bit_fields, on_each_layout, path, runs, splitting_members
from ..checking.view import View
from ..checking.words import Word, word_of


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
        for run in runs(record, layout):
            for at, neighbour in splitting_members(run).items():
                yield _problem(run, at, neighbour, word)

    yield from on_each_layout(record, of_layout)


def _problem(run: Run, at: int, neighbour: int, word: Word | None) -> Problem:
    record, size = run.record, run.layout.size
    usual = word.bits // 8 if word else min(layout.size for layout in record.layouts.values())
    last = run.places[-1]
    spread = run.layout.offsets[last] + run.layout.sizes[last] - run.layout.offsets[run.places[0]]
    if size > usual:
        effect = f"{record.name} has size {size}, not {usual}"
    else:
        effect = f"the run takes {spread} bits, not {run.bits}"
    members = record.members
    message = (
        f"{path(record, at)}: {members[at].declaration} beside {members[neighbour].declaration} "
        f"splits the run in two units, so {effect}"
    )
    is_guarded = size > usual if word else run.filler is not None and spread > run.bits + -run.bits % run.unit
    return Problem(path(record, at), message, severity="error" if is_guarded else "note")
