"""Replays a history through the rules."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..history.profiles import nir_profile
from ..model import Finding, NirReplayError, Snapshot, Step, Undecided
from ..replay.engine import Engine
from ..replay.headroom import headroom
from ..replay.replayed import Replayed
from ..replay.rules.binding_matches_nothing import entries, unmatched
from .project import Project
from .ranges import version_range
from .version import Version

__all__ = ["Replayed", "replay"]


@dataclass(frozen=True)
class _Route:
    start: Snapshot
    steps: Sequence[Step]
    kinds: Sequence[Iterable[str]]
    """Of the changes of each step in the range."""
    earlier: frozenset[str] = frozenset()
    """The commits before the range. They are replayed only to learn where its findings began."""


def replay(project: Project, range_text: str = "latest") -> Replayed:
    """Applies every step of `A..B`, or all up to a version, and checks every rule at every version."""
    start, end = version_range(project, range_text)
    is_line = end.commit is not None and (start is None or start.commit is not None)
    names_start = range_text.find("..") > 0
    route = _along_commits(project, start, end, names_start=names_start) if is_line else _direct(project, start, end)
    checks = end.profile.checks
    engine = Engine(route.start, checks)
    for step in route.steps:
        engine.advance(step)
    if not engine.state.files and not engine.state.unread:
        raise NirReplayError(f"{end.title} has none of the profile's headers; pass --profile")
    findings: list[Finding] = list(engine.findings if is_line else engine.standing)
    undecided: list[Undecided] = list(engine.undecided)
    if end.profile.policy.invariants:
        from .invariants import watch_history

        watch = watch_history(project, route.start, start and start.commit, route.steps)
        findings += watch.findings
        undecided += watch.undecided
    if not route.start.files:
        # NIR's own entries cover all its years, so a shorter history cannot judge them.
        findings += unmatched(checks, {*engine.matched, *entries(nir_profile().checks)})
    kinds = Counter(kind for each in route.kinds for kind in dict.fromkeys(each))
    return Replayed(
        start and start.title,
        end.title,
        end.commit,
        end.date,
        project.targets,
        sum(map(bool, route.kinds)),
        dict(kinds.most_common()),
        tuple(each for each in findings if each.fixed not in route.earlier),
        tuple(each for each in undecided if each.until not in route.earlier),
        tuple(headroom(engine.state, engine.checks)),
    )


def _along_commits(project: Project, start: Version | None, end: Version, *, names_start: bool) -> _Route:
    since = start and start.commit
    history, last = project.locate(end, since)
    before = project.locate(start, since)[1] if start else -1
    if names_start and not start and end.commit and not project.names.last_recorded(end.commit):
        # An import's commits are all of the range; the recorded ones that it is taken to follow are not.
        before += sum(project.recorded_position(entry.commit) is not None for entry in history.entries)
    # The recorded history costs nothing to read, so findings are traced back through all of it.
    first = -1 if project.is_recorded else before
    return _Route(
        history.snapshot(first),
        list(history.steps(first, last)),
        [entry.kinds for entry in history.entries[before + 1 : last + 1]],
        frozenset(entry.commit for entry in history.entries[: before + 1]),
    )


def _direct(project: Project, start: Version | None, end: Version) -> _Route:
    """A directory or a header has no commits that lead to it."""
    if start is None:
        return _Route(Snapshot(), [Step(Snapshot().edits_to(end.snapshot))], [])
    step = project.span(start, end).net
    return _Route(start.snapshot, [step], [[change.kind for change in step.changes]])
