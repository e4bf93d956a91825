"""The data that the pages' scripts read. It is written as scripts, since a page on disk may not fetch."""

import json
from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ...model import Enum, History, Member, Record
from ...model.holes import holes
from ..markdown import commit_address
from ..text import printable
from .charts import Release
from .timeline import Timeline

_T = TypeVar("_T", bound=Hashable)


class _Table(Generic[_T]):
    """Numbers values, so that each is written once."""

    def __init__(self) -> None:
        self.numbers: dict[_T, int] = {}

    def __call__(self, value: _T) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


@dataclass
class Story:
    """A record through time, across its renames."""

    versions: list[tuple[int, Record]] = field(default_factory=list[tuple[int, Record]])
    """Each with its position in the history."""
    removed: str = ""
    """The date, if it is gone."""

    @property
    def name(self) -> str:
        return self.versions[-1][1].name


def stories(history: History) -> list[Story]:
    """By name. A name that came back is two stories."""
    lives = [life for name in history.names("record") for life in history.lives(name, "record")]
    found: list[Story] = []
    endings: dict[tuple[str, int | None], Story] = {}
    for born, died, record in sorted(lives, key=lambda life: (life.born, life.entity.name)):
        assert isinstance(record, Record)
        former = (old for kind, old, new in history.entries[born].renamed if (kind, new) == ("record", record.name))
        story = endings.pop((next(former, record.name), born), None)
        if story is None:
            found.append(story := Story())
        story.versions.append((born, record))
        story.removed = "" if died is None else history.entries[died].date
        endings[record.name, died] = story
    return sorted(found, key=lambda story: story.name)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def catalog_script(timeline: Timeline, all_stories: Sequence[Story]) -> str:
    """A name leads to the record that bore it last."""
    borne = sorted((at, record.name, n) for n, story in enumerate(all_stories) for at, record in story.versions)
    catalog = {
        "records": list({name: number for _, name, number in borne}.items()),
        "targets": timeline.replayed.targets,
        "commitUrl": commit_address("0", timeline.commit_url)[:-1],
        "described": {
            commit: printable(f"{subject} ({author})") for commit, (subject, author) in timeline.described.items()
        },
    }
    return f"const CATALOG = {_json(catalog)};\n"


def record_script(story: Story, timeline: Timeline) -> str:
    members, layouts = _Table[tuple[Member, int]](), _Table[tuple[object, ...] | None]()
    versions: list[object] = []
    for position, record in story.versions:
        depths: list[int] = []
        for member in record.members:
            depths.append(0 if member.parent < 0 else depths[member.parent] + 1)
        entry = timeline.history.entries[position]
        numbered = list(map(members, zip(record.members, depths, strict=True)))
        places = [layouts(_layout(record, target)) for target in timeline.replayed.targets]
        versions.append((entry.commit, entry.date, record.name, numbered, places))
    keys = ("size", "align", "offsets", "sizes", "holes")
    data = {
        "name": story.name,
        "removed": story.removed,
        "members": [_member(*each) for each in members.numbers],
        "layouts": [each and dict(zip(keys, each, strict=True)) for each in layouts.numbers],
        "versions": versions,
    }
    return f"showRecord({_json(data)});\n"


def _layout(record: Record, target: str) -> tuple[object, ...] | None:
    layout = record.layouts.get(target)
    return layout and (layout.size, layout.align, layout.offsets, layout.sizes, tuple(holes(record, target)))


def _member(member: Member, depth: int) -> dict[str, object]:
    role = "container" if member.is_container else "filler" if member.is_filler else "value"
    facts = {"name": member.name, "declaration": member.declaration, "isBitField": member.width is not None}
    return {**facts, "role": role, "depth": depth}


def names_script(timeline: Timeline, releases: Sequence[Release]) -> str:
    """Each name with what happened to it, oldest first."""
    ends = [milestone.position for milestone in timeline.milestones]
    commits, happenings = _Table[tuple[str, str, int]](), _Table[str]()
    names: dict[str, list[tuple[int, int]]] = {}
    for position, entry in enumerate(timeline.history.entries):
        # The first version is where the comparisons start, and in none of them.
        release = at if position and (at := bisect_left(ends, position)) < len(ends) else -1
        for name, happening in dict.fromkeys(_happenings(timeline.history, position)):
            names.setdefault(name, []).append((commits((entry.commit, entry.date, release)), happenings(happening)))
    data = {
        "names": list(names.items()),
        "commits": list(commits.numbers),
        "happenings": list(happenings.numbers),
        "releases": [(each.name, each.path) for each in releases],
    }
    return f"const NAMES = {_json(data)};\n"


def _happenings(history: History, position: int) -> Iterator[tuple[str, str]]:
    entry = history.entries[position]
    for kind, subject, _ in entry.headlines:
        noun, _, verb = kind.partition("-")
        if verb not in ("respelt", "renamed"):
            yield subject.partition(".")[2] if noun in ("enumerator", "flag") else subject, f"{noun} {verb}"
    for _, old, new in entry.renamed:
        yield from ((old, f"renamed to {new}"), (new, f"renamed from {old}"))
    # The parts of a new record or enum have no headlines.
    born = {subject for kind, subject, _ in entry.headlines if kind in ("record-added", "enum-added")}
    for _, new in history.step(position, only=born).edits if born else ():
        if isinstance(new, Record):
            yield from ((f"{new.name}.{each.name}", "member added") for each in new.members if not each.is_anonymous)
        elif isinstance(new, Enum):
            yield from ((name, "enumerator added") for name in new.names)
