from collections.abc import Iterator

from ...model import Layout, Record
from ...model.checks import matcher
from ...model.holes import Hole, holes
from ..checking.rule import Problem, rule
from ..checking.runs import on_each_layout
from ..checking.view import View


@rule("padding-in-serialized-struct", "warning", "record", advice="reorder the members, or name the hole as a filler")
def check(record: Record, view: View) -> Iterator[Problem]:
    """A record that is serialized raw has no hidden padding.

    The bits between members hold whatever was in memory, and assignment need not copy them. Written raw, they
    give equal shaders different bytes, which defeats a cache and trips Valgrind. Code that clears the record
    first is safe, so this is a warning. It covers `serialized_records` and all that they hold; the finding names
    the member after the hole, or the record for a hole at its end.

    Reorder or widen the members, name the hole as a filler, or write the members one by one.
    """
    if matcher(view.checks.serialized_records)(record.name):
        yield from _padding(record, record.name, view, set())


def _padding(record: Record, name: str, view: View, seen: set[str]) -> Iterator[Problem]:
    """`name` is the path by which the serialized record reaches this one."""
    targets = {layout: target for target, layout in record.layouts.items()}
    named = [at for at, member in enumerate(record.members) if not member.is_anonymous and not member.is_container]

    def of_layout(layout: Layout) -> Iterator[Problem]:
        starting = {layout.offsets[at]: record.members[at].name for at in reversed(named)}
        for hole in holes(record, targets[layout]):
            member = starting.get(hole.offset + hole.bits)
            yield _hole(f"{name}.{member}" if member else name, "before it" if member else "in it", hole, layout)

    yield from on_each_layout(record, of_layout)
    is_listed = matcher(view.checks.serialized_records)
    for member in record.members:
        if member.holds and member.holds not in seen and not is_listed(member.holds):
            seen.add(member.holds)
            if held := view.record(member.holds):
                yield from _padding(held, f"{name}.{member.name}", view, seen)


def _hole(subject: str, where: str, hole: Hole, layout: Layout) -> Problem:
    unit, scale = ("byte", 8) if hole.offset % 8 == hole.bits % 8 == 0 else ("bit", 1)
    place = f"at {unit} {hole.offset // scale} of the {8 * layout.size // scale} that are written raw"
    return Problem(subject, f"{subject} has a {hole.bits // scale}-{unit} hole {where}, {place}", extent=hole.bits)
