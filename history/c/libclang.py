"""The part of libclang's C interface that the reader needs.

The packaged Python bindings wrap every result in several objects and checks, which takes most of the time
of a walk; these plain calls do not.
"""

import ctypes
from collections.abc import Callable, Generator, Sequence
from contextlib import contextmanager
from ctypes import POINTER, byref, c_char_p, c_int, c_longlong, c_uint, c_ulong, c_ulonglong, c_void_p
from enum import IntEnum
from typing import Any, NamedTuple

from clang.cindex import conf  # pyright: ignore[reportMissingTypeStubs]

from ...model.errors import NirReplayError
from ..isolation import deadline
from .chunks import NOTHING


class CursorKind(IntEnum):
    STRUCT = 2
    UNION = 3
    ENUM = 5
    ENUMERATOR = 7
    FUNCTION = 8
    VARIABLE = 9
    TYPEDEF = 20
    IMPLICIT_CAST = 100
    NAME = 101
    PARENTHESES = 111


class TypeKind(IntEnum):
    BOOL = 3
    CHAR_U = 4
    UINT128 = 12
    CHAR_S = 13
    INT128 = 20
    POINTER = 101
    RECORD = 105
    ENUM = 106
    CONSTANT_ARRAY = 112
    INCOMPLETE_ARRAY = 114


class Cursor(ctypes.Structure):
    _fields_ = (("kind", c_int), ("extra", c_int), ("node", c_void_p), ("data", c_void_p * 2))
    kind: int
    node: int


class Type(ctypes.Structure):
    _fields_ = (("kind", c_int), ("node", c_void_p), ("unit", c_void_p))
    kind: int
    node: int


class _String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class _Location(ctypes.Structure):
    _fields_ = (("data", c_void_p * 2), ("offset", c_uint))


class _UnsavedFile(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


_ChildVisitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, ctypes.py_object)
_FieldVisitor = ctypes.CFUNCTYPE(c_int, Cursor, ctypes.py_object)
_CONTINUE = 1
_ERROR = 3
_SKIP_BODIES, _KEEP_GOING = 0x40, 0x200
_EVALUATED_INTEGER, _EVALUATED_STRING = 1, 4

# Short calls keep the interpreter's lock, which is cheaper; a parse gives it up.
_quick = ctypes.PyDLL(conf.get_filename())
_slow = ctypes.CDLL(conf.get_filename())


def _bind(name: str, result: Any, *arguments: Any, library: ctypes.CDLL = _quick) -> Callable[..., Any]:
    function = library["clang_" + name]
    function.restype, function.argtypes = result, arguments
    return function


type_of: Callable[[Cursor], Type] = _bind("getCursorType", Type, Cursor)
underlying_type: Callable[[Cursor], Type] = _bind("getTypedefDeclUnderlyingType", Type, Cursor)
canonical: Callable[[Type], Type] = _bind("getCanonicalType", Type, Type)
element_type: Callable[[Type], Type] = _bind("getArrayElementType", Type, Type)
result_type: Callable[[Type], Type] = _bind("getResultType", Type, Type)
parameter_type: Callable[[Type, int], Type] = _bind("getArgType", Type, Type, c_uint)
parameter_count: Callable[[Type], int] = _bind("getNumArgTypes", c_int, Type)
is_variadic: Callable[[Type], int] = _bind("isFunctionTypeVariadic", c_uint, Type)
declaration_of: Callable[[Type], Cursor] = _bind("getTypeDeclaration", Cursor, Type)
size_of: Callable[[Type], int] = _bind("Type_getSizeOf", c_longlong, Type)
align_of: Callable[[Type], int] = _bind("Type_getAlignOf", c_longlong, Type)
offset_of: Callable[[Cursor], int] = _bind("Cursor_getOffsetOfField", c_longlong, Cursor)
bit_width: Callable[[Cursor], int] = _bind("getFieldDeclBitWidth", c_int, Cursor)
is_definition: Callable[[Cursor], int] = _bind("isCursorDefinition", c_uint, Cursor)
is_unnamed: Callable[[Cursor], int] = _bind("Cursor_isAnonymous", c_uint, Cursor)
has_attributes: Callable[[Cursor], int] = _bind("Cursor_hasAttrs", c_uint, Cursor)
enum_integer_type: Callable[[Cursor], Type] = _bind("getEnumDeclIntegerType", Type, Cursor)
signed_value: Callable[[Cursor], int] = _bind("getEnumConstantDeclValue", c_longlong, Cursor)
unsigned_value: Callable[[Cursor], int] = _bind("getEnumConstantDeclUnsignedValue", c_ulonglong, Cursor)

