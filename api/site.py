"""The browsable timeline of a history."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ..model import History, NirReplayError
from ..replay.headroom import headroom
from ..reports.site.folder import write_site
from ..reports.site.pages import site_files
from ..reports.site.timeline import Milestone, Timeline
from .diff import diff
from .project import PathLike, Project
from .replay import replay
from .version import Version

_YEAR, _MONTH = len("2024"), len("2024-01")
_FEW_YEARS = 3


def site(project: Project, folder: PathLike, tip: str = "latest") -> list[str]:
    """Writes the history up to `tip` into a folder, and returns the paths of its files, the first page first."""
    if not os.fspath(folder):
        raise NirReplayError("the folder's name is empty; write . for this one")
    files = {path: text.encode() for path, text in site_files(_timeline(project, tip))}
    write_site(Path(folder), files)
    return list(files)


def _timeline(project: Project, tip: str) -> Timeline:
    end = project.version(tip)
    if end.commit is None:
        raise NirReplayError(f"{end.title} has no history; name a commit")
    replayed = replay(project, tip)
    history = project.history(end)
    stops = [("", 0, project.version(history.entries[0].commit)), *_stops(project, history, end)]
    milestones = [Milestone(name, at, diff(project, old, new)) for (_, _, old), (name, at, new) in pairwise(stops)]
    samples = _last_of_each(history, _MONTH).values()
    return Timeline(
        "NIR" if project.profile.reading.nir_folders else "The headers",
        history,
        replayed,
        milestones,
        [(history.entries[at].date, headroom(history.snapshot(at), end.profile.checks)) for at in samples],
        project.describe(entry.commit for entry in history.entries if entry.kinds),
        project.profile.policy.commit_url,
    )


def _stops(project: Project, history: History, end: Version) -> Iterator[tuple[str, int, Version]]:
    """The releases on the way, or with none the ends of years or months; and then the end."""
    last, reached = len(history) - 1, 0
    if releases := project.names.releases():
        for name in releases:
            version = project.version(name)
            own, at = project.locate(version)
            if reached < at <= last and own.entries[at].commit == history.entries[at].commit:
                yield name, (reached := at), version
    else:
        years = _last_of_each(history, _YEAR)
        for name, at in (years if len(years) > _FEW_YEARS else _last_of_each(history, _MONTH)).items():
            if 0 < at < last:
                yield name, (reached := at), project.version(history.entries[at].commit)
    if reached < last:
        yield "latest", last, end


def _last_of_each(history: History, length: int) -> dict[str, int]:
    """The last position in each year or month. A commit dated before its parent counts with its parent."""
    found: dict[str, int] = {}
    period = ""
    for at, entry in enumerate(history.entries):
        period = max(period, entry.date[:length])
        found[period] = at
    return found
