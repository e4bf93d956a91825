"""Finds Mesa's releases in a clone, by the commits that raise its VERSION file."""

from .catalog import release_branched
from .git import Repository

_VERSION_FILE = "VERSION"


def branch_points(repository: Repository, tip: str, stop: str | None) -> dict[str, str]:
    """The last commit that each release shares with the line, oldest first."""
    found: dict[str, str] = {}
    before = (repository.tree(stop, [_VERSION_FILE]).read(_VERSION_FILE) if stop else None) or b""
    for commit in repository.changes(tip, stop, [_VERSION_FILE]):
        after = repository.tree(commit.hash, [_VERSION_FILE]).read(_VERSION_FILE) or b""
        name = release_branched(before.decode(errors="replace"), after.decode(errors="replace"))
        if name and (parent := repository.resolve(commit.hash + "^")):
            found[name] = parent
        before = after
    return found
