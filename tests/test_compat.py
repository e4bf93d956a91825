"""The three verdicts: rows of old C, new C and expected, and the recorded history."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from nir_replay.api.compat import compat
from nir_replay.model import File, Index, Intrinsic, NirReplayError, Opcode, Snapshot, Unread, diff
from nir_replay.model.checks import Checks
from nir_replay.model.reading import DEFAULT_TARGETS
from nir_replay.replay.compat import judge

PAIRS = sorted((Path(__file__).parent / "data" / "header-pairs").iterdir())
MSVC = "x86_64-pc-windows-msvc"
WRITTEN = Checks(serialized_records=("blob",), serialized_words=("packed_*",), serialized_enums=("op",))


def judged(old, new, checks=WRITTEN, only=()):
    return judge(old, new, diff(old, new), checks, only)


def subjects(verdict):
    return [each.subject for change in verdict.changes for each in change.walk()]


def shifted_targets(expect):
    """The targets on which clang's numbers say that a size, a real member or a real enumerator changed."""

    def numbers(side):
        found = {(name, "size"): record["size"] for name, record in side.get("records", {}).items()}
        for name, record in side.get("records", {}).items():
            found |= {(name, member): place for member, place in record["members"].items() if member != "spare"}
        return found | {k: v for enum in side.get("enums", {}).values() for k, v in enum.items() if "COUNT" not in k}

    before, after = expect["before"], expect["after"]
    return [target for target in before if not numbers(before[target]).items() <= numbers(after[target]).items()]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair.name)
def test_each_header_pair_gets_clangs_answer(cli, pair):
    expect = json.loads((pair / "expect.json").read_text())
    result = cli("compat", pair / "before.h", pair / "after.h", "--format", "json")
    answer, targets = result.json(), shifted_targets(expect)
    assert {"breaking": True, "compatible": False}.get(expect["verdict"], bool(targets)) == bool(targets)
    assert answer["layout"]["targets"] == targets
    assert (answer["layout"]["verdict"], result.status) == (("incompatible", 1) if targets else ("compatible", 0))
    assert answer["source"]["verdict"] == "compatible"
    assert not answer["serialized"]["applies"]


# Old header, new header, code written for the old one, and whether that still compiles.
SOURCE = [
    ("int f(int);", "", "f(1);", False),
    ("int f(int);", "int f(int, int);", "f(1);", False),
    ("int f(int);", "long f(unsigned);", "int r = f(1);", True),
    ("void f(int);", "bool f(int);", "f(1);", True),
    ("bool f(int);", "void f(int);", "bool r = f(1);", False),
    ("int f(int);", "int f(int, ...);", "f(1);", True),
    ("int f(int, ...);", "int f(int);", "f(1, 2);", False),
    ("int f(char *);", "int f(const char *);", "char *p = 0; f(p);", True),
    ("int f(const char *);", "int f(char *);", "const char *p = 0; f(p);", False),
    ("int f(int *);", "int f(void *);", "int *p = 0; f(p);", True),
    ("int f(int *);", "int f(long *);", "int *p = 0; f(p);", False),
    ("int f(uint32_t *);", "int f(unsigned *);", "uint32_t *p = 0; f(p);", True),
    ("int f(int *);", "int f(int);", "int *p = 0; f(p);", False),
    ("char *f(void);", "const char *f(void);", "char *p = f();", False),
    ("const char *f(void);", "char *f(void);", "const char *p = f();", True),
    ("int f(int);", "int g(int, int);\n#define f(x) g(x, 0)", "f(1);", True),
    ("int lib_ssa_init(int);", "int lib_init(int);", "lib_ssa_init(1);", False),
    ("int lib_ssa_init(int);", "int lib_init(int);\n#define lib_ssa_init lib_init", "lib_ssa_init(1);", True),
    ("#define TWICE(x) x", "#define TWICE(x, y) x", "TWICE(1);", False),
    ("#define FLAG 1", "enum { FLAG = 1 };", "int r = FLAG;", True),
    ("enum e { A, B };", "enum e { A };", "int r = B;", False),
    ("enum e { A, B };", "enum e { B, A };", "int r = B;", True),
    ("struct s { int a, b; };", "struct s { int b; };", "struct s v; v.a = 1;", False),
    ("struct s { int a; };", "struct s { uint8_t a; };", "struct s v; v.a = 1;", True),
    ("struct s { int a; };", "struct s { int *a; };", "struct s v; v.a = 1;", False),
    ("struct s { int a; };", "struct s { const int a; };", "struct s v; v.a = 1;", False),
    ("struct s { int a; };", "struct s { int a[2]; };", "struct s v; v.a = 1;", False),
    ("struct s { int a; };", "struct s { struct { int a; } in; };", "struct s v; v.a = 1;", False),
    ("struct s { int a:1, _pad:7; };", "struct s { int a:1, b:7; };", "struct s v; v.a = 0;", True),
    ("struct s { struct { int x; } p; };", "struct t { int x; }; struct s { struct t p; };",
     "struct s v; v.p.x = 1;", True),
    ("struct s { int a; };", "struct s;", "struct s v;", False),
    ("typedef struct s { int a; } s_t;", "typedef struct s s_t;", "s_t v;", False),
    ("typedef struct s { int a; } s_t;", "typedef struct { int a; } s_t;", "struct s v;", False),
    ("typedef struct { int a; } s_t;", "typedef struct s { int a; } s_t;", "s_t v;", True),
    ("typedef struct { int a, b; } old_v;", "typedef struct { int a, b; } v_t; typedef v_t old_v;", "old_v v;", True),
    ("typedef int (*cb)(int);", "typedef int (*cb)(int, int);", "int mine(int); cb c = mine;", False),
    ("typedef uint8_t mask;", "typedef uint16_t mask;", "mask m = 1;", True),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "code", "compiles"), SOURCE)
