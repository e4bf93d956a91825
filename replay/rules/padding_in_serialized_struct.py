from collections.abc import Iterator

from ...model import Layout, Record
from ...model.checks import matcher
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
        yield from _padding(record, record.name, view)


def _padding(record: Record, name: str, view: View) -> Iterator[Problem]:
    """`name` is the path by which the serialized record reaches this one."""
    leaves = [at for at, member in enumerate(record.members) if not (member.is_container or member.is_anonymous)]
    arrays = [at for at, member in enumerate(record.members) if member.is_container and "[" in member.type]

    def of_layout(layout: Layout) -> Iterator[Problem]:
        offsets, sizes, units = layout.offsets, layout.sizes, layout.units
        # Only the first element of an array is listed, so the others count as covered.
        spans = [(offsets[at] + units[at], at, offsets[at] + sizes[at]) for at in arrays if offsets[at] >= 0]
        spans += [(offsets[at], at, offsets[at] + sizes[at]) for at in leaves if offsets[at] >= 0]
        covered = 0
        for start, at, end in sorted(spans):
            if start > covered:
                yield _hole(f"{name}.{record.members[at].name}", "before it", covered, start, layout)
            covered = end if end > covered else covered
        if covered < 8 * layout.size:
            yield _hole(name, "at its end", covered, 8 * layout.size, layout)

    yield from on_each_layout(record, of_layout)
    is_listed = matcher(view.checks.serialized_records)
    seen: set[str] = set()
    for member in record.members:
        if member.holds and member.holds not in seen and not is_listed(member.holds):
            seen.add(member.holds)
            if held := view.record(member.holds):
                yield from _padding(held, f"{name}.{member.name}", view)


def _hole(subject: str, where: str, start: int, end: int, layout: Layout) -> Problem:
    unit, scale = ("byte", 8) if start % 8 == end % 8 == 0 else ("bit", 1)
    hole = f"a {(end - start) // scale}-{unit} hole {where}, at {unit} {start // scale}"
    return Problem(subject, f"{subject} has {hole} of {8 * layout.size // scale} that are written raw", (), end - start)
