"""Has clang read some chunks, beside those that they need, and collects the facts of each."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from ...model.declarations import Entity, Enum, Function, Key, Macro
from ...model.reading import Reading
from ..tree import glob_pattern
from . import libclang
from .bare_enums import Enumerators, follow_from_text
from .chunks import Chunk, names_in
from .cursors import UnsizedError, Walker, definitions, read_enumerators
from .flatten import define_arguments
from .libclang import Cursor, CursorKind
from .targets import merge

_DEFINITION = re.compile(r"#define \w+(?:\(([^)]*)\))? ?(.*)")
_PROBE = "__nir_replay_value_"


@dataclass
class Facts:
    """What one chunk says."""

    entities: dict[Key, Entity] = field(default_factory=dict[Key, Entity])
    names: set[str] = field(default_factory=set[str])
    """All that it declares."""
    types: set[str] = field(default_factory=set[str])
    only_signatures: bool = False
    """Whether it declares only functions, which are the same whatever their types hold."""
    error: str = ""

    def add(self, entity: Entity) -> None:
        key = (entity.kind, entity.name)
        self.entities[key] = merge(self.entities[key], entity) if key in self.entities else entity


def macro_of(chunk: Chunk) -> Macro | None:
    """A definition's name and arity; its value is for clang to say."""
    found = _DEFINITION.match(chunk.text)
    if not found:
        return None
    parameters, body = found[1], found[2]
    if parameters is None:
        return Macro(chunk.macro, alias=body if body.isidentifier() else "")
    names = [name for name in parameters.split(",") if name.strip()]
    variadic = "..." in parameters
    return Macro(chunk.macro, arity=len(names) - variadic, variadic=variadic)


def may_have_value(chunk: Chunk) -> bool:
    found = _DEFINITION.match(chunk.text)
    return bool(found and found[1] is None and found[2] and not set(found[2]) & set("{};#"))


