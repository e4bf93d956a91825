"""A line of steps, kept so that any version or name is reached without replaying the rest."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import msgspec
from msgspec import Raw

from .declarations import Entity, Value, on_targets
from .renames import Renames
from .snapshot import Edit, Snapshot
from .step import Step

_FOREVER = 1 << 30
_decode_entity = msgspec.msgpack.Decoder(Entity).decode


class Headline(NamedTuple):
    """A change by its kind and subject alone."""

    kind: str
    subject: str
    is_consequence: bool


class Entry(Value, frozen=True):
    """A commit that changed a file that is read. It is a step of the IR if it has headlines."""

    commit: str
    date: str
    edits: tuple[tuple[int, int], ...]
    """The old and the new side of each, as places in the pool; -1 for none."""
    renamed: tuple[tuple[str, str, str], ...]
    kinds: tuple[str, ...]
    """The kind of each change, without consequences."""
    packed_headlines: Raw

    @property
    def renames(self) -> Renames:
        return {(kind, old): new for kind, old, new in self.renamed}

    @property
    def headlines(self) -> list[Headline]:
        """All changes and consequences, save shifted members."""
        return msgspec.msgpack.decode(self.packed_headlines, type=list[Headline])


class Digest(Value, frozen=True):
    """A step in the form in which it is stored on its own, and passed between processes."""

    commit: str
    date: str
    edits: tuple[tuple[str, str, Raw], ...]
    """Kind, name and new side; the old side is whatever the parent commit holds."""
    renamed: tuple[tuple[str, str, str], ...]
    kinds: tuple[str, ...]
    packed_headlines: Raw

    @staticmethod
    def of(step: Step) -> "Digest":
        encode = msgspec.msgpack.encode
        headlines = [
            Headline(each.kind, each.subject, each is not change)
            for change in step.changes
            for each in change.walk()
            if each is change or each.kind != "member-moved"
        ]
        return Digest(
            step.commit,
            step.date,
            tuple((*edit.key, Raw(encode(edit.new))) for edit in step.edits),
            tuple(sorted((kind, old, new) for (kind, old), new in step.renames.items())),
            tuple(change.kind for change in step.changes),
            Raw(encode(headlines)),
        )


class Ledger(Value, frozen=True):
    """A history's data. Each version of each declaration stands once in the pool, in order of birth."""

    entries: list[Entry] = []
    pool: list[Raw] = []
    kinds: list[str] = []
    names: list[str] = []
    born: list[int] = []
    died: list[int] = []


class Life(NamedTuple):
    """One version of a declaration, held from position `born` until just before `died`."""

    born: int
    died: int | None
    entity: Entity


