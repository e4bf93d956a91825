"""Do the bytes that the old version wrote mean the same to the new one, as far as declarations decide it?"""

from ...model import Change, Index, Intrinsic, Key, Opcode, Snapshot
from ...model.checks import Checks
from .conversions import representation
from .layout import breaks_layout
from .scope import contents, matching_types
from .sides import Sides


def written(snapshot: Snapshot, checks: Checks) -> set[Key]:
    """The declarations that give serialized bytes their meaning."""
    roots = matching_types(snapshot, (*checks.serialized_records, *checks.serialized_words, *checks.serialized_enums))
    if roots:
        roots |= matching_types(snapshot, [index.type_name for index in snapshot.indices.values()])
        roots |= {(kind, name) for kind in ("opcode", "intrinsic", "index") for name in snapshot.table(kind)}
    found = contents(snapshot, roots)
    for field, binding in (checks.field_enums | checks.mask_enums).items():
        if ("record", field.partition(".")[0]) in found:
            enums = (binding,) if isinstance(binding, str) else binding.enums
            found.update(("enum", name) for name in enums if name in snapshot.enums)
    return found


def breaks_serialized(change: Change, sides: Sides) -> tuple[str, ...]:
    """For a change of something that is written."""
    if change.kind == "enum-resized" or change.noun == "typedef":
        return ()  # A value is written in a field, and that shows in the field's record.
    if change.noun not in ("opcode", "intrinsic", "index"):
        return breaks_layout(change, sides)
    return sides.targets if change.verb in ("changed", "removed") and _entry_breaks(change, sides) else ()


def _entry_breaks(change: Change, sides: Sides) -> bool:
    match sides.before(change), sides.after(change):
        case Opcode() as old, Opcode() as new:
            return (old.input_sizes, old.output_size) != (new.input_sizes, new.output_size)
        case Intrinsic() as old, Intrinsic() as new:
            slots = zip(old.indices, new.indices, strict=False)
            in_order = all(was.startswith("<") or was == sides.old_name(("index", now)) for was, now in slots)
            is_same_shape = (old.sources, old.destination, len(old.indices)) == (
                new.sources,
                new.destination,
                len(new.indices),
            )
            return not (in_order and is_same_shape)
        case Index() as old, Index() as new:
            is_record = old.type_name in sides.old.records or new.type_name in sides.new.records
            are_enums = old.type_name in sides.old.enums and new.type_name in sides.new.enums
            is_other_type = (is_record or are_enums) and not sides.types.same(old.type, new.type)
            return old.words != new.words or is_other_type or _is_float(old, sides.old) != _is_float(new, sides.new)
        case _:
            return True


def _is_float(index: Index, snapshot: Snapshot) -> bool:
    return (representation(index.type, snapshot) or (False, 0))[0]


def doubt(change: Change, sides: Sides) -> str:
    """Why a change that moves no bit may still give the bits another meaning."""
    from ...model.diffing.names import are_kindred

    old, new = change.old or {}, change.new or {}
    if change.kind == "opcode-changed" and any(old[key] != new[key] for key in ("input_types", "output_type")):
        return f"opcode {change.subject} takes or gives other types"
    if change.kind == "member-renamed" and not sides.is_filler(change):
        was, now = (side["name"].rpartition(".")[2] for side in (old, new))
        if was != now and not are_kindred(was, now):
            return f"{change.subject} has the place of {was}, and perhaps another meaning"
    return ""


def code_changes(old: Snapshot, new: Snapshot) -> list[str]:
    """The serializers whose code differs by more than comments, spacing or the file's place."""
    before, after = ({each.code_digest: each.name for each in s.files.values() if each.code_digest} for s in (old, new))
    differing = [name for digest, name in after.items() if digest not in before]
    differing = differing or [name for digest, name in before.items() if digest not in after]
    return [f"the code of {name} changed, and the writer's logic is not modelled" for name in differing]
