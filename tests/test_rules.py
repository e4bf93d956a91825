"""Each rule, from real C, on both sides of its boundary."""

from pathlib import Path

import msgspec
import pytest

from nir_replay.model import Enum, File, Index, Intrinsic, Snapshot, Source
from nir_replay.model.checks import Checks
from nir_replay.model.enums import is_flags, sentinels
from nir_replay.replay.engine import Engine
from nir_replay.replay.rules import RULES
from nir_replay.replay.rules.binding_matches_nothing import unmatched
from nir_replay.reports.rules import rules_page

MSVC = "x86_64-pc-windows-msvc"
SEMANTICS = Index("io", "struct io")


@pytest.fixture(scope="module")
def engine_of(read_c):
    def start(source, *tables, **keys):
        snapshot = read_c(source)
        assert not snapshot.unread
        return Engine(Snapshot([*snapshot, *tables]), msgspec.convert(keys, Checks))

    return start


@pytest.fixture(scope="module")
def check_c(engine_of):
    def check(source, *tables, **keys):
        engine = engine_of(source, *tables, **keys)
        assert not engine.undecided
        return engine.findings

    return check


def brief(findings):
    return [(each.rule, each.severity, each.subject) for each in findings]


def errors(*pairs):
    return [(rule, "error", subject) for rule, subject in pairs]


@pytest.mark.parametrize(
    ("pad", "expected"),
    [
        (6, errors(("packed-word-not-filled", "io"))),
        (7, []),
        (8, errors(("packed-word-size", "io"), ("packed-word-overflow", "io"))),
    ],
)
def test_an_index_fills_exactly_its_word(check_c, pad, expected):
    source = f"struct io {{ unsigned location:24, per_view:1, _pad:{pad}; }};"
    assert brief(check_c(source, SEMANTICS)) == expected


def test_an_overflow_names_the_members_and_the_numbers(check_c):
    size, overflow = check_c("struct io { unsigned location:24, per_view:1, _pad:8; };", SEMANTICS)
    assert size.message == "io has size 8, but the index io has size 4"
    assert overflow.message == "io: location:24, per_view:1 and _pad:8 add up to 33 bits, not 32; _pad should have 7"


@pytest.mark.parametrize(("words", "is_sound"), [(1, False), (2, True), (3, False)])
def test_an_index_may_declare_more_words(check_c, words, is_sound):
    source = "typedef struct io { unsigned a:32, b:2, padding:30; } io_t;"
    assert (not check_c(source, Index("io", "struct io", words))) == is_sound


def test_an_index_may_hold_arrays_and_whole_bytes(check_c):
    assert not check_c("struct io { struct { uint8_t count:4, buffer:4, offset; } out[2]; };", SEMANTICS)


def test_an_index_of_an_unread_type_is_undecided(engine_of):
    (undecided,) = engine_of("struct other { int a; };", SEMANTICS).undecided
    assert (undecided.rule, undecided.subject) == ("packed-word-size", "io")


def test_a_size_from_the_profile_holds_on_each_target(check_c):
    (finding,) = check_c("struct slot { long handle; };", word_sizes={"slot": 8})
    assert (finding.rule, finding.targets) == ("packed-word-size", ("i686-linux-gnu", MSVC))


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("unsigned a:20, _pad:12;", []),
        ("unsigned a:21, _pad:12;", errors(("packed-word-overflow", "s._pad"))),
        ("unsigned a:20, _pad:12, late:1;", errors(("packed-word-overflow", "s._pad"))),
        ("unsigned a:19, reserved:12;", errors(("packed-word-not-filled", "s.reserved"))),
        ("unsigned a:19, :12;", errors(("packed-word-not-filled", "s.a"))),
        ("unsigned a:19, :2, b:1;", []),
        ("unsigned a:21, b:12;", []),
        ("unsigned a:32, b:20, spare:12;", []),
        ("unsigned a:20, b:20, spare:24;", errors(("packed-word-overflow", "s.spare"))),
        ("uint8_t a:3, unused:5;", []),
        ("uint64_t a:40, unused:24;", []),
        ("uint8_t tag; unsigned a:4, _pad:20;", [("layout-differs-by-target", "note", "s.a")]),
        ("unsigned a:4, _pad:12; uint16_t tag;", [("layout-differs-by-target", "note", "s.tag")]),
    ],
)
def test_a_run_with_a_filler_fills_whole_units(check_c, members, expected):
    assert brief(check_c(f"struct s {{ {members} }};")) == expected


