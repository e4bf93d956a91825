"""With which versions some code compiles."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from ..history.elsewhere import recorded_elsewhere
from ..model import History, NirReplayError
from ..model.presence import Presence
from ..model.stretches import stretches
from ..model.usage import Usage
from ..model.window import Edge, Reason, Window, Windows
from ..replay.window import Judge
from .project import Project
from .usage import read_usage
from .version import Version


def find_windows(project: Project, paths: Sequence[str], *, tip: str = "latest", confirm: bool = True) -> Windows:
    """By names and argument counts up to `tip`; with a clone, and unless `confirm` is false, by clang."""
    usage = read_usage(paths)
    if not any(";" in file.text or "#" in file.text or not file.is_whole for file in usage.files):
        raise NirReplayError(f"{', '.join(paths)} holds no C or C++ code")
    last = project.version(tip)
    if last.commit is None:
        raise NirReplayError(f"{tip} is no commit; windows lie on a line of commits")
    history = project.history(last)
    if not history.entries:
        raise NirReplayError(f"no commit up to {last.title} has the profile's headers; pass --profile")
    presence = Presence(history)
    elsewhere = partial(recorded_elsewhere, length=len(history))
    judge = Judge(usage, presence, elsewhere if history.entries[0] in project.recorded.entries[:1] else lambda _: 0)
    candidates = stretches(judge.possible())
    nearest = None if candidates else judge.nearest()
    result = Windows(
        tuple(_window(history, first, until, judge) for first, until in candidates),
        last.title,
        nearest=None if nearest is None else _edge(history, nearest, judge.reasons(nearest)),
        unknown=tuple(judge.unknown_names()),
        unread=tuple(_window(history, first, until, None) for first, until in stretches(presence.unread)),
    )
    if confirm and project.repository:
        searched = candidates if nearest is None else [(nearest, nearest + 1)]
        result = _confirmed(result, project, usage, judge, presence, last, searched)
    return _with_releases(result, project)


def _edge(history: History, position: int, reasons: tuple[Reason, ...]) -> Edge:
    return Edge(history.entries[position].commit, history.entries[position].date, reasons)


def _window(history: History, first: int, until: int, judge: Judge | None) -> Window:
    needs, breaks = (judge.reasons(first - 1), judge.reasons(until)) if judge else ((), ())
    return Window(_edge(history, first, needs), _edge(history, until, breaks) if until < len(history) else None)


def _confirmed(
    by_names: Windows,
    project: Project,
    usage: Usage,
    judge: Judge,
    presence: Presence,
    last: Version,
    candidates: Sequence[tuple[int, int]],
) -> Windows:
    from ..history.isolation import isolated
    from .confirming import Job, confirm

    if part := next((file for file in usage.files if not file.is_whole), None):
        return replace(by_names, obstacle=f"only a part of {part.path} is given; name the whole file")
    job = Job(
        project.clone(),
        project.reading,
        project.targets[0],
        usage,
        [(entry.commit, entry.date) for entry in presence.history.entries],
        last.commit or "",
        presence.always & ~presence.unread,
        judge.forms(),
        candidates,
    )
    return isolated(confirm, job, by_names)


def _with_releases(result: Windows, project: Project) -> Windows:
    """A commit beyond the recorded line is placed by its date."""
    names = project.names

    def order(commit: str, date: str = "") -> tuple[int, int | str]:
        place = names.place(commit)
        return (0, place) if place is not None else (1, date or project.version(commit).date or "")

    releases = {name: order(commit) for name, commit in names.releases().items()}

    def inside(window: Window) -> tuple[str, ...]:
        first, until = order(window.first.commit, window.first.date), window.until
        end = order(until.commit, until.date) if until else (2, 0)
        return tuple(name for name, at in releases.items() if first <= at < end)

    return replace(result, windows=tuple(replace(window, releases=inside(window)) for window in result.windows))
