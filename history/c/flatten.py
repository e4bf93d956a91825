"""Turns the headers of a version into one flat list of chunks for each target.

clang's preprocessor decides the conditions and the order of inclusion. It is given an outline in which
each stretch of code is only a numbered string, and it is asked again only when that outline changes.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from ...model.reading import Reading
from . import libclang
from .chunks import Chunk, Cutter
from .header import CONDITIONALS, INCLUDES, Header
from .includes import Includes, is_virtual
from .joining import Joiner

HAS_INCLUDE = re.compile(r'__has_include(?:_next)?\s*\(\s*("[^"]*"|<[^>]*>)\s*\)')
_Order = list[tuple[str, tuple[int, ...]]]
"""Each stay in a file, with the numbers of the stretches that are read during it."""
_PLACE = "/nir-replay/{}.h"


@dataclass(frozen=True)
class Flat:
    """What the compiler sees of a version."""

    chunks: dict[str, list[Chunk]]
    """By target, in order."""
    headers: dict[str, Header]
    """The files that some target includes, by path."""
    errors: dict[str, str]
    """The first preprocessor error of each file."""


def define_arguments(reading: Reading, target: str) -> list[str]:
    particular = (name for part, names in reading.target_defines.items() if part in target for name in names)
    return [f"-D{name}" for name in (*reading.defines, *particular)]


class Flattener:
    """Feed it versions in any order; it is quickest when each resembles the one before."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._cutter = Cutter()
        self._headers: dict[str, tuple[str | None, Header]] = {}
        self._steered: tuple[Sequence[str], set[str], dict[str, str | None]] = ((), set(), {})
        self._tested: frozenset[str] | None = None
        self._orders: dict[str, _Order] = {}
        self._errors: dict[str, str] = {}
        self._joiner = Joiner(self._cutter)

    def flatten(self, includes: Includes, roots: Sequence[str]) -> Flat:
        if not self._refresh(includes, roots):
            self._preprocess(includes, roots)
        headers = {path: header for path, (_, header) in self._headers.items()}
        chunks = {
            target: self._joiner.join((headers[path], numbers) for path, numbers in order)
            for target, order in self._orders.items()
        }
        included = {path for order in self._orders.values() for path, _ in order}
        return Flat(chunks, {path: headers[path] for path in sorted(included)}, self._errors)

    def _load(self, includes: Includes, path: str) -> Header:
        version = includes.version(path)
        if path not in self._headers or self._headers[path][0] != version:
            self._headers[path] = (version, Header(path, includes.content(path), self._cutter))
        return self._headers[path][1]

    def _refresh(self, includes: Includes, roots: Sequence[str]) -> bool:
        """Take in changed files, and tell whether the last outline still stands."""
        known_roots, generated, consulted = self._steered
        if roots != known_roots or generated != set(includes.generated) or not self._orders:
            return False
        now = includes.versions(consulted)
        if any((new is None) != (old is None) for new, old in zip(now.values(), consulted.values(), strict=True)):
            return False
        for path, (version, old) in list(self._headers.items()):
            if includes.version(path) != version:
                new = self._load(includes, path)
                if new.steering != old.steering or self._tested_macros(new) != self._tested_macros(old):
                    return False
        return True

    def _tested_macros(self, header: Header) -> list[tuple[int, Chunk]]:
        tested = self._tested
        return [
            (number, chunk)
            for number, chunk in header.macros
            if tested is None or chunk.macro in tested or "_macro" in chunk.text[:19]
        ]

    def _preprocess(self, includes: Includes, roots: Sequence[str]) -> None:
        self._orders = {}
        headers = self._reach(includes, roots)
        self._tested = _tested_names(headers.values(), self._reading)
        numbers = {path: number for number, path in enumerate(headers)}
        files = [
            (_PLACE.format(numbers[path]), self._outline(header, includes, numbers)) for path, header in headers.items()
        ]
        # A header that another one includes may make sense only there, so it is not included again.
        main = "".join(
            f'#ifndef __seen_{numbers[path]}\n#include "{_PLACE.format(numbers[path])}"\n#endif\n' for path in roots
        )
        paths, places = list(headers), {name: path for (name, _), path in zip(files, headers, strict=True)}
        orders: dict[str, _Order] = {}
        self._errors = {}
        for target in self._reading.targets:
            arguments = define_arguments(self._reading, target)
            with libclang.parse(f'char *order = ""\n{main};', target, arguments, files) as unit:
                order = next((libclang.evaluate(cursor) for cursor in unit.declarations()), None)
                for problem in unit.errors():
                    self._errors.setdefault(places.get(problem.file, "<profile>"), problem.message)
            marks = (mark.partition(":") for mark in str(order or "").split())
            stays = groupby(marks, lambda mark: mark[0])
            orders[target] = [(paths[int(file)], tuple([int(mark[2]) for mark in stay])) for file, stay in stays]
        self._orders = orders
        self._steered = (roots, set(includes.generated), dict(includes.consulted))

    def _reach(self, includes: Includes, roots: Sequence[str]) -> dict[str, Header]:
        """Every file that the roots may include, under any condition."""
        headers: dict[str, Header] = {}
        pending = list(roots)
        while pending:
            includes.tree.prefetch(path for path in pending if not is_virtual(path))
            loaded = [self._load(includes, path) for path in pending]
            headers.update(zip(pending, loaded, strict=True))
            found = (
                includes.find(argument, header.path)
                for header in loaded
                for keyword, argument in header.steering
                if keyword in INCLUDES
            )
            pending = [path for path in dict.fromkeys(found) if path and path not in headers]
        self._headers = {path: self._headers[path] for path in headers}
        return headers

    def _outline(self, header: Header, includes: Includes, numbers: dict[str, int]) -> str:
        def has_include(found: re.Match[str]) -> str:
            return "1" if includes.find(found[1], header.path) else "0"

        number = numbers[header.path]
        parts = [f'"{number}:{at} "\n' for at in range(len(header.stretches))]
        for at, chunk in self._tested_macros(header):
            parts[at] += chunk.text + "\n"
        for at, (keyword, argument) in enumerate(header.steering):
            if keyword in CONDITIONALS or keyword == "pragma":
                parts[at] += f"#{keyword} {HAS_INCLUDE.sub(has_include, argument)}\n"
            elif keyword == "error":
                parts[at] += "#error an #error directive is reached\n"
            elif keyword not in INCLUDES:
                parts[at] += f"#error the directive #{keyword} cannot be read\n"
            elif path := includes.find(argument, header.path):
                parts[at] += f'#include "{_PLACE.format(numbers[path])}"\n'
            else:
                parts[at] += f"#error cannot find {argument} in the tree\n"
        return f"#define __seen_{number}\n" + "".join(parts)


def _tested_names(headers: Iterable[Header], reading: Reading) -> frozenset[str] | None:
    """The macros that can sway a condition; None if pasted names make that any macro."""
    definitions: dict[str, list[Chunk]] = {}
    tested = set(re.findall(r"\w+", repr((reading.defines, reading.target_defines))))
    for header in headers:
        tested |= header.tested_names
        for _, chunk in header.macros:
            definitions.setdefault(chunk.macro, []).append(chunk)
    pending = list(tested)
    while pending:
        for chunk in definitions.get(pending.pop(), ()):
            if "##" in chunk.text:
                return None
            pending += chunk.names - tested
            tested |= chunk.names
    return frozenset(tested)
