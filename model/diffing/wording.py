"""The facts and the one-line summaries of whole declarations."""

from difflib import SequenceMatcher
from typing import Any

from msgspec.structs import asdict, replace

from ..change import Noun
from ..declarations import Entity, Enum, Function, Index, Intrinsic, Macro, Opcode, Record, Typedef, Variable
from ..renames import Renames, TypeNames, without_keywords
from .enumerators import enum_facts
from .records import record_facts

Declared = Record | Enum | Typedef | Macro | Function | Variable | Opcode | Intrinsic | Index


def noun_of(entity: Declared) -> Noun:
    return "pass" if isinstance(entity, Function) and entity.is_pass else entity.kind  # pyright: ignore[reportReturnType]


def facts_of(entity: Entity) -> dict[str, Any]:
    if isinstance(entity, Record):
        return record_facts(entity)
    if isinstance(entity, Enum):
        return enum_facts(entity)
    return asdict(entity) | ({"signature": entity.signature} if isinstance(entity, Function) else {})


def outline(entity: Declared) -> str:
    """A declaration in a few words."""
    match entity:
        case Record():
            sizes = (f" of {layout.size} byte{'s' * (layout.size != 1)}" for layout in entity.layouts.values())
            return ("union" if entity.is_union else "struct") + next(sizes, "")
        case Enum():
            return f"{len(entity.names)} value{'s' * (len(entity.names) != 1)}"
        case Function():
            return entity.signature
        case Macro(arity=None):
            return str(entity.value) if entity.value is not None else entity.alias or "not a constant"
        case Macro():
            count = f"{entity.arity}{' or more' if entity.variadic else ''}"
            return f"{count} argument" if count == "1" else f"{count} arguments"
        case Opcode():
            inputs = ", ".join(map(_sized, entity.input_types, entity.input_sizes))
            properties = "".join(f", {name}" for name in entity.properties)
            return f"({inputs}) -> {_sized(entity.output_type, entity.output_size)}{properties}"
        case Intrinsic():
            result = "" if entity.destination is None else f" -> {entity.destination}"
            return f"sources {list(entity.sources)}{result}, indices [{', '.join(entity.indices)}]"
        case Index():
            return entity.type + (f", {entity.words} words" if entity.words != 1 else "")
        case Typedef() | Variable():
            return entity.type


def _sized(type_: str, size: int) -> str:
    return f"{type_}[{size}]" if size else type_


def opcode_difference(old: Opcode, new: Opcode) -> str:
    parts = [f"gains property {name}" for name in new.properties if name not in old.properties]
    parts += [f"loses property {name}" for name in old.properties if name not in new.properties]
    before, after = (outline(replace(each, properties=())) for each in (old, new))
    return "; ".join([f"{before} became {after}", *parts] if before != after else parts)


def function_difference(old: Function, new: Function, types: TypeNames) -> str:
    """Only what differs, since two whole signatures are hard to compare by eye."""
    parts = [] if types.same(old.returns, new.returns) else [f"returns {new.returns}, not {old.returns}"]
    before, after = ([*each.parameters, *["..."] * each.variadic] for each in (old, new))
    plain = [without_keywords(types.renamed(each)) for each in before], list(map(without_keywords, after))
    for action, first, end, start, stop in SequenceMatcher(None, *plain, autojunk=False).get_opcodes():
        gone, come = ", ".join(before[first:end]), ", ".join(after[start:stop])
        if action == "insert":
            parts.append(f"gains {_parameters(start, stop)} ({come})")
        elif action == "delete":
            parts.append(f"loses {_parameters(first, end)} ({gone})")
        elif action == "replace":
            parts.append(f"{_parameters(first, end)} ({gone}) became ({come})")
    return "; ".join(parts)


def _parameters(start: int, stop: int) -> str:
    return f"parameter {stop}" if stop - start == 1 else f"parameters {start + 1} to {stop}"


def intrinsic_difference(old: Intrinsic, new: Intrinsic, renames: Renames) -> str:
    """Empty where only the names of its indices changed."""
    parts: list[str] = []
    # A slot that only gets its name is the same slot.
    indices = tuple(
        new.indices[at] if name.startswith("<") and at < len(new.indices) else renames.get(("index", name), name)
        for at, name in enumerate(old.indices)
    )
    for noun, before, after in (("index", indices, new.indices), ("flag", old.flags, new.flags)):
        parts += [f"gains {noun} {name}" for name in after if name not in before]
        parts += [f"loses {noun} {name}" for name in before if name not in after]
    if indices != new.indices and set(indices) == set(new.indices):
        parts.append(f"indices reordered to {', '.join(new.indices)}")
    for noun, before, after in (
        ("sources", list(old.sources), list(new.sources)),
        ("destination", old.destination, new.destination),
        ("bit sizes", list(old.bit_sizes), list(new.bit_sizes)),
    ):
        if before != after:
            parts.append(f"{noun} {before} to {after}".replace("None", "none"))
    return "; ".join(parts)
