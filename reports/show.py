"""Declarations at one version."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from ..model import Entity, Enum, Function, Intrinsic, Layout, Record
from ..model.diffing.wording import Declared, noun_of, outline
from ..model.enums import is_flags
from ..model.holes import Hole, holes
from ..replay.lookup import Found
from .diagram import diagram, is_packed_word
from .text import columns, counted, paint, printable, target_names, wrap


def found_data(found: Found) -> dict[str, Any]:
    entity = found.entity
    head = {"name": entity.name, "kind": entity.kind} | ({"part": found.part} if found.part else {})
    if isinstance(entity, Record):
        targets = {target: _layout_data(entity, target) for target in entity.layouts}
        return head | {"tag": entity.tag, "is_union": entity.is_union, "targets": targets}
    if isinstance(entity, Enum):
        return head | {"tag": entity.tag, "values": entity.values, "sizes": entity.sizes, "variants": entity.variants}
    return head | asdict(entity) | ({"signature": entity.signature} if isinstance(entity, Function) else {})


def _layout_data(record: Record, target: str) -> dict[str, Any]:
    layout = record.layouts[target]
    members = [
        {
            "name": member.name,
            "type": member.type,
            "bit_offset": offset,
            "bit_width": None if member.width is None else size,
            "bit_size": size,
        }
        for member, offset, size in zip(record.members, layout.offsets, layout.sizes, strict=True)
        if offset >= 0
    ]
    gaps = [{"bit_offset": hole.offset, "bits": hole.bits} for hole in holes(record, target)]
    return {"size": layout.size, "align": layout.align, "members": members, "holes": gaps}


def found_lines(found: Found) -> list[str]:
    entity = found.entity
    if isinstance(entity, Record):
        return list(_record_lines(entity, found.part))
    if isinstance(entity, Enum):
        return list(_enum_lines(entity, found.part))
    return [_heading(entity), *wrap(outline(entity), "  "), *_details(entity)] if isinstance(entity, Declared) else []


def _heading(entity: Declared) -> str:
    noun = ("union" if entity.is_union else "struct") if isinstance(entity, Record) else noun_of(entity)
    return f"{noun} {paint(printable(entity.name), 'bold')}"


def _details(entity: Entity) -> list[str]:
    if isinstance(entity, Intrinsic):
        facts = (("flags", entity.flags), ("bit sizes", entity.bit_sizes))
        return [
            line for label, items in facts if items for line in wrap(f"{label}: {', '.join(map(str, items))}", "  ")
        ]
    origin = getattr(entity, "origin", "")
    return [f"  generated from the {origin}"] if origin else []


def _enum_lines(enum: Enum, only: str) -> Iterator[str]:
    by_size: dict[int, list[str]] = {}
    for target, size in enum.sizes.items():
        by_size.setdefault(size, []).append(target)
    sizes = (
        counted(size, "byte") + (f" on {target_names(on)}" if len(by_size) > 1 else "") for size, on in by_size.items()
    )
    yield f"{_heading(enum)}: {counted(len(enum.names), 'value')}, {'; '.join(sizes)}"
    shown = hex if is_flags(enum) else str

    def elsewhere(name: str, number: int) -> str:
        others = ((target, values.get(name)) for target, values in enum.variants.items())
        return "; ".join(
            f"* {'absent' if n is None else shown(n)} on {target_names([t])}" for t, n in others if n != number
        )

    rows = [
        (shown(number), name, elsewhere(name, number)) for name, number in enum.values.items() if only in ("", name)
    ]
    yield from columns(rows, right=(0,))


def _place(bits: int, is_bit_field: bool) -> str:
    return "-" if bits < 0 else f"{bits // 8}.{bits % 8}" if is_bit_field or bits % 8 else str(bits // 8)


def _hole_text(hole: Hole) -> str:
    return counted(hole.bits // 8, "byte") if hole.bits % 8 == 0 else counted(hole.bits, "bit")


def _record_lines(record: Record, only: str) -> Iterator[str]:
    """One column for each distinct layout, with offsets in bytes, or byte.bit."""
    groups: dict[Layout, list[str]] = {}
    for target, layout in record.layouts.items():
        groups.setdefault(layout, []).append(target)
    yield _heading(record)
    labels = [chr(ord("A") + at) if len(groups) > 1 else "" for at in range(len(groups))]
    for label, (layout, targets) in zip(labels, groups.items(), strict=True):
        where = target_names(targets) if len(groups) > 1 or len(targets) == 1 else f"all {len(targets)} targets"
        yield from wrap(
            f"{label}{label and ': '}{counted(layout.size, 'byte')}, aligned to {layout.align}, on {where}", "  "
        )
    yield ""
    gaps = [{hole.offset: hole for hole in holes(record, targets[0])} for targets in groups.values()]
    rows = [(*(label or "offset" for label in labels), "", "member")]
    for at, member in enumerate(record.members):
        if only and member.name != only and not member.name.startswith(only + "."):
            continue
        places = [_place(layout.offsets[at], member.width is not None) for layout in groups]
        depth, parent = 0, member.parent
        while parent >= 0:
            depth, parent = depth + 1, record.members[parent].parent
        rows.append((*places, "*" if len(set(places)) > 1 else "", "  " * depth + member.declaration))
        ends = (layout.offsets[at] + layout.sizes[at] for layout in groups)
        after = [
            None if member.is_container and "[" not in member.type else gap.pop(end, None)
            for gap, end in zip(gaps, ends, strict=True)
        ]
        if any(after):
            sizes = dict.fromkeys(
                f"{_hole_text(h)}{label and ' on ' + label}" for h, label in zip(after, labels, strict=True) if h
            )
            rows.append((*(_place(h.offset, False) if h else "" for h in after), "", f"(hole: {', '.join(sizes)})"))
    yield from columns(rows, right=range(len(groups)))
    if any(row[-2] for row in rows):
        yield "  * differs between targets"
    for targets in groups.values() if is_packed_word(record) else ():
        yield ""
        where = f" on {target_names(targets)}" if len(groups) > 1 else ""
        yield from wrap(f"bits in allocation order{where}; . is a filler, - a hole", "  ")
        yield from diagram(record, targets[0])
