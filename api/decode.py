"""What the words of a packed record mean, and the words for some fields."""

from collections.abc import Mapping, Sequence
from functools import cache

from ..model import NirReplayError
from ..model.decoded import Conversion, Decoded
from ..model.renames import Renames, follow
from ..model.suggest import did_you_mean
from ..replay import decoding
from ..replay.decoding import DEFAULT_RECORD, Codec, find_record
from .project import Project
from .version import Version

Content = Sequence[int] | Mapping[str, int | str]
"""Words, or the values of fields: numbers, or text such as `0x20` and `VARYING_SLOT_VAR0`."""


def decode(project: Project, version: str, content: Content, record: str = DEFAULT_RECORD) -> Decoded:
    """On the project's first target."""
    return _read(_codec(project, project.version(version), record), content)


def convert(project: Project, version: str, to: str, content: Content, record: str = DEFAULT_RECORD) -> Conversion:
    """The same fields in another version's words."""
    first, second = project.version(version), project.version(to)

    @cache
    def steps() -> list[Renames]:
        # A clone's commits may have to be read for this, so it waits until some name is missing.
        return [renames for leg in project.span(first, second).legs if (renames := leg.renames)]

    def rename(kind: str, name: str) -> str:
        for renames in steps():
            name = follow(renames, kind, name)
        return name

    old = _codec(project, first, record)
    name = old.record.name
    new = _codec(project, second, name if name in second.snapshot.records else rename("record", name))
    given = content.items() if isinstance(content, Mapping) else ()
    named = {field: text for field, text in given if isinstance(text, str) and text in old.snapshot.enumerators}
    source = _read(old, content)
    try:
        return decoding.convert(source, old, new, rename, named)
    except NirReplayError as error:
        raise NirReplayError(f"at {new.version}: {error}") from None


def _read(codec: Codec, content: Content) -> Decoded:
    try:
        return codec.encode(content) if isinstance(content, Mapping) else codec.decode(content)
    except NirReplayError as error:
        raise NirReplayError(f"at {codec.version}: {error}") from None


def _codec(project: Project, version: Version, name: str) -> Codec:
    snapshot = version.snapshot
    if record := find_record(snapshot, name):
        return Codec(record, snapshot, project.targets[0], version.title)
    if doubt := snapshot.doubts(name):
        raise NirReplayError(f"{name} could not be read at {version.title}: {doubt.name}: {doubt.reason}")
    if version.profile is project.profile and project.recorded.lives(name, "record"):
        hint = f"; `nir-replay log {name}` tells when there was one"
    else:
        hint = did_you_mean(name, snapshot.records) or "; name a struct or a union with --as"
    raise NirReplayError(f"{version.title} has no record {name}{hint}")
