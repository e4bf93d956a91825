"""Which C types convert to which without a cast, judged from their spellings."""

import re

from ...model import Snapshot
from ...model.renames import without_keywords
from .sides import Sides

_QUALIFIER = re.compile(r"\b(?:const|volatile|restrict)\b ?")
_NAME = re.compile(r"(?<!struct )(?<!union )(?<!enum )\b\w+")
_ARITHMETIC = re.compile(
    r"(?:(?:un)?signed|char|short|int|long|float|double|_?[Bb]ool| )+|u?int\w+_t|s?size_t|ptrdiff_t|enum \w+"
)
_SAME_AS = {
    "uint8_t": "unsigned char", "int8_t": "signed char", "uint16_t": "unsigned short", "int16_t": "short",
    "uint32_t": "unsigned int", "int32_t": "int", "unsigned": "unsigned int", "_Bool": "bool",
}  # fmt: skip
_BITS = {"bool": 8, "char": 8, "short": 16, "int": 32, "float": 32, "long long": 64, "int64_t": 64, "double": 64}
_DEEPEST = 16


def resolved(spelling: str, snapshot: Snapshot) -> str:
    """Without the typedefs, save those that name a record or an enum."""

    def expand(word: re.Match[str]) -> str:
        name = word[0]
        is_tagged = name in snapshot.records or name in snapshot.enums
        return name if is_tagged or name not in snapshot.typedefs else snapshot.typedefs[name].type

    for _ in range(_DEEPEST):
        spelling, previous = _NAME.sub(expand, spelling), spelling
        if spelling == previous:
            break
    return re.sub(r"\bu?int\d+_t\b|_Bool|^unsigned$", lambda word: _SAME_AS.get(word[0], word[0]), spelling)


def unqualified(spelling: str) -> str:
    return _QUALIFIER.sub("", spelling).strip()


def is_arithmetic(spelling: str, snapshot: Snapshot) -> bool:
    bare = unqualified(resolved(spelling, snapshot))
    return bool(_ARITHMETIC.fullmatch(bare)) or bare in snapshot.enums


def representation(spelling: str, snapshot: Snapshot) -> tuple[bool, int | str] | None:
    """Whether a plain arithmetic type is floating, and its bits, or its name where they depend on the target."""
    bare = unqualified(resolved(spelling, snapshot))
    if bare.startswith("enum ") or not _ARITHMETIC.fullmatch(bare):
        return None
    bare = re.sub(r"^(?:un)?signed |^u(?=int)| int$", "", bare)
    return bare in ("float", "double"), _BITS.get(bare, bare)


def converts(old: str, new: str, sides: Sides, *, is_result: bool = False) -> bool:
    """Whether a value of the old type can be given for the new one; for a result, the other way round."""
    if sides.types.same(old, new) or (is_arithmetic(old, sides.old) and is_arithmetic(new, sides.new)):
        return True
    was, now = (
        _plain(sides.types.renamed(resolved(old, sides.old)), sides),
        _plain(resolved(new, sides.new), sides),
    )
    given, wanted = (now, was) if is_result else (was, now)
    if not (given.endswith("*") and wanted.endswith("*")):
        return unqualified(given) == unqualified(wanted) or (given.endswith("*") and wanted == "bool")
    given, wanted = given[:-1].strip(), wanted[:-1].strip()
    if given.endswith("*") or wanted.endswith("*"):
        return given == wanted.removesuffix("const") or "void" in (unqualified(given), unqualified(wanted))
    drops_const = "const" in given.split() and "const" not in wanted.split()
    given, wanted = unqualified(given), unqualified(wanted)
    return not drops_const and (given == wanted or "void" in (given, wanted))


def _plain(spelling: str, sides: Sides) -> str:
    """Arrays as the pointers that they decay to, and each record by one name."""

    spelling = without_keywords(
        re.sub(r"(?:struct|union) (\w+)", lambda tag: sides.new_tags.get(tag[1], tag[1]), spelling)
    )
    return re.sub(r"(?<=\*) ?(?:const|restrict)$", "", re.sub(r" ?\[\d*]$", " *", spelling))
