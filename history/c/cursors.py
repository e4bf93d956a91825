"""Turns clang's cursors into the model's declarations, for one target."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...model.declarations import Entity, Enum, Function, Layout, Member, Record, Typedef, Variable
from . import libclang as clang
from .bare_enums import Enumerators
from .libclang import Cursor, CursorKind, Type, TypeKind

_RECORDS = (CursorKind.STRUCT, CursorKind.UNION)
_TAGGED = (*_RECORDS, CursorKind.ENUM)
_ARRAYS = (TypeKind.CONSTANT_ARRAY, TypeKind.INCOMPLETE_ARRAY)
_UNNAMED = re.compile(r"(?:\w+::)*\((?:unnamed|anonymous)[^()]* at [^()]*\)(?:::)?")
_OUTER_QUALIFIER = re.compile(r"(?<=\*)(?: ?(?:const|restrict|__restrict))+$|^const (?=[\w ]+$)")


class UnsizedError(Exception):
    """clang has no layout for a record, which an error elsewhere must have spoilt."""


class _TypeFacts(NamedTuple):
    spelling: str
    bits: int
    unit: int
    scalar: str
    held: Cursor | None
    inner: Type | None
    """The record, if it has no name and so is listed in place."""


@lru_cache(maxsize=1 << 12)
def _tidy(spelling: str) -> str:
    return _UNNAMED.sub("<unnamed>", spelling).replace("_Bool", "bool")


def _scalar(kind: int) -> str:
    if kind == TypeKind.BOOL:
        return "bool"
    if kind in (TypeKind.CHAR_U, TypeKind.CHAR_S):
        return "char"
    if TypeKind.CHAR_U < kind <= TypeKind.INT128:
        return "unsigned" if kind <= TypeKind.UINT128 else "signed"
    return "pointer" if kind == TypeKind.POINTER else "float"


def definitions(cursors: Sequence[Cursor]) -> Iterator[Cursor]:
    """The records and enums defined by these cursors and inside them."""
    for cursor in cursors:
        if cursor.kind in _TAGGED and clang.is_definition(cursor):
            yield cursor
            if cursor.kind != CursorKind.ENUM:
                yield from definitions(clang.children(cursor))


class Walker:
    """Reads one translation unit. A chunk's cursors are those on its lines."""

    def __init__(
        self,
        target: str,
        beside: Callable[[Cursor], Sequence[Cursor]],
        is_foreign: Callable[[Cursor], bool],
        enumerators_of: Callable[[Cursor], Enumerators],
    ) -> None:
        self._target = target
        self._beside = beside
        self._is_foreign = is_foreign
        self._enumerators_of = enumerators_of
        self._types: dict[int, _TypeFacts] = {}
        self._spellings: dict[int, str] = {}
        self._names: dict[int, str] = {}
        self._defined: dict[int, list[Entity]] = {}

    def simple(self, cursor: Cursor) -> Function | Typedef | Variable | None:
        """What needs no layout."""
        if cursor.kind == CursorKind.FUNCTION:
            type_ = clang.type_of(cursor)
            count = clang.parameter_count(type_)
            parameters = (self._spell(clang.parameter_type(type_, at)) for at in range(count))
            return Function(
                clang.spelling(cursor),
                self._spell(clang.result_type(type_)),
                tuple(map(_as_parameter, parameters)),
                variadic=count > 0 and bool(clang.is_variadic(type_)),
            )
        if cursor.kind == CursorKind.TYPEDEF:
            return Typedef(clang.spelling(cursor), self._spell(clang.underlying_type(cursor)))
        if cursor.kind == CursorKind.VARIABLE:
            return Variable(clang.spelling(cursor), re.sub(r"\[\d+]", "[]", self._spell(clang.type_of(cursor))))
        return None

    def defined(self, cursor: Cursor) -> list[Entity]:
        """A record or enum, and after it the foreign ones that it holds."""
        if cursor.node not in self._defined:
            if cursor.kind == CursorKind.ENUM:
                self._defined[cursor.node] = self._enum(cursor)
            else:
                self._defined[cursor.node] = self._record(cursor) if self.name_of(cursor) else []
        return self._defined[cursor.node]

    def declared_names(self, cursors: Sequence[Cursor], defined: Sequence[Cursor]) -> tuple[set[str], set[str]]:
        """The types, and the other names, that these cursors declare; `defined` are their `definitions`."""
        types = {clang.spelling(each) for each in cursors if each.kind == CursorKind.TYPEDEF}
        types |= {clang.spelling(each) for each in defined if not clang.is_unnamed(each)}
        others = {clang.spelling(each) for each in cursors if each.kind in (CursorKind.FUNCTION, CursorKind.VARIABLE)}
        enums = (each for each in defined if each.kind == CursorKind.ENUM)
        return types, others.union(*(self._enumerators_of(each).names for each in enums))

    def name_of(self, cursor: Cursor) -> str:
        if cursor.node not in self._names:
            self._names[cursor.node] = self._find_name(cursor)
        return self._names[cursor.node]

    def _find_name(self, cursor: Cursor) -> str:
        own_type = clang.canonical(clang.type_of(cursor)).node
        for other in self._beside(cursor):
            if other.kind == CursorKind.TYPEDEF and clang.canonical(clang.type_of(other)).node == own_type:
                return clang.spelling(other)
        if not clang.is_unnamed(cursor):
            return clang.spelling(cursor)
        names = self._enumerators_of(cursor).names if cursor.kind == CursorKind.ENUM else ()
        return f"<enum {names[0]}>" if names else ""

    def _spell(self, type_: Type) -> str:
        if type_.node not in self._spellings:
            self._spellings[type_.node] = _tidy(clang.type_spelling(type_))
        return self._spellings[type_.node]

    def _enum(self, cursor: Cursor) -> list[Entity]:
        names, numbers, aliases = self._enumerators_of(cursor)
        size = clang.size_of(clang.type_of(cursor))
        if size < 0 or not names:
            raise UnsizedError
        sizes = {self._target: size}
        return [Enum(self.name_of(cursor), _tag(cursor), names, numbers, sizes, {}, self._is_foreign(cursor), aliases)]

    def _record(self, cursor: Cursor) -> list[Entity]:
        type_ = clang.type_of(cursor)
        size = clang.size_of(type_)
        if size < 0:
            raise UnsizedError
        rows: list[tuple[Member, int, int, int]] = []
        held: dict[int, Cursor] = {}
        self._add_members(type_, rows, held, "", -1, 0, {})
        members, offsets, sizes, units = zip(*rows, strict=True) if rows else ((), (), (), ())
        record = Record(
            self.name_of(cursor),
            _tag(cursor),
            cursor.kind == CursorKind.UNION,
            members,
            {self._target: Layout(size, clang.align_of(type_), offsets, sizes, units)},
            attributed=bool(clang.has_attributes(cursor)),
            foreign=self._is_foreign(cursor),
        )
        foreign = (each for each in held.values() if self._is_foreign(each))
        return [record, *(entity for each in foreign for entity in self.defined(each))]

    def _add_members(
        self,
        record: Type,
        rows: list[tuple[Member, int, int, int]],
        held: dict[int, Cursor],
        prefix: str,
        parent: int,
        start: int,
        nameless: dict[str, int],
    ) -> None:
        for field in clang.fields(record):
            facts = self._facts(clang.type_of(field))
            offset, width = clang.offset_of(field), clang.bit_width(field)
            if offset < 0:
                raise UnsizedError
            name = clang.spelling(field)
            is_named = bool(name) and "(" not in name
            if not is_named:
                nameless[prefix] = nameless.get(prefix, 0) + 1
                name = f"<anonymous {nameless[prefix]}>"
            attributed = clang.has_attributes(field) or (
                facts.inner is not None and clang.has_attributes(clang.declaration_of(facts.inner))
            )
            holds = ""
            if facts.held is not None:
                held[facts.held.node] = facts.held
                holds = self.name_of(facts.held)
            bits = None if width < 0 else width
            member = Member(prefix + name, facts.spelling, bits, parent, holds, facts.scalar, bool(attributed))
            rows.append((member, start + offset, facts.bits if bits is None else bits, facts.unit))
            if facts.inner is not None:
                inner_prefix = f"{prefix}{name}." if is_named else prefix
                self._add_members(facts.inner, rows, held, inner_prefix, len(rows) - 1, start + offset, nameless)

    def _facts(self, type_: Type) -> _TypeFacts:
        if type_.node not in self._types:
            self._types[type_.node] = self._examine(type_)
        return self._types[type_.node]

    def _examine(self, type_: Type) -> _TypeFacts:
        element = clang.canonical(type_)
        while element.kind in _ARRAYS:
            element = clang.element_type(element)
        spelling, bits, unit = (
            self._spell(type_),
            max(clang.size_of(type_), 0) * 8,
            clang.size_of(element) * 8,
        )
        if element.kind not in (TypeKind.RECORD, TypeKind.ENUM):
            return _TypeFacts(spelling, bits, unit, _scalar(element.kind), None, None)
        declaration = clang.declaration_of(element)
        if self.name_of(declaration).startswith("__") and not clang.line_of(declaration):
            # What stands behind va_list is the compiler's own, and differs by target.
            return _TypeFacts(spelling, bits, unit, "pointer", None, None)
        if self.name_of(declaration):
            return _TypeFacts(spelling, bits, unit, "", declaration, None)
        keyword = "union" if declaration.kind == CursorKind.UNION else "struct"
        return _TypeFacts(keyword + "".join(re.findall(r"\[\d*]", spelling)), bits, unit, "", None, element)


