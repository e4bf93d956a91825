"""A record's words with what they mean, at one version and perhaps at another."""

from msgspec import Struct

from .packing import Field


class Decoded(Struct, frozen=True):
    record: str
    version: str
    """Its title."""
    target: str
    words: tuple[int, ...]
    fields: dict[str, int]
    """Fillers too: one that is set suggests another version."""
    layout: dict[str, Field]
    names: dict[str, dict[str, list[str]]]
    """For a field that holds an enum's value: its names, by each enum that it may be read as."""
    doubt: str = ""
    """Why the record's layout is undecided at this version, if it is."""


class Renumbering(Struct, frozen=True):
    """A name of a field's value that has another number at the other version."""

    field: str
    name: str
    old: int
    new: int | None
    """None if the name is gone."""
    is_followed: bool
    """Whether the field took the new number. It keeps the old one if its value has several readings."""


class Conversion(Struct, frozen=True):
    source: Decoded
    result: Decoded
    lost: tuple[str, ...]
    """The fields that are set, and have no place at the other version."""
    renamed: dict[str, str]
    renumbered: tuple[Renumbering, ...]
