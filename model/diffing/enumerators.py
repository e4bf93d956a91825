"""Says what happened to an enum's values, with the renumbering hung on its cause."""

from typing import Any

from ..change import Change, Noun, Verb
from ..declarations import Enum
from ..enums import is_flags, sentinels
from ..renames import Renames
from .names import reordered

_FEW = 2


def enum_facts(enum: Enum) -> dict[str, Any]:
    return {"name": enum.name, "count": len(enum.names), "sizes": enum.sizes}


def matching_enumerators(old: Enum, new: Enum, renames: Renames) -> dict[str, str]:
    """The new name of each enumerator that is still there, by its old name."""
    before, after = set(old.names), set(new.names)
    kept = {name: name for name in old.names if name in after}
    for name in sorted(before - after):
        if (new_name := renames.get(("enumerator", name))) in after and new_name not in before:
            kept[name] = new_name
    return kept


def enum_changes(old: Enum, new: Enum, renames: Renames) -> list[Change]:
    before, after = old.values, new.values
    kept = matching_enumerators(old, new, renames)
    noun: Noun = "flag" if is_flags(new) else "enumerator"
    counters = sentinels(old) | sentinels(new)
    owner = ("enum", new.name)

    def of_value(verb: Verb, was: str | None, now: str | None, summary: str) -> Change:
        first = {"name": was, "value": before[was]} if was else None
        second = {"name": now, "value": after[now]} if now else None
        former = f"{old.name}.{was}" if verb == "renamed" else ""
        return Change(noun, verb, f"{new.name}.{now or was}", owner, first, second, summary, former=former)

    def shown(number: int) -> str:
        return hex(number) if noun == "flag" and number > 0 else str(number)

    def renumbered(name: str) -> Change:
        return of_value("renumbered", name, kept[name], f"{shown(before[name])} to {shown(after[kept[name]])}")

    arrived = set(kept.values())
    causes = [of_value("removed", name, None, f"{noun} removed") for name in old.names if name not in kept]
    causes += [
        of_value("added", None, name, f"{noun} added, as {shown(after[name])}")
        for name in new.names
        if name not in arrived
    ]
    changed = [name for name, now in kept.items() if before[name] != after[now]]
    shifted = [name for name in changed if name not in counters]
    if shifted:
        ordered = sorted((name for name in kept if name not in counters), key=before.__getitem__)
        jumped = reordered(ordered, sorted(ordered, key=lambda name: after[kept[name]]))
        stand_alone = not causes and len(shifted) <= _FEW
        causes += [renumbered(name) for name in shifted if stand_alone or name in jumped]
        shifted = [] if stand_alone else [name for name in shifted if name not in jumped]

    effects = [renumbered(name) for name in changed if name in counters]
    if shifted:
        was, now = (
            {name: before[name] for name in shifted},
            {kept[name]: after[kept[name]] for name in shifted},
        )
        summary = f"{len(shifted)} renumbered, from {kept[shifted[0]]} on"
        effects.insert(0, Change("enum", "renumbered", new.name, owner, was, now, summary))
    if grown := tuple(target for target, size in new.sizes.items() if old.sizes.get(target, size) != size):
        summary = f"size {old.sizes[grown[0]]} to {new.sizes[grown[0]]}"
        effects.append(Change("enum", "resized", new.name, owner, enum_facts(old), enum_facts(new), summary, (), grown))
    if not causes and not changed and old.variants != new.variants:
        targets = tuple(t for t in new.sizes if old.variants.get(t) != new.variants.get(t))
        effects.append(
            Change(
                "enum",
                "renumbered",
                new.name,
                owner,
                old.variants,
                new.variants,
                "values changed",
                (),
                targets,
            )
        )
    changes = [of_value("renamed", was, now, f"renamed from {was}") for was, now in kept.items() if was != now]
    if causes:
        return [*changes, causes[0].causing(*effects), *causes[1:]]
    return [*changes, effects[0].causing(*effects[1:])] if effects else changes
