"""Does code written for the old version compile with the new one?

As in current compilers, an implicit declaration, an incompatible pointer and a pointer taken for an integer are errors.
"""

from ...model import Change, Entity, Enum, Function, Intrinsic, Macro, Record, Snapshot, Typedef, Variable
from .conversions import converts, unqualified
from .sides import Sides


def breaks_source(change: Change, sides: Sides) -> tuple[str, ...]:
    if change.verb not in ("removed", "renamed", "changed"):
        return ()
    return sides.targets if _breaks(change, sides) else ()


def _breaks(change: Change, sides: Sides) -> bool:
    assert change.old is not None
    name = change.old["name"]
    if change.noun == "member":
        return _member_breaks(change, name, sides)
    if change.noun in ("enumerator", "flag"):
        return not _is_declared(name, sides.new)
    before, after = sides.before(change) or sides.old.functions.get(name) or sides.old.macros[name], sides.after(change)
    if change.verb == "changed":
        return after is not None and _use_breaks(before, after, sides)
    if isinstance(before, Record | Enum):
        return _type_is_lost(before, sides)
    return not _is_declared(getattr(before, "enumerator", name), sides.new)


def _is_declared(name: str, snapshot: Snapshot) -> bool:
    """An old name may live on as a macro, a typedef or an enumerator elsewhere."""
    tables = (snapshot.macros, snapshot.functions, snapshot.typedefs, snapshot.variables, snapshot.enumerators)
    return any(name in table for table in tables)


def _type_is_lost(before: Record | Enum, sides: Sides) -> bool:
    new = sides.new
    if before.tag and before.tag not in sides.new_tags and before.tag not in new.macros:
        return True
    if before.name in sides.old.typedefs and not _is_declared(before.name, new):
        return True
    if isinstance(before, Enum):
        return before.name.startswith("<") and not all(_is_declared(name, new) for name in before.names)
    # The name is still there, but if it is now opaque, its members are not.
    heir = new.typedefs.get(before.name)
    return heir is not None and heir.type.rpartition(" ")[2] in (before.tag, before.name)


def _member_breaks(change: Change, name: str, sides: Sides) -> bool:
    old, new = sides.records(change)
    before = next(member for member in old.members if member.name == name)
    if before.is_filler:
        return False
    path = change.new["name"] if change.new and change.verb == "changed" else name
    after = next((found.member for t in new.layouts if (found := sides.places(change, t)[1].get(path))), None)
    if after is None:
        return not (change.verb == "renamed" and name in sides.new.macros)
    if before.is_container or after.is_container:
        # Their members are changes of their own.
        return before.type.count("[") != after.type.count("[") or not (
            (before.is_container or before.holds) and (after.is_container or after.holds)
        )
    (was, *old_bounds), (now, *new_bounds) = before.type.split("["), after.type.split("[")
    if bool(old_bounds) != bool(new_bounds):
        return not (old_bounds and unqualified(now) == f"{unqualified(was)} *")
    if before.holds in sides.old.records and after.holds in sides.new.records and not sides.types.same(was, now):
        return not converts(was, now, sides)
    is_frozen = now.startswith("const ") and not was.startswith("const ") and "*" not in now
    is_assignable = converts(was, now, sides) and converts(was, now, sides, is_result=True)
    return len(old_bounds) != len(new_bounds) or is_frozen or not is_assignable


def _use_breaks(before: Entity, after: Entity, sides: Sides) -> bool:
    match before, after:
        case Function(), Function():
            takes = zip(before.parameters, after.parameters, strict=False)
            gives = before.returns == "void" or converts(before.returns, after.returns, sides, is_result=True)
            return not (gives and _takes_as_many(before, after) and all(converts(*pair, sides) for pair in takes))
        case (Function() | Macro(), Function() | Macro()):
            return not _takes_as_many(before, after)
        case (Record(), Record()) | (Enum(), Enum()):
            is_other_keyword = (
                isinstance(before, Record) and isinstance(after, Record) and before.is_union != after.is_union
            )
            return bool(before.tag) and (before.tag != after.tag or is_other_keyword)
        case Typedef(), Typedef():
            # Code names the typedef, and follows it; but the functions that it passes as callbacks do not.
            was, now = before.type.partition("[")[0], after.type.partition("[")[0]
            return "(" in was + now or not (converts(was, now, sides) or _names_record(now, sides.new))
        case Variable(), Variable():
            return not converts(before.type, after.type, sides, is_result=True)
        case Intrinsic(), Intrinsic():
            return _has_builder(before, sides.old) and _builder_breaks(before, after, sides)
        case _:
            return False


def argument_counts(entity: Function | Macro) -> range | None:
    """How many arguments a call may have; None for a macro that only stands for something else."""
    least = len(entity.parameters) if isinstance(entity, Function) else entity.arity
    return None if least is None else range(least, 128 if entity.variadic else least + 1)


def _takes_as_many(before: Function | Macro, after: Function | Macro) -> bool:
    was, now = argument_counts(before), argument_counts(after)
    if was is None or now is None:
        return now is None and (was is None or (isinstance(after, Macro) and bool(after.alias)))
    return was[0] in now and was[-1] in now


def _names_record(spelling: str, snapshot: Snapshot) -> bool:
    return spelling.rpartition(" ")[2] in snapshot.records


def _has_builder(intrinsic: Intrinsic, snapshot: Snapshot) -> bool:
    origin = f"intrinsic {intrinsic.name}"
    return any(each.origin == origin for each in snapshot.macros.values())


def _builder_breaks(before: Intrinsic, after: Intrinsic, sides: Sides) -> bool:
    """A builder takes the sources in order and the indices by name, and returns the destination."""
    indices = {sides.old_name(("index", name)) for name in after.indices}
    loses_result = before.destination is not None and after.destination is None
    return len(before.sources) != len(after.sources) or loses_result or not indices.issuperset(before.indices)
