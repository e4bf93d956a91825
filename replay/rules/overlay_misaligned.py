from collections.abc import Iterator

from ...model import Layout, Record
from ..checking.bindings import members_matching
from ..checking.rule import Problem, rule
from ..checking.runs import is_union, on_each_layout, path
from ..checking.view import View

_COMMON_ARMS = ("any", "common", "generic")


@rule("overlay-misaligned", "error", "record", advice="move or resize the filler so that the arms line up")
def check(record: Record, view: View) -> Iterator[Problem]:
    """Members that alias each other across a union's arms stand at the same bits.

    Code writes `any.dest` and reads `tex.dest`, trusting that they are the same bits. When a field is removed
    from one arm and no filler takes its place, they part, and the compiler has no reason to object. The members
    of an arm named `any`, `common` or `generic` are compared with their namesakes in the other arms, and so are
    `overlaid_members`. No field of another arm may overlap one of `reserved_members`.

    Add or resize a filler in the arm that moved.
    """
    members = record.members
    if not record.is_union and not any(member.is_union for member in members):
        return
    # A leading underscore marks the room that an arm leaves for another.
    fields = [at for at, each in enumerate(members) if not (each.is_filler or each.is_container or each.leaf[0] == "_")]
    aliases = list(_aliases(record, fields, _listed(record, view, "overlaid_members")))
    rivals = list(_rivals(record, fields, _listed(record, view, "reserved_members")))

    def of_layout(layout: Layout) -> Iterator[Problem]:
        offsets, sizes = layout.offsets, layout.sizes
        for model, at in aliases:
            if min(offsets[model], offsets[at]) >= 0 and (offsets[model], sizes[model]) != (offsets[at], sizes[at]):
                other = f"{members[model].name}, which aliases it, is at {_bits(layout, model)}"
                yield Problem(path(record, at), f"{path(record, at)} is at {_bits(layout, at)}, but {other}")
        for model, at in rivals:
            if 0 <= offsets[model] < offsets[at] + sizes[at] and offsets[at] < offsets[model] + sizes[model]:
                other = f"{members[model].name} at {_bits(layout, model)}"
                yield Problem(path(record, at), f"{path(record, at)} is at {_bits(layout, at)}, and overlaps {other}")

    yield from on_each_layout(record, of_layout)


def _aliases(record: Record, fields: list[int], listed: set[int]) -> Iterator[tuple[int, int]]:
    """Each member that others must line up with, and each of those."""
    members = record.members
    namesakes: dict[str, list[int]] = {}
    for at in fields:
        namesakes.setdefault(members[at].leaf, []).append(at)
    for model in fields:
        parent = members[model].parent
        if model in listed or (parent >= 0 and members[parent].leaf in _COMMON_ARMS):
            yield from ((model, at) for at in namesakes[members[model].leaf] if _are_in_rival_arms(record, model, at))


def _rivals(record: Record, fields: list[int], listed: set[int]) -> Iterator[tuple[int, int]]:
    """Each reserved member, and each field that must keep clear of it. An arm that is one integer need not."""
    members = record.members
    for model in sorted(listed.intersection(fields)):
        for at in fields:
            is_whole_arm = is_union(record, members[at].parent)
            if members[at].leaf != members[model].leaf and not is_whole_arm and _are_in_rival_arms(record, model, at):
                yield model, at


def _listed(record: Record, view: View, key: str) -> set[int]:
    found: set[int] = set()
    for pattern in getattr(view.checks, key):
        if places := members_matching(record, pattern):
            view.matched.add((key, pattern))
            found.update(places)
    return found


def _are_in_rival_arms(record: Record, first: int, second: int) -> bool:
    """Whether the innermost thing that holds both is a union."""
    holders = {-1}
    at = first
    while (at := record.members[at].parent) >= 0:
        holders.add(at)
    at = record.members[second].parent
    while at not in holders:
        at = record.members[at].parent
    return first != second and is_union(record, at)


def _bits(layout: Layout, at: int) -> str:
    start, size = layout.offsets[at], layout.sizes[at]
    return f"bit {start}" if size == 1 else f"bits {start} to {start + size - 1}"
