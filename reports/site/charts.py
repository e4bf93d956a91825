"""The geometry of the first page's drawings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...replay.headroom import Headroom
from ..diff.document import Judged, verdicts
from ..text import counted
from .timeline import Milestone, Timeline

# These match the view boxes in index.html.
_PLOT_WIDTH, _PLOT_HEIGHT = 296, 80
_CHART_LEFT, _CHART_WIDTH, _CHART_FLOOR, _CHART_HEIGHT = 70, 1030, 126, 116
_WIDEST_COLUMN = 60
_HEADINGS = {"opcodes": "Opcodes", "index slots": "Index slots", "sources": "Sources", "pad bits": "Pad bits"}


class Calendar:
    """Places dates along a width."""

    def __init__(self, first: str, last: str) -> None:
        self._first, self._last = date.fromisoformat(first), date.fromisoformat(last)

    def place(self, day: str, width: float) -> float:
        days = max((self._last - self._first).days, 1)
        return round(width * (date.fromisoformat(day) - self._first).days / days, 2)

    def years(self, width: float, most: int = 12) -> list[tuple[int, float]]:
        years = range(self._first.year + 1, self._last.year + 1)
        return [(year, self.place(f"{year:04}-01-01", width)) for year in years[:: len(years) // (most + 1) + 1]]


class Release(NamedTuple):
    name: str
    path: str
    date: str
    verdicts: list[Judged]
    counts: dict[str, int]
    highlight: str


def release(milestone: Milestone) -> Release:
    comparison = milestone.comparison
    counts = {"breaking": 0, "new": 0, "other": 0}
    for change in comparison.changes:
        is_new = change.verb in ("added", "carved")
        counts["breaking" if comparison.compatibility.broken_by(change) else "new" if is_new else "other"] += 1
    kinds = Counter((change.noun, change.verb) for change in comparison.changes if change.verb != "respelt")
    most = ", ".join(f"{counted(count, noun)} {verb}" for (noun, verb), count in kinds.most_common(2))
    path = f"releases/{re.sub(r'[^A-Za-z0-9.-]', '_', milestone.name)}.html"
    return Release(milestone.name, path, comparison.new.date or "", verdicts(comparison), counts, most)


class Column(NamedTuple):
    release: Release
    x: float
    width: float
    bars: list[tuple[str, float, float]]
    """Each with its tone, its top and its height."""


def tallest(releases: Sequence[Release]) -> int:
    return max((sum(each.counts.values()) for each in releases), default=0)


def columns(releases: Sequence[Release]) -> Iterator[Column]:
    scale = _CHART_HEIGHT / max(tallest(releases), 1)
    width = min(_CHART_WIDTH / max(len(releases), 1), _WIDEST_COLUMN)
    for at, each in enumerate(releases):
        stacked = zip(each.counts.items(), accumulate(each.counts.values()), strict=True)
        bars = [(tone, round(_CHART_FLOOR - top * scale, 1), round(count * scale, 1)) for (tone, count), top in stacked]
        yield Column(each, round(_CHART_LEFT + (at + 0.5) * width, 1), round(width, 1), bars)


class Span(NamedTuple):
    """A finding, or a stretch that is undecided; `left` and `width` are in per cent."""

    severity: str
    rule: str
    subject: str
    message: str
    targets: tuple[str, ...]
    since: str | None
    until: str | None
    left: float
    width: float


def spans(timeline: Timeline, calendar: Calendar) -> list[Span]:
    replayed, dates = timeline.replayed, timeline.dates
    rows = [(f.severity, f.rule, f.subject, f.message, f.targets, f.introduced, f.fixed) for f in replayed.findings]
    found: list[Span] = []
    for *what, since, until in (
        *rows,
        *(("undecided", u.rule, u.subject, u.reason, (), u.first, u.until) for u in replayed.undecided),
    ):
        left = calendar.place(dates[since], 100) if since else 0
        right = calendar.place(dates[until], 100) if until else 100
        found.append(Span._make((*what, since, until, left, round(max(right - left, 0), 2))))
    order = ("error", "undecided", "warning", "note")
    return sorted(found, key=lambda each: (order.index(each.severity), bool(each.until), each.left))


class Plot(NamedTuple):
    heading: str
    subject: str
    caption: str
    top: int
    used: str
    """SVG paths, as are the next two."""
    area: str
    capacity: str


def plots(timeline: Timeline, calendar: Calendar) -> list[Plot]:
    """One for each place that the last version still has: the limits first, then the words that filled up most."""
    series: dict[tuple[str, str], list[tuple[float, Headroom]]] = {}
    for day, rooms in timeline.headroom:
        for room in rooms:
            # A limit is one line through time, whatever names it.
            key = room.kind, room.subject if room.kind in ("pad bits", "opcodes") else ""
            series.setdefault(key, []).append((calendar.place(day, _PLOT_WIDTH), room))
    latest = timeline.headroom[-1][1] if timeline.headroom else ()

    def interest(points: list[tuple[float, Headroom]]) -> tuple[int, int]:
        moves, last = sum(before[1].used != after[1].used for before, after in pairwise(points)), points[-1][1]
        return list(_HEADINGS).index(last.kind), -moves if last.kind == "pad bits" else last.left

    return [_plot(points) for points in sorted(series.values(), key=interest) if points[-1][1] in latest]


def _plot(points: Sequence[tuple[float, Headroom]]) -> Plot:
    top, last = max(max(room.capacity, room.used, 1) for _, room in points), points[-1][1]

    def path(values: Sequence[int]) -> str:
        heights = [round(_PLOT_HEIGHT * (1 - value / top), 1) for value in values]
        turns = (f"H{x}V{now}" for (x, _), (was, now) in zip(points[1:], pairwise(heights), strict=True) if was != now)
        return f"M{points[0][0]} {heights[0]}{''.join(turns)}H{_PLOT_WIDTH}"

    used, capacity = path([room.used for _, room in points]), path([room.capacity for _, room in points])
    area = f"{used}V{_PLOT_HEIGHT}H{points[0][0]}Z"
    subject = f"{last.user} in {last.subject}" if last.kind == "opcodes" else last.subject
    return Plot(_HEADINGS[last.kind], subject, f"{last.left} of {last.capacity} left", top, used, area, capacity)