@pytest.mark.parametrize(
    ("bits", "words", "expected"),
    [
        (22, ["packed_*"], errors(("packed-word-not-filled", "packed_tex.u"))),
        (22, [], [("packed-word-not-filled", "note", "packed_tex.u")]),
        (32, ["packed_*"], []),
        (33, [], errors(("packed-word-size", "packed_tex"), ("packed-word-overflow", "packed_tex.u"))),
    ],
)
def test_a_union_has_the_size_of_its_integer(check_c, bits, words, expected):
    source = f"union packed_tex {{ uint32_t u32; struct {{ unsigned dim:4, rest:{bits - 4}; }} u; }};"
    assert brief(check_c(source, serialized_words=words)) == expected


def test_a_bool_in_an_index_breaks_msvc_alone(check_c):
    findings = check_c("struct io { unsigned a:20, b:4; bool per_view:1; unsigned _pad:7; };", SEMANTICS)
    assert brief(findings) == errors(("packed-word-size", "io"), ("mixed-bitfield-types", "io.per_view"))
    assert {each.targets for each in findings} == {(MSVC,)}
    assert "io has size 12, not 4" in findings[1].message


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("uint32_t a:5; bool b:1; int c[3];", [("mixed-bitfield-types", "note", "s.b")]),
        ("uint32_t a:5; bool b:1; uint32_t _pad:26;", errors(("mixed-bitfield-types", "s.b"))),
        ("bool b:1; uint32_t a:5, _pad:26;", errors(("mixed-bitfield-types", "s.b"))),
        ("uint32_t a:5; int32_t b:2;", []),
        ("uint8_t a:5; bool b:1;", []),
        ("uint32_t a:32; bool b:1;", []),
    ],
)
def test_mixed_base_types_are_an_error_only_where_a_size_is_guarded(check_c, members, expected):
    assert brief(check_c(f"struct s {{ {members} }};")) == expected


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("uint32_t unit; uint64_t total; uint8_t state;", [("s.total", ("i686-linux-gnu",))]),
        ("uint64_t total; uint32_t unit;", [("s", ("i686-linux-gnu",))]),
        ("uint64_t total; uint32_t unit; uint8_t state, spare[3];", []),
        ("uint32_t unit; uint64_t total; void *next;", []),
    ],
)
def test_fixed_size_members_lie_alike_on_all_targets(check_c, members, expected):
    assert [(each.subject, each.targets) for each in check_c(f"struct s {{ {members} }};")] == expected


@pytest.mark.parametrize(
    ("enumerators", "field", "is_narrow"),
    [
        ("A, Z = 3", "unsigned k:2", False),
        ("A, Z = 4", "unsigned k:2", True),
        ("A, B, C, D, E_COUNT", "unsigned k:2", False),
        ("A, B, C, D, REPEAT_COUNT, NUM_E", "unsigned k:2", True),
        ("A, Z = 1", "int k:2", False),
        ("A, Z = 2", "int k:2", True),
        ("NONE = -1, A", "unsigned k:8", True),
        ("NONE = -1, Z = 127", "enum e k:8", False),
        ("NONE = -1, Z = 128", "enum e k:8", True),
        ("A, Z = 255", "uint8_t k[2]", False),
        ("A, Z = 256", "uint8_t k[2]", True),
        ("A = 1, B = 2, C = 4, ALL = ~0", "unsigned k:3", False),
        ("A = 1, B = 2, C = 4, D = 8, ALL = ~0", "unsigned k:3", True),
        ("A = 1, B = 2, C = 4, TOP = 1 << 31", "unsigned k", False),
        ("A = 1, B = 2, C = 4, TOP = 1 << 31", "unsigned k:31", True),
    ],
)
def test_a_field_holds_its_enum(check_c, enumerators, field, is_narrow):
    findings = check_c(f"enum e {{ {enumerators} }}; struct s {{ {field}; }};", field_enums={"s.k": "e"})
    assert brief(findings) == errors(("field-too-narrow", "s.k")) * is_narrow