def test_source_verdict(read_c, old, new, code, compiles):
    assert judged(read_c(old), read_c(new)).source.verdict == ("compatible" if compiles else "incompatible")


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc on PATH to confirm the rows")
def test_gcc_agrees_with_the_source_rows():
    def compiles(header, code):
        text = f"#include <stdbool.h>\n#include <stdint.h>\n{header}\nvoid user(void) {{ {code} }}\n"
        command = ["gcc", "-std=c11", "-pedantic-errors", "-fsyntax-only", "-xc", "-"]
        return subprocess.run(command, input=text, text=True, capture_output=True).returncode == 0

    assert [(compiles(old, code), compiles(new, code)) for old, new, code, _ in SOURCE] == [
        (True, expected) for *_, expected in SOURCE
    ]


LAYOUT = [
    ("struct s { unsigned a:1, _pad:31; };", "struct s { unsigned a:1, b:1, _pad:30; };", []),
    ("struct s { unsigned a:1, :31; };", "struct s { unsigned a:1, b:1, :30; };", []),
    ("struct s { int a; char b; };", "struct s { int a; char b, c; };", []),
    ("struct s { int a; uint8_t reserved[8]; };", "struct s { int a; int b; uint8_t reserved[4]; };", []),
    ("struct s { int a; };", "struct s { int a, b; };", ["s.b", "s"]),
    ("struct s { int a; char b, c; };", "struct s { int a; char b; };", ["s.c"]),
    ("struct s { bool a, gone, c; int z; };", "struct s { bool a, c; int z; };", ["s.gone", "s.c"]),
    ("struct s { int a; };", "struct s { union { int a; float f; }; };", []),
    ("struct s { union { int a, alias; }; };", "struct s { int a; };", []),
    ("union u { struct { int a:1, b:1; } x; struct { int c:1, d:1; } y; };",
     "union u { struct { int a:1; } x; struct { int c:1, d:1; } y; };", ["u.x.b"]),
    ("union u { int wide[4]; struct { int a; } x; };", "union u { int wide[4]; struct { int a, b; } x; };", []),
    ("struct s { int count; };", "struct s { int total; };", []),
    ("struct s { int a; };", "struct s { unsigned a; };", []),
    ("struct s { int a; };", "struct s { float a; };", ["s.a"]),
    ("struct s { uint16_t a[2]; };", "struct s { uint8_t a[4]; };", ["s.a", "s"]),
    ("struct s { unsigned a:3, _pad:29; };", "struct s { unsigned a:4, _pad:28; };", ["s.a"]),
    ("struct s { int a; };", "struct __attribute__((aligned(2), packed)) s { int a; };", ["s"]),
    ("struct s { struct { int x, y; } p; };", "struct t { int x, y; }; struct s { struct t p; };", []),
    ("struct s { struct { int x, y; } p; };", "struct t { int y, x; }; struct s { struct t p; };", ["s.p.x", "s.p.y"]),
    ("enum e { A, B };", "enum e { A, B, C };", []),
    ("enum e { A, B, E_COUNT };", "enum e { A, B, C, E_COUNT };", []),
    ("enum e { A, B };", "enum e { A };", ["e.B"]),
    ("enum e { A, B, OLD = B };", "enum e { A, B };", []),
    ("enum e { A, B };", "enum e { A, N, B };", ["e.N", "e"]),
    ("enum f { X = 1, Y = 2, Z = 4, ALL = 7 };", "enum f { X = 1, Y = 2, Z = 4, W = 8, ALL = 15 };", []),
    ("enum f { X = 1, Y = 2, Z = 4, SOME = 3 };", "enum f { X = 1, Y = 2, Z = 4, SOME = 6 };", ["f.SOME"]),
    ("#define FLAG_SYNC 1", "#define FLAG_SYNC 2", ["FLAG_SYNC"]),
    ("#define LIB_VERSION 1", "#define LIB_VERSION 2", []),
    ("typedef uint8_t mask;", "typedef uint16_t mask;", ["mask"]),
    ("typedef uint32_t mask;", "typedef unsigned mask;", []),
    ("int f(int);", "", []),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "deciding"), LAYOUT)
