"""The entry to everything: a profile, perhaps a clone, and the versions that they give."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ..history import profiles
from ..history.recorded import recorded_catalog, recorded_ledger
from ..history.tree import FolderTree, Tree
from ..model import History, NirReplayError, Profile, Snapshot, Step, diff
from ..model.declarations import on_targets
from ..model.history import Digest
from ..model.reading import Reading
from .naming import Names
from .version import Leg, Span, Version

if TYPE_CHECKING:
    from ..history.git import Repository
    from ..history.indexing import Indexed

PathLike = str | os.PathLike[str]
_URL = re.compile(r"\w+://|[\w.-]+@[\w.-]+:")


class Project:
    """With no arguments, upstream NIR as recorded. Git and clang are loaded only when a question needs them."""

    def __init__(
        self,
        repo: PathLike | None = None,
        profile: PathLike | Profile | None = None,
        targets: Sequence[str] = (),
        *,
        progress: bool = False,
    ) -> None:
        self.repository = None if repo is None else _open_repository(os.fspath(repo))
        self.progress = progress
        self.profile_path = None if profile is None or isinstance(profile, Profile) else Path(profile)
        chosen = profile if isinstance(profile, Profile) else self._find_profile()
        self._has_own_profile = chosen is not None
        self.profile = chosen or profiles.nir_profile()
        profiles.check_targets(tuple(targets))
        reading, recorded = self.profile.reading, profiles.nir_profile().reading
        self.targets = tuple(dict.fromkeys(targets or reading.targets))
        self.is_recorded = replace(reading, targets=recorded.targets) == recorded and set(self.targets) <= set(
            recorded.targets
        )
        """Whether the recorded history was read the way that this project reads."""
        self.reading = recorded if self.is_recorded else replace(reading, targets=self.targets)
        self._narrowed = self.targets if self.targets != self.reading.targets else ()
        self.names = Names(recorded_catalog() if reading.nir_folders else None, self.repository)

    @cached_property
    def recorded(self) -> History:
        return History(recorded_ledger() if self.is_recorded else None, self._narrowed)

    def version(self, text: str) -> Version:
        """A release, a commit, a date, `latest`, a directory, an archive, a header, or a revision of the clone."""
        is_path = os.path.exists(text)
        if is_path and (os.path.isabs(text) or text.startswith(".") or text.endswith(("/", os.sep))):
            return self._on_disk(text)
        if found := self.names.commit(text):
            if os.path.isdir(text) and text not in ("latest", "HEAD"):
                raise NirReplayError(f"{text} is both a folder and a version; write ./{text} or {text}^0")
            return Version(text, *found, self.profile, self._snapshot_of, partial(self.tree_of, found[0]))
        if is_path:
            return self._on_disk(text)
        raise self.names.unknown(text)

    def version_of(self, tree: Tree, label: str, profile: Profile | None = None) -> Version:
        return Version(label, None, None, profile or self.profile, self._snapshot_of, lambda: tree)

    def snapshot(self, version: str) -> Snapshot:
        return self.version(version).snapshot

    def history(self, tip: str | Version = "latest") -> History:
        """All steps up to a version, from the record as far as it goes and from the clone beyond."""
        history, position = self.locate(self.version(tip) if isinstance(tip, str) else tip)
        return history if position == len(history) - 1 else history.extended(position, ())

    def span(self, old: str | Version, new: str | Version) -> Span:
        old, new = (self.version(each) if isinstance(each, str) else each for each in (old, new))
        start = None
        if not (self.is_recorded and old.profile is new.profile is self.profile):
            start = old.commit and new.commit and self.clone().last_shared(old.commit, new.commit)
            if not start:
                return _direct(old, new)
        (first, left), (second, right) = self.locate(old, start), self.locate(new, start)
        shared = _last_shared_position(first, second, min(left, right))
        if shared < 0:
            return _direct(old, new)
        for version, history, position in ((old, first, left), (new, second, right)):
            version.__dict__.setdefault("snapshot", history.snapshot(position))
        back = (Leg(first, at, is_backwards=True) for at in range(left, shared, -1))
        on = (Leg(second, at, is_backwards=False) for at in range(shared + 1, right + 1))
        return Span(old, new, (*back, *on))

    def locate(self, version: Version, start: str | None = None) -> tuple[History, int]:
        """A history that leads to a version, and its position there. It need begin only at the commit `start`."""
        if (position := self.recorded_position(version.commit)) is not None:
            return self.recorded, position
        if version.commit is None:
            history = self._from_nearest(version, ())
            return history, len(history) - 1
        stop = self.names.last_recorded(version.commit) if self.is_recorded else start
        if (position := self.recorded_position(stop)) is not None:
            history = self.recorded.extended(position, self.index(version.commit, stop).digests)
        elif self.is_recorded:
            first = self.clone().line(version.commit)[0].hash
            root = version if first == version.commit else self.version(first)
            # Where a shallow clone begins, many commits' changes arrive at once; they are not that commit's.
            root = (
                root
                if self.clone().is_root(first)
                else self.version_of(self.clone().tree(first, self.reading.folders), first)
            )
            history = self._from_nearest(root, self.index(version.commit, first).digests)
        else:
            beginning = [_jump(Snapshot(), self.version(stop))] if stop else []
            history = self.recorded.extended(-1, [*beginning, *self.index(version.commit, stop).digests])
        return history, len(history) - 1

    def recorded_position(self, commit: str | None) -> int | None:
        place = self.names.place(commit) if commit and self.is_recorded else None
        return None if place is None else recorded_catalog().position(place)

    def index(self, tip: str, stop: str | None, *, fresh: bool = False, jobs: int = 0) -> "Indexed":
        """Read the clone's commits after `stop` up to `tip`, both full hashes."""
        from ..history.indexing import index

        return index(self.clone(), self.reading, tip, stop, fresh=fresh, progress=self.progress, jobs=jobs)

    def clone(self, why: str = "") -> "Repository":
        """The repository, for work that cannot do without one."""
        if self.repository is None:
            why = why or "this profile or target is not the recorded history's, so its versions must be read"
            raise NirReplayError(f"{why}; pass --repo with a clone")
        return self.repository

    def describe(self, commits: Iterable[str]) -> dict[str, tuple[str, str]]:
        """The subject and the author of commits; with no clone, nothing."""
        return self.repository.describe(filter(None, commits)) if self.repository else {}

    def narrow(self, snapshot: Snapshot) -> Snapshot:
        """A snapshot read for all of `reading`'s targets, with only those that were asked for."""
        return Snapshot(on_targets(each, self._narrowed) for each in snapshot) if self._narrowed else snapshot

    def _find_profile(self) -> Profile | None:
        if self.profile_path:
            return profiles.load_profile(self.profile_path)
        if self.repository is None:
            return None
        root = self.repository.work_tree
        if root:
            self.profile_path = root / profiles.PROFILE_NAME
        head = None if root else self.repository.resolve("HEAD")
        tree = FolderTree(root) if root else head and self.repository.tree(head, [profiles.PROFILE_NAME])
        content = tree.read(profiles.PROFILE_NAME) if tree else None
        return None if content is None else profiles.parse_profile(content, profiles.PROFILE_NAME)

    def _on_disk(self, text: str) -> Version:
        from ..history.folders import is_archive, open_sources

        path = Path(text)
        if path.is_dir() or is_archive(path):
            return self.version_of(open_sources(path, self.reading), text)
        path = path.resolve()
        profile = self.profile if self._has_own_profile else profiles.plain_profile()
        known = profile.reading
        reading = Reading(
            headers=(re.sub(r"[*?]", "?", path.name),),
            include_dirs=(".",),
            defines=known.defines,
            target_defines=known.target_defines,
            stand_ins=known.stand_ins,
            targets=self.targets,
        )
        return self.version_of(FolderTree(path.parent, listed={path.name}), text, replace(profile, reading=reading))

    def tree_of(self, commit: str) -> Tree | None:
        if self.repository and self.repository.resolve(commit):
            return self.repository.tree(commit, self.reading.folders)
        return None

    def _snapshot_of(self, version: Version) -> Snapshot:
        if (position := self.recorded_position(version.commit)) is not None:
            return self.recorded.snapshot(position)
        from ..history.indexing import read_snapshot
        from ..history.isolation import isolated

        if version.tree is None:
            self.clone()
            raise NirReplayError(f"the clone does not have {version.title}; fetch it")
        reading = self.reading if version.profile is self.profile else version.profile.reading
        snapshot = isolated(read_snapshot, reading, version.tree)
        if not snapshot.files:
            raise NirReplayError(f"{version.title} has none of the profile's headers; pass --profile")
        return self.narrow(snapshot)

    def _from_nearest(self, version: Version, after: Sequence[Digest]) -> History:
        """A tree that shares no commit with upstream branches off where it resembles upstream most."""
        position = self.recorded.nearest(version.snapshot)
        return self.recorded.extended(position, [_jump(self.recorded.snapshot(position), version), *after])


def _open_repository(location: str) -> "Repository":
    if _URL.match(location):
        from ..history.clones import clone_of

        return clone_of(location)
    from ..history.git import Repository

    return Repository(Path(location))


def _jump(start: Snapshot, version: Version) -> Digest:
    step = diff(start, version.snapshot)
    return Digest.of(Step(step.edits, step.renames, version.commit or "", version.date or ""))


def _direct(old: Version, new: Version) -> Span:
    """Between two versions with no history in common, there is one step and no commit behind it."""
    step = diff(old.snapshot, new.snapshot)
    history = History().extended(-1, [_jump(Snapshot(), old), Digest.of(step)])
    return Span(old, new, (Leg(history, 1, is_backwards=False),))


def _last_shared_position(first: History, second: History, limit: int) -> int:
    for at, (ours, theirs) in enumerate(zip(first.entries[: limit + 1], second.entries, strict=False)):
        if ours is not theirs and (ours.commit != theirs.commit or not ours.commit):
            return at - 1
    return limit
