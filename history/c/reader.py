"""Reads the declarations of one version after another, giving clang only what a change can reach."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import reduce

from ...model.declarations import Entity, Key, Unread, on_targets
from ...model.reading import Reading
from .chunks import Chunk
from .dependencies import Dependencies
from .facts import FactReader, Facts
from .flatten import Flat
from .targets import merge

_Replacement = tuple[Sequence[Chunk], Sequence[Chunk]]


class DeclarationReader:
    """Its result for a version never depends on the versions that it read before."""

    def __init__(self, reading: Reading, is_ours: Callable[[str], bool]) -> None:
        self._reading = reading
        self._is_ours = is_ours
        self._fact_reader = FactReader(reading, is_ours)
        self._known = Dependencies()
        self._orders: dict[str, list[Chunk]] = {}
        self._providers: dict[Key, set[Chunk]] = {}
        self._touched: set[Key] = set()
        self._guards: set[str] = set()
        self._reads_whole = True
        self.unread: list[Unread] = []

    def read(self, flat: Flat) -> dict[Key, Entity | None]:
        """The declarations that may differ from the last version's; None for one that is gone."""
        old, self._orders = self._orders, flat.chunks
        guards = {header.guard for header in flat.headers.values()}
        self._touched = {("macro", name) for name in guards ^ self._guards}
        self._guards = guards
        if old != self._orders and (self._reads_whole or not self._read_changes(old)):
            self._read_whole()
        return {key: self._entity(key) for key in self._touched}

    def has_directive(self, macro: str) -> bool:
        """Whether the last version defines or undefines this macro."""
        return any(chunk.macro for chunk in self._known.declarers(macro))

    def sources_for(self, code: str) -> dict[str, str]:
        """By target: the part of the last version that some code needs."""
        needed = self._known.needed_by([Chunk(f";{code}", "")], ())
        return {
            target: "\n".join(chunk.text for chunk in order if chunk in needed or _reaches_far(chunk))
            for target, order in self._orders.items()
        }

    def _entity(self, key: Key) -> Entity | None:
        kind, name = key
        if kind == "macro":
            chunk = None if name in self._guards else self._last_directive(name)
            return self._known.facts[chunk].entities.get(key) if chunk else None
        providers = self._providers.get(key, ())
        views = [self._known.facts[chunk].entities[key] for chunk in providers]
        if all(view == views[0] for view in views):
            return next(iter(views), None)
        # Under conditions, each target may have a text of its own.
        firsts = ((target, next(filter(providers.__contains__, order), None)) for target, order in self._orders.items())
        return reduce(merge, (on_targets(self._known.facts[c].entities[key], [target]) for target, c in firsts if c))

    def _last_directive(self, macro: str) -> Chunk | None:
        directives = {chunk for chunk in self._known.declarers(macro) if chunk.macro}
        if len(directives) < 2:
            return next(iter(directives), None)
        return next(c for order in self._orders.values() for c in reversed(order) if c in directives)

    def _read_whole(self) -> None:
        active = set[Chunk]().union(*self._orders.values())
        self._store(self._known.facts.keys() - active, self._parse(active, sliced=False))
        broken = [chunk for chunk, facts in self._known.facts.items() if self._is_loss(chunk, facts)]
        self.unread = sorted((self._unread(chunk) for chunk in broken), key=lambda each: (each.name, each.reason))
        # Errors and pragmas reach beyond the names that a chunk mentions.
        self._reads_whole = bool(broken) or any(map(_reaches_far, active))

    def _read_changes(self, old: dict[str, list[Chunk]]) -> bool:
        """Read what changed and what builds on it. False if that cannot be trusted."""
        known = self._known
        replacements = _replacements(old, self._orders)
        removed = {chunk for run, _ in replacements for chunk in run}
        added = {chunk for _, come in replacements for chunk in come}
        if any(map(_reaches_far, added)):
            return False
        # What one target lost, another may still have.
        gone = set(removed)
        for order in self._orders.values() if removed else ():
            gone.difference_update(order)
        names_before = [_names(known, run) for run, _ in replacements]
        dirty = removed | added | known.mentioning({chunk.macro for chunk in removed | added if chunk.macro})
        # An enum seldom changes its size with its values, so the records that hold it wait until that is known.
        dirty |= known.built_on(dirty, shapes_stay=True)
        shapes = {shape: known.facts[chunk].types for chunk in dirty if (shape := known.shape(chunk))}
        self._store(gone, {})
        appeared = self._reread(dirty - gone)
        if appeared is None:
            return False
        reshaped = shapes.keys() - map(known.shape, dirty)
        appeared.update(*(shapes[shape] for shape in reshaped))
        # A name that came, went or moved can break or mend whatever mentions it, functions too.
        for before, (_, come) in zip(names_before, replacements, strict=True):
            appeared |= before ^ _names(known, come)
        while again := known.mentioning(appeared) - dirty:
            again |= known.built_on(again)
            dirty |= again
            appeared = self._reread(again)
            if appeared is None:
                return False
        return True

    def _reread(self, chunks: set[Chunk]) -> set[str] | None:
        """The names that known chunks gained or lost; None if something of ours has an error."""
        found = self._parse(chunks, sliced=True)
        if any(self._is_loss(chunk, facts) for chunk, facts in found.items()):
            return None
        known = self._known.facts
        differing = [known[chunk].names ^ facts.names for chunk, facts in found.items() if chunk in known]
        self._store((), found)
        return set[str]().union(*differing)

    def _parse(self, chunks: set[Chunk], *, sliced: bool) -> dict[Chunk, Facts]:
        found: dict[Chunk, Facts] = {}
        for chunk in chunks:
            if not self._needs_clang(chunk):
                found[chunk] = Facts(names={chunk.macro} - {""}, only_signatures=chunk.is_function)
        wanted: set[Chunk] = set()
        needed: set[Chunk] | None = None
        for target, order in self._orders.items():
            left = {chunk for chunk in chunks if chunk not in found or self._differs_by_target(chunk, found[chunk])}
            if left != wanted:
                wanted = left
                needed = self._known.needed_by(wanted, chunks) if sliced else None
            if needed is None:
                visible = [c for c in order if c in wanted or not (c in found and found[c].only_signatures)]
            else:
                visible = [chunk for chunk in order if chunk in needed]
            if not wanted.isdisjoint(visible):
                self._fact_reader.read(target, visible, wanted, found, self._known.declared_by)
        return found

    def _needs_clang(self, chunk: Chunk) -> bool:
        return self._fact_reader.has_public_names(chunk) or not (chunk.macro or chunk.is_function)

    def _differs_by_target(self, chunk: Chunk, facts: Facts) -> bool:
        if chunk.macro or facts.only_signatures:
            return False
        return self._is_ours(chunk.path) or bool(facts.entities)

    def _is_loss(self, chunk: Chunk, facts: Facts) -> bool:
        """Whether an error keeps us from something that the model covers."""
        if not facts.error:
            return False
        if self._fact_reader.has_public_names(chunk) or not facts.names.isdisjoint(self._reading.foreign_enums):
            return True
        is_unfinished = not chunk.macro and not chunk.text.endswith(";")
        return is_unfinished or (self._is_ours(chunk.path) and not facts.only_signatures and not chunk.macro)

    def _unread(self, chunk: Chunk) -> Unread:
        facts = self._known.facts[chunk]
        label = min(facts.types or facts.names or chunk.names, default="a declaration")
        # clang may have dropped the declaration, so any name in it that nothing else declares is in doubt.
        orphans = {name for name in chunk.names if not self._known.declarers(name)}
        names = sorted(facts.names | orphans | {name for _, name in facts.entities} or {label})
        is_contained = chunk.text.endswith(";") or bool(chunk.macro)
        place = f"{posixpath.basename(chunk.path)}: {label}"
        return Unread(place, facts.error, tuple(names) if is_contained else ())

    def _store(self, gone: Iterable[Chunk], found: dict[Chunk, Facts]) -> None:
        for chunk in (*gone, *found):
            if chunk.macro:
                self._touched.add(("macro", chunk.macro))
            if facts := self._known.facts.get(chunk):
                self._touched.update(facts.entities)
                for key in facts.entities:
                    self._providers.get(key, set()).discard(chunk)
                self._known.drop(chunk)
        for chunk, facts in found.items():
            self._known.put(chunk, facts)
            self._touched.update(facts.entities)
            for key in () if facts.error else facts.entities:
                self._providers.setdefault(key, set()).add(chunk)
        self._known.note_pasting(found)


