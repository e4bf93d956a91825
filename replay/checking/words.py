"""Packed words: records whose size something declares, and how far their fields fill them."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Layout, Record
from ...model.checks import matcher
from .runs import Run, children, field_text, has_bit_fields, is_union, path, runs
from .view import View


class Word(NamedTuple):
    bits: int
    declared_by: str
    """Such as `the index io_semantics`."""
    is_stored: bool
    """Whether all its bits are copied out, so that a bit which no field covers is seen."""


class Fill(NamedTuple):
    """Fields that should come to a whole number of bits."""

    subject: str
    fields: str
    """Which they are, in words."""
    bits: int
    wanted: int
    filler: str
    filler_bits: int
    spare_bits: int
    """Those of all its fillers."""
    is_stored: bool = True
    pushed: str = ""
    """A field that would cross the end of its unit, and so begins the next."""

    @property
    def message(self) -> str:
        text = f"{self.subject}: {self.fields} add up to {self.bits} bits, not {self.wanted}"
        left = self.filler_bits + self.wanted - self.bits
        if self.filler and left >= 0:
            return f"{text}; {self.filler} should " + (f"have {left}" if left else "go")
        return text


def word_of(record: Record, view: View) -> Word | None:
    """The size that a record must have, from the profile, an index or its own integer arm."""
    for pattern, size in view.checks.word_sizes.items():
        if matcher((pattern,))(record.name):
            view.matched.add(("word_sizes", pattern))
            return Word(8 * size, "its entry in the profile", is_stored=True)
    if indices := view.indices_of(record):
        index = min(indices, key=lambda each: each.words)
        return Word(32 * index.words, f"the index {index.name}", is_stored=True)
    return _word_of_union(record, view) if record.is_union and record.layouts else None


def _word_of_union(record: Record, view: View) -> Word | None:
    layout = next(iter(record.layouts.values()))
    arms = children(record, layout)[-1]
    members = record.members
    integers = [at for at in arms if members[at].scalar in ("unsigned", "signed") and members[at].width is None]
    if not integers or any(each.sizes[at] != layout.sizes[at] for each in record.layouts.values() for at in integers):
        return None
    is_stored = matcher(view.checks.serialized_words)(record.name)
    rest = (each for at, each in enumerate(members) if at not in integers and not each.is_container)
    if not is_stored and not (has_bit_fields(record) and all(each.width is not None for each in rest)):
        return None
    widest = max(integers, key=layout.sizes.__getitem__)
    return Word(layout.sizes[widest], f"its member {members[widest].name}", is_stored)


def fills(record: Record, layout: Layout, word: Word | None) -> Iterator[Fill]:
    """In a word, each arm as a whole; elsewhere, each run of bit-fields that has a filler."""
    if word is None:
        yield from (_fill_of_run(run) for run in runs(record, layout) if run.filler is not None)
        return
    inside = children(record, layout)
    for arm in [at for at in inside[-1] if at in inside] if record.is_union else [-1]:
        leaves = list(_leaves(inside, arm))
        fillers = [at for at in leaves if record.members[at].is_filler and record.members[at].width]
        if any(record.members[at].width for at in leaves):
            filler = fillers[-1] if fillers else None
            bits = _declared_bits(record, layout, inside, arm)
            fill = _fill(record, layout, path(record, arm), leaves, filler, bits, word.bits)
            yield fill._replace(is_stored=word.is_stored or bool(fillers))


def _leaves(inside: dict[int, list[int]], container: int) -> Iterator[int]:
    for at in inside[container]:
        yield from _leaves(inside, at) if at in inside else (at,)


def _declared_bits(record: Record, layout: Layout, inside: dict[int, list[int]], at: int) -> int:
    """What the members take themselves, without the holes between them."""
    if at not in inside:
        return layout.sizes[at]
    parts = [_declared_bits(record, layout, inside, each) for each in inside[at]]
    count = 1 if at < 0 else layout.sizes[at] // max(layout.units[at], 1)
    return count * (max(parts, default=0) if is_union(record, at) else sum(parts))


def _fill(
    record: Record, layout: Layout, subject: str, places: list[int], filler: int | None, bits: int, wanted: int
) -> Fill:
    members = record.members
    real = [field_text(members[at]) for at in places if at != filler]
    names = real if len(real) <= 3 else [f"{real[0]} to {real[-1]}"]
    names += [] if filler is None else [field_text(members[filler])]
    fields = " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    spare = sum(layout.sizes[at] for at in places if members[at].is_filler)
    if filler is None:
        return Fill(subject, fields, bits, wanted, "", 0, spare)
    name = "the filler" if members[filler].is_anonymous else members[filler].leaf
    return Fill(subject, fields, bits, wanted, name, layout.sizes[filler], spare)


def _fill_of_run(run: Run) -> Fill:
    record, layout, filler = run.record, run.layout, run.filler
    assert filler is not None
    named = [at for at in (filler, *run.places) if not record.members[at].is_anonymous] or [filler]
    fill = _fill(record, layout, path(record, named[0]), run.places, filler, run.bits, _wanted_bits(run))
    return fill._replace(pushed=_pushed(run))


def _wanted_bits(run: Run) -> int:
    """The nearest whole number of units, less what ordinary members take of the first and the last."""
    bits, unit = run.bits, run.unit
    wanted = max((2 * bits + unit - 1) // (2 * unit), 1) * unit
    # Microsoft's layout never lets them share a unit, but the widths were chosen for a target that does.
    for layout in run.record.layouts.values() if bits != wanted else ():
        start = layout.offsets[run.places[0]]
        end = start + bits
        if start >= 0 and bits % 8 == 0 and (end % unit == 0 or (bits < unit and _is_boundary(run, layout, end))):
            return bits
    return wanted


def _is_boundary(run: Run, layout: Layout, end: int) -> bool:
    """Whether the next member begins at this bit, or the struct ends there."""
    parent = run.members[0].parent
    later = [at for at in children(run.record, layout).get(parent, ()) if at > run.places[-1]]
    if later:
        return layout.offsets[later[0]] == end
    return end == (8 * layout.size if parent < 0 else layout.offsets[parent] + layout.units[parent])


def _pushed(run: Run) -> str:
    offsets, sizes, units = run.layout.offsets, run.layout.sizes, run.layout.units
    for before, at in zip(run.places, run.places[1:], strict=False):
        if units[before] == units[at] and offsets[at] > offsets[before] + sizes[before]:
            return field_text(run.record.members[at])
    return ""
