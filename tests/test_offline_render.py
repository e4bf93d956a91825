"""C that is written from a snapshot must be laid out by clang as the snapshot says."""

import pytest

from nir_replay.history.c import libclang
from nir_replay.history.c.render import render_c
from nir_replay.history.indexing import read_snapshot
from nir_replay.history.recorded import recorded_ledger
from nir_replay.history.tree import MemoryTree
from nir_replay.model import History
from nir_replay.model.reading import DEFAULT_TARGETS, Reading


def placed(record, target):
    layout = record.layouts[target]
    rows = zip(record.members, layout.offsets, layout.sizes, strict=True)
    named = {m.name: (at, size) for m, at, size in rows if at >= 0 and not m.is_anonymous and m.leaf[:2] != "__"}
    return layout.size, layout.align, named


def assert_same_layouts(snapshot):
    for target in DEFAULT_TARGETS:
        text = render_c(snapshot, target)
        again = read_snapshot(Reading(headers=("a.h",), targets=(target,)), MemoryTree({"a.h": text.encode()}))
        assert not again.unread
        for name, record in snapshot.records.items():
            assert placed(again.records[name], target) == placed(record, target), (name, target)
        for name, enum in snapshot.enums.items():
            assert again.enums[name].sizes[target] == enum.sizes[target]
            assert [n % 2**32 for n in again.enums[name].numbers] == [n % 2**32 for n in enum.numbers]
        values = {name: macro.value for name, macro in snapshot.macros.items() if macro.value is not None}
        assert {name: again.macros[name].value for name in values} == values


@pytest.mark.parametrize("position", [300, 2200, -1])
def test_recorded_versions_come_out_as_recorded(position):
    history = History(recorded_ledger())
    assert_same_layouts(history.snapshot(position % len(history)))


def test_attributes_and_odd_declarators(read_c):
    source = """
        typedef struct node node;
        typedef int (*visit)(node *, const struct later *);
        typedef uint16_t pair[2];
        typedef struct { char c; } one, three[3];
        struct six { three halves[2]; };
        enum __attribute__((packed)) small { A, B = 200 };
        struct node { node *next; visit calls[2]; pair pairs[3]; enum small kind:8; enum { X, Y } mode; long n; };
        struct __attribute__((packed)) tight { char c; int i; unsigned a:3, :2, b:20; bool f:1; node held; };
        struct wide { char c; short s __attribute__((aligned(16))); union { int x:3; struct { char y, z; } in[2]; }; };
        #pragma pack(2)
        struct two { char c; double d; uint64_t bits:40; };
        #pragma pack()
        struct varies { char c;
        #ifdef _WIN32
            int only_there;
        #endif
            char d; struct wide w; };
        #define LOWEST (-9223372036854775807LL - 1)
    """
    assert_same_layouts(read_c(source))


def test_only_what_the_names_need_is_written(read_c):
    snapshot = read_c(
        "enum e { A = 3 }; struct in { enum e e; }; struct out { struct in in; }; struct other { int x; };"
    )
    text = render_c(snapshot, "i686-linux-gnu", ["out", "sizeof", "nothing"])
    assert "other" not in text
    with libclang.parse(text + '_Static_assert(sizeof(struct out) == 4 && A == 3, "");', "i686-linux-gnu") as unit:
        assert unit.errors() == []