def _names(known: Dependencies, chunks: Sequence[Chunk]) -> set[str]:
    return set[str]().union(*map(known.declared_by, chunks))


def _reaches_far(chunk: Chunk) -> bool:
    text = chunk.text
    return "#pragma" in text or "__COUNTER__" in text or ("ragma" in text and "pack" in text)


def _replacements(old: dict[str, list[Chunk]], new: dict[str, list[Chunk]]) -> list[_Replacement]:
    """The runs of chunks that gave way to others, on any target."""
    middles = dict.fromkeys(_middle(old[target], new[target]) for target in new)
    return list(dict.fromkeys(pair for before, after in middles for pair in _differing_runs(before, after)))


def _middle(old: list[Chunk], new: list[Chunk]) -> tuple[tuple[Chunk, ...], tuple[Chunk, ...]]:
    start = _common_length(old, new)
    end = _common_length(old[start:][::-1], new[start:][::-1])
    return tuple(old[start : len(old) - end]), tuple(new[start : len(new) - end])


def _common_length(old: list[Chunk], new: list[Chunk]) -> int:
    # Comparing slices runs in C, so halving beats a loop over the items.
    low, high = 0, min(len(old), len(new))
    while low < high:
        half = (low + high + 1) // 2
        low, high = (half, high) if old[low:half] == new[low:half] else (low, half - 1)
    return low


def _differing_runs(old: Sequence[Chunk], new: Sequence[Chunk]) -> Iterator[_Replacement]:
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield old[old_start:old_end], new[new_start:new_end]
