"""Which chunks need which, judged by the names that they mention. It errs on the side of more."""

from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache

from .bare_enums import type_shape
from .chunks import Chunk
from .facts import Facts, may_have_value


class Dependencies:
    """The chunks that have been read, with their facts."""

    def __init__(self) -> None:
        self.facts: dict[Chunk, Facts] = {}
        self._declarers: dict[str, set[Chunk]] = {}
        self._macros: set[Chunk] = set()
        self._pasters: set[str] | None = None
        self._pieces: dict[Chunk, frozenset[str]] | None = None

    def declared_by(self, chunk: Chunk) -> Collection[str]:
        return self.facts[chunk].names if chunk in self.facts else ()

    def put(self, chunk: Chunk, facts: Facts) -> None:
        self.drop(chunk)
        self.facts[chunk] = facts
        if chunk.macro:
            self._macros.add(chunk)
            self._pasters = None
        for name in facts.names:
            self._declarers.setdefault(name, set()).add(chunk)

    def drop(self, chunk: Chunk) -> None:
        for name in self.declared_by(chunk):
            self._declarers[name].discard(chunk)
        self.facts.pop(chunk, None)
        if chunk.macro:
            self._macros.discard(chunk)
            self._pasters = None
        if self._pieces is not None:
            self._pieces.pop(chunk, None)

    def declarers(self, name: str) -> Collection[Chunk]:
        return self._declarers.get(name, ())

    def needed_by(self, chunks: Collection[Chunk], changed: Collection[Chunk]) -> set[Chunk]:
        """All that must be parsed to read `chunks`. What the `changed` ones declare is not known yet."""
        unknown = [chunk for chunk in changed if chunk not in self.facts and not chunk.is_function]
        new_macros = [chunk for chunk in unknown if chunk.macro]
        needed = {*chunks, *unknown}
        # A macro's body means nothing until it is used, and only one with a value is.
        pending = {chunk for chunk in needed if not chunk.macro or may_have_value(chunk)}
        followed: set[Chunk] = set()
        reached: set[Chunk] = set()
        while pending:
            followed |= pending
            mentioned = set[str]().union(*(chunk.names for chunk in pending))
            reached.update(*filter(None, map(self._declarers.get, mentioned)))
            reached.update(chunk for chunk in new_macros if chunk.macro in mentioned)
            pending = reached - followed
        if any(chunk.macro and "##" in chunk.text for chunk in reached):
            # A pasted name may be any macro. Any other that is missing shows as an error.
            needed |= self._macros
        return needed | reached

    def mentioning(self, names: set[str]) -> set[Chunk]:
        """The chunks that may hold one of these names once macros are expanded."""
        found: set[Chunk] = set()
        while names:
            more = {chunk for chunk in self.facts if not names.isdisjoint(chunk.names)} | self._pasting(names)
            names = {chunk.macro for chunk in more - found if chunk.macro}
            found |= more
        return found

    def shape(self, chunk: Chunk) -> Hashable | None:
        """For an enum whose values can change while its type stays: something that changes with the type."""
        facts = self.facts.get(chunk)
        return type_shape(chunk, facts.types, facts.entities.values()) if facts else None

    def built_on(self, chunks: Iterable[Chunk], *, shapes_stay: bool = False) -> set[Chunk]:
        """The chunks whose facts may change with the content of these."""
        found: set[Chunk] = set()
        pending = [chunk for chunk in chunks if chunk in self.facts and not self.facts[chunk].only_signatures]
        if not pending:
            return found
        candidates = [c for c, facts in self.facts.items() if not facts.only_signatures or "[" in c.text]
        while pending:
            types = set[str]().union(*(self.facts[chunk].types for chunk in pending))
            values = set[str]().union(*(self.facts[chunk].names for chunk in pending)) - types
            if shapes_stay:
                types = set[str]().union(*(self.facts[chunk].types for chunk in pending if not self.shape(chunk)))
            more = self._pasting(types | values)
            if values:
                more.update(chunk for chunk in candidates if not values.isdisjoint(chunk.names))
            if types:
                more.update(chunk for chunk in candidates if not types.isdisjoint(chunk.names_by_value))
            pending = [chunk for chunk in more - found if not self.facts[chunk].only_signatures]
            found |= more
        return found

    def note_pasting(self, chunks: Iterable[Chunk]) -> None:
        """Work out, for those of these chunks that paste names together, the pieces that they have."""
        if self._pieces is None:
            return
        for chunk in chunks:
            if not self._pasting_macros().isdisjoint(chunk.names) and (not chunk.macro or may_have_value(chunk)):
                pieces = chunk.names
                while (wider := self._with_macros(pieces)) != pieces:
                    pieces = wider
                self._pieces[chunk] = pieces

    def _pasting_macros(self) -> set[str]:
        if self._pasters is None:
            self._pasters = pasters = {chunk.macro for chunk in self._macros if "##" in chunk.text}
            while more := {chunk.macro for chunk in self._macros if not pasters.isdisjoint(chunk.names)} - pasters:
                pasters |= more
        return self._pasters

    def _with_macros(self, names: frozenset[str]) -> frozenset[str]:
        declarers = (chunk for name in names for chunk in self._declarers.get(name, ()))
        return names.union(*(chunk.names for chunk in declarers if chunk.macro))

    def _pasting(self, names: set[str]) -> set[Chunk]:
        """The chunks that could paste one of these names together, other than to declare it."""
        if self._pieces is None:
            self._pieces = {}
            self.note_pasting(self.facts)
        if not self._pieces:
            return set()
        every_piece = frozenset[str]().union(*self._pieces.values())
        found: set[Chunk] = set()
        for name in names:
            heads, tails = _halves(name)
            if not heads.isdisjoint(every_piece) and (name[-1].isdigit() or not tails.isdisjoint(every_piece)):
                found.update(
                    chunk
                    for chunk, pieces in self._pieces.items()
                    if not heads.isdisjoint(pieces)
                    and (name[-1].isdigit() or not tails.isdisjoint(pieces))
                    and name not in self.facts[chunk].names
                )
        return found


@lru_cache(maxsize=1 << 13)
def _halves(name: str) -> tuple[frozenset[str], frozenset[str]]:
    """All the ways in which a name begins, and all in which it ends."""
    cuts = range(1, len(name))
    return frozenset(name[:at] for at in cuts), frozenset(name[at:] for at in cuts)
