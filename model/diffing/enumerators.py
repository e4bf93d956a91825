"""Says what happened to an enum's values, with the renumbering hung on its cause."""

from typing import Any

from ..change import Change, Noun, Verb
from ..declarations import Enum
from ..enums import is_flags, sentinels
from ..renames import Renames
from .names import reordered

_FEW = 4


def enum_facts(enum: Enum) -> dict[str, Any]:
    return {"name": enum.name, "count": len(enum.names), "sizes": enum.sizes}


def matching_enumerators(old: Enum, new: Enum, renames: Renames) -> dict[str, str]:
    """The new name of each enumerator that is still there, by its old name."""
    after = set(new.names)
    kept = {name: name for name in old.names if name in after}
    for name in sorted(set(old.names) - after) if len(kept) < len(old.names) else ():
        if (new_name := renames.get(("enumerator", name))) in after and new_name not in old.names:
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
        return of_value(
            "renumbered", name, kept[name], f"renumbered from {shown(before[name])} to {shown(after[kept[name]])}"
        )

    arrived = set(kept.values())
    causes = [of_value("removed", name, None, f"{noun} removed") for name in old.names if name not in kept]
    causes += [
        of_value("added", None, name, f"{noun} added, as {shown(after[name])}")
        for name in new.names
        if name not in arrived
    ]
    changed = [name for name, now in kept.items() if before[name] != after[now]]
    # A count or a mask of other flags only follows the rest.
    following = counters | {name for name in changed if noun == "flag" and before[name] & (before[name] - 1)}
    shifted = [name for name in changed if name not in following]
    jumped: set[str] = set()
    if not causes and len(shifted) <= _FEW:
        jumped = set(shifted)
    elif shifted:
        # A new name may sort elsewhere, which is no second cause.
        ordered = [name for name, now in kept.items() if name == now and name not in following]
        ordered.sort(key=before.__getitem__)
        jumped = reordered(ordered, sorted(ordered, key=after.__getitem__)).intersection(shifted)
    is_reordered = len(jumped) > _FEW
    if not is_reordered:
        causes += [renumbered(name) for name in shifted if name in jumped]
        shifted = [name for name in shifted if name not in jumped]

    effects = [renumbered(name) for name in changed if name in following]
    if shifted:
        was, now = (
            {name: before[name] for name in shifted},
            {kept[name]: after[kept[name]] for name in shifted},
        )
        summary = f"{len(shifted)} renumbered, from {kept[shifted[0]]} on"
        summary = f"reordered, so {summary}" if is_reordered else summary
        (causes if is_reordered else effects).insert(
            0, Change("enum", "renumbered", new.name, owner, was, now, summary)
        )
    if grown := tuple(target for target, size in new.sizes.items() if old.sizes.get(target, size) != size):
        summary = f"size {old.sizes[grown[0]]} to {new.sizes[grown[0]]}"
        effects.append(Change("enum", "resized", new.name, owner, enum_facts(old), enum_facts(new), summary, (), grown))
    steady = ((was, now) for was, now in kept.items() if before[was] == after[now] and was not in counters)
    if old.variants != new.variants and (targets := _renumbered_elsewhere(old, new, dict(steady))):
        was, now = old.variants.get(targets[0], before), new.variants.get(targets[0], after)
        names = [name for name in kept if name in was and was[name] != now.get(kept[name])]
        sides = {name: was[name] for name in names}, {kept[name]: now.get(kept[name]) for name in names}
        effects.append(Change("enum", "renumbered", new.name, owner, *sides, f"{len(names)} renumbered", (), targets))
    renamed = [of_value("renamed", was, now, f"renamed from {was}") for was, now in kept.items() if was != now]
    if causes:
        return [*renamed, causes[0].causing(*effects), *causes[1:]]
    if renamed:
        return [renamed[0].causing(*effects), *renamed[1:]]
    return [effects[0].causing(*effects[1:])] if effects else []


def _renumbered_elsewhere(old: Enum, new: Enum, steady: dict[str, str]) -> tuple[str, ...]:
    """The targets on which a value changes that stays the same on the first."""
    sides = ((t, old.variants.get(t, old.values), new.variants.get(t, new.values)) for t in new.sizes if t in old.sizes)
    return tuple(
        target
        for target, was, now in sides
        if any(name in was and was[name] != now.get(steady[name]) for name in steady)
    )
