"""Writes C for lines that no patch has shown, from their outline and the snapshot, line for line.

The result declares what the real text declares. What it cannot express is kept beside it as *hidden* parts.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from ...model.declarations import Member
from ...model.snapshot import Snapshot
from ..c.chunks import names_in
from ..c.render import declare, literal
from ..patches.text import to_bytes
from .outline import Line, Part, Role

UNSEEN = "__nir_replay_unseen"
# Harmless in a comment, a body or skipped code, and an error wherever it would count.
_FILLING = f"{UNSEEN} ;"
_CONSTANTS = (Role.ENUMERATOR, Role.DEFINE)
_BOUND = re.compile(r"\[(\d*)]")
_names_in = lru_cache(maxsize=1 << 12)(names_in)


class Row(NamedTuple):
    """One line of a file that is being patched."""

    outline: Line
    text: str
    is_seen: bool = False
    """Whether `text` is the real one."""
    hidden: tuple[Part, ...] = ()
    """Its macro definitions, and its parts that depend on names in a way that `text` does not show."""
    is_unsure: bool = False
    """Whether it stands under a condition that cannot be worked out."""


def content_of(rows: Sequence[Row]) -> bytes:
    return to_bytes("".join([row.text + "\n" for row in rows]))


class Restorer:
    def __init__(
        self,
        snapshot: Snapshot,
        outlines: Collection[Sequence[Line]],
        unknown_macros: Collection[str],
        stand_ins: Collection[str],
        tables: Mapping[str, tuple[str, ...]],
    ) -> None:
        """`tables` gives the names that each included table of enumerators uses."""
        self._snapshot = snapshot
        self._unknown_macros = unknown_macros
        self._stand_ins = stand_ins
        self._tables = tables
        self._members = {f"{r.name}.{m.name}": m for r in snapshot.records.values() for m in r.members}
        self._enumerators = {name: value for enum in snapshot.enums.values() for name, value in enum.values.items()}
        parts = [part for lines in outlines for line in lines for part in line.parts if part.role in _CONSTANTS]
        self._written = {part.name for part in parts if part.role is Role.ENUMERATOR}
        operands = {part.name for part in parts if part.role is Role.DEFINE and "int" in part.traits}
        macros = ((name, macro.value) for name, macro in snapshot.macros.items() if name in operands)
        self._constants = self._enumerators | {name: value for name, value in macros if value is not None}

    def rows(self, lines: Sequence[Line], includes: Collection[str]) -> list[Row]:
        """`includes` are the ones that can be found."""
        rows: list[Row] = []
        unsure: list[bool] = []
        for line in lines:
            texts, hidden = [""], list[Part]()
            for part in line.parts:
                role = part.role
                if role is Role.MARK:
                    texts.append(part.name)
                elif role is Role.FILLING:
                    texts.append(_FILLING)
                elif role is Role.INCLUDE:
                    texts.append(f"#include {part.name}" if part.name in includes else "")
                else:
                    text, uses = self._condition(part, unsure) if role is Role.CONDITION else self._write(part)
                    texts.append(text)
                    if role is Role.DEFINE and True in unsure:
                        hidden.append(replace(part, traits=()))
                    elif uses or role is Role.DEFINE:
                        hidden.append(part if uses is part.uses else replace(part, uses=uses))
            rows.append(Row(line, " ".join(texts), False, tuple(hidden), True in unsure))
        return rows

    def _condition(self, part: Part, unsure: list[bool]) -> tuple[str, tuple[str, ...]]:
        """All branches of a conditional that cannot be worked out are left out."""
        keyword = part.traits[0]
        if keyword.startswith("if"):
            unsure.append(not part.name or part.name in self._unknown_macros)
            return "#if 0" if unsure[-1] else f"#{keyword} {part.name}", part.uses
        if keyword == "endif":
            del unsure[-1:]
            return "#endif", ()
        unsure[-1:] = [keyword != "else" or True in unsure[-1:]]
        return "#elif 0" if unsure[-1] else "#else", part.uses

    def _write(self, part: Part) -> tuple[str, tuple[str, ...]]:
        """The text, and the names that it hides."""
        snapshot, name = self._snapshot, part.name
        match part.role:
            case Role.RESULT | Role.PARAMETER:
                # A function that the snapshot lacks is private to a source file, or is skipped.
                function = snapshot.functions.get(name)
                if part.role is Role.RESULT:
                    type_ = " ".join((*part.traits, function.returns if function else "int"))
                else:
                    known = function.parameters[part.number : part.number + 1] if function else ()
                    type_ = (*part.traits, *known, "int")[0]
                return type_, _beyond(part, type_) if function else ()
            case Role.FUNCTION:
                return name, ()
            case Role.MEMBER | Role.DECLARATOR if name in self._members:
                return self._member(part, self._members[name])
            case Role.ENUMERATOR if (name := name.rpartition(".")[2]) in self._enumerators:
                if not part.anchors:
                    return name, part.uses
                value, lost = self._value(self._enumerators[name], part.anchors[0])
                return f"{name} = {value}", part.uses + lost
            case Role.TABLE if name in snapshot.enums:
                values = (snapshot.enums[name].values | snapshot.enums[name].aliases).items()
                text = " ".join(f"{each} = {value}," for each, value in values if f"{name}.{each}" not in self._written)
                return text, self._tables.get(part.traits[0], ())
            case Role.OPEN:
                return f"{_words(part.traits)} {{", ()
            case Role.CLOSE:
                return f"}} {_words(part.traits)}", ()
            case Role.TYPEDEF | Role.DECLARATOR if name in snapshot.typedefs:
                text, hidden = self._member(part, Member(name, snapshot.typedefs[name].type))
                return f"typedef {text}" if part.role is Role.TYPEDEF else text, hidden
            case Role.VARIABLE if name in snapshot.variables and "<" not in snapshot.variables[name].type:
                type_ = snapshot.variables[name].type
                return f"extern {declare(type_.replace('][]', '][1]'), name)}", _beyond(part, type_)
            case Role.FORWARD:
                return f"{part.traits[0]} {name}", ()
            case Role.DEFINE:
                return self._macro(part)
            case Role.UNDEF:
                return f"#undef {name}", ()
            case Role.PRAGMA:
                word, *arguments = part.traits
                return f"#pragma pack({','.join(arguments)})" if word == "pack" else "#pragma once", ()
            case Role.LISTED:
                return " ".join(part.uses), ()
            case Role.OTHER | Role.VARIABLE:
                return "", part.uses
            case _:
                return _FILLING, part.uses

    def _value(self, value: int, anchor: str) -> tuple[str, tuple[str, ...]]:
        """As the distance from its anchor where that can be, so that it follows a change to it."""
        names = tuple(anchor.split())
        if not names or any(name not in self._constants for name in names):
            return literal(value), names
        if names[1:]:
            return f"({' | '.join(names)})", ()
        distance = value - self._constants[anchor]
        return f"({anchor} {'+' if distance > 0 else '-'} {abs(distance)})" if distance else anchor, ()

    def _member(self, part: Part, member: Member) -> tuple[str, tuple[str, ...]]:
        name, type_ = "" if member.is_anonymous else member.leaf, member.type
        if part.number:
            if part.traits[0] in self._stand_ins and part.anchors[0] in self._constants:
                return f"{part.traits[0]}({name}, {part.anchors[0]})", ()
            return declare(type_, name), (*part.traits, *part.anchors)
        hidden = _beyond(part, type_)
        numbers = [*_BOUND.findall(type_), *([] if member.width is None else [str(member.width)])]
        if len(numbers) != len(part.anchors):
            hidden += tuple(" ".join(part.anchors).split())
        elif any(part.anchors):
            values = [self._value(int(n), a) if n else ("", ()) for n, a in zip(numbers, part.anchors, strict=True)]
            numbers = [text for text, _ in values]
            hidden += tuple(each for _, lost in values for each in lost)
        bounds = iter(numbers)
        type_ = _BOUND.sub(lambda _: f"[{next(bounds)}]", type_)
        if part.role is Role.DECLARATOR:
            type_ = re.sub(r"^[^*\[]*", "", type_)
        width = "" if member.width is None else f" : {numbers[-1]}"
        return f"{declare(type_, name)}{width} {_words(part.traits)}", hidden

    def _macro(self, part: Part) -> tuple[str, tuple[str, ...]]:
        name, macro = part.name, self._snapshot.macros.get(part.name)
        if part.traits[:1] == ("function",):
            return f"#define {name}({', '.join(part.traits[1:])})", ()
        if macro and macro.value is not None:
            value, lost = self._value(macro.value, part.anchors[0])
            return f"#define {name} {value}", lost if part.anchors[0] else part.uses
        if "empty" in part.traits or (macro and macro.alias):
            return f"#define {name} {macro.alias if macro else ''}", ()
        return f"#define {name} {_FILLING}", (*part.uses, UNSEEN)


def _beyond(part: Part, type_: str) -> tuple[str, ...]:
    """The names that a part uses and its type does not show: macros, and those in array bounds."""
    if not part.uses or "sizeof" in part.uses:
        return part.uses
    shown = _names_in(type_)
    return tuple(name for name in part.uses if name not in shown)


def _words(traits: Sequence[str]) -> str:
    return " ".join(f"__attribute__(({trait[1:]}))" if trait[0] == "@" else trait for trait in traits)
