"""The JSON forms that all commands share."""

from typing import Any

import msgspec

from ..model import Change


def dumps(value: Any) -> str:
    """Model values, such as findings, become objects with their field names."""
    import json  # It escapes all that is not ASCII, so no locale can spoil the output.

    return json.dumps(msgspec.to_builtins(value), indent=2)


def change_data(change: Change, commits: tuple[str, ...] = ()) -> dict[str, Any]:
    """A consequence has the commits of its cause, unless it has its own."""
    commits = change.commits or commits
    return {
        "kind": change.kind,
        "subject": change.subject,
        "old": change.old,
        "new": change.new,
        "commit": commits[-1] if commits else None,
        "commits": commits,
        "summary": change.summary,
        "inferred": change.verb == "renamed",
        "targets": change.targets,
        "consequences": [change_data(each, commits) for each in change.consequences],
    }
