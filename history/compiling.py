"""Has clang compile a user's code against one commit's headers, with no build and no file from the disk."""

import os
import posixpath
import re
import tomllib
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..model import Unread
from ..model.reading import Reading
from ..model.usage import UserFile
from ..model.window import Attempt, CompileError
from .c import libclang
from .c.chunks import without_comments
from .c.contained import MISSING, Contained, contain
from .c.flatten import HAS_INCLUDE, define_arguments
from .c.header import INCLUDES
from .c.includes import GENERATED, STAND_IN, Includes, is_virtual
from .git import Repository
from .nir.builder_headers import headers_for_code
from .nir.generated import Generator
from .profiles import DATA
from .tree import Tree, glob_pattern
from .usage.inputs import is_cplusplus, is_header
from .usage.tokens import code_of

_USER = "<user>/"
_PLACE = "/nir-replay/{}.h"
_HEADER_NAME = re.compile(r'["<]([^">]+)')
_ERRORS = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion")
_ARGUMENTS = (
    *(f"-Werror={name}" for name in _ERRORS),
    # gcc counts a lost `const` apart from other pointer mismatches.
    "-Wno-incompatible-pointer-types-discards-qualifiers",
    # A pragma can name a file.
    "-D_Pragma(text)=",
)
_CPLUSPLUS = ("-x", "c++", "-std=gnu++17")


class _Libc(NamedTuple):
    headers: dict[str, str]
    mesa_defines: list[str]


@cache
def _libc() -> _Libc:
    return _Libc(**tomllib.loads((DATA / "libc-code.toml").read_text(encoding="utf-8")))


class _Includes(Includes):
    """The user's own files come before the tree's, and the C library has its functions."""

    def __init__(self, tree: Tree, reading: Reading, homes: dict[str, str]) -> None:
        """`homes` holds each of the user's files, with its path in the tree if it has one."""
        # The profile's stand-ins serve the layouts; code may need all of the real header.
        find = Includes(tree, replace(reading, stand_ins={})).find
        needed = {
            name: text for name, text in reading.stand_ins.items() if is_virtual(find(f"<{name}>", "") or STAND_IN)
        }
        super().__init__(tree, replace(reading, stand_ins=needed))
        self._homes = homes
        self._by_base_name: dict[str, list[str]] = {}
        for path in homes:
            self._by_base_name.setdefault(posixpath.basename(path), []).append(path)

    def find(self, argument: str, includer: str) -> str | None:
        found = _HEADER_NAME.match(argument)
        if not found:
            return None
        name = found[1]
        if includer in self._homes:
            beside = _USER + posixpath.normpath(posixpath.join(posixpath.dirname(includer.removeprefix(_USER)), name))
            if beside in self._homes and argument.startswith('"'):
                return beside
            namesakes = self._by_base_name.get(posixpath.basename(name), ())
            if own := next((path for path in namesakes if path.endswith(f"/{name}") and path != includer), None):
                return own
            includer = self._homes[includer]
        return super().find(argument, includer) or (STAND_IN + name if name in _libc().headers else None)

    def version(self, path: str) -> str | None:
        if path.startswith(STAND_IN):
            return f"{super().version(path)}\n{_libc().headers.get(path.removeprefix(STAND_IN), '')}"
        return super().version(path)

    def content(self, path: str) -> bytes:
        return (self.version(path) or "").encode() if is_virtual(path) else super().content(path)


