"""Reads a stretch of a clone's first-parent line into steps, on all cores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from ..model.history import Digest
from ..model.reading import Reading
from ..model.snapshot import Snapshot
from ..model.step import Step
from .cache import StepCache
from .git import Commit, GitTree, Repository
from .isolation import cores, in_parallel
from .tree import Tree

if TYPE_CHECKING:
    from .reader import Reader

# A segment begins with a whole read, and is the unit of work that an interruption can lose.
_SMALLEST_SEGMENT, _LARGEST_SEGMENT = 100, 700
_SegmentResult = dict[str, Digest | None]


@dataclass(frozen=True)
class Indexed:
    digests: list[Digest]
    """For each commit that changes a file that is read, oldest first."""
    commits_read: int
    """How many of those were read now, not taken from the cache."""
    is_cached: bool = True


def index(
    repository: Repository,
    reading: Reading,
    tip: str,
    stop: str | None,
    *,
    fresh: bool = False,
    progress: bool = False,
    jobs: int = 0,
) -> Indexed:
    """The steps after `stop` up to `tip`; with no `stop`, from where the clone begins."""
    commits = repository.changes(tip, stop, reading.folders)
    if commits:
        # A shallow clone's first commit seems to add every file; this refuses to take that for a fact.
        repository.parent(commits[0].hash)
    store = StepCache(reading)
    known = {} if fresh else store.load([commit.hash for commit in commits])
    segments = _segments(commits, known, jobs or cores())
    commits_read, is_cached = 0, True
    work = [(repository, reading, segment) for segment in segments]
    with _Progress(sum(map(len, segments)), progress and len(segments) > 1) as bar:
        for packed in in_parallel(_read_segment, work, jobs):
            result = msgspec.msgpack.decode(packed, type=_SegmentResult)
            is_cached &= store.store(result)
            known |= result
            commits_read += sum(each is not None for each in result.values())
            bar.advance(len(result))
    return Indexed([digest for commit in commits if (digest := known[commit.hash])], commits_read, is_cached)


class _Progress:
    def __init__(self, total: int, is_shown: bool) -> None:
        self._bar = None
        if is_shown:
            from tqdm import tqdm

            tqdm.monitor_interval = 0  # Its thread would be running when the workers are forked.
            self._bar = tqdm(total=total, unit="commit", desc="reading", leave=False, disable=None)

    def __enter__(self) -> "_Progress":
        return self

    def advance(self, count: int) -> None:
        if self._bar is not None:
            self._bar.update(count)

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


def _segments(commits: Sequence[Commit], known: _SegmentResult, workers: int) -> list[Sequence[Commit]]:
    runs: list[list[Commit]] = [[]]
    for commit in commits:
        if commit.hash not in known:
            runs[-1].append(commit)
        elif runs[-1]:
            runs.append([])
    size = min(max(math.ceil(sum(map(len, runs)) / workers), _SMALLEST_SEGMENT), _LARGEST_SEGMENT)
    return [run[start : start + size] for run in runs for start in range(0, len(run), size)]


@cache
def _reader(packed_reading: bytes) -> "Reader":
    """A worker keeps its reader: even a distant version has much in common with the last."""
    from .reader import Reader

    return Reader(msgspec.msgpack.decode(packed_reading, type=Reading))


def _read_segment(repository: Repository, reading: Reading, commits: Sequence[Commit]) -> bytes:
    from ..model.diffing import infer_renames

    parent = repository.resolve(commits[0].hash + "^")
    tree = repository.tree(parent, reading.folders) if parent else GitTree(repository, {})
    reader = _reader(msgspec.msgpack.encode(reading))
    reader.read(tree)
    repository.fetch_blobs(
        blob
        for commit in commits
        for path, blob in commit.files
        if blob and reader.cares_about(path, came_or_went=False)
    )
    result: _SegmentResult = {}
    for commit in commits:
        matters = any(
            reader.cares_about(path, came_or_went=entry is None or path not in tree.entries)
            for path, entry in commit.files
        )
        tree.advance(commit)
        edits = reader.read(tree) if matters or tree.has_links else ()
        step = Step(edits, infer_renames(edits), commit.hash, commit.date)
        result[commit.hash] = Digest.of(step) if edits else None
    return msgspec.msgpack.encode(result)


def read_snapshot(reading: Reading, tree: Tree) -> Snapshot:
    """One version, read afresh. Call it through `isolated`."""
    from .reader import Reader

    reader = Reader(reading)
    reader.read(tree)
    return reader.snapshot
