"""The keys of a profile that tell the rules what to check. docs/checks.md describes each."""

import re
from collections.abc import Callable
from fnmatch import translate
from functools import cache
from typing import Annotated

from msgspec import Meta

from .reading import Section

Name = Annotated[str, Meta(pattern=r"\S")]
Field = Annotated[str, Meta(pattern=r"^\w+\.\S+$")]
"""`record.member`, in which the member may hold `*`."""


class Binding(Section, frozen=True):
    """Says which values a field is given, where its type does not."""

    enum: Name | Annotated[tuple[Name, ...], Meta(min_length=1)]
    """The first of these that a version declares."""
    only: tuple[Name, ...] = ()
    """The enumerators that reach the field, if not all do."""
    never: tuple[Name, ...] = ()
    first: str = ""
    """The enumerator that the field holds as 0; lower values do not reach it."""
    below: str = ""
    """The enumerator from which on no value reaches it."""
    encoded_below: int = 0
    """With fewer bits than this, the field holds a code for the value, and is not checked."""
    optional: bool = False
    """Whether a version may have the field without the enum."""

    @property
    def enums(self) -> tuple[str, ...]:
        return (self.enum,) if isinstance(self.enum, str) else self.enum


Bindings = dict[Field, Name | Binding]


class Checks(Section, frozen=True):
    """They never change what is read, so the recorded history serves any of them. Names may hold `*`."""

    serialized_records: tuple[str, ...] = ()
    """Written raw, with all that they hold."""
    serialized_words: tuple[str, ...] = ()
    """Unions that the serializer fills field by field and writes as one integer."""
    serialized_enums: tuple[str, ...] = ()
    """Written by value."""
    private_types: tuple[Name, ...] = ()
    """Declared in the serializer's own source, so that no caller's code or binary relies on them."""
    word_sizes: dict[Name, Annotated[int, Meta(gt=0)]] = {}
    """Bytes, for records that have one size on every target and nothing else to say so."""
    field_enums: Bindings = {}
    """Fields that hold a value of an enum."""
    mask_enums: Bindings = {}
    """Fields that have a bit for each value of an enum."""
    opcode_fields: Bindings = {}
    """The serializer's fields for the numbers of opcodes and intrinsics."""
    overlaid_members: tuple[Field, ...] = ()
    """Members written through one arm of a union and read through any other that has their name."""
    reserved_members: tuple[Field, ...] = ()
    """Members of one arm of a union that are in use whichever other arm is."""
    enumerator_aliases: tuple[Name, ...] = ()
    """Enumerators that repeat a value on purpose."""
    index_limit: tuple[Name, ...] = ()
    """The macro, or `record.array`, that bounds an intrinsic's index words: the first that a version has."""
    source_limit: tuple[Name, ...] = ()
    """Likewise for its sources."""


@cache
def matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Tells whether a name is one of these, in which `*` stands for any text."""
    plain = frozenset(each for each in patterns if "*" not in each)
    wild = [translate(re.sub(r"[?[]", r"[\g<0>]", each)) for each in patterns if "*" in each]
    if not wild:
        return plain.__contains__
    match = re.compile("|".join(wild)).match
    return lambda name: name in plain or match(name) is not None
