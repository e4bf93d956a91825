"""The lines of a report, before they have a format."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ...model import Change
from ...replay.compat import Contract

_MOST_COMMITS = 3
_LONG_LIST, _NAMES_TO_A_LINE = 30, 5


class Code(str):
    """A name or a declaration, to be set in fixed width."""

    __slots__ = ()


class Commit(str):
    """A full hash, to be shortened and linked."""

    __slots__ = ()


Phrase = tuple[str, ...]
"""Plain text, `Code` and `Commit`, none of it escaped."""


class Item(NamedTuple):
    phrase: Phrase
    changes: tuple[Change, ...]
    """Those that it stands for."""
    breaks: tuple[Contract, ...] = ()
    diagram: Sequence[str] = ()

    @property
    def commits(self) -> list[str]:
        """Those that the phrase does not name."""
        found = dict.fromkeys(commit for change in self.changes for commit in change.commits)
        return [] if any(isinstance(part, Commit) for part in self.phrase) else list(found)

    @property
    def other_names(self) -> list[str]:
        """Those behind the line that it does not spell out, such as generated ones."""
        found = (each for change in self.changes for each in change.walk() if each.verb != "respelt")
        spelt = set(self.phrase)
        return sorted({name for each in found for name in (each.subject, each.former) if name and name not in spelt})


def listed(names: Iterable[str]) -> Phrase:
    return tuple(part for name in names for part in (", ", Code(name)))[1:]


class Citations:
    """Gives each commit's subject and author once, where a report first names it."""

    def __init__(self, described: Mapping[str, tuple[str, str]]) -> None:
        self._left = dict(described)

    def once(self, commit: str) -> str:
        found = self._left.pop(commit, None)
        return f"{found[0]} ({found[1]})" if found else ""


def abridged(commits: Sequence[str]) -> tuple[Sequence[str], str]:
    """The commits that a line names, and what it says of the rest."""
    if len(commits) <= _MOST_COMMITS:
        return commits, ""
    return commits[:_MOST_COMMITS], f" and {len(commits) - _MOST_COMMITS} more"


def packed(items: Sequence[Item]) -> list[Item]:
    """A long list of additions as names alone, several to a line, each with the commit that brought it."""
    if len(items) <= _LONG_LIST:
        return list(items)
    lines = [item for item in items if item.diagram]
    phrase: list[str] = []
    changes: list[Change] = []
    plain = [item for item in items if not item.diagram]
    for item in plain:
        phrase += ["; "] * bool(phrase) + [*listed(change.subject for change in item.changes)]
        phrase += [" (", Commit(item.commits[0]), ")"] if item.commits else []
        changes += item.changes
        if len(changes) >= _NAMES_TO_A_LINE or item is plain[-1]:
            lines.append(Item(tuple(phrase), tuple(changes)))
            phrase, changes = [], []
    return lines
