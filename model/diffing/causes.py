"""Leaves one change for each cause, with all that follows from it hung below."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from ..change import Change
from ..declarations import Function, Index, Intrinsic, Key, Macro, Opcode, Record, Typedef
from ..renames import TypeNames
from .wording import Declared

_TAGGED = re.compile(r"\b(?:struct|union|enum) (\w+)")


def nested(changes: list[Change], entities: dict[Key, Declared], types: TypeNames) -> tuple[Change, ...]:
    return _Causes(changes, entities, types).nest()


def _last_word(name: str) -> str:
    return name.rpartition("_")[2].rstrip("0123456789")


def _shifts(change: Change) -> Iterator[tuple[str, int, int]]:
    """What a renumbering does to macros that are named after its values, such as `SLOT_BIT_X` after `SLOT_X`."""
    if change.verb == "renumbered" and change.old and change.new:
        old, new = change.old, change.new
        moves = zip(new, old.values(), new.values(), strict=True)
        for name, was, now in moves if change.noun == "enum" else [(new["name"], old["value"], new["value"])]:
            yield _last_word(name), was, now
            if now is not None and 0 <= min(was, now) <= max(was, now) < 64:
                yield _last_word(name), 1 << was, 1 << now


class _Causes:
    """Finds, for each change, another in the same step that it only follows from."""

    def __init__(self, changes: list[Change], entities: dict[Key, Declared], types: TypeNames) -> None:
        self.changes, self.entities, self.types = changes, entities, types
        self.by_owner: dict[tuple[str, str], list[int]] = {}
        self.by_enumerator: dict[str, int] = {}
        self.by_bounds: dict[tuple[object, object], int] = {}
        self.by_shift: dict[tuple[str, object, object], int] = {}
        has_macros = any(change.kind == "macro-changed" for change in changes)
        for at, change in enumerate(changes):
            self.by_owner.setdefault(change.owner, []).append(at)
            if isinstance(entity := entities[change.owner], Opcode | Intrinsic | Index):
                self.by_enumerator.setdefault(entity.enumerator, at)
            for each in change.walk() if change.owner[0] in ("macro", "enum") else ():
                if each.old and each.new and each.old.get("value") != each.new.get("value"):
                    self.by_bounds.setdefault((each.old.get("value"), each.new.get("value")), at)
                if has_macros and change.owner[0] == "enum":
                    self.by_shift.update((shift, at) for shift in _shifts(each))

    def nest(self) -> tuple[Change, ...]:
        followers: dict[int | None, list[int]] = {}
        causes: dict[int, int | None] = {}
        for at, change in enumerate(self.changes):
            cause = root = self._cause(change)
            while root is not None and root != at:
                root = causes.get(root)
            # Changes that seem to cause each other would otherwise all be lost.
            causes[at] = None if root == at else cause
            followers.setdefault(causes[at], []).append(at)

        def built(at: int) -> Change:
            return self.changes[at].causing(*map(built, followers.get(at, ())))

        return tuple(map(built, followers.get(None, ())))

    def _first(self, name: str, kinds: Sequence[str], verbs: Collection[str] = ()) -> int | None:
        found = (at for kind in kinds for at in self.by_owner.get((kind, name), ()))
        return next((at for at in found if not verbs or self.changes[at].verb in verbs), None)

    def _cause(self, change: Change) -> int | None:
        entity = self.entities[change.owner]
        old, new = change.old or {}, change.new or {}
        if change.verb == "respelt" and (cause := self._respeller(old, new)) is not None:
            return cause
        if isinstance(entity, Function | Macro) and entity.origin:
            kind, _, name = entity.origin.partition(" ")
            comes_or_goes = change.verb in ("added", "removed")
            return self._first(name, (kind,), (change.verb, "renamed") if comes_or_goes else ())
        if isinstance(entity, Macro) and change.verb == "changed":
            return self.by_shift.get((_last_word(entity.name), old.get("value"), new.get("value")))
        if isinstance(entity, Typedef) and change.verb != "changed":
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
        is_retyped = change.kind in ("member-changed", "typedef-changed")
        if is_retyped and old["type"].partition("[")[0] == new["type"].partition("[")[0]:
            bounds = zip(re.findall(r"\[(\d+)]", old["type"]), re.findall(r"\[(\d+)]", new["type"]), strict=False)
            return next((self.by_bounds.get((int(a), int(b))) for a, b in bounds if a != b), None)
        return None

    def _respeller(self, old: dict[str, Any], new: dict[str, Any]) -> int | None:
        """The rename, or the new typedef, that a type's other spelling comes from."""
        before, after = (side.get("signature") or side.get("type", "") for side in (old, new))
        if renamed := self.types.first_renamed(before):
            return self._first(renamed, ("record", "enum", "typedef"), ("renamed",))
        bare = (name for name in _TAGGED.findall(before) if name not in _TAGGED.findall(after))
        return next((at for name in bare if (at := self._first(name, ("typedef",), ("added",))) is not None), None)

    def _resizer(self, name: str) -> int | None:
        """The change that gave this record or enum another size."""
        found = (at for kind in ("record", "enum") for at in self.by_owner.get((kind, name), ()))
        return next((at for at in found if any(each.verb == "resized" for each in self.changes[at].walk())), None)
