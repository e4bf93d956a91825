"""Turns edits into changes."""

from collections.abc import Collection, Iterator, Sequence

from ..change import Change, Verb
from ..declarations import (
    Enum,
    Function,
    Index,
    Intrinsic,
    Key,
    Opcode,
    Record,
    Typedef,
    Unread,
    Variable,
)
from ..renames import Renames, TypeNames
from ..snapshot import Edit
from .causes import nested
from .enumerators import enum_changes
from .pairs import paired
from .records import record_changes
from .wording import Declared, facts_of, function_difference, intrinsic_difference, noun_of, opcode_difference, outline


def describe(edits: Sequence[Edit], renames: Renames, unread: Collection[Unread] = ()) -> tuple[Change, ...]:
    """A name that is in doubt, through the edits or through `unread`, is neither added nor removed."""
    doubts = [*unread, *(side for edit in edits for side in edit if isinstance(side, Unread))]
    types = TypeNames(renames)
    changes: list[Change] = []
    entities: dict[Key, Declared] = {}
    for old, new in paired(edits, renames):
        if isinstance(old, Declared) and isinstance(new, Declared):
            changes += _differences(old, new, renames, types)
        elif isinstance(only := old or new, Declared):
            is_foreign = isinstance(only, Record | Enum) and only.foreign
            if not is_foreign and not any(not each.names or only.name in each.names for each in doubts):
                verb = "added" if new else "removed"
                detail = f": {outline(only)}" if new else ""
                changes.append(
                    _whole(verb, None if new else only, only if new else None, f"{noun_of(only)} {verb}{detail}")
                )
        if isinstance(either := new or old, Declared):
            entities[either.kind, either.name] = either
    return nested(changes, entities, types)


def _whole(verb: Verb, old: Declared | None, new: Declared | None, summary: str) -> Change:
    entity = new or old
    assert entity is not None
    before, after = old and facts_of(old), new and facts_of(new)
    former = old.name if old and verb == "renamed" else ""
    return Change(noun_of(entity), verb, entity.name, (entity.kind, entity.name), before, after, summary, former=former)


def _differences(old: Declared, new: Declared, renames: Renames, types: TypeNames) -> Iterator[Change]:
    if old.name != new.name and not (old.name.startswith("<") and new.name.startswith("<")):
        yield _whole("renamed", old, new, f"renamed from {old.name}")
    elif isinstance(old, Record | Enum) and isinstance(new, Record | Enum) and old.tag != new.tag:
        yield _whole("changed" if old.tag else "respelt", old, new, f"tag {old.tag or 'none'} to {new.tag or 'none'}")
    became = f"{outline(old)} became {outline(new)}"
    match old, new:
        case Record(), Record():
            if old.is_union != new.is_union:
                yield _whole("changed", old, new, became)
            yield from record_changes(old, new, renames, types)
        case Enum(), Enum():
            yield from enum_changes(old, new, renames)
        case Intrinsic(), Intrinsic():
            if difference := intrinsic_difference(old, new, renames):
                yield _whole("changed", old, new, difference)
        case Opcode(), Opcode():
            if difference := opcode_difference(old, new):
                yield _whole("changed", old, new, difference)
        case (Function(), Function()) | (Typedef(), Typedef()) | (Variable(), Variable()) | (Index(), Index()):
            before, after = _spellings(old), _spellings(new)
            if len(before) != len(after) or not all(map(types.same, before, after)):
                if isinstance(old, Function) and isinstance(new, Function):
                    became = function_difference(old, new, types) or became
                yield _whole("changed", old, new, became)
            elif before != after and old.name == new.name:
                yield _whole("respelt", old, new, became)
        case _ if old.kind != new.kind:
            yield _whole("changed", old, new, f"was a {old.kind}, is a {new.kind}: {outline(new)}")
        case _ if outline(old) != outline(new):
            yield _whole("changed", old, new, became)
        case _:
            pass


def _spellings(entity: Function | Typedef | Variable | Index) -> tuple[str, ...]:
    if isinstance(entity, Function):
        return (entity.returns, *entity.parameters, *["..."] * entity.variadic)
    return (entity.type, str(entity.words)) if isinstance(entity, Index) else (entity.type,)
