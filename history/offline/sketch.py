"""A version's C as far as the model knows it, in a form that the ordinary reader can read."""

import posixpath
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache

import msgspec
from msgspec.structs import replace

from ...model.declarations import Entity, Function, Record, Typedef, Variable
from ...model.reading import Reading
from ...model.snapshot import Snapshot
from ..c.chunks import Chunk, names_in
from ..c.includes import Includes, libc_headers
from ..c.render import Renderer
from ..profiles import DATA
from ..reader import Reader
from ..tree import MemoryTree
from .outline import Line, Part, Role
from .restoring import Restorer, Row, content_of
from .store import is_build_file, is_ours
from .unsure import UnsureError

_FIRST, _FOREIGN = "nir-replay first.h", "nir-replay foreign.h"
_LIBC = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n"


class Sketch:
    """Our files are restored line for line. All other files are reduced to the types that ours use."""

    def __init__(self, base: Snapshot, reading: Reading, outline_of: Callable[[str], Sequence[Line] | None]) -> None:
        outlines = {
            path: lines
            for path, file in base.files.items()
            if not is_build_file(path, reading) and (lines := outline_of(file.blob)) is not None
        }
        if lacking := [path for path in base.files if is_ours(path, reading) and path not in outlines]:
            raise UnsureError(f"the model has no outline of {lacking[0]} at this version")
        if base.unread:
            raise UnsureError(f"the base was not read in full: {min(base.unread)}")
        parts = {path: [part for line in lines for part in line.parts] for path, lines in outlines.items()}
        table_names = {part.traits[0] for each in parts.values() for part in each if part.role is Role.TABLE}
        tables = {path for path in outlines if posixpath.basename(path) in table_names}
        ours = {path: outlines[path] for path in outlines if is_ours(path, reading) and path not in tables}
        others = outlines.keys() - ours.keys() - tables
        self._dropped = _names(parts, tables, Role.UNDEF) - base.macros.keys()

        defined = _names(parts, others | tables, Role.DEFINE)
        stand_ins = {name: text for name, text in _stand_ins().items() if name in defined and reading.nir_folders}
        self.unknown_macros = frozenset(defined - stand_ins.keys() - {"bool", "true", "false"})
        """Those that other files may define."""

        includes = Includes(MemoryTree(dict.fromkeys((*ours, *others), b"")), reading)
        found = {
            path: [part.name for part in each if part.role is Role.INCLUDE and includes.find(part.name, path)]
            for path, each in parts.items()
        }
        uses = {posixpath.basename(path): _uses(parts[path]) for path in tables}
        restorer = Restorer(base, ours.values(), defined, stand_ins, uses)
        self.rows = {path: restorer.rows(lines, found[path]) for path, lines in ours.items()}

        first, foreign = _preludes(base, reading, _names(parts, ours, Role.OPEN))
        macros = "".join(f"#define {name}{text}\n" for name, text in stand_ins.items())
        fixed = {path: "#pragma once\n" + "".join(f"#include {name}\n" for name in found[path]) for path in others}
        fixed |= {_FIRST: f'#include "{_FOREIGN}"\n{first}', _FOREIGN: _LIBC + macros + foreign}
        self._fixed = MemoryTree({path: text.encode() for path, text in fixed.items()})
        self._reader = _reader(msgspec.msgpack.encode(reading))
        self._contents: dict[str, tuple[Sequence[Row], bytes]] = {}

    def contents(self, rows: Mapping[str, Sequence[Row]]) -> dict[str, bytes]:
        for path, each in rows.items():
            if path not in self._contents or self._contents[path][0] is not each:
                self._contents[path] = (each, content_of(each))
        return {path: self._contents[path][1] for path in rows}

    def read(self, rows: Mapping[str, Sequence[Row]]) -> tuple[Snapshot, set[Chunk]]:
        """What these files declare, and the chunks that any target sees."""
        self._reader.read(MemoryTree(self.contents(rows), self._fixed))
        assert self._reader.flat is not None
        snapshot = self._reader.snapshot.with_table("file", ())
        # Tables are left out, and with them their #undef lines.
        snapshot = snapshot.with_table("macro", (m for m in snapshot.macros.values() if m.name not in self._dropped))
        return snapshot, set[Chunk]().union(*self._reader.flat.chunks.values())


@cache
def _stand_ins() -> dict[str, str]:
    return tomllib.loads((DATA / "nir-macros.toml").read_text(encoding="utf-8"))


@cache
def _reader(packed_reading: bytes) -> Reader:
    """One serves all drafts, since any two sketches have much in common."""
    reading = msgspec.msgpack.decode(packed_reading, type=Reading)
    defines = {target: (f"__nir_replay_target_{at}",) for at, target in enumerate(reading.targets)}
    defines = reading.target_defines | {t: (*reading.target_defines.get(t, ()), *d) for t, d in defines.items()}
    headers = (_FIRST, *reading.headers)
    return Reader(replace(reading, headers=headers, target_defines=defines, nir_folders=(), build_files=()))


def _names(parts: Mapping[str, Sequence[Part]], paths: Iterable[str], role: Role) -> set[str]:
    return {part.name for path in paths for part in parts[path] if part.role is role}


def _uses(parts: Sequence[Part]) -> tuple[str, ...]:
    return tuple({name for part in parts for name in (part.name, *part.uses)})


def _preludes(base: Snapshot, reading: Reading, written: set[str]) -> tuple[str, str]:
    """The enums that a build generates, and the types from other files."""
    types = (*base.records.values(), *base.enums.values())
    generated = [each.name for each in base.enums.values() if not each.foreign and each.name not in written]
    system_names = names_in(" ".join((*libc_headers().values(), *reading.stand_ins.values())))
    given = {*system_names, *base.typedefs, *(each.tag for each in types if not each.foreign)}
    foreign = [each.name for each in types if each.foreign]
    spellings = sorted({spelling for entity in base for spelling in _spellings(entity)})
    texts = [Renderer(base, target, given).text(foreign, spellings) for target in reading.targets]
    if len(set(texts)) > 1:
        texts = ["".join(f"#ifdef __nir_replay_target_{at}\n{text}#endif\n" for at, text in enumerate(texts))]
    return Renderer(base, reading.targets[0], given).text(generated if reading.nir_folders else ()), texts[0]


def _spellings(entity: Entity) -> Sequence[str]:
    if isinstance(entity, Function):
        return () if entity.origin else (entity.returns, *entity.parameters)
    if isinstance(entity, Record):
        return [member.type for member in entity.members]
    return (entity.type,) if isinstance(entity, Typedef | Variable) else ()