def test_an_enum_typed_field_needs_no_binding(check_c):
    (finding,) = check_c("enum e { A, Z = 4 }; struct s { enum e k:2; };")
    assert finding.message == "s.k has 2 bits, but e needs 3: Z = 4 reads back as 0"


@pytest.mark.parametrize(
    ("binding", "is_narrow"),
    [
        ({"enum": ["gone", "e"]}, True),
        ({"never": ["GOTO*"]}, False),
        ({"never": ["GOTO"]}, True),
        ({"only": ["A", "B"]}, False),
        ({"only": ["A", "GOTO"]}, True),
        ({"below": "GOTO"}, False),
        ({"below": "GOTO_IF"}, True),
        ({"first": "GOTO"}, False),
        ({"first": "B"}, True),
        ({"encoded_below": 2}, False),
        ({"encoded_below": 1}, True),
    ],
)
def test_a_binding_says_which_values_reach_the_field(check_c, binding, is_narrow):
    source = "enum e { A, B, GOTO, GOTO_IF }; struct s { unsigned k:1; };"
    assert bool(check_c(source, field_enums={"s.k": {"enum": "e"} | binding})) == is_narrow


@pytest.mark.parametrize(("optional", "expected"), [(False, ["s.k"]), (True, [])])
def test_a_field_whose_enum_is_missing_is_undecided(engine_of, optional, expected):
    engine = engine_of("struct s { unsigned k:1; };", field_enums={"s.k": {"enum": "e", "optional": optional}})
    assert [each.subject for each in engine.undecided] == expected


def test_a_binding_that_never_applies_is_reported(engine_of):
    engine = engine_of("enum e { A }; struct s { unsigned k:1; };", field_enums={"s.k": "e", "s.typo": "e"})
    assert brief(unmatched(engine.checks, engine.matched)) == [("binding-matches-nothing", "warning", "s.typo")]


@pytest.mark.parametrize(
    ("enumerators", "mask", "is_narrow"),
    [
        ("A, Z = 63, E_MAX", "uint64_t m", False),
        ("A, Z = 64, E_MAX", "uint64_t m", True),
        ("A, Z = 95", "unsigned m[3]", False),
        ("A, Z = 96", "unsigned m[3]", True),
        ("A = 1, B = 2, C = 4, Z = 128", "uint8_t m", False),
        ("A = 1, B = 2, C = 4, Z = 256", "uint8_t m", True),
    ],
)
def test_a_mask_has_a_bit_for_each_value(check_c, enumerators, mask, is_narrow):
    findings = check_c(f"enum e {{ {enumerators} }}; struct s {{ {mask}; }};", mask_enums={"s.m": "e"})
    assert brief(findings) == errors(("mask-narrower-than-enum", "s.m")) * is_narrow


@pytest.mark.parametrize(("last", "expected"), [(511, []), (512, errors(("opcode-outgrows-field", "h.op")))])
def test_nine_bits_hold_512_opcodes(check_c, last, expected):
    source = f"enum op {{ op_a, op_z = {last}, last_op = op_z, num_ops }}; struct h {{ unsigned op:9; }};"
    assert brief(check_c(source, opcode_fields={"h.op": "op"})) == expected


@pytest.mark.parametrize(
    ("enum", "field", "is_flipped"),
    [
        ("enum e { A, B }", "enum e k:2", False),
        ("enum e { A, B, C }", "enum e k:2", True),
        ("enum e { A, B, E_COUNT }", "enum e k:2", False),
        ("enum e { A, B, C }", "unsigned k:2", False),
        ("enum e { NONE = -1, A, B }", "enum e k:2", False),
        ("enum e : uint8_t { A, B, C }", "enum e k:2", False),
    ],
)
def test_an_enum_field_keeps_its_top_bit_clear(check_c, enum, field, is_flipped):
    findings = check_c(f"{enum}; struct s {{ {field}; }};")
    assert [(each.rule, each.targets) for each in findings] == [("msvc-signed-enum-bitfield", (MSVC,))] * is_flipped