_characters = _bind("getCString", c_char_p, _String)
_dispose_string = _bind("disposeString", None, _String)
_cursor_spelling = _bind("getCursorSpelling", _String, Cursor)
_type_spelling = _bind("getTypeSpelling", _String, Type)
_symbol = _bind("getCursorUSR", _String, Cursor)
_location = _bind("getCursorLocation", _Location, Cursor)
_expansion = _bind("getExpansionLocation", None, _Location, c_void_p, POINTER(c_uint), c_void_p, c_void_p)
_presumed = _bind("getPresumedLocation", None, _Location, POINTER(_String), POINTER(c_uint), c_void_p)
_visit_children = _bind("visitChildren", c_uint, Cursor, _ChildVisitor, ctypes.py_object)
_visit_fields = _bind("Type_visitFields", c_uint, Type, _FieldVisitor, ctypes.py_object)
_evaluate = _bind("Cursor_Evaluate", c_void_p, Cursor)
_result_kind = _bind("EvalResult_getKind", c_int, c_void_p)
_result_is_unsigned = _bind("EvalResult_isUnsignedInt", c_uint, c_void_p)
_result_signed = _bind("EvalResult_getAsLongLong", c_longlong, c_void_p)
_result_unsigned = _bind("EvalResult_getAsUnsigned", c_ulonglong, c_void_p)
_result_string = _bind("EvalResult_getAsStr", c_char_p, c_void_p)
_dispose_result = _bind("EvalResult_dispose", None, c_void_p)
_diagnostic_count = _bind("getNumDiagnostics", c_uint, c_void_p)
_diagnostic = _bind("getDiagnostic", c_void_p, c_void_p, c_uint)
_severity = _bind("getDiagnosticSeverity", c_int, c_void_p)
_diagnostic_spelling = _bind("getDiagnosticSpelling", _String, c_void_p)
_diagnostic_location = _bind("getDiagnosticLocation", _Location, c_void_p)
_unit_cursor = _bind("getTranslationUnitCursor", Cursor, c_void_p)
_dispose_unit = _bind("disposeTranslationUnit", None, c_void_p)
_parse = _bind(
    "parseTranslationUnit2", c_int,
    c_void_p, c_char_p, POINTER(c_char_p), c_int, POINTER(_UnsavedFile), c_uint, c_uint, POINTER(c_void_p),
    library=_slow,
)  # fmt: skip
_index = _bind("createIndex", c_void_p, c_int, c_int)(0, 0)


def _text(string: _String) -> str:
    characters: bytes | None = _characters(string)
    _dispose_string(string)
    return characters.decode(errors="replace") if characters else ""


def spelling(cursor: Cursor) -> str:
    return _text(_cursor_spelling(cursor))


def type_spelling(type_: Type) -> str:
    return _text(_type_spelling(type_))


def has_tag(cursor: Cursor) -> bool:
    """Whether a record or enum has a tag; clang spells one without a tag by its typedef."""
    return not is_unnamed(cursor) and "A@" not in _text(_symbol(cursor))


def line_of(cursor: Cursor) -> int:
    line = c_uint()
    _expansion(_location(cursor), None, byref(line), None, None)
    return line.value


