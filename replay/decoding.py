"""Reads and writes a record's words by field and by name, and carries them to another version."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..model import Enum, NirReplayError, Record, Snapshot
from ..model.decoded import Conversion, Decoded, Renumbering
from ..model.enums import sentinels
from ..model.packing import WORD_BITS, Field, field_named, fields_of, pack, read_fields
from ..model.suggest import did_you_mean

DEFAULT_RECORD = "nir_io_semantics"
# Which of these a location is depends on the stage and the direction, which the words do not hold.
_LOCATIONS = ("gl_varying_slot", "gl_vert_attrib", "gl_frag_result")
_READINGS = {"nir_io_semantics.location": _LOCATIONS, "nir_variable_data.location": (*_LOCATIONS, "gl_system_value")}
_NUMBER = re.compile(r"([-+]?(?:0x[\da-f_]{1,40}|0b[01_]{1,160}|[1-9][\d_]{0,40}|0+))u?", re.IGNORECASE | re.ASCII)
_TRUTHS = {"true": 1, "false": 0}

Rename = Callable[[str, str], str]
"""The later name of a record, a `record.member` or an enumerator, from its kind and its name."""


def parse_word(text: str) -> int:
    """`const_index` is an array of int, so a debugger shows a word with its top bit set as negative."""
    number = _number(text)
    if number is None:
        raise NirReplayError(
            f"{text!r} is no word; write it in decimal with no leading zero, in hex after 0x, or as field=value"
        )
    return number % (1 << WORD_BITS) if -(1 << WORD_BITS - 1) <= number < 0 else number


def _number(text: str) -> int | None:
    found = _NUMBER.fullmatch(text)
    try:
        return int(found[1], 0) if found else None
    except ValueError:
        return None


def find_record(snapshot: Snapshot, name: str) -> Record | None:
    """By its name or its tag, or by the index or the typedef that stands for it."""
    name = name.rpartition(" ")[2]
    if name not in snapshot.records:
        alias = snapshot.indices.get(name) or snapshot.typedefs.get(name)
        name = alias.type.rpartition(" ")[2] if alias else name
    return snapshot.records.get(name) or next(
        (each for each in snapshot.records.values() if each.tag == name != ""), None
    )


@dataclass(frozen=True)
class Codec:
    """One record at one version, on one target."""

    record: Record
    snapshot: Snapshot
    target: str
    version: str

    @cached_property
    def fields(self) -> dict[str, Field]:
        return {field.name: field for field in fields_of(self.record, self.target, self.snapshot)}

    def decode(self, words: Sequence[int]) -> Decoded:
        values = read_fields(self.record, self.fields.values(), words, self.target)
        names = {name: self.names_of(name, value) for name, value in values.items() if self.readings(name)}
        doubt = self.snapshot.doubts(self.record.name)
        reason = f"{doubt.name}: {doubt.reason}" if doubt else ""
        return Decoded(self.record.name, self.version, self.target, tuple(words), values, self.fields, names, reason)

    def encode(self, values: Mapping[str, int | str]) -> Decoded:
        numbers = {name: self._value(name, value) for name, value in values.items()}
        return self.decode(pack(self.record, numbers, self.target, snapshot=self.snapshot))

    def readings(self, field: str) -> list[Enum]:
        names = _READINGS.get(f"{self.record.name}.{field}", (self.fields[field].member.holds,))
        return [self.snapshot.enums[name] for name in names if name in self.snapshot.enums]

    def names_of(self, field: str, value: int) -> dict[str, list[str]]:
        return {
            enum.name: [name for name, number in enum.values.items() if number == value and name not in sentinels(enum)]
            for enum in self.readings(field)
        }

    def constant(self, name: str) -> int | None:
        if enum := self.snapshot.enumerators.get(name):
            return enum.values[name]
        macro = self.snapshot.macros.get(name)
        return macro.value if macro else _TRUTHS.get(name)

    def _value(self, field: str, value: int | str) -> int:
        field_named(self.record, self.fields, field)
        if isinstance(value, int):
            return value
        result = 0
        for part in map(str.strip, value.split("|")):
            number = _number(part)
            number = self.constant(part) if number is None else number
            if number is None:
                hint = did_you_mean(part.upper(), (name for enum in self.readings(field) for name in enum.names))
                hint = hint if hint and part else "; write it in decimal with no leading zero, or in hex after 0x"
                raise NirReplayError(f"{field}={value}: {part!r} is no number and no constant{hint}")
            result |= number
        return result


def convert(source: Decoded, old: Codec, new: Codec, rename: Rename, named: Mapping[str, str]) -> Conversion:
    """`named` holds the fields whose value was given by a name, which tells how to read it."""
    values: dict[str, int] = {}
    lost: list[str] = []
    renamed: dict[str, str] = {}
    renumbered: list[Renumbering] = []
    for name, value in source.fields.items():
        if old.fields[name].member.is_filler:
            continue
        place = name if name in new.fields else _renamed_field(name, old, new, rename) if value else None
        readings = [names[0] for names in source.names.get(name, {}).values() if names]
        is_plain = name in named or len(source.names.get(name, ())) == 1
        for reading in ([named[name]] if name in named else readings) if place else ():
            number = new.constant(reading)
            number = new.constant(rename("enumerator", reading)) if number is None else number
            if number != source.fields[name]:
                renumbered.append(Renumbering(name, reading, source.fields[name], number, is_plain))
                if is_plain:
                    place, value = (None, value) if number is None else (place, number)
        if place is None:
            lost += [name] if value or name in named else []
        elif value:
            values[place] = value
            renamed |= {name: place} if place != name else {}
    return Conversion(source, new.encode(values), tuple(lost), renamed, tuple(renumbered))


def _renamed_field(name: str, old: Codec, new: Codec, rename: Rename) -> str | None:
    gained = {_shape(each): each for each in new.fields if each not in old.fields}
    if not gained:
        return None
    path, subscripts = _shape(name)
    return gained.get((rename("member", f"{old.record.name}.{path}").partition(".")[2], subscripts))


def _shape(field: str) -> tuple[str, tuple[str, ...]]:
    """`out[1].buffer` is the member `out.buffer`, with one subscript."""
    return re.sub(r"\[\d+]", "", field), tuple(re.findall(r"\[\d+]", field))
