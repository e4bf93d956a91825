"""From two pieces of C to the changes between them: rows of old, new and expected."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nir_replay.model import Function, Intrinsic, Macro, Opcode, Snapshot, diff
from nir_replay.model.renames import chained, inverted
from nir_replay.reports.changes import change_lines
from nir_replay.reports.diagram import before_and_after


def told(step):
    """Each cause, with the kinds and subjects of what follows from it."""
    return [
        (f"{change.kind} {change.subject}", *(f"{each.kind} {each.subject}" for each in list(change.walk())[1:]))
        for change in step.changes
    ]


CAUSES = {
    "a bit carved from a pad": (
        "struct w { unsigned a:1; unsigned _pad:31; };",
        "struct w { unsigned a:1; unsigned b:1; unsigned _pad:30; };",
        [("member-carved w.b", "member-changed w._pad")],
    ),
    "an insertion that shifts the rest, and grows a holder": (
        "struct in { int a, c; }; struct out { struct in i; int z; };",
        "struct in { int a, b, c; }; struct out { struct in i; int z; };",
        [
            (
                "member-added in.b",
                "member-moved in.c",
                "record-resized in",
                "record-resized out",
                "member-resized out.i",
                "member-moved out.z",
            )
        ],
    ),
    "a bound that follows a macro": (
        "#define SLOTS 4\nstruct s { int v[SLOTS]; };",
        "#define SLOTS 5\nstruct s { int v[SLOTS]; };",
        [("macro-changed SLOTS", "member-changed s.v", "record-resized s")],
    ),
    "a value inserted in the middle": (
        "enum e { A, C, D, E_COUNT };",
        "enum e { A, B, C, D, E_COUNT };",
        [("enumerator-added e.B", "enum-renumbered e", "enumerator-renumbered e.E_COUNT")],
    ),
    "two values swapped": (
        "enum e { A, B, C };",
        "enum e { A, C, B };",
        [("enumerator-renumbered e.B",), ("enumerator-renumbered e.C",)],
    ),
    "an enum sorted anew": (
        "enum e { H, G, F, E, D, C, B, A };",
        "enum e { A, B, C, D, E, F, G, H };",
        [("enum-renumbered e",)],
    ),
    "a mask that takes in a new flag": (
        "enum f { X = 1, Y = 2, Z = 4, MASK = X | Y };",
        "enum f { X = 1, Y = 2, Z = 4, W = 8, MASK = X | Y | W };",
        [("flag-added f.W", "flag-renumbered f.MASK")],
    ),
    "bit macros that follow their enum": (
        "enum s { SLOT_POS, SLOT_FOG };\n#define BIT_FOG (1 << SLOT_FOG)",
        "enum s { SLOT_POS, SLOT_COL, SLOT_FOG };\n#define BIT_FOG (1 << SLOT_FOG)",
        [("enumerator-added s.SLOT_COL", "enum-renumbered s", "macro-changed BIT_FOG")],
    ),
    "a macro that only has the same numbers": (
        "enum s { SLOT_POS, SLOT_FOG };\n#define RETRIES 2",
        "enum s { SLOT_POS, SLOT_COL, SLOT_FOG };\n#define RETRIES 4",
        [("enumerator-added s.SLOT_COL", "enum-renumbered s"), ("macro-changed RETRIES",)],
    ),
    "a renamed type in signatures": (
        "typedef struct { int x, y; } ssa_val; void use(ssa_val *);",
        "typedef struct { int x, y; } val; void use(val *);",
        [("record-renamed val", "typedef-renamed val", "function-respelt use")],
    ),
    "an integer that turns into a float behind its typedef": (
        "typedef int unit; struct s { unit u; };",
        "typedef float unit; struct s { unit u; };",
        [("member-changed s.u",), ("typedef-changed unit",)],
    ),
    "a value that changes on one target only": (
        "enum e { A, B = sizeof(void *) == 4 ? 1 : 2 };",
        "enum e { A, B = 2 };",
        [("enum-renumbered e",)],
    ),
    "comments, spacing and order of declarations": (
        "struct a { int x; }; struct b { int y; };",
        "/* b */ struct b {\n int y;\n};\nstruct a { int x; };",
        [],
    ),
}


@pytest.mark.parametrize(("old", "new", "expected"), CAUSES.values(), ids=CAUSES)
def test_one_cause_is_one_change(read_c, old, new, expected):
    assert told(diff(read_c(old), read_c(new))) == expected


RENAMES = [
    ("enum e { A, TEX_COMPARITOR, Z };", "enum e { A, TEX_COMPARATOR, Z };", {"TEX_COMPARITOR": "TEX_COMPARATOR"}),
    ("enum e { OP_A, OP_BIAS_AGX, OP_Z };", "enum e { OP_BIAS, OP_A, OP_Z };", {"OP_BIAS_AGX": "OP_BIAS"}),
    ("enum e { C_RED, C_GREEN, C_BLUE };", "enum e { C_RED, C_PURPLE, C_BLUE };", {}),
    ("enum e { F_A, F_UNORM };", "enum e { F_A, F_SNORM };", {}),
    ("enum e { F_A, F_COLOR0 };", "enum e { F_A, F_COLOR1 };", {}),
    ("#define RETRIES 3", "#define TIMEOUT 3", {}),
    ("int lib_ssa_init(int);", "int lib_init(int);", {"lib_ssa_init": "lib_init"}),
    ("int lib_ssa_init(int);", "int lib_init(char *);", {}),
    ("int lib_lower_fog(int);", "int lib_lower_tex(int);", {}),
    ("int lib_fold_small_tex_image(int);", "int lib_opt_small_tex_image(int);",
     {"lib_fold_small_tex_image": "lib_opt_small_tex_image"}),
    ("int cos_r600(int), sin_r600(int);", "int cos_amd(int), sin_amd(int);", {"cos_r600": "cos_amd",
     "sin_r600": "sin_amd"}),
    ("int load_fog(int), store_fog(int);", "int load_tile(int), store_tile(int);", {}),
    ("int l_each_reg(int), l_each_reg_safe(int);", "int l_each_phi(int), l_each_phi_safe(int);", {}),
    ("struct s { int a; short dest; };", "struct s { int a; short def; };", {"s.dest": "s.def"}),
    ("struct s { int a; short dest; };", "struct s { int a; float def; };", {}),
    ("struct s { bool a, lower_sub, b; };", "struct s { bool a, lower_sincos, b, has_dot; };", {}),
    ("struct s { int a; struct { int size; } cs; };", "struct s { int a; int size; };", {"s.cs.size": "s.size"}),
    ("struct s { int a:4, _pad:4; };", "struct s { int a:4, used:4; };", {}),
    ("struct point { int x, y; };", "struct account { int id, sum; };", {}),
]  # fmt: skip


@pytest.mark.parametrize(("old", "new", "expected"), RENAMES)
def test_a_rename_needs_more_than_a_number_or_a_place(read_c, old, new, expected):
    assert {was: now for (_, was), now in diff(read_c(old), read_c(new)).renames.items()} == expected


def opcode(name):
    return Opcode(name, 0, "float", (0,), ("float",))


@pytest.mark.parametrize(
    ("old", "new", "is_rename"),
    [("fne", "fneu", True), ("fsat_mali", "fsat", True), ("fddx", "fddy", False), ("pack_unorm", "pack_snorm", False)],
)
def test_opcodes_of_one_shape_are_told_apart_by_name(old, new, is_rename):
    step = diff(Snapshot([opcode(old)]), Snapshot([opcode(new)]))
    assert [each.verb for each in step.changes] == (["renamed"] if is_rename else ["removed", "added"])


def test_a_generated_name_follows_its_entry_only_where_that_explains_it():
    builder = Macro("build_load", arity=2, origin="intrinsic load")
    old = Snapshot([Intrinsic("load", (1,), 1, ()), builder])
    assert told(diff(old, Snapshot())) == [("intrinsic-removed load", "macro-removed build_load")]
    new = Snapshot([Intrinsic("load", (1,), 1, ("base",))])
    assert told(diff(old, new)) == [("macro-removed build_load",), ("intrinsic-changed load",)]


def test_thousands_of_renames_in_one_step_are_found():
    old, new = (Snapshot(Function(f"lib_{word}call{n}", "int", ()) for n in range(3000)) for word in ("ssa_", ""))
    assert diff(old, new).renames == {("function", f"lib_ssa_call{n}"): f"lib_call{n}" for n in range(3000)}


def test_a_chain_follows_a_member_through_its_records_rename():
    steps = [{("member", "a.x"): "a.y"}, {("record", "a"): "b"}, {}, {("member", "b.y"): "b.z"}, {("record", "b"): "c"}]
    assert chained(steps) == {("record", "a"): "c", ("member", "a.x"): "c.z"}


@given(st.lists(st.permutations("abcd"), max_size=5))
def test_a_chain_of_swaps_ends_where_the_swaps_do(orders):
    steps = [{("function", was): now for was, now in zip("abcd", order, strict=True) if was != now} for order in orders]
    ends = {name: name for name in "abcd"}
    for step in steps:
        ends = {first: step.get(("function", now), now) for first, now in ends.items()}
    assert chained(steps) == {("function", first): last for first, last in ends.items() if first != last}
    assert chained([*steps, *map(inverted, reversed(steps))]) == {}


def test_a_changed_function_says_only_what_differs(read_c):
    (change,) = diff(read_c("void f(int a, char *b);"), read_c("bool f(int a, float n, char *b);")).changes
    assert change_lines(change) == ["  f: returns bool, not void; gains parameter 2 (float)"]


def test_a_word_is_drawn_before_and_after(read_c):
    old = read_c("struct w { uint16_t a:3, c:2, _pad:11; };").records["w"]
    new = read_c("struct w { uint16_t a:3, b:1, c:2, _pad:2; };").records["w"]
    assert before_and_after(old, new)[1:] == [
        "before  aaabb... ........",
        "after   aaacbb.. --------",
        "        a=a  b=c  c=b",
    ]
