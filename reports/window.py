"""Windows as text and as JSON."""

from typing import Any

from ..model.window import Edge, Window, Windows
from .text import columns, counted, paint, short, wrap

Descriptions = dict[str, tuple[str, str]]
"""The subject and the author of commits, where a clone gives them."""

_LISTED = 8


def window_data(result: Windows) -> dict[str, Any]:
    nearest = result.nearest
    return {
        "windows": [_window_data(window) for window in result.windows],
        "confirmed": result.confirmed,
        "obstacle": result.obstacle or None,
        "tip": result.tip,
        "nearest": nearest and {"commit": nearest.commit, "date": nearest.date, "reasons": nearest.reasons},
        "unknown": result.unknown,
        "undecided": [
            {"first": each.first.commit, "until": each.until and each.until.commit} for each in result.unread
        ],
        "parses": result.parses,
    }


def _window_data(window: Window) -> dict[str, Any]:
    first, until = window.first, window.until
    return {
        "first": first.commit,
        "until": until and until.commit,
        "needs": first.names,
        "breaks_on": until.names if until else [],
        "first_date": first.date,
        "until_date": until and until.date,
        "releases": window.releases,
        "errors_before": first.reasons,
        "errors_after": until.reasons if until else [],
    }


def window_text(result: Windows, described: Descriptions) -> str:
    lines: list[str] = []
    verb = "compiles" if result.confirmed else "may compile"
    for window in result.windows:
        first, until = window.first, window.until
        end = f"until {_title(until)}" if until else f"on, and still at {result.tip}"
        lines += (paint(line, "bold") for line in wrap(f"{verb} from {_title(first)} {end}"))
        if window.releases:
            ends = dict.fromkeys((window.releases[0], window.releases[-1]))
            lines.append(f"  {'release' if len(ends) == 1 else 'releases'} {' to '.join(ends)}")
        lines += _edge_lines("before", first, described) + (_edge_lines("since", until, described) if until else [])
        lines.append("")
    if result.nearest:
        lines += wrap(f"compiles with no version up to {result.tip}")
        lines += [*_edge_lines("it comes closest at", result.nearest, described), ""]
    return "\n".join(lines + [line for note in _notes(result) for line in wrap(note)])


def _title(edge: Edge) -> str:
    return f"{short(edge.commit)} ({edge.date})"


def _edge_lines(word: str, edge: Edge, described: Descriptions) -> list[str]:
    if not edge.reasons:
        return []
    about = " ({}, by {})".format(*described[edge.commit]) if edge.commit in described else ""
    rows = ((f"{each.path}:{each.line}", each.name, each.message) for each in edge.reasons[:_LISTED])
    more = edge.names[_LISTED:]
    rest = wrap(f"and {', '.join(more)}", "    ") if more else []
    return [*wrap(f"{word} {short(edge.commit)}{about}:", "  "), *columns(rows, "    "), *rest]


def _notes(result: Windows) -> list[str]:
    notes = [f"not judged, since no version declares them: {', '.join(result.unknown)}"] if result.unknown else []
    if any(not window.first.reasons and not window.until for window in result.windows):
        notes.append("nothing that the code surely uses rules out any version")
    for unread in result.unread:
        if any(_overlap(unread, window) for window in result.windows):
            end = f"until {short(unread.until.commit)}" if unread.until else "on"
            notes.append(f"undecided: the headers could not be read from {_title(unread.first)} {end}")
    if result.confirmed:
        return [*notes, f"confirmed by clang, in {counted(result.parses, 'parse')}"]
    notes.append(
        "unconfirmed: judged by names and argument counts" + "; the truth may be narrower" * bool(result.windows)
    )
    if result.obstacle:
        return [*notes, f"clang could not confirm it: {result.obstacle}"]
    return [*notes, "with --repo and a clone, clang confirms the edges"]


def _overlap(first: Window, second: Window) -> bool:
    return all(
        not late.until or early.first.date <= late.until.date for early, late in ((first, second), (second, first))
    )
