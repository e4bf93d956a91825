"""Matches the old and the new side of declarations that changed their name or their kind."""

from collections.abc import Sequence

from ..declarations import Entity
from ..renames import Renames
from ..snapshot import Edit

Pair = tuple[Entity | None, Entity | None]
_TWINS = {"function": "macro", "macro": "function"}


def paired(edits: Sequence[Edit], renames: Renames) -> list[Pair]:
    """The edits, with a removal and an addition as one pair wherever they are one declaration."""
    added: dict[tuple[str, str], Entity] = {(new.kind, new.name): new for old, new in edits if new and not old}
    pairs: list[Pair] = []
    for old, new in edits:
        if old and not new:
            new = added.pop((_TWINS.get(old.kind, ""), old.name), None)
            new = new or added.pop((old.kind, renames.get((old.kind, old.name), "")), None)
        if old:
            pairs.append((old, new))
    return pairs + [(None, new) for new in added.values()]
