"""What is kept of a file in place of its text: for each line, a short hash and the parts that stand on it."""

import zlib
from enum import IntEnum

from msgspec import Struct

from ..patches.text import to_bytes


class Role(IntEnum):
    MARK = 0
    """Punctuation that gives structure, or the start or end of a comment."""
    FILLING = 1
    """The inside of a comment or of a function's body, or code that C never sees."""
    CONDITION = 2
    INCLUDE = 3
    DEFINE = 4
    MACRO_BODY = 5
    """A further line of a function-like macro."""
    UNDEF = 6
    PRAGMA = 7
    OPEN = 8
    """The head of a struct, union or enum."""
    CLOSE = 9
    MEMBER = 10
    DECLARATOR = 11
    """A member or typedef whose type is the one that has just been closed."""
    ENUMERATOR = 12
    TABLE = 13
    """Enumerators that come from an included file."""
    TYPEDEF = 14
    FORWARD = 15
    VARIABLE = 16
    RESULT = 17
    FUNCTION = 18
    PARAMETER = 19
    OTHER = 20
    """A declaring macro, an assertion, a trailing attribute."""
    LISTED = 21
    """File names in a build list."""


class Part(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Types and values are not here: the snapshot has them, under `name`."""

    role: Role
    name: str = ""
    """A member is `record.member`, and an enumerator `enum.ENUMERATOR`."""
    uses: tuple[str, ...] = ()
    """The names that it depends on in a way that is not recorded, sorted."""
    anchors: tuple[str, ...] = ()
    """For each value, bound or width written out: the name that it is a fixed distance from, or the flags it joins."""
    traits: tuple[str, ...] = ()
    """Keywords, attributes and the like: `union`, `@packed`, a tag, a macro's kind and parameters."""
    number: int = 0
    """A parameter's position; 1 for a member that a macro declares."""


class Line(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    hash: int
    parts: tuple[Part, ...] = ()
    """Those that begin on it."""
    continues: bool = False
    """Whether a part from an earlier line reaches into it."""


Block = tuple[Line, ...]
"""Lines that begin and end outside any declaration, which is how versions of a file share them."""


def line_hash(text: str) -> int:
    """As in placing a hunk on real text, what ends the line plays no part."""
    return zlib.crc32(to_bytes(text.rstrip(" \t\r\n"))) & 0xFFFFFF
