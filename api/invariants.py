"""Evaluates the user's own invariants where there are no sources: on C that is written out from the model."""

from bisect import bisect_left
from collections.abc import Sequence

from ..history.isolation import isolated
from ..history.series import Truths
from ..model import Edit, Snapshot, Step
from ..replay.invariants import InvariantWatch
from .project import Project


def in_force(project: Project, commits: Sequence[str | None]) -> list[list[bool]]:
    """For each of a line's commits, which invariants apply. None stands for something newer than all."""

    def first_reaching(version: str, otherwise: int) -> int:
        bound = project.version(version).commit if version else None
        if bound is None:
            return otherwise
        return bisect_left(commits, True, key=lambda commit: commit is None or _reaches(project, commit, bound))

    spans = [
        range(first_reaching(each.since, 0), first_reaching(each.until, len(commits)))
        for each in project.profile.policy.invariants
    ]
    return [[at in span for span in spans] for at in range(len(commits))]


def _reaches(project: Project, commit: str, bound: str) -> bool:
    here, there = project.names.place(commit), project.names.place(bound)
    return here >= there if here is not None and there is not None else project.clone().is_ancestor(bound, commit)


def model_truths(project: Project, start: Snapshot, steps: Sequence[Step]) -> list[Truths]:
    """For the start, and then after each step."""
    expressions = [each.expression for each in project.profile.policy.invariants]
    if not expressions:
        return [{}] * (len(steps) + 1)
    return isolated(_evaluate_all, expressions, project.targets, start, [step.edits for step in steps])


def watch_history(project: Project, start: Snapshot, start_commit: str | None, steps: Sequence[Step]) -> InvariantWatch:
    watch = InvariantWatch(project.profile.policy.invariants)
    commits = [start_commit, *(step.commit or None for step in steps)]
    rows = list(zip(commits, model_truths(project, start, steps), strict=True))[0 if start.files else 1 :]
    for (commit, truths), active in zip(rows, in_force(project, [commit for commit, _ in rows]), strict=True):
        watch.advance(commit, truths, active)
    return watch


def _evaluate_all(
    expressions: Sequence[str], targets: Sequence[str], state: Snapshot, steps: Sequence[Sequence[Edit]]
) -> list[Truths]:
    from ..history.c.assertions import evaluate
    from ..history.c.chunks import names_in
    from ..history.c.render import render_c

    named = names_in(" ".join(expressions))
    truths: list[Truths] = []
    sources: dict[str, str] = {}
    watched = named
    for edits in ((), *steps):
        state = state.apply(edits)
        if truths and not any(_bears_on(edit, watched) for edit in edits):
            truths.append(truths[-1])
            continue
        before, sources = sources, {target: render_c(state, target, named) for target in targets}
        watched = named | names_in(" ".join(sources.values()))
        doubt = next(filter(None, map(state.doubts, watched)), None)
        if doubt:
            sources = {}
            truths.append({target: [doubt.reason] * len(expressions) for target in targets})
        elif sources == before:
            truths.append(truths[-1])
        else:
            truths.append({target: evaluate(expressions, source, target) for target, source in sources.items()})
    return truths


def _bears_on(edit: Edit, names: frozenset[str]) -> bool:
    entity = edit.entity
    parts = (entity.name, getattr(entity, "tag", ""), *(getattr(entity, "names", ()) if entity.kind == "enum" else ()))
    return entity.kind == "unread" or not names.isdisjoint(parts)
