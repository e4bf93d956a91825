"""When NIR's names stood in headers, or in parts of them, that the model does not cover.

Names move between NIR, the rest of Mesa and the drivers. That the model lacks one proves nothing while some
header still mentions it. The survey is made with the recorded history, and ships beside it.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import msgspec

from ..model.history import History
from ..model.presence import Presence
from ..model.stretches import Positions, between, stretches, union
from .c.chunks import without_comments
from .profiles import DATA
from .recorded import pack, recorded_catalog, unpack

if TYPE_CHECKING:
    from .git import Repository

ELSEWHERE_FILE = "nir.elsewhere"
_HEADERS = (".h", ".hpp")
_ONLY_WORDS = bytes(byte if chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_Stored = dict[str, list[tuple[int, int | None]]]
"""For each name, stretches of places on the first-parent line; None where one lasts to the end."""


def recorded_elsewhere(name: str, length: int) -> Positions:
    """The positions at which a header mentions a name that the model lacks, in a history of this length."""
    position = recorded_catalog().position
    return union(
        between(max(position(first), 0), length if until is None else min(position(until - 1) + 1, length))
        for first, until in _recorded().get(name, ())
    )


@cache
def _recorded() -> _Stored:
    return msgspec.msgpack.decode(unpack((DATA / ELSEWHERE_FILE).read_bytes()), type=_Stored)


def survey(repository: "Repository", history: History, line: Sequence[str]) -> bytes:
    """The file to ship. `line` holds all commits from the history's first on."""
    presence = Presence(history)
    absent = {name.encode(): presence.always & ~presence.declared(name) for name in presence.names()}
    wanted = set(absent)
    found: dict[bytes, Positions] = {}
    for path, blob, when in _header_versions(repository, history, line):
        content = repository.blob(blob, path)
        names = {name for name in wanted.intersection(_words(content)) if absent[name] & when}
        for name in names.intersection(_words(without_comments(content).encode())) if names else ():
            found[name] = found.get(name, 0) | absent[name] & when
    places = {commit: at for at, commit in enumerate(line)}
    starts = [places[entry.commit] for entry in history.entries]
    stored: _Stored = {
        name.decode(): [(starts[first], starts[until] if until < len(starts) else None) for first, until in runs]
        for name, runs in sorted((name, stretches(when)) for name, when in found.items())
    }
    return pack(msgspec.msgpack.encode(stored))


def _words(content: bytes) -> list[bytes]:
    return content.translate(_ONLY_WORDS).split()


def _header_versions(
    repository: "Repository", history: History, line: Sequence[str]
) -> Iterator[tuple[str, str, Positions]]:
    """Each header's path and blob, with the positions during some commit of which it stood there."""
    changes = {commit.hash: commit.files for commit in repository.changes(line[-1], line[0], ())}
    changes[line[0]] = tuple(repository.tree(line[0]).entries.items())
    standing: dict[str, tuple[str, int]] = {}
    position = -1
    for commit in line:
        before, position = position, history.positions.get(commit, position)
        for path, blob in changes.get(commit, ()):
            if path in standing:
                old, since = standing.pop(path)
                yield path, old, between(since, before + 1)
            if blob and blob.isalnum() and path.endswith(_HEADERS):
                standing[path] = (blob, max(position, 0))
    yield from ((path, blob, between(since, len(history))) for path, (blob, since) in standing.items())
