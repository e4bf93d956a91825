"""Runs of bit-fields, and how a record's members nest."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby, pairwise
from typing import NamedTuple

from ...model import Layout, Member, Record
from .rule import Problem


class Run(NamedTuple):
    """Neighbouring bit-fields of one struct on one target, by their positions in the record."""

    record: Record
    layout: Layout
    places: list[int]

    @property
    def members(self) -> list[Member]:
        return [self.record.members[at] for at in self.places]

    @property
    def bits(self) -> int:
        return sum(self.layout.sizes[at] for at in self.places)

    @property
    def unit(self) -> int:
        """The bits of its widest base type."""
        return max(self.layout.units[at] for at in self.places)

    @property
    def filler(self) -> int | None:
        """The last member that is there to complete the word. One with no name counts only at the end."""
        members = self.record.members
        fillers = (at for at in reversed(self.places) if members[at].is_filler)
        return next((at for at in fillers if not members[at].is_anonymous or at == self.places[-1]), None)


def has_bit_fields(record: Record) -> bool:
    return any(member.width for member in record.members)


def children(record: Record, layout: Layout) -> dict[int, list[int]]:
    """The members that a target has, by their container's position; -1 is the record."""
    found: dict[int, list[int]] = {-1: []}
    for at, member in enumerate(record.members):
        if layout.offsets[at] >= 0:
            found.setdefault(member.parent, []).append(at)
    return found


def is_union(record: Record, container: int) -> bool:
    return record.is_union if container < 0 else record.members[container].is_union


def runs(record: Record, layout: Layout) -> list[Run]:
    found: list[Run] = []
    current: dict[int, Run | None] = {}
    for at, member in enumerate(record.members):
        if layout.offsets[at] < 0:
            continue
        if not member.width:
            current[member.parent] = None
        elif run := current.get(member.parent):
            run.places.append(at)
        elif not is_union(record, member.parent):
            found.append(run := Run(record, layout, [at]))
            current[member.parent] = run
    return found


def splitting_members(run: Run) -> dict[int, int]:
    """The members whose base type makes this target begin a new unit too early, each with its unlike neighbour.

    Of two unlike neighbours, the one whose type is rarer in the run is to blame.
    """
    offsets, sizes, units = run.layout.offsets, run.layout.sizes, run.layout.units
    groups = [list(group) for _, group in groupby(run.places, units.__getitem__)]
    counts = Counter(units[at] for at in run.places) if len(groups) > 1 else Counter[int]()
    found: dict[int, int] = {}
    for before, after in pairwise(groups):
        last, first = before[-1], after[0]
        end = offsets[last] + sizes[last]
        if offsets[first] > end and end % units[first] + sizes[first] <= units[first]:
            culprit, neighbour = (before[0], first) if counts[units[last]] < counts[units[first]] else (first, last)
            found.setdefault(culprit, neighbour)
    return found


def path(record: Record, at: int) -> str:
    """The subject for a member; one with no name goes by what holds it."""
    while at >= 0 and record.members[at].is_anonymous:
        at = record.members[at].parent
    return record.name if at < 0 else f"{record.name}.{record.members[at].name}"


def field_text(member: Member) -> str:
    """`per_view:1`"""
    return ("" if member.is_anonymous else member.leaf) + ("" if member.width is None else f":{member.width}")


def have_equal_members(record: Record, first: Layout, second: Layout) -> bool:
    """Whether each member takes as many bits in both, wherever it lies."""
    sizes = zip(record.members, first.sizes, second.sizes, strict=True)
    return first.sizes == second.sizes or all(ours == theirs or each.is_container for each, ours, theirs in sizes)


def distinct_layouts(record: Record) -> Iterable[tuple[Layout, tuple[str, ...]]]:
    """Each layout once, with the targets that have it."""
    targets: dict[Layout, tuple[str, ...]] = {}
    for target, layout in record.layouts.items():
        targets[layout] = (*targets.get(layout, ()), target)
    return targets.items()


def on_each_layout(record: Record, check: Callable[[Layout], Iterable[Problem]]) -> Iterable[Problem]:
    """The problems of all layouts. Each subject comes once, with its worst numbers and all its targets."""
    found: dict[str, Problem] = {}
    for layout, targets in distinct_layouts(record):
        for problem in check(layout):
            known = found.get(problem.subject, problem)
            worst = problem if problem.extent > known.extent else known
            all_targets = tuple(each for each in record.layouts if each in targets or each in known.targets)
            found[problem.subject] = worst._replace(targets=all_targets)
    return found.values()
