"""Words against numbers that follow from C's rules, or that a C compiler gives."""

import shutil
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nir_replay.model import NirReplayError
from nir_replay.model.packing import fields_of, is_big_endian, pack, unpack

LITTLE, BIG = "x86_64-linux-gnu", "s390x-linux-gnu"
SOURCE = """
struct flags { unsigned low : 3; int delta : 5; unsigned _pad : 8; unsigned high : 16; };
struct pair { struct { uint8_t count : 4, buffer : 4; uint8_t offset; } out[2]; };
enum turn { LEFT = -1, RIGHT = 1 };
struct holder { struct flags inner[2]; enum turn turn; int16_t grid[2][2]; union { uint8_t a; uint16_t b; }; };
struct wide { uint64_t big; };
struct tiny { uint8_t only; };
"""


@pytest.fixture(scope="module")
def snapshot(read_c):
    return read_c(SOURCE)


@pytest.mark.parametrize(
    ("record", "values", "little", "big"),
    [
        ("flags", {"low": 5, "high": 0xABCD}, (0xABCD0005,), (0xA000ABCD,)),
        ("flags", {"delta": -1}, (0xF8,), (0x1F000000,)),
        ("pair", {"out[0].buffer": 1, "out[1].offset": 0x7F}, (0x7F000010,), (0x0100007F,)),
        ("wide", {"big": 0x1_00000002}, (2, 1), (1, 2)),
        ("tiny", {"only": 0xEE}, (0xEE,), (0xEE000000,)),
    ],
)
def test_words_follow_the_targets_byte_order(snapshot, record, values, little, big):
    record = snapshot.records[record]
    assert (pack(record, values), pack(record, values, BIG)) == (little, big)
    for words, target in ((little, LITTLE), (big, BIG)):
        assert {name: value for name, value in unpack(record, words, target).items() if value} == values


@pytest.mark.skipif(not shutil.which("cc") or sys.byteorder != "little", reason="needs a little-endian C compiler")
def test_held_records_and_arrays_equal_a_compiled_program(snapshot, tmp_path):
    values = {"inner[1].delta": -7, "inner[0].high": 513, "turn": -1, "grid[1][0]": -300, "b": 0x1234}
    assignments = "".join(f"u.h.{name} = {value};" for name, value in values.items())
    (tmp_path / "a.c").write_text(
        f"#include <stdint.h>\n#include <stdio.h>\n{SOURCE}"
        "static union { struct holder h; unsigned w[sizeof(struct holder) / 4]; } u;"
        f'int main(void) {{ {assignments} for (unsigned i = 0; i < sizeof u / 4; i++) printf("%u ", u.w[i]); }}'
    )
    subprocess.run(["cc", "a.c", "-o", "a"], cwd=tmp_path, check=True)
    expected = tuple(map(int, subprocess.check_output([tmp_path / "a"]).split()))
    assert pack(snapshot.records["holder"], values, snapshot=snapshot) == expected
    assert unpack(snapshot.records["holder"], expected, snapshot=snapshot).items() >= values.items()


@pytest.mark.parametrize(
    ("record", "values", "message"),
    [
        ("flags", {"low": 8}, "8 does not fit flags.low, which has 3 bits and holds 0 to 7"),
        ("flags", {"low": -1}, "-1 does not fit flags.low"),
        ("flags", {"delta": 16}, "holds -16 to 15"),
        ("flags", {"delta": -17}, "holds -16 to 15"),
        ("flags", {"hihg": 1}, "flags has no field hihg; did you mean high"),
        ("flags", {"_pad": 1}, "is a filler"),
        ("holder", {"a": 1, "b": 2}, "holder.a shares its bits with b"),
    ],
)
def test_nothing_is_truncated_or_dropped(snapshot, record, values, message):
    with pytest.raises(NirReplayError, match=message):
        pack(snapshot.records[record], values)


@pytest.mark.parametrize(("words", "message"), [([1, 2], "takes 1 word"), ([1 << 32], "does not fit a word")])
def test_wrong_words_are_refused(snapshot, words, message):
    with pytest.raises(NirReplayError, match=message):
        unpack(snapshot.records["flags"], words)


@given(st.data())
def test_unpacking_undoes_packing_on_every_target(snapshot, data):
    record = snapshot.records[data.draw(st.sampled_from(["flags", "pair", "wide"]))]
    target = data.draw(st.sampled_from(list(record.layouts)))
    fields = (field for field in fields_of(record, target) if not field.member.is_filler)
    values = {field.name: data.draw(st.integers(field.values.start, field.values.stop - 1)) for field in fields}
    assert unpack(record, pack(record, values, target), target) == values


def test_byte_order_is_told_from_the_triple():
    big = ["s390x-linux-gnu", "powerpc64-linux-gnu", "mips-linux-gnu", "aarch64_be-linux-gnu", "armeb-linux-gnueabi"]
    little = ["powerpc64le-linux-gnu", "mips64el-linux-gnu", "riscv64-linux-gnu", "x86_64-pc-windows-msvc"]
    assert list(filter(is_big_endian, big + little)) == big
