"""Carries names across a step's renames: those of standing findings, and those in the profile."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from ...model.checks import Binding, Bindings, Checks, matcher
from ...model.declarations import Key
from ...model.renames import Renames, follow

_T = TypeVar("_T")


def later_subjects(subject: str, owner: Key, renames: Renames) -> list[str]:
    """What the subject of a finding in this declaration may be called after a step, likeliest first."""
    kind, name = owner
    new_name = follow(renames, kind, name)
    part = subject.removeprefix(name).removeprefix(".")
    if kind == "enum" and part:
        return [f"{new_name}.{follow(renames, 'enumerator', part)}"]
    if kind != "record":
        return [new_name]
    # An inner struct that gains or loses a name is no rename itself, but its members are.
    holders = [
        new.rpartition(".")[0]
        for (noun, old), new in renames.items()
        if noun == "member" and old.rpartition(".")[0] == subject
    ]
    return [follow(renames, "member", subject), *holders]


def followed(checks: Checks, renames: Renames) -> Checks:
    """The checks with the new names beside the old, so that renaming a field does not shake off its binding."""
    if not any(kind in ("record", "member", "enum", "enumerator") for kind, _ in renames):
        return checks
    return replace(
        checks,
        serialized_records=_names(checks.serialized_records, "record", renames),
        serialized_words=_names(checks.serialized_words, "record", renames),
        word_sizes=_keys(checks.word_sizes, "record", renames),
        field_enums=_bindings(checks.field_enums, renames),
        mask_enums=_bindings(checks.mask_enums, renames),
        opcode_fields=_bindings(checks.opcode_fields, renames),
        overlaid_members=_names(checks.overlaid_members, "member", renames),
        reserved_members=_names(checks.reserved_members, "member", renames),
        enumerator_aliases=_names(checks.enumerator_aliases, "enumerator", renames),
    )


def _heirs(pattern: str, kind: str, renames: Renames) -> list[str]:
    if "*" not in pattern:
        return [follow(renames, kind, pattern)]
    matches = matcher((pattern,))
    renamed = (new for (noun, old), new in renames.items() if noun == kind and matches(old))
    return [follow(renames, kind, pattern), *renamed]


def _new_names(patterns: Iterable[str], kind: str, renames: Renames) -> dict[str, str]:
    """Each name that is not covered yet, with the pattern that covered it before."""
    patterns = tuple(patterns)
    is_covered = matcher(patterns)
    return {new: old for old in patterns for new in _heirs(old, kind, renames) if not is_covered(new)}


def _names(patterns: tuple[str, ...], kind: str, renames: Renames) -> tuple[str, ...]:
    return (*patterns, *_new_names(patterns, kind, renames)) if patterns else ()


def _keys(table: Mapping[str, _T], kind: str, renames: Renames) -> dict[str, _T]:
    return {**table, **{new: table[old] for new, old in _new_names(table, kind, renames).items()}}


def _bindings(table: Bindings, renames: Renames) -> Bindings:
    return {field: _binding(binding, renames) for field, binding in _keys(table, "member", renames).items()}


def _binding(given: str | Binding, renames: Renames) -> str | Binding:
    old = Binding(enum=given) if isinstance(given, str) else given
    enums = _names(old.enums, "enum", renames)
    only, never = _names(old.only, "enumerator", renames), _names(old.never, "enumerator", renames)
    first, below = (follow(renames, "enumerator", each) for each in (old.first, old.below))
    new = replace(old, enum=enums, only=only, never=never, first=first, below=below)
    return given if new == replace(old, enum=old.enums) else new