@lru_cache(maxsize=1 << 12)
def _as_parameter(spelling: str) -> str:
    """A qualifier on the parameter itself is no part of a function's type."""
    return _OUTER_QUALIFIER.sub("", spelling)


def _tag(cursor: Cursor) -> str:
    return clang.spelling(cursor) if clang.has_tag(cursor) else ""


def read_enumerators(enum: Cursor) -> Enumerators:
    cursors = [each for each in clang.children(enum) if each.kind == CursorKind.ENUMERATOR]
    is_unsigned = _scalar(clang.canonical(clang.enum_integer_type(enum)).kind) == "unsigned"
    names = tuple(map(clang.spelling, cursors))
    numbers = tuple(map(clang.unsigned_value if is_unsigned else clang.signed_value, cursors))
    return Enumerators(names, numbers, _aliases(cursors, names, numbers))


def _aliases(enumerators: Sequence[Cursor], names: Sequence[str], numbers: Sequence[int]) -> dict[str, str]:
    first_with: dict[int, int] = {}
    repeats = [at for at, number in enumerate(numbers) if first_with.setdefault(number, at) != at]
    own = frozenset(names if repeats else ())
    return {names[at]: other for at in repeats if (other := _sole_name(enumerators[at])) in own}


def _sole_name(cursor: Cursor) -> str:
    """The name that is all of this cursor's initializer, if one is."""
    for child in clang.children(cursor):
        if child.kind == CursorKind.NAME:
            return clang.spelling(child)
        if child.kind in (CursorKind.IMPLICIT_CAST, CursorKind.PARENTHESES):
            return _sole_name(child)
    return ""
