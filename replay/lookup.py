"""Finds what a user's name means: at one version, and at which versions of a history it exists."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from ..model import Entity, Enum, History, Record, Snapshot, Typedef
from ..model.declarations import Kind

DECLARED_KINDS: tuple[Kind, ...] = (
    "record", "enum", "typedef", "opcode", "intrinsic", "index", "function", "macro", "variable",
)  # fmt: skip


class Found(NamedTuple):
    entity: Entity
    part: str = ""
    """The member or enumerator that was asked for."""


def bare(name: str) -> str:
    """`struct nir_def`, `nir_def` and `nir_instr->type` as a user may type them."""
    words = name.replace("->", ".").replace("::", ".").split()
    return " ".join(words[1:] if len(words) > 1 and words[0] in ("struct", "union", "enum") else words)


def parts_of(entity: Entity) -> tuple[str, ...]:
    if isinstance(entity, Record):
        return tuple(member.name for member in entity.members)
    return entity.names if isinstance(entity, Enum) else ()


def find(snapshot: Snapshot, name: str) -> list[Found]:
    """A declaration, `record.member`, an enumerator or a pattern with `*`."""
    if "*" in name or "?" in name:
        tables = (snapshot.table(kind) for kind in DECLARED_KINDS)
        names = sorted({each for table in tables for each in table if fnmatchcase(each, name)})
        return [Found(entity) for each in names for entity in _named(snapshot, each)]
    if entities := _named(snapshot, name):
        return [Found(entity) for entity in entities]
    owner, _, part = name.partition(".")
    if part:
        return [Found(entity, part) for entity in _named(snapshot, owner) if part in parts_of(entity)]
    if enum := snapshot.enumerators.get(name):
        entries = (e for table in (snapshot.opcodes, snapshot.intrinsics, snapshot.indices) for e in table.values())
        return [*(Found(entry) for entry in entries if entry.enumerator == name), Found(enum, name)]
    return [Found(each) for each in (*snapshot.records.values(), *snapshot.enums.values()) if each.tag == name]


def _named(snapshot: Snapshot, name: str) -> list[Entity]:
    """A typedef gives way to the record of its name, and brings along one of another name."""
    entities = [snapshot.table(kind)[name] for kind in DECLARED_KINDS if name in snapshot.table(kind)]
    if any(isinstance(each, Record | Enum) for each in entities):
        return [each for each in entities if not isinstance(each, Typedef)]
    if (typedef := snapshot.typedefs.get(name)) and (
        behind := snapshot.records.get(bare(typedef.type)) or snapshot.enums.get(bare(typedef.type))
    ):
        return [*entities, behind]
    return entities


def presence(history: History, name: str) -> list[tuple[int, int | None]]:
    """The stretches of positions at which a name exists; each ends just before its second, or not at all."""
    owner, _, part = name.partition(".")
    lives = [life for life in history.lives(owner) if life.entity.kind in DECLARED_KINDS]
    if part:
        lives = [life for life in lives if part in parts_of(life.entity)]
    elif not lives:
        lives = [life for life in history.lives_mentioning("enum", name) if name in parts_of(life.entity)]
    stretches: list[tuple[int, int | None]] = []
    for born, died, _ in lives:
        if stretches and ((end := stretches[-1][1]) is None or end >= born):
            stretches[-1] = (stretches[-1][0], None if end is None or died is None else max(end, died))
        else:
            stretches.append((born, died))
    return stretches
