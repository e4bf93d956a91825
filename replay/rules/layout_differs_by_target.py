from collections.abc import Iterator

from ...model import Layout, Record
from ..checking.rule import Problem, rule
from ..checking.runs import have_equal_members, path, runs, splitting_members
from ..checking.view import View


@rule("layout-differs-by-target", "note", "record", advice="put the widest members first, and spell out the padding")
def check(record: Record, view: View) -> Iterator[Problem]:
    """A record of fixed-size members has one layout on all targets.

    A record with no pointer and no `long` looks portable, but i686 aligns 64-bit members to 4 bytes, and
    Microsoft's layout lets no ordinary member share a unit with bit-fields. It matters once the record is shared
    with a process or a device that was built for another target. The finding names the first member that moves.

    Put the widest members first, and turn the holes into named fillers.
    """
    if not record.layouts:
        return
    (usual_target, usual), *others = record.layouts.items()
    differing = {t: each for t, each in others if (each.offsets, each.size) != (usual.offsets, usual.size)}
    if not differing or not record.members or any(member.scalar == "pointer" for member in record.members):
        return
    if not all(have_equal_members(record, usual, each) for _, each in others):
        return
    # `mixed-bitfield-types` names that cause better.
    differing = {t: each for t, each in differing.items() if not any(map(splitting_members, runs(record, each)))}
    moves = {target: _first_move(record, usual, each) for target, each in differing.items()}
    for at in dict.fromkeys(moves.values()):
        targets = tuple(target for target, move in moves.items() if move == at)
        other, subject = differing[targets[0]], path(record, at)
        if at < 0:
            message = f"{subject} has size {other.size} on {targets[0]}, but {usual.size} on {usual_target}"
        else:
            here, there = (f"{_place(record, each, at)} (size {each.size})" for each in (other, usual))
            message = f"{subject} is at {here} on {targets[0]}, but at {there} on {usual_target}"
        yield Problem(subject, message, targets)


def _first_move(record: Record, first: Layout, second: Layout) -> int:
    moved = (at for at, offset in enumerate(first.offsets) if offset != second.offsets[at])
    return next((at for at in moved if not record.members[at].is_anonymous), -1)


def _place(record: Record, layout: Layout, at: int) -> str:
    return f"byte {layout.offsets[at] // 8}" if record.members[at].width is None else f"bit {layout.offsets[at]}"
