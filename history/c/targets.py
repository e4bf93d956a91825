"""Joins what each target makes of one declaration."""

from msgspec.structs import replace

from ...model.declarations import Entity, Enum, Layout, Record


def merge(known: Entity, other: Entity) -> Entity:
    """`known` with one more target's view. All but records and enums keep the first view."""
    if isinstance(known, Record) and isinstance(other, Record):
        return _merge_records(known, other)
    if isinstance(known, Enum) and isinstance(other, Enum):
        return _merge_enums(known, other)
    return known


def _merge_enums(known: Enum, other: Enum) -> Enum:
    if not other.sizes:
        return known
    ((target, size),) = other.sizes.items()
    if values := other.variants.get(target):
        other = replace(other, names=tuple(values), numbers=tuple(values.values()))
    is_same = other.names == known.names and (
        other.numbers == known.numbers
        or all(
            ours == theirs or (size == 4 and 0 <= ours < 1 << 32 and ours - theirs == 1 << 32)
            for ours, theirs in zip(known.numbers, other.numbers, strict=True)
        )
    )
    variants = known.variants if is_same else {**known.variants, target: other.values}
    return replace(known, sizes=known.sizes | other.sizes, variants=variants)


def _merge_records(known: Record, other: Record) -> Record:
    attributed = known.attributed or other.attributed
    if known.members == other.members:
        return replace(known, layouts=known.layouts | other.layouts, attributed=attributed)
    members = list(known.members)
    places = {member.name: at for at, member in enumerate(members)}
    for member in other.members:
        if member.name not in places:
            places[member.name] = len(members)
            parent = places[other.members[member.parent].name] if member.parent >= 0 else -1
            members.append(replace(member, parent=parent))
    layouts = {
        target: _spread(layout, [places[member.name] for member in record.members], len(members))
        for record in (known, other)
        for target, layout in record.layouts.items()
    }
    return replace(known, members=tuple(members), layouts=layouts, attributed=attributed)


def _spread(layout: Layout, places: list[int], count: int) -> Layout:
    def column(values: tuple[int, ...], absent: int) -> tuple[int, ...]:
        by_place = dict(zip(places, values, strict=True))
        return tuple(by_place.get(at, absent) for at in range(count))

    offsets, sizes, units = column(layout.offsets, -1), column(layout.sizes, 0), column(layout.units, 0)
    return Layout(layout.size, layout.align, offsets, sizes, units)
