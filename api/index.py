"""`index`: reads a clone's commits into the cache, or into the files that the package ships."""

from pathlib import Path
from typing import NamedTuple

from ..model import NirReplayError
from .project import Project
from .ranges import version_range


class IndexRun(NamedTuple):
    commits_read: int
    """Those that change a file that is read, and that neither the record nor the cache had."""
    steps: int
    """All in the range."""
    is_cached: bool


def index(
    project: Project, range_text: str = "latest", *, fresh: bool = False, jobs: int = 0, record_in: Path | None = None
) -> IndexRun:
    repository = project.clone("index reads a clone")
    start, end = version_range(project, range_text)
    stop, tip, recorded_steps = start and start.commit, end.commit, 0
    if tip is None or (start and stop is None):
        raise NirReplayError(f"{range_text} is no range of commits")
    if record_in:
        from ..history.recording import record

        indexed = record(repository, tip, record_in, fresh=fresh, progress=project.progress, jobs=jobs)
    else:
        first = project.recorded_position(stop) if stop else -1
        shared = project.names.last_recorded(tip) if project.is_recorded and not fresh and first is not None else None
        if first is not None and (last := project.recorded_position(shared)) is not None:
            recorded_steps = sum(bool(entry.kinds) for entry in project.recorded.entries[first + 1 : last + 1])
            stop = shared
        indexed = project.index(tip, stop, fresh=fresh, jobs=jobs)
    steps = recorded_steps + sum(bool(digest.kinds) for digest in indexed.digests)
    return IndexRun(indexed.commits_read, steps, indexed.is_cached)
