"""Turns edits into changes: one for each cause, with all that follows from it hung below."""

import re
from collections.abc import Collection, Iterator, Sequence

from ..change import Change, Verb
from ..declarations import (
    Enum,
    Function,
    Index,
    Intrinsic,
    Key,
    Macro,
    Opcode,
    Record,
    Typedef,
    Unread,
    Variable,
)
from ..renames import Renames, TypeNames
from ..snapshot import Edit
from .enumerators import enum_changes
from .pairs import paired
from .records import record_changes
from .wording import Declared, facts_of, intrinsic_difference, noun_of, outline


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
    return _Causes(changes, entities, types).nest()


def _whole(verb: Verb, old: Declared | None, new: Declared | None, summary: str) -> Change:
    entity = new or old
    assert entity is not None
    before, after = old and facts_of(old), new and facts_of(new)
    former = old.name if old and verb == "renamed" else ""
    return Change(noun_of(entity), verb, entity.name, (entity.kind, entity.name), before, after, summary, former=former)


def _differences(old: Declared, new: Declared, renames: Renames, types: TypeNames) -> Iterator[Change]:
    if old.name != new.name and not (old.name.startswith("<") and new.name.startswith("<")):
        yield _whole("renamed", old, new, f"renamed from {old.name}")
    if isinstance(old, Record | Enum) and isinstance(new, Record | Enum) and old.name == new.name:
        if old.tag != new.tag:
            yield _whole(
                "changed" if old.tag else "respelt",
                old,
                new,
                f"tag {old.tag or 'none'} to {new.tag or 'none'}",
            )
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
        case (Function(), Function()) | (Typedef(), Typedef()) | (Variable(), Variable()) | (Index(), Index()):
            before, after = _spellings(old), _spellings(new)
            if len(before) != len(after) or not all(map(types.same, before, after)):
                yield _whole("changed", old, new, became)
            elif before != after:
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


class _Causes:
    """Finds, for each change, another in the same step that it only follows from."""

    def __init__(self, changes: list[Change], entities: dict[Key, Declared], types: TypeNames) -> None:
        self.changes, self.entities, self.types = changes, entities, types
        self.by_owner: dict[tuple[str, str], list[int]] = {}
        self.by_enumerator: dict[str, int] = {}
        self.by_bounds: dict[tuple[object, object], int] = {}
        for at, change in enumerate(changes):
            self.by_owner.setdefault(change.owner, []).append(at)
            if isinstance(entity := entities[change.owner], Opcode | Intrinsic | Index):
                self.by_enumerator.setdefault(entity.enumerator, at)
            for each in change.walk() if change.owner[0] in ("macro", "enum") else ():
                if each.old and each.new and each.old.get("value") != each.new.get("value"):
                    self.by_bounds.setdefault((each.old.get("value"), each.new.get("value")), at)

    def nest(self) -> tuple[Change, ...]:
        followers: dict[int | None, list[int]] = {}
        for at, change in enumerate(self.changes):
            cause = self._cause(change)
            followers.setdefault(None if cause == at else cause, []).append(at)

        def built(at: int) -> Change:
            return self.changes[at].causing(*map(built, followers.get(at, ())))

        return tuple(map(built, followers.get(None, ())))

    def _first(self, name: str, kinds: Sequence[str], verbs: Collection[str] = ()) -> int | None:
        found = (at for kind in kinds for at in self.by_owner.get((kind, name), ()))
        return next((at for at in found if not verbs or self.changes[at].verb in verbs), None)

    def _cause(self, change: Change) -> int | None:
        entity = self.entities[change.owner]
        old, new = change.old or {}, change.new or {}
        if change.verb == "respelt" and (
            renamed := self.types.first_renamed(old.get("signature") or old.get("type", ""))
        ):
            return self._first(renamed, ("record", "enum", "typedef"), ("renamed",))
        if isinstance(entity, Function | Macro) and entity.origin:
            kind, _, name = entity.origin.partition(" ")
            return self._first(name, (kind,))
        if isinstance(entity, Typedef):
            return self._first(entity.name, ("record", "enum"), (change.verb,))
        if change.kind == "enum-renumbered" and isinstance(first := next(iter(old.values()), None), int):
            # An enum that counts on from the end of another follows it.
            cause = self.by_bounds.get((first, next(iter(new.values()))))
            return cause if cause is not None and self.changes[cause].kind != "enum-renumbered" else None
        if change.noun in ("enumerator", "flag") and change.verb != "renumbered":
            return self.by_enumerator.get((new or old)["name"])
        if isinstance(entity, Record) and change.kind == "record-resized":
            grown = {each.subject.partition(".")[2] for each in change.consequences if each.verb == "resized"}
            held = (member.holds for member in entity.members if member.name in grown)
            return next((at for name in held if (at := self._resizer(name)) is not None), None)
        if change.kind == "member-changed" and old["type"].partition("[")[0] == new["type"].partition("[")[0]:
            bounds = zip(re.findall(r"\[(\d+)]", old["type"]), re.findall(r"\[(\d+)]", new["type"]), strict=False)
            return next((self.by_bounds.get((int(a), int(b))) for a, b in bounds if a != b), None)
        return None

    def _resizer(self, name: str) -> int | None:
        """The change that gave this record or enum another size."""
        found = (at for kind in ("record", "enum") for at in self.by_owner.get((kind, name), ()))
        return next((at for at in found if any(each.verb == "resized" for each in self.changes[at].walk())), None)
