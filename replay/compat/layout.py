"""Are the offsets, sizes and values that the old version's binaries rely on still the same?"""

import re

from ...model import Change, Enum, Macro, Member, Record, Snapshot, Typedef
from ...model.enums import is_flags
from .conversions import representation
from .sides import Place, Sides

# Constants that count, bound or date the others: nothing is stored as one of them.
_BOOKKEEPING = re.compile(
    r"(?:^|_)(?:count|num|max|last|total|version|major|minor|patch|revision)(?:_|$)", re.IGNORECASE
)


def breaks_layout(change: Change, sides: Sides) -> tuple[str, ...]:
    """The targets on which this change, leaving its consequences aside, breaks."""
    if change.old is None or change.verb in ("respelt", "renamed"):
        return ()
    if change.noun == "member":
        if sides.is_filler(change):
            return ()
        if change.verb == "moved":
            return change.targets
        old, new = sides.records(change)
        return tuple(t for t in change.targets or old.layouts if t in new.layouts and _member_breaks(change, t, sides))
    if change.kind == "record-resized":
        old, new = sides.records(change)
        sizes = ((t, old.layouts[t], new.layouts[t]) for t in change.targets)
        return tuple(t for t, was, now in sizes if (was.size, was.align) != (now.size, now.align))
    return (change.targets or sides.targets) if _value_breaks(change, sides) else ()


def _value_breaks(change: Change, sides: Sides) -> bool:
    old, new = change.old or {}, change.new or {}
    if change.noun in ("enumerator", "flag"):
        return _enumerator_breaks(change, sides)
    match sides.before(change), sides.after(change):
        case Enum() as before, None:
            return not sides.surviving_values(before).issuperset(sides.real_values(before).values())
        case Enum(), Enum():
            return change.verb in ("renumbered", "resized")
        case Record(), None:
            return True
        case Macro(), Macro():
            is_other_value = None not in (old["value"], new["value"]) and old["value"] != new["value"]
            return is_other_value and not _BOOKKEEPING.search(old["name"])
        case Typedef() as before, Typedef() as after:
            was, now = representation(before.type, sides.old), representation(after.type, sides.new)
            return None not in (was, now) and was != now
        case _:
            return False


def _enumerator_breaks(change: Change, sides: Sides) -> bool:
    assert change.old is not None
    (old, new), name, value = sides.enums(change), change.old["name"], change.old["value"]
    if name in sides.sentinels(old) or (change.new and change.new["name"] in sides.sentinels(new)):
        return False
    if change.new is None:
        return value not in sides.surviving_values(old)
    if value & (value - 1) and is_flags(old):
        # A count of the flags, or a mask that only takes in the new ones.
        known = sum({number for number in old.numbers if number > 0 and number & (number - 1) == 0})
        return not _BOOKKEEPING.search(name) and bool((value ^ change.new["value"]) & known)
    return True


def _member_breaks(change: Change, target: str, sides: Sides) -> bool:
    assert change.old is not None
    name, new_name = change.old["name"], (change.new or change.old)["name"]
    old, new = sides.places(change, target)
    if (before := old.get(name)) is None:
        return False
    after = new.get(new_name)
    if change.verb == "resized" and after and (before.member.is_container or before.member.holds in sides.old.records):
        # What it holds is judged on its own; but in an array, all later elements move.
        return "[" in before.member.type
    if after is None:
        # An arm of a union may go, if another arm of the same union stays and holds the same.
        record, parent = sides.records(change)[0], before.member.parent
        is_arm = record.is_union if parent < 0 else record.members[parent].is_union
        arms = (each.name for each in record.members if is_arm and each.parent == parent and not each.is_filler)
        kept = [new[arm] for arm in arms if arm in new]
        return not (kept and _are_among(_leaves(old, name, sides.old), kept, sides))
    if before.member.is_container and after.member.is_container:
        return "[" in before.member.type + after.member.type and before.size != after.size
    is_other_array = "[" in before.member.type and before.size != after.size
    return is_other_array or not _are_among(_leaves(old, name, sides.old), _leaves(new, new_name, sides.new), sides)


def _leaves(members: dict[str, Place], name: str, snapshot: Snapshot) -> list[Place]:
    """The plain values that a member comes to."""

    def is_whole(member: Member) -> bool:
        return member.is_container or member.holds in snapshot.records

    if not is_whole(members[name].member):
        return [members[name]]
    inside = (place for path, place in members.items() if path.startswith(name + "."))
    return [place for place in inside if not (is_whole(place.member) or place.member.is_filler)]


def _are_among(wanted: list[Place], found: list[Place], sides: Sides) -> bool:
    by_offset: dict[int, list[Place]] = {}
    for place in found:
        by_offset.setdefault(place.offset, []).append(place)
    return all(any(_is_same(leaf, place, sides) for place in by_offset.get(leaf.offset, ())) for leaf in wanted)


def _is_same(before: Place, after: Place, sides: Sides) -> bool:
    """The same bits, read the same way. Signedness aside, one integer is as good as another."""
    old, new = before.member, after.member
    if (before.offset, before.size) != (after.offset, after.size):
        return False
    if any((old.scalar == kind) != (new.scalar == kind) for kind in ("float", "pointer")):
        return False
    if old.type.partition("[")[2] != new.type.partition("[")[2] and "[" in old.type and "[" in new.type:
        return representation(old.type.partition("[")[0], sides.old) == representation(
            new.type.partition("[")[0], sides.new
        )
    was, now = sides.old.enums.get(old.holds), sides.new.enums.get(new.holds)
    if was and now and not sides.types.same(was.name, now.name):
        return list(sides.real_values(was).values()) == list(now.numbers[: len(sides.real_values(was))])
    return True