@pytest.mark.parametrize(
    ("enumerators", "expected"),
    [
        ("I_BASE = 19, I_TYPE = 20, I_SWIZZLE_MASK = 21", []),
        ("I_BASE = 19, I_TYPE = 20, I_SWIZZLE_MASK = 20", errors(("duplicate-enumerator", "e.I_SWIZZLE_MASK"))),
        ("I_P, I_Q, I_X, I_Y, I_Z, I_W = 1, I_V = 6", errors(("duplicate-enumerator", "e.I_W"))),
        ("I_X, I_Y, I_Z, I_W = 0", [("duplicate-enumerator", "warning", "e.I_W")]),
        ("I_X, I_Y, I_Z, I_W = I_X, I_V = (I_Z)", []),
        ("I_X, I_Y, I_Z = I_Y, I_W", []),
        ("I_X, I_Y, I_Z = I_X + 1, I_W", errors(("duplicate-enumerator", "e.I_Z"))),
        ("I_X, I_Y, I_LAST = 1, I_COUNT", []),
        ("I_X, I_Y, I_DEFAULT = 1, I_Z", []),
        ("I_RED, I_GREY, I_GRAY = 1", []),
        ("OLD_STAGE_A, NEW_STAGE_A = 0, OLD_STAGE_B, NEW_STAGE_B = 1", []),
        ("I_X, I_Y, I_LISTED = 1", []),
        ("F_A = 1, F_B = 2, F_C = 4, F_D = 8", []),
        ("F_A = 1, F_B = 2, F_C = 4, F_D = 4", errors(("flags-share-bit", "e.F_D"))),
        ("F_A = 1, F_B = 2, F_C = 4, F_D = 8, F_A_TOO = 1", errors(("flags-share-bit", "e.F_A_TOO"))),
        ("F_A = 1, F_B = 2, F_C = 4, F_D = F_C", []),
        ("F_A = 1, F_B = 2, F_C = 2", errors(("flags-share-bit", "e.F_C"))),
        ("F_A = 1, F_B = 2, F_C = 4, F_D", [("flags-share-bit", "warning", "e.F_D")]),
        ("F_A = 1, F_B = 2, F_C = 4, F_AB = 3, F_ALL = 7", []),
        ("F_A = 1, F_B = 2, F_C = 4, F_D = 8, F_NUM_FLAGS = 4, F_ALL = 15", []),
    ],
)
def test_values_repeat_only_on_purpose(check_c, enumerators, expected):
    assert brief(check_c(f"enum e {{ {enumerators} }};", enumerator_aliases=["*_LISTED"])) == expected


@pytest.mark.parametrize(("last", "targets"), [("1u << 30", 0), ("1ull << 32", 1), ("1 << 32", 5), ("1u << 32", 5)])
def test_a_flag_stays_within_an_int(check_c, last, targets):
    findings = check_c(f"enum e {{ A = 1, B = 2, C = 4, TOP = 1u << 31, NEXT = {last} }};")
    assert brief(findings) == errors(("flag-outgrows-type", "e.NEXT")) * bool(targets)
    assert sum(len(each.targets) for each in findings) == targets


@pytest.mark.parametrize(
    ("first_arm", "tex", "keys", "expected"),
    [
        ("any", "type:4, op:20, dest:8", {}, []),
        ("any", "type:4, op:8, dest:8, rest:12", {}, ["u.tex.dest"]),
        ("any", "type:5, op:19, dest:8", {}, ["u.tex.type"]),
        ("alu", "type:4, op:8, dest:8, rest:12", {}, []),
        ("alu", "type:4, op:8, dest:8, rest:12", {"overlaid_members": ["u.alu.dest"]}, ["u.tex.dest"]),
        ("alu", "_header:4, op:20, _footer:8", {"reserved_members": ["u.alu.*"]}, []),
        ("alu", "_header:3, op:21, _footer:8", {"reserved_members": ["u.alu.*"]}, ["u.tex.op"]),
    ],
)
def test_aliases_line_up_across_arms(check_c, first_arm, tex, keys, expected):
    arms = f"struct {{ unsigned type:4, _pad:20, dest:8; }} {first_arm}; struct {{ unsigned {tex}; }} tex;"
    findings = check_c(f"union u {{ uint32_t raw; {arms} }};", **keys)
    assert brief(findings) == errors(*(("overlay-misaligned", each) for each in expected))


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ("int16_t tokens[6]; int swizzle;", []),
        ("int16_t tokens[5]; int swizzle;", ["s.swizzle"]),
        ("int swizzle; int16_t tokens[5];", ["s"]),
        ("unsigned a:31; int b;", ["s.b"]),
        ("union { int wide; char narrow; };", []),
        ("struct gappy inner;", ["s.inner.b"]),
    ],
)
def test_a_raw_record_has_no_holes(check_c, members, expected):
    findings = check_c(f"struct gappy {{ char a; int b; }}; struct s {{ {members} }};", serialized_records=["s"])
    assert brief(findings) == [("padding-in-serialized-struct", "warning", each) for each in expected]


