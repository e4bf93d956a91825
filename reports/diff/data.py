"""The change report as JSON; docs/diff.schema.json is its schema."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, cast

from ...model import Change
from ...replay.compat.comparison import Comparison, End
from ..data import change_data


def diff_data(comparison: Comparison) -> dict[str, Any]:
    verdicts = comparison.compatibility.verdicts
    return {
        **ends_data(comparison),
        "verdicts": {name: each.verdict if each.applies else None for name, each in verdicts.items()},
        "changes": changes_data(comparison.changes, comparison),
        **context_data(comparison),
    }


def ends_data(comparison: Comparison) -> dict[str, Any]:
    def end(version: End) -> dict[str, str | None]:
        return {"label": version.label, "commit": version.commit, "date": version.date}

    targets = list(filter(None, comparison.compatibility.targets))
    return {"old": end(comparison.old), "new": end(comparison.new), "targets": targets}


def context_data(comparison: Comparison) -> dict[str, Any]:
    commits = {commit: {"subject": each[0], "author": each[1]} for commit, each in comparison.described.items()}
    uses = {} if comparison.uses is None else {"uses": list(_uses_data(comparison))}
    return {**uses, "undecided": comparison.unread, "commits": commits}


def changes_data(changes: Iterable[Change], comparison: Comparison) -> list[dict[str, Any]]:
    def judged(change: Change, data: dict[str, Any]) -> dict[str, Any]:
        data["breaks"] = comparison.compatibility.broken_by(change)
        for pair in zip(change.consequences, data["consequences"], strict=True):
            judged(*pair)
        return data

    return [judged(change, change_data(change)) for change in changes]


def _uses_data(comparison: Comparison) -> Iterator[dict[str, Any]]:
    for use in comparison.uses or ():
        change = use.change
        breaks = comparison.compatibility.broken_by(change, alone=True)
        for path, line, name in dict.fromkeys((each.path, each.line, each.name) for each in use.mentions):
            yield {
                "file": path,
                "line": line,
                "name": name,
                "certain": use.is_certain,
                "kind": change.kind,
                "subject": change.subject,
                "summary": change.summary,
                "replacement": use.replacement or None,
                "lead": use.lead or None,
                "commit": change.commits[-1] if change.commits else None,
                "breaks": breaks,
            }


def dumps_by_line(value: Any, indent: str = "") -> str:
    """Each item of a list on one line: that suits grep, and is several times faster than indenting them all."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        members = cast("dict[str, Any]", value).items()
        lines = (f"{inner}{json.dumps(key)}: {dumps_by_line(each, inner)}" for key, each in members)
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value:
        return "[\n" + ",\n".join(inner + json.dumps(each) for each in cast("list[Any]", value)) + f"\n{indent}]"
    return json.dumps(value)
