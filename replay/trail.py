"""Follows one name through a history, across renames."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ..model import Change, History, Record
from ..model.diffing.records import member_facts
from .lookup import DECLARED_KINDS, parts_of


class Event(NamedTuple):
    """What one commit did to the name."""

    commit: str
    date: str
    changes: tuple[Change, ...]
    pad_bits: int | None
    """For a record that has or had a bit-field filler: the bits left in such fillers."""


class _Trail(NamedTuple):
    """All the names that something has had. With `parts`, only those members or enumerators count."""

    owners: set[str]
    parts: set[str]


def _trail(history: History, name: str) -> _Trail:
    owner, _, part = name.partition(".")
    owners, parts = {owner}, {part} - {""}
    if not part and not history.lives(owner):
        holders = (life.entity for life in history.lives_mentioning("enum", name))
        owners, parts = {enum.name for enum in holders if name in parts_of(enum)}, {name}
    renames = [rename for entry in history.entries for rename in entry.renamed]
    count = 0
    while count != (count := len(owners) + len(parts)):
        for kind, old, new in renames:
            if kind == "member":
                (old_owner, _, old), (new_owner, _, new) = old.partition("."), new.partition(".")
                if owners.isdisjoint((old_owner, new_owner)):
                    continue
            known = parts if kind in ("member", "enumerator") else owners
            if old in known or new in known:
                known.update((old, new))
    return _Trail(owners, parts)


def events_of(history: History, name: str) -> Iterator[Event]:
    """The changes to a declaration, a member or an enumerator, oldest first."""
    owners, parts = _trail(history, name)
    lives = [life for owner in owners for life in history.lives(owner) if life.entity.kind in DECLARED_KINDS]
    if parts:
        lives = [life for life in lives if not parts.isdisjoint(parts_of(life.entity))]
    had_pad = False
    for position in sorted({at for life in lives for at in (life.born, life.died) if at is not None}):
        step = history.step(position, owners)
        record = next((new for _, new in step.edits if isinstance(new, Record)), None)
        pads = [member.width for member in record.members if member.is_filler and member.width] if record else []
        had_pad = had_pad or bool(pads)
        changes = [_with_members(change, record) for change in step.changes]
        if parts:
            changes = [each for change in changes for each in _about_parts(change, parts)]
        if changes:
            yield Event(step.commit, step.date, tuple(changes), sum(pads) if record and had_pad else None)


def _with_members(change: Change, record: Record | None) -> Change:
    """A record's birth is that of its first members too."""
    if record is None or change.kind != "record-added":
        return change
    members = (
        Change(
            "member",
            "added",
            f"{record.name}.{each.name}",
            change.owner,
            None,
            member_facts(record, at),
            f"{each.declaration} added",
        )
        for at, each in enumerate(record.members)
    )
    return change.causing(*members)


def _about_parts(change: Change, parts: set[str]) -> Iterator[Change]:
    if change.kind in ("enum-added", "enum-removed", "enum-renamed", "record-removed", "record-renamed"):
        yield replace(change, consequences=())
    for each in change.walk():
        if each.subject.partition(".")[2] in parts:
            yield each if each is change else _standing_alone(each, change)
        elif each.kind == "enum-renumbered" and each.old and each.new:
            for old, new in zip(parts & each.old.keys(), parts & each.new.keys(), strict=False):
                before, after = {"name": old, "value": each.old[old]}, {"name": new, "value": each.new[new]}
                summary = f"{before['value']} to {after['value']}"
                renumbered = Change(
                    "enumerator", "renumbered", f"{each.subject}.{new}", each.owner, before, after, summary
                )
                yield _standing_alone(renumbered, change)


def _standing_alone(consequence: Change, cause: Change) -> Change:
    why = f"as {cause.subject.partition('.')[2] or cause.subject} was {cause.verb}"
    return replace(consequence, summary=f"{consequence.summary}, {why}", commits=cause.commits)