@pytest.mark.parametrize(
    ("sources", "indices", "is_over"),
    [(2, ("a", "b", "c"), False), (3, (), True), (0, ("a", "b", "c", "d"), True), (0, ("a", "b", "wide"), True)],
)
@pytest.mark.parametrize("source", ["#define SLOTS 3", "struct instr { int index[3]; };"])
def test_an_intrinsic_stays_within_the_limits(check_c, source, sources, indices, is_over):
    tables = (Index("wide", "uint64_t", 2), Intrinsic("load", (1,) * sources, None, indices))
    limits = {"index_limit": ["SLOTS", "instr.index"], "source_limit": ["INPUTS"]}
    findings = check_c(f"#define INPUTS 2\n{source}", *tables, **limits)
    assert brief(findings) == errors(("intrinsic-over-limit", "load")) * is_over


def test_a_missing_limit_is_undecided(engine_of):
    engine = engine_of("", Intrinsic("load", (1,), None, ()), source_limit=["INPUTS"])
    assert [each.subject for each in engine.undecided] == ["INPUTS"]


@pytest.mark.parametrize(
    ("missing_from", "is_missing"),
    [((), False), (("meson.build",), True), (("Makefile",), False), (("Makefile", "Makefile"), True)],
)
def test_a_source_is_in_each_build(check_c, missing_from, is_missing):
    lists = [File(path, "") for path in ("meson.build", "a/Makefile", "b/Makefile")]
    findings = check_c("", *lists, Source("pass.c", missing_from))
    assert brief(findings) == errors(("source-not-built", "pass.c")) * is_missing


@pytest.mark.parametrize(
    ("values", "counts", "flags"),
    [
        ({"K_A": 0, "K_B": 1, "K_COUNT": 2}, {"K_COUNT"}, False),
        ({"K_ADD": 0, "K_MIN": 1, "K_MAX": 2}, set(), False),
        ({"K_A": 0, "K_REPEAT_COUNT": 1, "K_NUM": 2}, {"K_NUM"}, False),
        ({"K_A": 0, "K_B": 1, "K_MAX": 1, "K_COUNT": 2, "K_UNKNOWN": 9}, {"K_MAX", "K_COUNT"}, False),
        ({"K_A": 0, "K_B": 1, "K_COUNT": 2, "K_FORCE_UINT32": 0x7FFFFFFF}, {"K_COUNT", "K_FORCE_UINT32"}, False),
        ({"f_stream": 1, "f_count_primitives": 2}, set(), True),
        ({"f_a": 1, "f_b": 2, "f_c": 4, "f_count_vertices": 8}, set(), True),
        ({"f_a": 1, "f_b": 2, "f_c": 4, "f_d": 8, "num_f": 4, "f_all": 15}, {"num_f"}, True),
    ],
)
def test_counts_and_flags_are_told_from_values(values, counts, flags):
    enum = Enum("e", "", tuple(values), tuple(values.values()), {})
    assert (sentinels(enum), is_flags(enum)) == (counts, flags)


def test_each_rule_explains_itself():
    assert len({rule.id for rule in RULES}) == len(RULES)
    assert all(rule.summary.endswith(".") and "\n" not in rule.summary and "\n\n" in rule.text for rule in RULES)


def test_the_page_of_rules_is_current():
    page = (Path(__file__).parent.parent / "docs" / "rules.md").read_text(encoding="utf-8")
    assert page == rules_page() + "\n", "run: python -m nir_replay.reports.rules > docs/rules.md"