def test_layout_verdict(read_c, old, new, deciding):
    layout = judged(read_c(old), read_c(new)).layout
    assert (layout.verdict, subjects(layout)) == ("incompatible" if deciding else "compatible", deciding)


MEMBERS = st.dictionaries(
    st.sampled_from("abcde"),
    st.sampled_from(["char {}", "short {}", "int {}", "uint64_t {}", "void *{}", "unsigned {}:3", "bool {}:1"]),
    min_size=1,
)


@settings(max_examples=25)
@given(MEMBERS, MEMBERS)
def test_layout_breaks_on_just_the_targets_where_a_kept_member_or_the_size_changes(read_c, first, added):
    members = {**first, **added}
    order = [*sorted(members.keys() - first.keys())[:1], *first, *sorted(members.keys() - first.keys())[1:]]
    old, new = (
        read_c("struct s { " + "".join(side[name].format(name) + ";" for name in names) + " };")
        for side, names in ((first, first), (members, order))
    )

    def facts(snapshot, target):
        record = snapshot.records["s"]
        layout = record.layouts[target]
        places = zip(record.members, layout.offsets, layout.sizes, strict=True)
        return {(layout.size, layout.align), *((m.name, m.scalar == "pointer", at, bits) for m, at, bits in places)}

    assert judged(old, new).layout.targets == tuple(t for t in DEFAULT_TARGETS if not facts(old, t) <= facts(new, t))


SERIALIZED = [
    ("struct blob { int a; char b; };", "struct blob { int a; char b, c; };", "compatible"),
    ("struct blob { int a, b; };", "struct blob { int b, a; };", "incompatible"),
    ("struct blob { int a; }; struct other { int a, b; };", "struct blob { int a; }; struct other { int b, a; };",
     "compatible"),
    ("struct in { short a, b; }; struct blob { struct in i; };",
     "struct in { short b, a; }; struct blob { struct in i; };", "incompatible"),
    ("enum e { A, B }; struct blob { enum e v; };", "enum e { B, A }; struct blob { enum e v; };", "incompatible"),
    ("union packed_x { struct { int a:2, b:2; } f; };", "union packed_x { struct { int a:3, b:2; } f; };",
     "incompatible"),
    ("enum op { ADD, MUL };", "enum op { ADD, DIV, MUL };", "incompatible"),
    ("enum op { ADD, MUL };", "enum op { ADD, MUL, SUB };", "compatible"),
    ("struct blob { int slot_count; };", "struct blob { int total_slot_count; };", "compatible"),
    ("struct blob { int slot_count; };", "struct blob { int colour; };", "undecided"),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "expected"), SERIALIZED)
def test_serialized_verdict(read_c, old, new, expected):
    assert judged(read_c(old), read_c(new)).serialized.verdict == expected


LOAD, ADD = Intrinsic("load", (1,), 1, ("base", "range")), Opcode("add", 0, "int", (0, 0), ("int", "int"))
WRITER = File("writer.c", "1", "digest")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (LOAD, replace(LOAD, indices=("range", "base")), "incompatible"),
        (LOAD, replace(LOAD, indices=("base", "range", "access")), "incompatible"),
        (LOAD, replace(LOAD, sources=(1, 1)), "incompatible"),
        (LOAD, replace(LOAD, flags=("can_reorder",)), "compatible"),
        (ADD, replace(ADD, properties=("commutative",)), "compatible"),
        (ADD, replace(ADD, input_sizes=(0,), input_types=("int",)), "incompatible"),
        (ADD, replace(ADD, output_type="float"), "undecided"),
        (Index("base", "int"), Index("base", "unsigned"), "compatible"),
        (Index("base", "int"), Index("base", "int", 2), "incompatible"),
        (WRITER, replace(WRITER, blob="2"), "compatible"),
        (WRITER, replace(WRITER, name="moved/writer.c"), "compatible"),
        (WRITER, replace(WRITER, blob="2", code_digest="other"), "undecided"),
    ],
)
def test_tables_and_the_writers_code_bear_on_serialized_bytes(read_c, old, new, expected):
    base = list(read_c("enum op { NOP };"))
    result = judged(Snapshot([*base, old]), Snapshot([*base, new]))
    assert (result.layout.verdict, result.serialized.verdict) == ("compatible", expected)