class FactReader:
    """Reads chunks on one target at a time."""

    def __init__(self, reading: Reading, is_ours: Callable[[str], bool]) -> None:
        self._reading = reading
        self._is_ours = is_ours
        self._is_serializer = glob_pattern(reading.serializers).match
        self._is_pass_name = re.compile(reading.pass_names).match
        self._by_text: dict[Chunk, Enumerators] = {}

    def has_public_names(self, chunk: Chunk) -> bool:
        """Whether its macros and functions count; a serializer adds only its types."""
        return self._is_ours(chunk.path) and not self._is_serializer(chunk.path)

    def read(
        self,
        target: str,
        chunks: Sequence[Chunk],
        wanted: Collection[Chunk],
        found: dict[Chunk, Facts],
        declared_by: Callable[[Chunk], Collection[str]],
    ) -> None:
        """Parse `chunks`, and add to `found` what the `wanted` ones among them say on this target."""
        at_line: list[Chunk | None] = [None]
        for chunk in chunks:
            at_line += [chunk] * chunk.lines
        first_seen = {chunk for chunk in chunks if chunk in wanted and chunk not in found}
        probed = [c for c in chunks if c.macro and c in first_seen and self.has_public_names(c)]
        probed = list(filter(may_have_value, probed))
        probes = (f"__auto_type {_PROBE}{at} = ({chunk.macro});" for at, chunk in enumerate(probed))
        # The first line after the chunks takes the blame for a declaration that never ends.
        source = "\n".join((*(chunk.text for chunk in chunks), ";", *probes))
        at_line.append(next((chunk for chunk in reversed(chunks) if not chunk.macro), None))

        def chunk_of(cursor: Cursor) -> Chunk | None:
            line = libclang.line_of(cursor)
            return at_line[line] if line < len(at_line) else None

        def is_foreign(cursor: Cursor) -> bool:
            chunk = chunk_of(cursor)
            return chunk is None or not self._is_ours(chunk.path)

        arguments = define_arguments(self._reading, target)
        macros = {chunk.macro for chunk in chunks} | names_in(" ".join(each[2:] for each in arguments))
        errors: dict[Chunk, str] = {}
        walked: dict[int, Enumerators] = {}

        def enumerators_of(enum: Cursor) -> Enumerators:
            if enum.node not in walked:
                chunk = chunk_of(enum)
                if chunk and chunk not in errors and macros.isdisjoint(chunk.names):
                    walked[enum.node] = self._remembered_enumerators(enum, chunk)
                else:
                    walked[enum.node] = read_enumerators(enum)
            return walked[enum.node]

        with libclang.parse(source, target, arguments) as unit:
            cursors: dict[Chunk | None, list[Cursor]] = {}
            for cursor in unit.declarations():
                cursors.setdefault(chunk_of(cursor), []).append(cursor)
            bad_lines: set[int] = set()
            for _, line, message in unit.errors():
                bad_lines.add(line)
                if line >= len(at_line) and probed and "end of file" not in message and "'}'" not in message:
                    continue
                if chunk := at_line[min(line, len(at_line) - 1)]:
                    errors.setdefault(chunk, message)
            walker = Walker(target, lambda cursor: cursors.get(chunk_of(cursor), ()), is_foreign, enumerators_of)
            for chunk in dict.fromkeys(each for each in chunks if each in wanted):
                facts = found.setdefault(chunk, Facts())
                try:
                    self._collect(chunk, cursors.get(chunk, ()), walker, facts, is_first=chunk in first_seen)
                except UnsizedError:
                    errors.setdefault(chunk, "it has no layout")
            for cursor in cursors.get(None, ()):
                name = libclang.spelling(cursor)
                if name.startswith(_PROBE) and libclang.line_of(cursor) not in bad_lines:
                    _give_value(found[probed[int(name.removeprefix(_PROBE))]], libclang.evaluate(cursor))
        if errors:
            _spread_errors(chunks, errors, lambda c: found[c].names if c in found else declared_by(c))
        for chunk, message in errors.items():
            if chunk in wanted and not found[chunk].error:
                found[chunk].error = f"{message} (for {target})"

    def _remembered_enumerators(self, enum: Cursor, chunk: Chunk) -> Enumerators:
        if chunk in self._by_text:
            return self._by_text[chunk]
        enumerators = read_enumerators(enum)
        if follow_from_text(chunk, enumerators):
            self._by_text[chunk] = enumerators
        return enumerators

    def _collect(
        self, chunk: Chunk, cursors: Sequence[Cursor], walker: Walker, facts: Facts, *, is_first: bool
    ) -> None:
        if chunk.macro:
            facts.names = {chunk.macro}
            if self.has_public_names(chunk) and (macro := macro_of(chunk)):
                facts.add(macro)
            return
        defined = list(definitions(cursors))
        is_ours = self._is_ours(chunk.path)
        if is_first or (not is_ours and defined):
            types, others = walker.declared_names(cursors, defined)
            facts.types |= types
            facts.names |= types | others
        if is_first:
            kinds = {cursor.kind for cursor in cursors}
            facts.only_signatures = CursorKind.FUNCTION in kinds and not defined and CursorKind.TYPEDEF not in kinds
            for cursor in cursors if is_ours else ():
                is_counted = cursor.kind == CursorKind.TYPEDEF or self.has_public_names(chunk)
                if is_counted and (entity := walker.simple(cursor)):
                    facts.add(self._mark_pass(entity))
        entities: dict[Key, Entity] = {}
        for cursor in defined:
            if is_ours or walker.name_of(cursor) in self._reading.foreign_enums:
                entities.update(((each.kind, each.name), each) for each in walker.defined(cursor))
        for entity in entities.values():
            facts.add(entity)
            if isinstance(entity, Enum) and not entity.foreign:
                facts.names.update(entity.names)

    def _mark_pass(self, entity: Entity) -> Entity:
        is_pass = (
            isinstance(entity, Function)
            and entity.parameters[:1] == (self._reading.pass_subject,)
            and (entity.returns in ("bool", "void") or entity.returns.endswith("_progress"))
            and self._is_pass_name(entity.name)
        )
        return replace(entity, is_pass=True) if is_pass else entity


def _give_value(facts: Facts, value: int | str | None) -> None:
    if isinstance(value, int):
        facts.entities = {key: replace(macro, value=value, alias="") for key, macro in facts.entities.items()}


def _spread_errors(
    chunks: Sequence[Chunk], errors: dict[Chunk, str], declared_by: Callable[[Chunk], Collection[str]]
) -> None:
    """clang recovers from an error with a made-up type or value, so all that builds on it is spoilt too."""
    spoilt: set[str] = set()
    spoilt_content: set[str] = set()
    macros = [chunk for chunk in chunks if chunk.macro]
    for chunk in chunks:
        if chunk not in errors and not chunk.macro and (spoilt or spoilt_content):
            text = chunk.text
            is_signature = "{" not in text and "[" not in text and (text.endswith(");") or "extern " in text)
            needed = chunk.names & spoilt
            if not is_signature:
                needed |= chunk.names_by_value & spoilt_content
            if needed:
                errors[chunk] = f"it needs {min(needed)}, which could not be read"
        if chunk in errors:
            # A pointer to a record is sound even if the record is not.
            names = spoilt_content if "{" in chunk.text else spoilt
            names.update(declared_by(chunk))
            while more := [m for m in macros if m.macro not in names and not m.names_by_value.isdisjoint(names)]:
                names.update(macro.macro for macro in more)
