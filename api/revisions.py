"""A range of commits, or a work tree, as a chain for the gate."""

from functools import partial
from typing import TYPE_CHECKING

from ..history.isolation import isolated
from ..history.series import read_commits, read_trees
from ..history.tree import MemoryTree
from ..model import NirReplayError
from .project import Project
from .proposals import Chain, Proposal, expressions_of, require_headers, step_of, truths_of
from .ranges import version_range
from .tampering import profile_alerts, profile_in_tree
from .version import Version

if TYPE_CHECKING:
    from ..history.git import Repository


def range_chain(project: Project, text: str) -> Chain:
    """`A..B`, or one commit."""
    start, tip = version_range(project, text)
    if tip.commit is None or (start and start.commit is None):
        raise NirReplayError(f"{text} is no range of commits; to check one folder against another, use compat")
    if ".." not in text:
        has_parent = project.names.place(tip.commit) or (project.repository and project.repository.parent(tip.commit))
        start = project.version(tip.commit + "^") if has_parent else None
    first = project.recorded_position(start.commit) if start else -1
    last = project.recorded_position(tip.commit)
    if first is not None and last is not None and not (project.repository and expressions_of(project)):
        return _recorded_chain(project, start, first, last)
    named = project.version(text.partition("..")[0]) if start and ".." in text else start
    return _cloned_chain(project, project.clone(), start, tip.commit, named)


def _recorded_chain(project: Project, start: Version | None, first: int, last: int) -> Chain:
    steps = list(project.recorded.steps(first, last))
    described = project.describe(step.commit for step in steps)
    proposals = [
        Proposal(
            step.commit[:11],
            step,
            *described.get(step.commit, ("", "")),
            open_tree=partial(project.tree_of, step.commit),
        )
        for step in steps
    ]
    return Chain(
        start.title if start else "nothing", start and start.commit, project.recorded.snapshot(first), proposals
    )


def _cloned_chain(
    project: Project, repository: "Repository", start: Version | None, tip: str, named: Version | None
) -> Chain:
    from ..history.git import GitTree

    stop, folders = start and start.commit, project.reading.folders
    line = repository.line(tip, stop)
    if line and not stop:
        repository.parent(line[0].hash)
    touching = repository.changes(tip, stop, folders)
    base = repository.tree(stop, folders) if stop else GitTree(repository, {})
    read = isolated(read_commits, project.reading, base, touching, expressions_of(project))
    require_headers(read, tip[:11])
    described = project.describe(commit.hash for commit in line)
    positions = {commit.hash: at for at, commit in enumerate(touching)}
    proposals: list[Proposal] = []
    known = truths_of(project, read)
    truths = known[:1]
    for commit, date, _ in line:
        at = positions.get(commit)
        step = step_of(project, () if at is None else read.edits[at], commit, date)
        truths.append(truths[-1] if at is None else known[at + 1])
        proposals.append(Proposal(commit[:11], step, *described[commit], open_tree=partial(project.tree_of, commit)))
    path = profile_in_tree(project)
    before, after = (repository.tree(commit, [path]).read(path) if commit else None for commit in (stop, tip))
    upstream = (lambda: named.snapshot) if named and named.commit != stop else None
    alerts = profile_alerts(path, before, after)
    title = start.title if start else "nothing"
    return Chain(title, stop, project.narrow(read.base), proposals, truths, alerts, upstream)


def work_tree_chain(project: Project, base: str | None, *, staged: bool) -> Chain:
    repository, folders = project.clone("check needs a patch, a range or a repository"), project.reading.folders
    path = profile_in_tree(project)
    tree = repository.staged(folders) if staged else repository.checked_out(folders)
    start = project.version(base or "HEAD") if base or repository.resolve("HEAD") else None
    before = start.tree if start else MemoryTree({})
    if before is None:
        raise NirReplayError(f"the clone does not have {base}; fetch it")
    read = isolated(read_trees, project.reading, (before, tree), expressions_of(project))
    label = "the staged changes" if staged else "the work tree"
    require_headers(read, label)
    old = repository.tree(start.commit, [path]) if start and start.commit else before
    alerts = profile_alerts(path, old.read(path), (repository.staged([path]) if staged else tree).read(path))
    proposal = Proposal(label, step_of(project, read.edits[0]), open_tree=lambda: tree)
    title = start.title if start else "nothing"
    return Chain(title, start and start.commit, project.narrow(read.base), [proposal], truths_of(project, read), alerts)