@_ChildVisitor
def _collect_child(cursor: Cursor, _parent: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _CONTINUE


@_FieldVisitor
def _collect_field(cursor: Cursor, found: list[Cursor]) -> int:
    found.append(cursor)
    return _CONTINUE


def children(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []
    _visit_children(cursor, _collect_child, found)
    return found


def fields(record: Type) -> list[Cursor]:
    """All members, with the nameless ones that `children` leaves out."""
    found: list[Cursor] = []
    _visit_fields(record, _collect_field, found)
    return found


def evaluate(variable: Cursor) -> int | str | None:
    """The value of a variable's initializer, if it is an integer or a string."""
    result = _evaluate(variable)
    if not result:
        return None
    try:
        kind = _result_kind(result)
        if kind == _EVALUATED_INTEGER:
            return _result_unsigned(result) if _result_is_unsigned(result) else _result_signed(result)
        return _result_string(result).decode(errors="replace") if kind == _EVALUATED_STRING else None
    finally:
        _dispose_result(result)


class Problem(NamedTuple):
    """An error, at the place that `#line` directives give it."""

    file: str
    line: int
    message: str


class Unit:
    """A parsed translation unit. Its cursors die with it."""

    def __init__(self, handle: c_void_p) -> None:
        self._handle = handle

    def declarations(self) -> list[Cursor]:
        return children(_unit_cursor(self._handle))

    def errors(self) -> list[Problem]:
        found: list[Problem] = []
        for number in range(_diagnostic_count(self._handle)):
            diagnostic = _diagnostic(self._handle, number)
            if _severity(diagnostic) >= _ERROR:
                file, line = _String(), c_uint()
                _presumed(_diagnostic_location(diagnostic), byref(file), byref(line), None)
                found.append(Problem(_text(file), line.value, _text(_diagnostic_spelling(diagnostic))))
        return found


MAIN_FILE = "/nir-replay/main.c"
_ARGUMENTS = (
    *("-std=gnu11", "-nostdinc", "-Wno-everything", "-ferror-limit=0", "-fbracket-depth=256", "-fno-spell-checking"),
    # These warnings mean that clang made a value or a type up.
    *("-Werror=implicit-int", "-Werror=shift-count-overflow", "-Werror=shift-count-negative"),
    *("-Xclang", "-disable-pragma-debug-crash", f"-D{NOTHING}="),
    # Questions about files are answered from the tree before clang sees them; it must not ask the disk.
    *(f"-D__has_{name}(...)=__has_{name}_is_not_read()" for name in ("include", "include_next", "embed")),
)


@contextmanager
def parse(
    source: str,
    target: str,
    arguments: Sequence[str] = (),
    files: Sequence[tuple[str, str]] = (),
    *,
    bodies: bool = False,
) -> Generator[Unit]:
    """Parse `source` for a target. It may include only `files`, which are pairs of a name and a text."""
    words = [word.encode() for word in ("-target", target, *_ARGUMENTS, *arguments)]
    contents = [(name.encode(), text.encode(errors="replace")) for name, text in ((MAIN_FILE, source), *files)]
    unsaved = (_UnsavedFile * len(contents))(*((name, text, len(text)) for name, text in contents))
    handle = c_void_p()
    with deadline():
        status = _parse(
            _index, MAIN_FILE.encode(), (c_char_p * len(words))(*words), len(words),
            unsaved, len(contents), _KEEP_GOING | (0 if bodies else _SKIP_BODIES), byref(handle),
        )  # fmt: skip
    if status == 2:
        raise NirReplayError(f"clang crashed while reading for {target}; nothing was decided")
    if status or not handle:
        raise NirReplayError(f"clang cannot read for the target {target!r}; check the triple and the defines")
    try:
        yield Unit(handle)
    finally:
        _dispose_unit(handle)
