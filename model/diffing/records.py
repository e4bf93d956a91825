"""Says what happened to a record's members, with the shifts hung on their causes."""

from collections.abc import Iterable
from typing import Any

from ..change import Change, Verb
from ..declarations import Layout, Record
from ..renames import Renames, TypeNames
from .names import reordered


def record_facts(record: Record) -> dict[str, Any]:
    return {"name": record.name, "sizes": {target: layout.size for target, layout in record.layouts.items()}}


def member_facts(record: Record, at: int) -> dict[str, Any]:
    member = record.members[at]
    offsets = {target: lay.offsets[at] for target, lay in record.layouts.items() if lay.offsets[at] >= 0}
    return {"name": member.name, "type": member.type, "bit_width": member.width, "bit_offsets": offsets}


def matching_members(old: Record, new: Record, renames: Renames) -> dict[int, int]:
    """The new position of each named member that is still there, by its old position."""
    places = {member.name: at for at, member in enumerate(new.members) if not member.is_anonymous}
    kept = {at: places.pop(member.name) for at, member in enumerate(old.members) if member.name in places}
    for at, member in enumerate(old.members) if renames and places else ():
        name = renames.get(("member", f"{old.name}.{member.name}"), "").partition(".")[2]
        if at not in kept and name in places:
            kept[at] = places.pop(name)
    return dict(sorted(kept.items()))


def record_changes(old: Record, new: Record, renames: Renames, types: TypeNames) -> list[Change]:
    """With no cause inside the record, its shifts and its new size come as one `record-resized`."""
    return _Comparison(old, new, renames, types).changes()


