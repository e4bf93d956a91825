"""All that Mesa's build would generate for NIR: headers for clang to read, and declarations as they are."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...model.declarations import Entity, Index, Unread
from ...model.snapshot import Snapshot
from ..c.includes import Includes
from . import builders
from .formats import format_enum
from .macro_tables import read_macro_intrinsics, read_macro_opcodes
from .sandbox import TableError
from .tables import IntrinsicRow, intrinsic_of, plain_name, read_intrinsics, read_opcodes

FORMAT_HEADER = "u_format_gen.h"
_FORMAT_TABLE = "src/util/format/u_format.yaml"
_FORMAT_GENERATOR = "src/util/format/u_format_table.py"
_WITHOUT_TYPES = ("builtin_types.h", "nir_builder_opcodes.h", "nir_intrinsics_indices.h", FORMAT_HEADER)
_INDEX_ENUM = "nir_intrinsic_index_flag"
_T = TypeVar("_T")


@dataclass
class Generated:
    folder: str | None = None
    """Where NIR lies in the tree, if it does."""
    headers: dict[str, str] = field(default_factory=dict[str, str])
    """C text, by the name that it is included by."""
    entities: list[Entity] = field(default_factory=list[Entity])
    inputs: list[str] = field(default_factory=list[str])
    """The paths that it was made from."""
    indices: Sequence[Index] = ()
    rows: Sequence[IntrinsicRow] = ()
    style: builders.BuilderStyle | None = None


def _enum(name: str, enumerators: Iterable[str], ending: str) -> str:
    return f"typedef enum {{{','.join(enumerators)}, {ending}}} {name};\n"


def _numbered(name: str, prefix: str, names: Sequence[str], noun: str) -> str:
    ending = f"nir_last_{noun} = {prefix}{names[-1]}, nir_num_{noun}s = nir_last_{noun} + 1"
    return "#pragma once\n" + _enum(name, (prefix + each for each in names), ending)


class Generator:
    """Keeps its last results, so a table runs again only when it changes."""

    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = folders
        self._last: dict[str, tuple[object, Any]] = {}
        self._versions: dict[str, str | None] = {}
        self._generated = Generated()

    def generate(self, files: Includes) -> Generated:
        """`files` must not have been asked anything yet, so that it knows just what the result rests on."""
        folder = next((each for each in self._folders if f"{each}/nir.h" in files.tree.paths), None)
        if folder != self._generated.folder or any(
            files.version(path) != blob for path, blob in self._versions.items()
        ):
            self._generated = Generated(folder)
            if folder is not None:
                self._fill(self._generated, files, folder)
            self._versions = dict(files.consulted)
        return self._generated

    def _fill(self, made: Generated, files: Includes, folder: str) -> None:
        def load(path: str, reader: Callable[[bytes], _T], also: str | None = None) -> _T | None:
            version = files.version(path)
            if version is None:
                return None
            made.inputs += [path] if path != _FORMAT_GENERATOR else []
            if path not in self._last or self._last[path][0] != (version, also):
                try:
                    result = reader(files.content(path))
                except (TableError, ValueError, KeyError) as error:
                    result = Unread(path.rpartition("/")[2], f"the table cannot be read: {error}")
                self._last[path] = ((version, also), result)
            result = self._last[path][1]
            if isinstance(result, Unread):
                made.entities.append(result)
                return None
            return result

        def text(reader: Callable[[str], _T]) -> Callable[[bytes], _T]:
            return lambda content: reader(content.decode("utf-8-sig", "replace").replace("\r\n", "\n"))

        def macro_table(name: str, reader: Callable[[bytes, bytes], Sequence[Entity]]) -> Sequence[Entity]:
            main = f"{folder}/nir.h"
            return load(f"{folder}/{name}", lambda t: reader(t, files.content(main)), files.version(main)) or ()

        made.headers = dict.fromkeys(_WITHOUT_TYPES, "")
        # At first the generated header held only aliases, and the enum was still written by hand.
        if load(_FORMAT_GENERATOR, lambda code: b"enum pipe_format {" in code):
            made.headers[FORMAT_HEADER] = load(_FORMAT_TABLE, text(format_enum)) or ""
        made.style = style = load(f"{folder}/nir_builder_opcodes_h.py", text(builders.builder_style))
        made.entities += style.helpers if style else ()

        if opcodes := load(f"{folder}/nir_opcodes.py", text(read_opcodes)):
            made.headers["nir_opcodes.h"] = _numbered("nir_op", "nir_op_", [o.name for o in opcodes], "opcode")
            made.entities += opcodes
            made.entities += builders.opcode_builders(opcodes, style) if style else ()
        else:
            made.entities += macro_table("nir_opcodes.h", read_macro_opcodes)

        if table := load(f"{folder}/nir_intrinsics.py", text(read_intrinsics)):
            indices, made.rows = table
            made.indices = indices
            made.headers["nir_intrinsics.h"] = _intrinsics_header(indices, made.rows)
            made.entities += (*map(intrinsic_of, made.rows), *builders.index_accessors(indices))
            for row in made.rows if style else ():
                made.entities += builders.intrinsic_builders(row, style)
            accessor_generator = f"{folder}/nir_intrinsics_indices_h.py"
            made.entities += load(accessor_generator, text(lambda code: list(builders.spelt_out(code)))) or ()
        else:
            made.entities += macro_table("nir_intrinsics.h", read_macro_intrinsics)


def _intrinsics_header(indices: Sequence[Index], rows: Sequence[IntrinsicRow]) -> str:
    text = _numbered("nir_intrinsic_op", "nir_intrinsic_", [row.name for row in rows], "intrinsic")
    if indices:
        names = (f"NIR_INTRINSIC_{index.name.upper()}" for index in indices)
        text += _enum(_INDEX_ENUM, names, "NIR_INTRINSIC_NUM_INDEX_FLAGS")
        text += "extern const char *nir_intrinsic_index_names[];\n"
    return text


def handwritten_indices(snapshot: Snapshot) -> Iterator[Index]:
    """The indices of the years when an enum listed them and each accessor was written out."""
    enum = snapshot.enums.get(_INDEX_ENUM)
    for name in map(plain_name, enum.names[:-1] if enum else ()):
        getter = snapshot.functions.get(f"nir_intrinsic_{name}")
        # The tables write `unsigned` where clang writes it out.
        yield Index(name, getter.returns.replace("unsigned int", "unsigned") if getter else "unsigned")
