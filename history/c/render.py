"""Writes a snapshot's types and constants as C, for clang to work with where there is no source."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...model.declarations import Enum, Layout, Member, Record
from ...model.snapshot import Snapshot
from .chunks import KEYWORDS

_TYPE_NAME = re.compile(r"\b(?:(struct|union|enum) )?([A-Za-z_]\w*)")
_DECLARATOR = re.compile(r"\(\*[* ]*(?:const\b[* ]*)*|(?=[(\[])|$")
_BUILT_IN = KEYWORDS | {"bool", "restrict", "unnamed", "__attribute__", "__int128", "_Atomic", "_Complex"}
_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long long", 128: "__int128"}
_FLOATS = {16: "_Float16", 32: "float", 64: "double"}
_PACKED = "__attribute__((packed))"


def render_c(snapshot: Snapshot, target: str, names: Iterable[str] | None = None) -> str:
    """C that needs no header, and that clang lays out for `target` as the snapshot says.

    With `names` (of types, tags, enumerators or macros; others are passed over), only what those need.
    """
    if names is None:
        names = (*snapshot.enums, *snapshot.records, *snapshot.typedefs, *snapshot.macros)
    return "#define bool _Bool\n" + Renderer(snapshot, target).text(names)


def declare(type_: str, name: str) -> str:
    """`int (*)(void)` and `f` give `int (*f)(void)`."""
    return _DECLARATOR.sub(lambda found: f"{found[0]} {name}", type_, count=1)


def literal(value: int) -> str:
    """A constant of the narrowest type that holds the value, which in C takes hexadecimal."""
    return f"(-{-value - 1} - 1)" if value < 0 else hex(value) if value >> 31 else str(value)


def type_names(spelling: str) -> list[tuple[str, str]]:
    """The named types in a spelling: the keyword, if it is a tag, and the name."""
    return [(keyword, name) for keyword, name in _TYPE_NAME.findall(spelling) if name not in _BUILT_IN]


class Renderer:
    """Writes each declaration once, after those that it needs."""

    def __init__(self, snapshot: Snapshot, target: str, given: Iterable[str] = ()) -> None:
        """`given` are typedefs and tags that other text declares."""
        self._snapshot = snapshot
        self._target = target
        self._lines: list[str] = []
        self._given = frozenset(given)
        self._named: set[str] = set()
        self._defined: set[str] = set()
        self._types: dict[str, Record | Enum] = {
            **{name: each for name, each in snapshot.records.items() if target in each.layouts},
            **{name: each for name, each in snapshot.enums.items() if target in each.sizes},
        }
        self._tags = {each.tag: each for each in self._types.values() if each.tag}

    def text(self, names: Iterable[str], spellings: Iterable[str] = ()) -> str:
        """All that is written once these names are defined, and the types in these spellings have a name."""
        snapshot, macros = self._snapshot, list[str]()
        for name in names:
            if name in snapshot.typedefs or name in self._held_typedefs:
                self._mention(name, by_value=True)
            for found in (self._types.get(name), self._tags.get(name), snapshot.enumerators.get(name)):
                if found and found.name in self._types:
                    self._define(found)
            if (macro := snapshot.macros.get(name)) and macro.value is not None:
                macros.append(f"#define {name} {literal(macro.value)}")
        for spelling in spellings:
            self._mention(spelling, by_value=False)
        return "\n".join((*self._lines, *dict.fromkeys(macros), ""))

    def _mention(self, spelling: str, *, by_value: bool) -> None:
        by_value = by_value and "*" not in spelling and "(" not in spelling
        for keyword, name in type_names(spelling):
            if name in self._given:
                continue
            if not keyword:
                self._typedef(name, by_value=by_value)
            elif name in self._tags and (by_value or keyword == "enum"):
                self._define(self._tags[name])
            elif f"{keyword} {name}" not in self._named:
                self._named.add(f"{keyword} {name}")
                self._lines.append(f"{keyword} {name};")

    def _typedef(self, name: str, *, by_value: bool) -> None:
        own, typedef = self._types.get(name), self._snapshot.typedefs.get(name)
        if own and not own.tag:
            self._define(own)
            return
        if name in self._named and not (by_value and (own or typedef)):
            return
        type_ = f"{_keyword(own)} {own.tag}" if own else typedef.type if typedef else self._held_typedefs.get(name)
        type_ = _TYPE_NAME.sub(self._untagged, type_) if type_ and "<" not in type_ else f"struct __unknown_{name}"
        self._mention(type_, by_value=False)
        if name not in self._named:
            if "[" in type_:
                self._mention(type_, by_value=True)
            self._named.add(name)
            self._lines.append(f"typedef {declare(type_, name)};")
        self._mention(type_, by_value=by_value)

    def _untagged(self, found: re.Match[str]) -> str:
        """In `typedef struct {…} a, b[2]`, clang spells `b` as `struct a[2]`, though there is no such tag."""
        return found[2] if found[2] in self._types and found[2] not in self._tags else found[0]

    @cached_property
    def _held_typedefs(self) -> dict[str, str]:
        """What the layouts tell of typedefs that the snapshot lacks, such as `uint8_t`."""
        found: dict[str, str] = {}
        for record in self._snapshot.records.values():
            for at, member in enumerate(record.members) if self._target in record.layouts else ():
                name, _, bounds = re.sub(r"\b(const|volatile) ", "", member.type).partition("[")
                while name in self._snapshot.typedefs and name not in self._types:
                    name, _, more = self._snapshot.typedefs[name].type.partition("[")
                    bounds += more
                if name.isidentifier() and name not in _BUILT_IN and name not in self._types and name not in found:
                    layout = record.layouts[self._target]
                    count = layout.sizes[at] // max(layout.units[at], 1)
                    for bound in re.findall(r"\d+", bounds):
                        count //= max(int(bound), 1)
                    if layout.offsets[at] >= 0:
                        found[name] = self._element(member, layout.units[at]) + (f"[{count}]" if count > 1 else "")
        return found

    def _element(self, member: Member, bits: int) -> str:
        if held := self._types.get(member.holds):
            return f"{_keyword(held)} {held.tag}" if held.tag else held.name
        if member.scalar in ("signed", "unsigned"):
            return f"{member.scalar} {_INTEGERS[bits]}"
        if member.scalar == "float":
            return _FLOATS.get(bits, "long double")
        return {"pointer": "void *", "bool": "_Bool"}.get(member.scalar, "char")

    def _define(self, entity: Record | Enum) -> None:
        if entity.name in self._defined:
            return
        self._defined.add(entity.name)
        if isinstance(entity, Enum):
            values = entity.variants.get(self._target, entity.values)
            aliases = {} if self._target in entity.variants else entity.aliases
            attribute = _PACKED if entity.sizes[self._target] < 4 else ""
            body = ", ".join(f"{name} = {aliases.get(name) or literal(value)}" for name, value in values.items())
        else:
            layout = entity.layouts[self._target]
            is_pinned = entity.attributed or any(member.attributed for member in entity.members)
            attribute = f"__attribute__((aligned({layout.align})))" if is_pinned and layout.align > 1 else ""
            body = (self._pinned if is_pinned else self._natural)(entity, layout, -1)
        definition = f"{_keyword(entity)} {attribute} {entity.tag} {{ {body} }}"
        is_typedef = entity.name != entity.tag and entity.name.isidentifier()
        self._lines.append(f"typedef {definition} {entity.name};" if is_typedef else f"{definition};")
        if is_typedef:
            self._named.add(entity.name)

    def _natural(self, record: Record, layout: Layout, parent: int) -> str:
        return " ".join(self._member(record, layout, at, is_pinned=False) for at in _children(record, layout, parent))

    def _pinned(self, record: Record, layout: Layout, parent: int) -> str:
        """The snapshot does not say which attributes stood where, so each member is put at its known offset."""
        start, bits = (layout.offsets[parent], layout.units[parent]) if parent >= 0 else (0, layout.size * 8)
        arms = [f"char __size_{parent + 1}[{bits // 8}];"]
        for at in _children(record, layout, parent):
            member, offset, unit = record.members[at], layout.offsets[at] - start, layout.units[at]
            if member.is_anonymous and not member.is_container:
                continue
            before = offset // 8 if member.width is None else max(min(offset, bits - unit), 0) // 8
            gap = f"char __before_{at}[{before}]; " if before else ""
            gap += f"unsigned {_INTEGERS[unit]} :{offset - before * 8}; " if offset > before * 8 else ""
            arms.append(f"struct {_PACKED} {{ {gap}{self._member(record, layout, at, is_pinned=True)} }};")
        return f"union {{ {' '.join(arms)} }};"

    def _member(self, record: Record, layout: Layout, at: int, *, is_pinned: bool) -> str:
        member = record.members[at]
        name = "" if member.is_anonymous else member.leaf
        if member.is_container:
            body = (self._pinned if is_pinned else self._natural)(record, layout, at)
            return declare(member.type, f"{{ {body} }} {name}") + ";"
        type_ = member.type
        if "<" in type_:
            unit = layout.units[at]
            element = "void *" if member.scalar == "pointer" else f"unsigned {_INTEGERS[unit]}"
            type_ = element + "".join(re.findall(r"\[\d*]", type_))
        self._mention(type_, by_value=True)
        return declare(type_, name) + (";" if member.width is None else f" : {layout.sizes[at]};")


def _children(record: Record, layout: Layout, parent: int) -> Iterator[int]:
    present = (at for at, member in enumerate(record.members) if member.parent == parent and layout.offsets[at] >= 0)
    # A member that only a later target has is listed last.
    return iter(sorted(present, key=layout.offsets.__getitem__))


def _keyword(entity: Record | Enum) -> str:
    return "enum" if isinstance(entity, Enum) else "union" if entity.is_union else "struct"
