"""Finds where code begins and ceases to compile, asking a compiler as seldom as it can.

Between two versions that have been tried, another is tried only if they differ in their outcome, or if a name
that matters had a form between them that it has at neither.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise

from ..model.stretches import Positions, between, holds, stretches, union
from ..model.usage import Mention
from ..model.window import Attempt, CompileError, Reason

MAX_ATTEMPTS = 150
_LINES_OF_A_CALL = 12
_QUOTED = re.compile(r"'(?:(?:const|struct|union|enum) )*(\w+)[ *]*'")
_MEMBER_ERROR = re.compile(r"no member named|field designator")


class UndecidedError(Exception):
    """The compiler's answers do not settle the windows; the text says why."""


class Clues:
    """Which names an error is about. `forms` gives, for each name, the positions of each of its forms."""

    def __init__(self, mentions: Iterable[Mention], forms: Mapping[str, Sequence[Positions]]) -> None:
        self.forms = forms
        self._lines: dict[tuple[str, int], list[str]] = {}
        self._own: set[str] = set()
        for mention in mentions:
            if mention.is_own and mention.role == "name":
                self._own.add(mention.name)
            self._lines.setdefault((mention.path, mention.line), []).append(mention.name)

    def near(self, error: CompileError) -> list[list[str]]:
        """The name that it is about, those on its line, and those on each line before; a call fails at its end."""
        lines = (self._lines.get((error.path, error.line - back), []) for back in range(_LINES_OF_A_CALL))
        return [_QUOTED.findall(error.message)[:1], *lines]

    def forms_near(self, error: CompileError) -> list[Positions]:
        subject, *lines = ([name for name in names if name in self.forms] for names in self.near(error))
        names = subject + next(filter(None, lines), list[str]())
        return [when for name in names for when in self.forms[name]]

    def reasons(self, good: Attempt, bad: Attempt, positions: tuple[int, int]) -> tuple[Reason, ...]:
        """The names behind the errors of one of two neighbours. Errors that only follow from others are left out."""

        def has_changed(name: str) -> bool:
            forms = self.forms.get(name, ())
            is_redefined = good.macros.get(name) != bad.macros.get(name)
            return is_redefined or any(holds(when, positions[0]) != holds(when, positions[1]) for when in forms)

        # clang goes on with `int` in place of a type that it does not know.
        has_made_up_types = any(error.message.startswith("unknown type name") for error in bad.errors)
        found: dict[str, Reason] = {}
        for error in bad.errors:
            near = self.near(error)
            if "undeclared identifier" in error.message and self._own.intersection(near[0]):
                continue  # Its declaration failed.
            if has_made_up_types and "'int *'" in error.message:
                continue
            is_on_member = bool(_MEMBER_ERROR.match(error.message))
            changed = ([name for name in names if has_changed(name)] for names in near[: 2 if is_on_member else None])
            # A definition whose prototype changed too is in error, though clang stops at its first fault.
            defined = (name for name in near[1] if name in self._own and has_changed(name))
            for name in (*next(filter(None, changed), near[0] if is_on_member else []), *defined):
                found.setdefault(name, Reason(name, error.path, error.line, error.message))
        return tuple(found.values()) or self.plain_reasons(bad)

    def plain_reasons(self, attempt: Attempt) -> tuple[Reason, ...]:
        found: dict[str, Reason] = {}
        for error in attempt.errors:
            subject, on_line = self.near(error)[:2]
            known = (name for name in (*subject, *on_line) if name in self.forms)
            is_undeclared = "undeclared" in error.message or "unknown type" in error.message
            name = next(iter(subject), "") if is_undeclared else next(known, next(iter(subject), ""))
            found.setdefault(name, Reason(name, error.path, error.line, error.message))
        return tuple(found.values())


class Search:
    """`attempt` compiles the code at a position; those outside `readable` are never tried."""

    def __init__(self, attempt: Callable[[int], Attempt], clues: Clues, readable: Positions) -> None:
        self._attempt = attempt
        self._clues = clues
        self._readable = readable
        self._all_forms = {when for forms in clues.forms.values() for when in forms}
        self.tried: dict[int, Attempt] = {}

    def run(self, candidates: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        """The neighbours of which just one compiles. It looks beyond a candidate only if the code compiles there."""
        ends = [self._ends(first, until) for first, until in candidates]
        for first, last in filter(None, ends):
            self._explore(first, last)
        for first, last in filter(None, ends):
            self._go_outwards(first, self._ends(0, first), is_back=True)
            self._go_outwards(last, self._ends(last + 1, self._readable.bit_length()), is_back=False)
        return [pair for pair in pairwise(sorted(self.tried)) if self.compiles(pair[0]) != self.compiles(pair[1])]

    def compiles(self, position: int) -> bool:
        if position not in self.tried:
            if len(self.tried) >= MAX_ATTEMPTS:
                raise UndecidedError(f"{MAX_ATTEMPTS} versions were compiled, and the edges are still not settled")
            self.tried[position] = self._attempt(position)
        if self.tried[position].obstacle:
            raise UndecidedError(self.tried[position].obstacle)
        return not self.tried[position].errors

    def _ends(self, first: int, until: int) -> tuple[int, int] | None:
        runs = stretches(self._readable & between(first, until))
        return (runs[0][0], runs[-1][1] - 1) if runs else None

    def _go_outwards(self, edge: int, beyond: tuple[int, int] | None, *, is_back: bool) -> None:
        if beyond and self.compiles(edge) and self.compiles(beyond[is_back]):
            known = [at for at in self.tried if (at < beyond[1] if is_back else at > beyond[0])]
            if is_back:
                self._explore(max(known, default=beyond[0]), beyond[1])
            else:
                self._explore(beyond[0], min(known, default=beyond[1]))

    def _explore(self, first: int, last: int) -> None:
        pending = [(first, last)]
        while pending:
            first, last = pending.pop()
            if (position := self._next_between(first, last)) is not None:
                pending += ((first, position), (position, last))

    def _next_between(self, first: int, last: int) -> int | None:
        inside = self._readable & between(first + 1, last)
        outcomes = self.compiles(first), self.compiles(last)
        before, after = self.tried[first].errors, self.tried[last].errors
        if all(outcomes):
            return _middle(inside & _detours(self._all_forms, first, last))
        if lasting := set(before) & set(after):
            for error in lasting:
                inside &= _detours(self._clues.forms_near(error), first, last)
            return _middle(inside)
        forms = {when for error in (*before, *after) for when in self._clues.forms_near(error)}
        # The first position of a new form, and the last of an old one.
        changes = union(when ^ when << 1 for when in forms)
        return _middle(inside & changes) or _middle(inside & changes >> 1) or _middle(inside)


def _detours(forms: Iterable[Positions], first: int, last: int) -> Positions:
    return union(when for when in forms if not holds(when, first) and not holds(when, last))


def _middle(positions: Positions) -> int | None:
    each = [at for first, until in stretches(positions) for at in range(first, until)]
    return each[len(each) // 2] if each else None
