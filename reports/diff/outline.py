"""Orders changes for a reader: what breaks, what is new, and the rest; by topic; like with like on one line."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from typing import NamedTuple

from ...model import Change, Member, Record
from ...replay.compat import CONTRACTS, Contract
from ...replay.compat.comparison import Comparison
from ..diagram import before_and_after, is_packed_word
from ..text import counted, target_names
from .items import Code, Item, Phrase, listed

BREAKS, NEW, OTHER = "What breaks", "What is new", "Other changes"
TOPICS = {
    "record": "Layouts", "member": "Layouts", "flag": "Flags", "enum": "Enums", "enumerator": "Enums",
    "pass": "Passes", "intrinsic": "Intrinsics", "index": "Intrinsics", "opcode": "Opcodes", "function": "Functions",
    "macro": "Macros", "typedef": "Typedefs and variables", "variable": "Typedefs and variables",
}  # fmt: skip
_TABLES = ("opcode", "intrinsic", "index")
_SPELT_OUT = 6
_WORD_BYTES = 8


class Topic(NamedTuple):
    title: str
    items: list[Item]


class Section(NamedTuple):
    title: str
    topics: list[Topic]


class _Line(NamedTuple):
    """A change that the reader is told of by name."""

    change: Change
    breaks: tuple[Contract, ...]


def outline(comparison: Comparison, changes: Iterable[Change]) -> list[Section]:
    return _Outliner(comparison).sections(changes)


def is_shift(change: Change) -> bool:
    return change.kind in ("member-moved", "member-resized", "record-resized")


def _goes_without_saying(consequence: Change, cause: Change) -> bool:
    """Generated names, a type's typedef, other spellings, a shrunk pad and a grown count."""
    if cause.noun in _TABLES:
        return consequence.kind not in ("enum-renumbered", "enum-resized") and consequence.noun != "member"
    is_twin = consequence.noun == "typedef" and consequence.subject == cause.subject
    is_filler = consequence.noun == "member" and Member(consequence.subject, "").is_filler
    return is_twin or is_filler or consequence.verb == "respelt"


