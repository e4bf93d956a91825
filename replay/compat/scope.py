"""Narrows a comparison to some declarations and all that they contain."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from ...model import Change, Key, NirReplayError, Snapshot
from ...model.checks import matcher
from ...model.suggest import did_you_mean
from .sides import Sides


def matching_types(snapshot: Snapshot, patterns: Sequence[str]) -> set[Key]:
    """Records and enums, by name, by tag or through a typedef."""
    behind = (each.type.rpartition(" ")[2] for name in patterns if (each := snapshot.typedefs.get(name)))
    is_named = matcher((*patterns, *behind))
    types = (*snapshot.records.values(), *snapshot.enums.values())
    return {(each.kind, each.name) for each in types if is_named(each.name) or (each.tag and is_named(each.tag))}


def contents(snapshot: Snapshot, roots: Iterable[Key]) -> set[Key]:
    """These declarations, and the records and enums that they hold by value, at any depth."""
    found = set(roots)
    waiting = [name for kind, name in found if kind == "record"]
    while waiting:
        for member in snapshot.records[waiting.pop()].members:
            if member.holds in snapshot.enums:
                found.add(("enum", member.holds))
            elif member.holds in snapshot.records and ("record", member.holds) not in found:
                found.add(("record", member.holds))
                waiting.append(member.holds)
    return found


def chosen(sides: Sides, only: Sequence[str]) -> set[Key]:
    """What `--only` names, in either version, by its old name. Any declaration may be named."""
    roots: set[Key] = set()
    declared: set[Key] = {
        (each.kind, each.name) for side in (sides.old, sides.new) for each in side if each.kind != "file"
    }
    for pattern in only:
        name = pattern.removeprefix("struct ").removeprefix("union ").removeprefix("enum ")
        found = matching_types(sides.old, [name]) | matching_types(sides.new, [name])
        found |= {key for key in declared if matcher((name,))(key[1])}
        if not found and not (sides.old.doubts(name) or sides.new.doubts(name)):
            hint = did_you_mean(name, (name for _, name in declared))
            raise NirReplayError(f"neither version declares {pattern!r}{hint}")
        roots.update([(key[0], sides.old_name(key)) for key in found] or [("unread", name)])
    return roots | contents(sides.old, (key for key in roots if key[1] in sides.old.table(key[0])))


def pruned(change: Change, is_wanted: Callable[[Change], object]) -> Change | None:
    """A change with only the consequences that are wanted; None if neither it nor any of them is."""
    if not change.consequences:
        return change if is_wanted(change) else None
    kept = tuple(found for each in change.consequences if (found := pruned(each, is_wanted)))
    return replace(change, consequences=kept) if kept or is_wanted(change) else None