def test_a_record_that_an_index_carries_is_serialized(read_c):
    old, new = (
        Snapshot([*read_c(f"enum op {{ NOP }}; struct sem {{ unsigned {members}; }};"), Index("sem", "struct sem")])
        for members in ("a:1, b:1", "b:1, a:1")
    )
    assert judged(old, new).serialized.verdict == "incompatible"


def test_private_types_break_only_serialized_bytes(read_c):
    old, new = read_c("union packed_x { int a; char b; };"), read_c("union packed_x { int a; };")
    result = judged(old, new, replace(WRITTEN, private_types=("packed_*",)))
    assert [each.verdict for each in result.verdicts.values()] == ["compatible", "compatible", "incompatible"]


def test_what_was_not_read_is_never_compatible(read_c):
    old = read_c("struct blob { int a; }; struct fine { int a; };")
    new = Snapshot([old.records["fine"], Unread("a.h", "an error", ("blob",))])
    assert {each.verdict for each in judged(old, new).verdicts.values()} == {"undecided"}
    assert judged(old, new, only=["blob"]).outcome() == "undecided"
    assert judged(old, new, only=["fine"]).outcome() == "compatible"


def test_only_takes_in_what_a_record_holds_but_not_what_it_points_to(read_c):
    text = "struct in {{ short {0}; }}; struct holds {{ struct in i; }}; typedef struct p {{ struct in *i; }} points;"
    old, new = read_c(text.format("a, b")), read_c(text.format("b, a"))
    assert judged(old, new, only=["holds"]).layout.verdict == "incompatible"
    assert judged(old, new, only=["points", "struct p"]).layout.verdict == "compatible"
    with pytest.raises(NirReplayError, match="did you mean holds"):
        judged(old, new, only=["hold"])


def test_a_carved_bit_breaks_nothing_but_taking_it_back_does(cli):
    result = cli("compat", "bc8a5c07522^", "bc8a5c07522", "--format", "json")
    verdicts = [result.json()[each]["verdict"] for each in ("source", "layout", "serialized")]
    assert (result.status, verdicts) == (0, ["compatible"] * 3)
    assert cli("compat", "bc8a5c07522", "bc8a5c07522^").status == 1


def test_require_picks_the_verdicts_that_set_the_status(cli):
    across = ("compat", "97ac3eba58a^", "97ac3eba58a")
    assert [cli(*across, "--require", each).status for each in ("source", "layout", "serialized")] == [0, 1, 3]
    assert cli(*across).status == cli(*across, "--require", "source,layout").status == 1
    assert cli(*across, "--require", "abi").status == 2


def test_a_change_of_the_serializers_code_alone_is_undecided(nir, cli):
    def only_touches_the_writer(step):
        return all(isinstance(e.entity, File) for e in step.edits) and any(
            e.old and e.new and e.old.code_digest != e.new.code_digest for e in step.edits
        )

    entries = enumerate(nir.recorded.entries)
    commit = next(e.commit for at, e in entries if not e.kinds and only_touches_the_writer(nir.recorded.step(at)))
    result = cli("compat", commit + "^", commit)
    assert result.status == 3
    assert "nir_serialize.c changed" in result.out
    assert "logic is not modelled" in result.out


def test_only_follows_a_rename_from_either_side(nir):
    for name in ("nir_ssa_def", "nir_def"):
        result = compat(nir, "09d31922dee^", "09d31922dee", only=[name])
        assert ([each.subject for each in result.source.changes], result.layout.verdict) == (["nir_def"], "compatible")


def test_a_target_narrows_the_verdict(cli):
    pair = PAIRS[1]
    arguments = ("compat", pair / "before.h", pair / "after.h", "--target")
    assert (cli(*arguments, "i686-linux-gnu").status, cli(*arguments, MSVC).status) == (0, 1)