class _Outliner:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.compatibility = comparison, comparison.compatibility
        self.lines: list[_Line] = []
        self.shifts: dict[str, list[_Line]] = {}

    def sections(self, changes: Iterable[Change]) -> list[Section]:
        for change in changes:
            self._take(change, is_cause=True)
        groups: dict[tuple[object, ...], list[_Line]] = {}
        for line in self.lines:
            groups.setdefault(_likeness(line), []).append(line)
        items = [*sorted(map(self._item, groups.values()), key=_rank), *starmap(self._shift_item, self.shifts.items())]
        items.sort(key=lambda item: _rank(item)[0])
        found = {title: {topic: list[Item]() for topic in TOPICS.values()} for title in (BREAKS, NEW, OTHER)}
        for item in self._with_diagrams(items):
            first = item.changes[0]
            section = BREAKS if item.breaks else NEW if first.verb in ("added", "carved") else OTHER
            found[section][TOPICS[first.noun]].append(item)
        sections = (Section(title, [Topic(*t) for t in topics.items() if t[1]]) for title, topics in found.items())
        return [section for section in sections if section.topics]

    def _take(self, change: Change, *, is_cause: bool) -> None:
        breaks = set(self.compatibility.broken_by(change, alone=True))
        if is_shift(change) and not (is_cause and change.noun == "member"):
            self.shifts.setdefault(change.owner[1], []).append(_Line(change, tuple(breaks)))
            self._take_following(change, change)
            return
        place = len(self.lines)
        breaks |= self._take_following(change, change)
        if breaks or is_cause or change.verb != "renumbered":
            self.lines.insert(place, _Line(change, tuple(each for each in CONTRACTS if each in breaks)))

    def _take_following(self, change: Change, cause: Change) -> set[Contract]:
        """Takes the consequences that need a line, and returns what the cause is blamed for."""
        breaks: set[Contract] = set()
        for each in change.consequences:
            if not is_shift(each) and _goes_without_saying(each, cause):
                breaks.update(self.compatibility.broken_by(each, alone=True), self._take_following(each, cause))
                continue
            # What has many causes hangs on one of them, which is no worse than the others.
            elsewhere = set(each.commits).difference(cause.commits)
            if not elsewhere or (is_shift(each) and len(elsewhere) < len(each.commits)):
                breaks.update(self.compatibility.broken_by(each))
            self._take(each, is_cause=False)
        return breaks

    def _item(self, lines: Sequence[_Line]) -> Item:
        changes = tuple(line.change for line in lines)
        first = changes[0]
        names = listed(each.subject for each in changes)
        phrase: Phrase
        if first.verb == "renamed":
            pairs = ((Code(_former(each)), " is now ", Code(each.subject), ", ") for each in changes)
            phrase = (*[part for pair in pairs for part in pair][:-1], " (inferred)")
        elif len(changes) == 1:
            phrase = (*names, f": {first.summary}")
        elif first.verb in ("added", "removed", "respelt"):
            phrase = (f"{counted(len(changes), first.noun)} {first.verb}: ", *names)
        else:
            phrase = (*names, f": {first.summary}")
        return Item((*phrase, *self._where(changes)), changes, lines[0].breaks)

    def _shift_item(self, record: str, lines: Sequence[_Line]) -> Item:
        changes = sorted((line.change for line in lines), key=lambda each: each.noun != "record")
        moved = [each for each in changes if each.verb == "moved"]
        where = self._where(changes)

        def said(change: Change) -> str:
            """Its numbers are those of its first target, which need not be that of the others."""
            own = self._where([change])
            return change.summary + "".join(own if own != where else ())

        parts: list[Phrase] = [(said(each),) for each in changes if each.noun == "record"]
        for each in changes:
            if each.kind == "member-resized" or (each.verb == "moved" and len(moved) <= _SPELT_OUT):
                parts.append((Code(each.subject.partition(".")[2]), f" {said(each)}"))
        if len(moved) > _SPELT_OUT:
            parts.append((f"{len(moved)} members moved: ", *listed(each.subject.partition(".")[2] for each in moved)))
        phrase = [Code(record), ": ", *(word for part in parts for word in (*part, "; "))][:-1]
        breaks = tuple[Contract, ...](each for each in CONTRACTS if any(each in line.breaks for line in lines))
        return Item((*phrase, *where), tuple(changes), breaks)

    def _where(self, changes: Sequence[Change]) -> Phrase:
        everywhere = self.compatibility.targets
        verdicts = (self.compatibility.layout, self.compatibility.serialized)
        found = {t for each in changes for v in verdicts for t in v.culprits.get((each.kind, each.subject), ())}
        found = found or {target for each in changes for target in each.targets}
        targets = [target for target in everywhere if target in found]
        return (f" (on {target_names(targets)})",) if 0 < len(targets) < len(everywhere) else ()

    def _with_diagrams(self, items: list[Item]) -> Iterator[Item]:
        """The last line on a packed word, among those that break if any do, carries its diagram."""
        last: dict[str, Item] = {}
        for item in sorted(items, key=lambda each: bool(each.breaks)):
            first = item.changes[0]
            if first.owner[0] == "record" and (first.noun == "member" or is_shift(first)) and first.verb != "respelt":
                last[first.owner[1]] = item
        old, new = self.comparison.old, self.comparison.new
        for item in items:
            name = item.changes[0].owner[1]
            before, after = old.snapshot.records.get(name), new.snapshot.records.get(name)
            if last.get(name) is item and before and after and _is_word(before) and _is_word(after):
                item = item._replace(diagram=before_and_after(before, after))
            yield item


def _former(change: Change) -> str:
    return change.former.partition(".")[2] if change.noun in ("enumerator", "flag") else change.former


def _is_word(record: Record) -> bool:
    return is_packed_word(record) and all(layout.size <= _WORD_BYTES for layout in record.layouts.values())


def _likeness(line: _Line) -> tuple[object, ...]:
    """Lines with the same likeness are written as one."""
    change = line.change
    is_plain = change.verb in ("added", "removed", "renamed", "respelt")
    record = change.owner if change.noun == "member" and change.verb != "respelt" else None
    return change.kind, line.breaks, change.commits, change.targets, record, None if is_plain else change.summary


def _rank(item: Item) -> tuple[str, bool, bool, str]:
    """A record's or an enum's lines stand together, the whole first; other names go by what befell them."""
    first = item.changes[0]
    if first.owner[0] in ("record", "enum"):
        return first.owner[1], first.kind == "enum-renumbered", first.noun != first.owner[0], ""
    return "", first.verb != "renamed", first.verb != "removed", first.subject