class _Comparison:
    def __init__(self, old: Record, new: Record, renames: Renames, types: TypeNames) -> None:
        self.old, self.new, self.types = old, new, types
        self.kept = matching_members(old, new, renames)
        self.layouts = [(t, old.layouts[t], layout) for t, layout in new.layouts.items() if t in old.layouts]
        self.causes: list[tuple[float, Change]] = []
        """Each with its place among the new members."""
        self.fillers: list[tuple[float, Change]] = []
        self.harmless: list[Change] = []

    def changes(self) -> list[Change]:
        self._compare_kept()
        self._find_removed()
        self._find_added()
        causes = sorted(self.causes or self.fillers, key=lambda each: each[0])
        effects = [*(self.fillers if self.causes else ()), *self._shifts({c.subject for _, c in causes})]
        resized = self._resized()
        if not causes:
            if effects and not resized:
                targets = tuple(dict.fromkeys(target for _, each in effects for target in each.targets))
                resized = self._of_record("resized", "laid out anew, in the same size", targets)
            return [*self.harmless, *([resized.causing(*(each for _, each in effects))] if resized else [])]
        followers: list[list[Change]] = [[] for _ in causes]
        for place, effect in effects:
            followers[max(sum(at <= place for at, _ in causes) - 1, 0)].append(effect)
        followers[-1] += [resized] if resized else []
        return [
            *(cause.causing(*each) for (_, cause), each in zip(causes, followers, strict=True)),
            *self.harmless,
        ]

    def _of_record(self, verb: Verb, summary: str, targets: tuple[str, ...]) -> Change:
        old, new = record_facts(self.old), record_facts(self.new)
        return Change("record", verb, self.new.name, ("record", self.new.name), old, new, summary, (), targets)

    def _of_member(self, verb: Verb, was: int | None, now: int | None, summary: str, **more: Any) -> Change:
        old = None if was is None else member_facts(self.old, was)
        new = None if now is None else member_facts(self.new, now)
        subject = f"{self.new.name}.{(new or old or {})['name']}"
        return Change("member", verb, subject, ("record", self.new.name), old, new, summary, **more)

    def _compare_kept(self) -> None:
        old, new = self.old.members, self.new.members
        order = list(self.kept.values())
        jumped = reordered(order, sorted(order))
        for was, now in self.kept.items():
            before, after = old[was], new[now]
            if before == after and now not in jumped:
                continue
            is_inside_renamed = before.leaf == after.leaf and self.kept.get(before.parent) == after.parent
            if before.name != after.name:
                former = f"{self.old.name}.{before.name}"
                renamed = self._of_member("renamed", was, now, f"renamed from {before.name}", former=former)
                self._note_rename(renamed, is_inside_renamed)
            if before.width != after.width or not self.types.same(before.type, after.type):
                change = self._of_member("changed", was, now, f"{before.declaration} became {after.declaration}")
                (self.fillers if before.is_filler and after.is_filler else self.causes).append((now, change))
            elif (before.scalar == "float") != (after.scalar == "float"):
                self.causes.append((now, self._of_member("changed", was, now, f"{after.type} is another kind of type")))
            elif before.attributed != after.attributed and self._moves_on(was, now):
                self.causes.append((now, self._of_member("changed", was, now, "its attributes changed")))
            elif now in jumped and (moved := self._moved(was, now)):
                self.causes.append((now, moved))
            elif before.type != after.type:
                self.harmless.append(self._of_member("respelt", was, now, f"{before.type} is now {after.type}"))

    def _note_rename(self, renamed: Change, follows_container: bool) -> None:
        if follows_container and self.harmless:
            self.harmless[-1] = self.harmless[-1].causing(renamed)
        else:
            self.harmless.append(renamed)

    def _find_removed(self) -> None:
        place = -0.5
        gone: set[int] = set()
        for was, member in enumerate(self.old.members):
            if was in self.kept:
                place = self.kept[was] + 0.5
            elif not member.is_anonymous:
                gone.add(was)
                if not _lies_in(self.old, was, gone):
                    change = self._of_member("removed", was, None, f"{member.declaration} removed")
                    (self.fillers if member.is_filler else self.causes).append((place, change))

    def _find_added(self) -> None:
        come = set(range(len(self.new.members))).difference(self.kept.values())
        come = {now for now in come if not self.new.members[now].is_anonymous}
        for now in sorted(come):
            member = self.new.members[now]
            if _lies_in(self.new, now, come):
                continue
            if member.is_filler:
                self.fillers.append((now, self._of_member("added", None, now, f"{member.declaration} added")))
            elif (pad := self._carved_from(now)) is not None:
                left = self.layouts[0][2].sizes[self.kept[pad]] if pad in self.kept else 0
                bits = f"{self.layouts[0][1].sizes[pad]} to {left}"
                name = member.declaration if member.width is None else f"{member.leaf}:{member.width}"
                summary = f"{name} carved from {self.old.members[pad].leaf} ({bits})"
                self.causes.append((now, self._of_member("carved", None, now, summary)))
            else:
                self.causes.append((now, self._of_member("added", None, now, f"{member.declaration} added")))

    def _carved_from(self, now: int) -> int | None:
        """The old filler that gave up the bits where this member lies, on the first target."""
        if not self.layouts:
            return None
        _, old, new = self.layouts[0]
        start, end = new.offsets[now], new.offsets[now] + new.sizes[now]
        for was, member in enumerate(self.old.members):
            if old.offsets[was] <= start and end <= old.offsets[was] + old.sizes[was] and member.is_filler:
                has_shrunk = was not in self.kept or new.sizes[self.kept[was]] < old.sizes[was]
                if has_shrunk and member.name.rpartition(".")[0] == self.new.members[now].name.rpartition(".")[0]:
                    return was
        return None

    def _moves_on(self, was: int, now: int) -> tuple[str, ...]:
        return tuple([target for target, old, new in self.layouts if old.offsets[was] != new.offsets[now]])

    def _moved(self, was: int, now: int) -> Change | None:
        targets = self._moves_on(was, now)
        if not targets:
            return None
        start, end = self.old.layouts[targets[0]].offsets[was], self.new.layouts[targets[0]].offsets[now]
        in_bytes = self.new.members[now].width is None and start % 8 == end % 8 == 0
        summary = f"moved from byte {start // 8} to {end // 8}" if in_bytes else f"moved from bit {start} to {end}"
        return self._of_member("moved", was, now, summary, targets=targets)

    def _shifts(self, explained: set[str]) -> list[tuple[float, Change]]:
        """The kept members that lie elsewhere, or have another size though their type reads the same."""
        found: list[tuple[float, Change]] = []
        old_numbers, new_numbers = (
            _numbers(old for _, old, _ in self.layouts),
            _numbers(new for _, _, new in self.layouts),
        )
        for was, now in self.kept.items() if self.layouts else ():
            if old_numbers[was] == new_numbers[now]:
                continue
            before, after = self.old.members[was], self.new.members[now]
            moved = self._moved(was, now)
            if (
                moved
                and not after.is_filler
                and not (moved.subject in explained and before.type == after.type and before.width == after.width)
            ):
                found.append((now, moved))
            grown = tuple([target for target, old, new in self.layouts if old.sizes[was] != new.sizes[now]])
            if grown and before.width == after.width and self.types.same(before.type, after.type):
                old, new = self.old.layouts[grown[0]].sizes[was], self.new.layouts[grown[0]].sizes[now]
                summary = f"takes {new // 8} bytes, not {old // 8}"
                found.append((now, self._of_member("resized", was, now, summary, targets=grown)))
        return found

    def _resized(self) -> Change | None:
        differing = [(t, old, new) for t, old, new in self.layouts if (old.size, old.align) != (new.size, new.align)]
        if not differing:
            return None
        _, old, new = differing[0]
        summary = f"size {old.size} to {new.size}" if old.size != new.size else f"alignment {old.align} to {new.align}"
        return self._of_record("resized", summary, tuple(target for target, _, _ in differing))


def _numbers(layouts: Iterable[Layout]) -> list[tuple[int, ...]]:
    """Each member's offsets and sizes on all targets."""
    return list(zip(*(row for layout in layouts for row in (layout.offsets, layout.sizes)), strict=True))


def _lies_in(record: Record, at: int, containers: set[int]) -> bool:
    while (at := record.members[at].parent) >= 0:
        if at in containers:
            return True
    return False
