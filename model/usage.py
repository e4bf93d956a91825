"""What a user's code mentions, told from its text alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

from .declarations import Entity, Function, Member, Record, Typedef, Variable
from .snapshot import Snapshot

Role = Literal["name", "tag", "member"]
Owner = tuple[str, ...]
"""A type, or a function that returns it, and then members: `("nir_shader", "info")` for `shader->info.stage`."""

_TYPE_NAME = re.compile(r"(?:(?:const|volatile|struct|union|enum) )*(\w*)")
_MOST_ALIASES = 8


class Mention(Struct, gc=False):
    """One name at one place."""

    name: str
    path: str
    line: int
    role: Role = "name"
    """A `tag` follows `struct`, `union` or `enum`; a `member` follows `.` or `->`."""
    owner: Owner = ()
    """For a member: what it is a member of; empty if that cannot be told."""
    arguments: int | None = None
    """For a call whose arguments can be counted."""
    spreading: tuple[str, ...] = ()
    """Arguments that look like macros, each of which may stand for several."""
    within: tuple[str, ...] = ()
    """The calls around it, save those of the user's functions. One that is a macro may drop or paste it."""
    is_certain: bool = True
    """False under `#if`, in a macro that is not surely expanded, and where a macro may drop or declare it."""
    is_own: bool = False
    """Whether the user's code declares it: as a variable, a function, a type, a macro or a member."""


class UserFile(NamedTuple):
    """Some of a user's code, with each line at the number that the user sees."""

    path: str
    text: str
    is_whole: bool = True
    """False for the hunks of a patch."""
    title: str = ""
    """For a listing: the path that stands above it."""


@dataclass(frozen=True)
class Usage:
    files: tuple[UserFile, ...]
    mentions: Mapping[str, Sequence[Mention]]
    """By name, in the order of reading. Names that the user's code declares are not among them."""
    own: Mapping[str, Sequence[Mention]]
    """Likewise, the mentions of what the user's code declares."""


def type_name(spelling: str) -> str:
    """`const struct nir_src *[4]` is `nir_src`."""
    found = _TYPE_NAME.match(spelling)
    return found[1] if found else ""


def stands_for(entity: Entity) -> str:
    """The name of the type that an owner which begins with this entity has; empty if it has none."""
    if isinstance(entity, Function):
        return type_name(entity.returns)
    return type_name(entity.type) if isinstance(entity, Typedef | Variable) else ""


def member_at(record: Record, path: str) -> Member | None:
    at = record.position(path)
    return None if at is None else record.members[at]


def member_reached(mention: Mention, snapshot: Snapshot) -> tuple[Record, str] | None:
    """The record that a member is looked up in at one version, and its `Member.name` there.

    The record need not have the member. None if the owner cannot be followed to a record of this version.
    """
    if not mention.owner:
        return None
    record, prefix = _record_behind(mention.owner[0], snapshot), ""
    for name in mention.owner[1:]:
        member = record and member_at(record, prefix + name)
        if not member:
            return None
        if member.is_container:
            prefix = f"{member.name}."
        else:
            record, prefix = _record_behind(member.holds or type_name(member.type), snapshot), ""
    return record and (record, prefix + mention.name)


def _record_behind(name: str, snapshot: Snapshot) -> Record | None:
    for _ in range(_MOST_ALIASES):
        if name in snapshot.records or not name:
            return snapshot.records.get(name)
        behind: str = next((type_ for each in snapshot.named(name) if (type_ := stands_for(each))), name)
        if behind == name:
            break
        name = behind
    return next((record for record in snapshot.records.values() if record.tag == name), None)
