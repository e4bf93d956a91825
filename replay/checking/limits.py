"""The limits on an intrinsic's operands, and what counts against them."""

from typing import NamedTuple

from ...model import Intrinsic
from .view import View


class Limit(NamedTuple):
    name: str
    value: int


def limit_of(names: tuple[str, ...], view: View) -> Limit | None:
    """The first of these that the version has: a macro's value, or the length of `record.array`."""
    for name in names:
        holder, _, member = name.partition(".")
        if not member:
            if (macro := view.macro(name)) and macro.value is not None:
                return Limit(name, macro.value)
        elif (record := view.record(holder)) and (at := record.position(member)) is not None:
            for layout in record.layouts.values():
                if layout.units[at]:
                    return Limit(name, layout.sizes[at] // layout.units[at])
    return None


def index_words(intrinsic: Intrinsic, view: View) -> int:
    return sum(index.words if index else 1 for index in map(view.index, intrinsic.indices))