class Compiler:
    """Call it inside `isolated`. It compiles again only if some file that had a say differs."""

    def __init__(
        self, repository: Repository, reading: Reading, target: str, files: Sequence[UserFile], names: Collection[str]
    ) -> None:
        """`names` are those whose definitions an attempt should give, where they are macros."""
        self.parses = 0
        self._repository = repository
        self._reading = reading
        self._target = target
        self._names = frozenset(names)
        self._generator = Generator(reading.nir_folders)
        self._files = {_USER + file.path.replace(os.sep, "/"): file for file in files}
        self._homes = {path: _home(file, repository.work_tree) for path, file in self._files.items()}
        self._units = [path for path in self._files if not is_header(path)] or list(self._files)
        self._contained: dict[str, Contained] = {}
        self._attempts: list[tuple[dict[str, str | None], Attempt]] = []

    def attempt(self, commit: str) -> Attempt:
        tree = self._repository.tree(commit)
        for consulted, attempt in self._attempts:
            if all(tree.blob(path) == blob for path, blob in consulted.items()):
                return attempt
        includes = _Includes(tree, self._reading, self._homes)
        made = self._generator.generate(includes)
        if unread := next((each for each in made.entities if isinstance(each, Unread)), None):
            return Attempt(obstacle=f"at {commit[:11]}, {unread.name}: {unread.reason}")
        includes.generated = headers_for_code(made, includes) if made.folder else {}
        errors: list[CompileError] = []
        macros: dict[str, str] = {}
        for unit in list(self._units):
            if errors := self._compile(unit, includes, macros):
                # One failure settles the commit, and the same file is likely to fail at the next.
                self._units.sort(key=lambda each, failed=unit: each != failed)
                break
        own = {file.path for file in self._files.values()}
        lacking = next((each for each in errors if each.message.startswith(MISSING) and each.path not in own), None)
        obstacle = f"at {commit[:11]}, {lacking.path}:{lacking.line}: {lacking.message}" if lacking else ""
        self._attempts.append((includes.consulted, Attempt(tuple(errors), obstacle, macros)))
        return self._attempts[-1][1]

    def _compile(self, unit: str, includes: _Includes, macros: dict[str, str]) -> list[CompileError]:
        reached = self._reach(unit, includes)
        places = {path: _PLACE.format(number) for number, path in enumerate(reached)}
        files: list[tuple[str, str]] = []
        for path, code in reached.items():
            text = code.answered(lambda argument, path=path: places.get(includes.find(argument, path) or ""))
            files.append((places[path], text))
            if path not in self._files and not path.startswith(GENERATED):
                macros.update((name, code.macros[name]) for name in self._names.intersection(code.macros))
        file = self._files[unit]
        language = _CPLUSPLUS if is_cplusplus(file.title or file.path) else ()
        found = (f"-D{name}" for name in _libc().mesa_defines if self._reading.nir_folders)
        arguments = (*define_arguments(self._reading, self._target), *found, *_ARGUMENTS, *language)
        paths = {place: path for path, place in places.items()}
        self.parses += 1
        with libclang.parse(f'#include "{places[unit]}"\n', self._target, arguments, files, bodies=True) as parsed:
            problems = [(paths.get(place, unit), line, message) for place, line, message in parsed.errors()]
        return [
            CompileError(self._files[path].path if path in self._files else path, line, _tidy(message))
            for path, line, message in problems
            if self._may_be_users_fault(path) or message.startswith(MISSING)
        ]

    def _may_be_users_fault(self, path: str) -> bool:
        """The tree's other headers compiled in its own build, so an error in one comes from our stand-ins."""
        return (
            path in self._files or path.startswith(GENERATED) or bool(glob_pattern(self._reading.headers).match(path))
        )

    def _reach(self, unit: str, includes: _Includes) -> dict[str, Contained]:
        """Every file that the unit may include, under any condition."""
        reached: dict[str, Contained] = {}
        pending = [unit]
        while pending:
            includes.tree.prefetch(pending)
            reached |= {path: self._load(path, includes) for path in pending}
            found = (
                includes.find(name, path)
                for path in pending
                for keyword, argument in reached[path].asks
                for name in ([argument] if keyword in INCLUDES else HAS_INCLUDE.findall(argument))
            )
            pending = [path for path in dict.fromkeys(found) if path and path not in reached]
        return reached

    def _load(self, path: str, includes: _Includes) -> Contained:
        file = self._files.get(path)
        key = path if file else includes.version(path) or ""
        if key not in self._contained:
            code = code_of(file.text) if file else without_comments(includes.content(path))
            self._contained[key] = contain(code, keeps_bodies=file is not None)
        return self._contained[key]


def _home(file: UserFile, work_tree: Path | None) -> str:
    """Where in the tree a file belongs, so that it finds the headers beside it there."""
    path = Path(file.path).resolve()
    return path.relative_to(work_tree).as_posix() if work_tree and path.is_relative_to(work_tree) else file.title


def _tidy(message: str) -> str:
    """Without the advice, and the places of unnamed types, which differ from one version to the next."""
    return re.sub(r" at /nir-replay/[^)]*| \(aka '[^']*'\)|; ISO C99 .*", "", message)
