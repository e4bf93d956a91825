"""`show` and `log`."""

from dataclasses import dataclass

from ..model import Change, History, NirReplayError, Unread
from ..model.suggest import did_you_mean
from ..replay.lookup import DECLARED_KINDS, Found, bare, find, parts_of, presence
from ..replay.trail import Event, events_of
from .project import Project
from .version import Version


@dataclass(frozen=True)
class Shown:
    version: Version
    found: tuple[Found, ...]
    unread: tuple[Unread, ...]
    """What puts any of the names in doubt at this version."""


@dataclass(frozen=True)
class Logged:
    name: str
    tip: Version
    events: tuple[Event, ...]
    """One for each commit, oldest first."""

    @property
    def changes(self) -> list[Change]:
        return [change for event in self.events for change in event.changes]


def show(project: Project, version: str, *names: str) -> Shown:
    at = project.version(version)
    found: list[Found] = []
    unread: list[Unread] = []
    for name in map(bare, names):
        matches, doubt = find(at.snapshot, name), at.snapshot.doubts(name.partition(".")[0])
        if not matches and not doubt:
            raise _not_there(project, at, name)
        found += matches
        unread += [doubt] if doubt and doubt not in unread else []
    return Shown(at, tuple(found), tuple(unread))


def log(project: Project, name: str, tip: str = "latest") -> Logged:
    version = project.version(tip)
    history, name = project.history(version), bare(name)
    if not presence(history, name):
        raise NirReplayError(f"nothing was ever called {name}{did_you_mean(name, _candidates(history, name))}")
    return Logged(name, version, tuple(events_of(history, name)))


def _candidates(history: History, name: str) -> set[str]:
    owner, _, part = name.partition(".")
    if part and (lives := history.lives(owner)):
        return {f"{owner}.{each}" for life in lives for each in parts_of(life.entity)}
    return history.names(*DECLARED_KINDS) | history.snapshot(len(history) - 1).enumerators.keys()


def _not_there(project: Project, version: Version, name: str) -> NirReplayError:
    history = project.recorded if version.profile is project.profile else History()
    message = f"{version.title} has no {name}"
    if stretches := presence(history, name):

        def commit(position: int) -> str:
            return f"{history.entries[position].commit[:11]} ({history.entries[position].date})"

        spans = (f"from {commit(born)} " + (f"until {commit(died)}" if died else "on") for born, died in stretches)
        renames = (each for _, died in stretches if died for each in history.entries[died].renamed)
        heirs = dict.fromkeys(new for _, old, new in renames if old == name)
        return NirReplayError(
            f"{message}\n  it exists {', and '.join(spans)}" + "".join(f"; it became {each}" for each in heirs)
        )
    snapshot, (owner, _, part) = version.snapshot, name.partition(".")
    members = [f"{owner}.{each}" for entity in snapshot.named(owner) for each in parts_of(entity)] if part else []
    declared = (each for kind in DECLARED_KINDS for each in snapshot.table(kind))
    return NirReplayError(message + did_you_mean(name, members or (*declared, *snapshot.enumerators)))