class History:
    """A *position* counts entries: the version at position 7 is the one after `entries[7]`; -1 is empty."""

    def __init__(self, ledger: Ledger | None = None, targets: Sequence[str] = ()) -> None:
        """With `targets`, the layouts of all others are left out."""
        self._targets = targets
        self.ledger = ledger or Ledger()
        self.entries: Sequence[Entry] = self.ledger.entries
        self._decoded: list[Entity | None] = [None] * len(self.ledger.pool)

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def positions(self) -> dict[str, int]:
        """By commit."""
        return {entry.commit: at for at, entry in enumerate(self.entries)}

    def snapshot(self, position: int) -> Snapshot:
        return Snapshot(map(self._entity, self._alive(position)))

    def step(self, position: int, only: Collection[str] | None = None) -> Step:
        """With `only`, just the part of the step that edits declarations of these names."""
        entry, entity, names = self.entries[position], self._entity, self.ledger.names
        pairs = entry.edits if only is None else [pair for pair in entry.edits if names[max(pair)] in only]
        edits = [Edit(entity(old) if old >= 0 else None, entity(new) if new >= 0 else None) for old, new in pairs]
        return Step(tuple(edits), entry.renames, entry.commit, entry.date)

    def edit(self, position: int, number: int) -> Edit:
        """One edit of a step, without decoding the others."""
        old, new = self.entries[position].edits[number]
        return Edit(self._entity(old) if old >= 0 else None, self._entity(new) if new >= 0 else None)

    def steps(self, after: int = -1, last: int | None = None) -> Iterator[Step]:
        return map(self.step, range(after + 1, len(self) if last is None else last + 1))

    def lives(self, name: str, kind: str | None = None) -> list[Life]:
        """Every version of all that ever bore this name, oldest first."""
        return [self._life(at) for at in self._places.get(name, ()) if kind in (None, self.ledger.kinds[at])]

    def names(self, *kinds: str) -> set[str]:
        """All the names that were ever declared, of these kinds or of any."""
        ledger = self.ledger
        return {name for name, kind in zip(ledger.names, ledger.kinds, strict=True) if not kinds or kind in kinds}

    def lives_mentioning(self, kind: str, word: str) -> list[Life]:
        """The versions of one kind that may hold a word, such as an enumerator, found without decoding."""
        ledger, needle = self.ledger, word.encode()
        places = (at for at, each in enumerate(ledger.kinds) if each == kind)
        return [self._life(at) for at in places if needle in bytes(ledger.pool[at])]

    def nearest(self, snapshot: Snapshot) -> int:
        """The position whose version has the most in common with a snapshot."""
        ledger, wanted = self.ledger, {msgspec.msgpack.encode(entity) for entity in snapshot}
        gains = [0] * (len(self) + 1)
        for packed, born, died in zip(ledger.pool, ledger.born, ledger.died, strict=True):
            worth = 1 if bytes(packed) in wanted else -1
            gains[born] += worth
            gains[min(died, len(self))] -= worth
        scores = list(accumulate(gains[:-1]))
        # With too little in common, the empty version is the better start.
        best = max(scores, default=0)
        return scores.index(best) if best > 0 else -1

    def extended(self, position: int, digests: Sequence[Digest]) -> "History":
        """This history up to a position, and then other steps."""
        old = self.ledger
        count = bisect_right(old.born, position)
        died = [at if at <= position else _FOREVER for at in old.died[:count]]
        new = Ledger(
            old.entries[: position + 1],
            old.pool[:count],
            old.kinds[:count],
            old.names[:count],
            old.born[:count],
            died,
        )
        current = {(old.kinds[at], old.names[at]): at for at in self._alive(position)}
        nothing = Raw(msgspec.msgpack.encode(None))
        for digest in digests:
            now, edits = len(new.entries), list[tuple[int, int]]()
            for kind, name, packed in digest.edits:
                before, after = current.pop((kind, name), -1), -1
                if before >= 0:
                    new.died[before] = now
                if packed != nothing:
                    after = current[kind, name] = len(new.pool)
                    new.pool.append(packed)
                    new.kinds.append(kind)
                    new.names.append(name)
                    new.born.append(now)
                    new.died.append(_FOREVER)
                edits.append((before, after))
            new.entries.append(
                Entry(
                    digest.commit,
                    digest.date,
                    tuple(edits),
                    digest.renamed,
                    digest.kinds,
                    digest.packed_headlines,
                )
            )
        return History(new, self._targets)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for at, name in enumerate(self.ledger.names):
            places.setdefault(name, []).append(at)
        return places

    def _alive(self, position: int) -> list[int]:
        count = bisect_right(self.ledger.born, position)
        return [at for at, died in enumerate(self.ledger.died[:count]) if died > position]

    def _life(self, at: int) -> Life:
        died = self.ledger.died[at]
        return Life(self.ledger.born[at], None if died == _FOREVER else died, self._entity(at))

    def _entity(self, at: int) -> Entity:
        entity = self._decoded[at]
        if entity is None:
            entity = _decode_entity(self.ledger.pool[at])
            entity = self._decoded[at] = on_targets(entity, self._targets) if self._targets else entity
        return entity
