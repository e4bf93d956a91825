"""Reads a base and the versions that follow it, for the gate. Call these through `isolated`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..model import Edit, Snapshot
from ..model.reading import Reading
from .tree import Tree

if TYPE_CHECKING:
    from .git import Commit, GitTree

Truths = dict[str, list[bool | str]]
"""By target: for each of the user's invariants, whether it holds, or why that cannot be said."""


@dataclass(frozen=True)
class Read:
    base: Snapshot
    edits: list[tuple[Edit, ...]]
    truths: list[Truths]
    """For the base, and then for each version."""


def read_commits(reading: Reading, tree: "GitTree", commits: Sequence["Commit"], expressions: Sequence[str]) -> Read:
    """`tree` is that of the first commit's parent."""

    def moving_on() -> Iterator[Tree]:
        yield tree
        for commit in commits:
            tree.advance(commit)
            yield tree

    return read_trees(reading, moving_on(), expressions)


def read_trees(reading: Reading, trees: Iterable[Tree], expressions: Sequence[str]) -> Read:
    """The first tree is the base."""
    from .reader import Reader

    reader = Reader(reading)
    base: Snapshot | None = None
    edits: list[tuple[Edit, ...]] = []
    truths: list[Truths] = []
    for tree in trees:
        step = reader.read(tree)
        truths.append(reader.evaluate(expressions) if expressions else {})
        if base is None:
            base = reader.snapshot
        else:
            edits.append(step)
    return Read(base or Snapshot(), edits, truths)
