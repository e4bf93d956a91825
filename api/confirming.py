"""Has clang settle the windows that names suggest. It runs in a process of its own."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..history.c.contained import MISSING
from ..history.compiling import Compiler
from ..history.git import Repository
from ..history.usage.inputs import is_cplusplus
from ..model.reading import Reading
from ..model.stretches import Positions, between, holds
from ..model.usage import Usage
from ..model.window import Attempt, Edge, Window, Windows
from ..replay.edges import Clues, Search, UndecidedError


class Job(NamedTuple):
    repository: Repository
    reading: Reading
    target: str
    usage: Usage
    entries: list[tuple[str, str]]
    """The commit and the date at each position of the history."""
    tip: str
    readable: Positions
    forms: Mapping[str, Sequence[Positions]]
    candidates: Sequence[tuple[int, int]]


def confirm(job: Job, by_names: Windows) -> Windows:
    confirmer = _Confirmer(job)
    try:
        windows = confirmer.windows()
        nearest = None if windows else confirmer.nearest()
    except UndecidedError as error:
        return replace(by_names, obstacle=str(error), parses=confirmer.compiler.parses)
    return replace(
        by_names, windows=windows, nearest=nearest, confirmed=True, unknown=(), parses=confirmer.compiler.parses
    )


class _Confirmer:
    def __init__(self, job: Job) -> None:
        self._job = job
        usage = job.usage
        self.compiler = Compiler(job.repository, job.reading, job.target, usage.files, usage.mentions)
        self._clues = Clues(
            (m for table in (usage.mentions, usage.own) for ms in table.values() for m in ms), job.forms
        )
        # The commits after the last entry may change headers that the model does not read, so the tip is tried too.
        self._commits = [*(commit for commit, _ in job.entries), job.tip]
        end = len(job.entries)
        readable = job.readable | (between(end, end + 1) if holds(job.readable, end - 1) else 0)
        self._candidates = [(first, until + (until == end)) for first, until in job.candidates]
        self._search = Search(lambda position: self._attempt(self._commits[position]), self._clues, readable)

    def windows(self) -> tuple[Window, ...]:
        pairs = self._search.run(self._candidates)
        edges: list[Edge | None] = [self._edge(*pair) for pair in pairs]
        if self._search.tried and self._search.compiles(min(self._search.tried)):
            edges.insert(0, Edge(*self._job.entries[0]))
        return tuple(
            Window(first, until) for first, until in zip(edges[::2], [*edges[1::2], None], strict=False) if first
        )

    def nearest(self) -> Edge:
        """Where the code comes closest to compiling, if the code base alone is what keeps it from it."""
        tried = self._search.tried
        if not tried:
            raise UndecidedError("none of the versions in question could be read")
        position = min(tried, key=lambda at: (len(tried[at].errors), -at))
        commit, date = self._job.entries[min(position, len(self._job.entries) - 1)]
        reasons = self._clues.plain_reasons(tried[position])
        for error in tried[position].errors:
            if error.message.startswith(MISSING):
                raise UndecidedError(f"{error.path}:{error.line}: {error.message}; name that header or its folder too")
        is_c = not any(is_cplusplus(file.title or file.path) for file in self._job.usage.files)
        if other := next((reason for reason in reasons if reason.name not in self._job.forms or not is_c), None):
            fault = f"{other.path}:{other.line}: {other.message}"
            raise UndecidedError(f"it compiles at none of the versions tried; at {commit[:11]}, {fault}")
        return Edge(commit, date, reasons)

    def _attempt(self, commit: str) -> Attempt:
        if not self._job.repository.resolve(commit):
            raise UndecidedError(f"the clone does not have {commit[:11]}; fetch it, or git fetch --unshallow")
        attempt = self.compiler.attempt(commit)
        if attempt.obstacle:
            raise UndecidedError(attempt.obstacle)
        return attempt

    def _edge(self, before: int, after: int) -> Edge:
        """The very commit: one between two entries may have changed a header that the model does not read."""
        line = self._job.repository.line(self._commits[after], self._commits[before])
        commits = [self._commits[before], *(commit.hash for commit in line)]
        opens = self._search.compiles(after)

        def has_turned(commit: str) -> bool:
            return opens != bool(self._attempt(commit).errors)

        last = len(line)
        at = bisect_left(commits, True, 1, last - 1, key=has_turned) if has_turned(commits[-2]) else last
        old, new = self._attempt(commits[at - 1]), self._attempt(commits[at])
        good, bad = (new, old) if opens else (old, new)
        positions = (before, after if at == last and after < len(self._job.entries) else before)
        return Edge(commits[at], line[at - 1].date, self._clues.reasons(good, bad, positions))
