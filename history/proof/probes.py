"""C data that holds the compiler's own sizes, offsets and values, and the way to read them from its object file.

Nothing is run, so any target will do. Each datum ends in a mark by which it is found.
"""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Enum, Record, Snapshot

_MARK = b"nir-replay-probe-"
_BYTES = ", ".join(f"(unsigned char)((unsigned long long)(x) >> {shift})" for shift in range(0, 64, 8))


class Comparison(NamedTuple):
    subject: str
    ours: int
    theirs: int


class _Number(NamedTuple):
    subject: str
    expression: str
    ours: int
    bits: int = 64


class _BitField(NamedTuple):
    subject: str
    type: str
    designator: str
    offset: int
    width: int


class Probes:
    def __init__(self, snapshot: Snapshot, target: str, *, with_macros: bool) -> None:
        self._numbers: list[_Number] = []
        self._bit_fields: list[_BitField] = []
        for record in snapshot.records.values():
            if target in record.layouts:
                self._add_record(record, target)
        for enum in snapshot.enums.values():
            if target in enum.sizes:
                self._add_enum(enum, target)
        for macro in snapshot.macros.values() if with_macros else ():
            if macro.value is not None:
                self._numbers.append(_Number(macro.name, macro.name, macro.value))

    def _add_record(self, record: Record, target: str) -> None:
        layout = record.layouts[target]
        type_ = f"{'union' if record.is_union else 'struct'} {record.tag}" if record.tag else record.name
        self._numbers.append(_Number(f"size of {record.name}", f"sizeof({type_})", layout.size))
        self._numbers.append(_Number(f"alignment of {record.name}", f"_Alignof({type_})", layout.align))
        subscripts = {m.name: "[0]" * m.type.count("[") for m in record.members if m.is_container}
        for member, offset, size in zip(record.members, layout.offsets, layout.sizes, strict=True):
            if member.is_anonymous or offset < 0:
                continue
            *outer, leaf = member.name.split(".")
            steps = (name + subscripts[".".join(outer[: at + 1])] for at, name in enumerate(outer))
            path, subject = ".".join((*steps, leaf)), f"{record.name}.{member.name}"
            if member.width is not None:
                self._bit_fields.append(_BitField(subject, type_, path, offset, size))
                continue
            self._numbers.append(
                _Number(f"bit offset of {subject}", f"__builtin_offsetof({type_}, {path}) * 8", offset)
            )
            if size:
                self._numbers.append(_Number(f"bits of {subject}", f"sizeof((({type_} *)0)->{path}) * 8", size))

    def _add_enum(self, enum: Enum, target: str) -> None:
        size = enum.sizes[target]
        if not enum.name.startswith("<"):
            self._numbers.append(
                _Number(f"size of {enum.name}", f"sizeof({f'enum {enum.tag}' if enum.tag else enum.name})", size)
            )
        # MSVC reads bit 31 as a sign, which is the same value.
        bits = 32 if size == 4 and "msvc" in target else 64
        self._numbers += (
            _Number(name, name, value, bits) for name, value in enum.variants.get(target, enum.values).items()
        )

    def source(self) -> str:
        numbers = "".join(f"__bytes_of({each.expression}),\n" for each in self._numbers)
        data = [
            ("unsigned short value", "1"),
            (f"unsigned char value[{8 * len(self._numbers) + 1}]", f"{{{numbers} 0}}"),
        ]
        data += [(f"{each.type} value", f"{{.{each.designator} = -1}}") for each in self._bit_fields]
        return f"#define __bytes_of(x) {_BYTES}\n" + "".join(
            f"const struct {{ {declaration}; unsigned char size[8]; char mark[32]; }} __probe_{at} = "
            f'{{{value}, {{__bytes_of(sizeof __probe_{at}.value)}}, "{_MARK.decode()}{at}"}};\n'
            for at, (declaration, value) in enumerate(data)
        )

    def compare(self, object_file: bytes) -> Iterator[Comparison]:
        def datum(at: int) -> bytes:
            end = object_file.index(b"%s%d\0" % (_MARK, at)) - 8
            return object_file[end - int.from_bytes(object_file[end : end + 8], "little") : end]

        is_little_endian, numbers = datum(0)[0] == 1, datum(1)
        for at, (subject, _, ours, bits) in enumerate(self._numbers):
            theirs = int.from_bytes(numbers[8 * at : 8 * at + 8], "little", signed=ours < 0)
            yield Comparison(subject, ours, ours if (ours - theirs) % (1 << bits) == 0 else theirs)
        for at, (subject, _, _, offset, width) in enumerate(self._bit_fields, 2):
            bits = "".join(f"{byte:08b}"[:: -1 if is_little_endian else 1] for byte in datum(at))
            yield Comparison(f"bit offset of {subject}", offset, bits.find("1"))
            yield Comparison(f"bits of {subject}", width, bits.count("1"))
