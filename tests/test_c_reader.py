"""Reading C: what is found, what is undecided, and that no shortcut changes the result."""

import pytest

from nir_replay.history.indexing import read_snapshot
from nir_replay.history.reader import Reader
from nir_replay.history.tree import MemoryTree
from nir_replay.model import Function, Macro, diff
from nir_replay.model.reading import Reading

X86, I686, MSVC = "x86_64-linux-gnu", "i686-linux-gnu", "x86_64-pc-windows-msvc"
READING = Reading(headers=("*.h",), include_dirs=("other",))


def tree(files):
    files = {"a.h": files} if isinstance(files, str) else files
    return MemoryTree({path: text.encode() for path, text in files.items()})


def offsets(snapshot, name, target=X86):
    record = snapshot.records[name]
    return {member.name: at for member, at in zip(record.members, record.layouts[target].offsets, strict=True)}


def test_inner_members_are_listed_by_the_path_that_code_uses(read_c):
    snapshot = read_c("typedef struct { char a; union { int b; struct { short c, d; } pair[2]; }; long e; } t;")
    expected = {"a": 0, "<anonymous 1>": 32, "b": 32, "pair": 32, "pair.c": 32, "pair.d": 48, "e": 128}
    assert offsets(snapshot, "t") == expected
    assert offsets(snapshot, "t", I686)["e"] == offsets(snapshot, "t", MSVC)["e"] == 96


def test_a_member_of_one_target_is_absent_on_the_others(read_c):
    snapshot = read_c("struct s {\n#ifdef _WIN32\nint handle;\n#endif\nint id;\n};")
    assert offsets(snapshot, "s") == {"id": 0, "handle": -1}
    assert offsets(snapshot, "s", MSVC) == {"id": 32, "handle": 0}


def test_an_enum_keeps_what_each_target_makes_of_it(read_c):
    enum = read_c("enum e { A,\n#ifdef __s390x__\nB,\n#endif\nC, D = sizeof(long), E = 1u << 31 };").enums["e"]
    assert enum.values == {"A": 0, "C": 1, "D": 8, "E": 1 << 31}
    assert {target: (values["C"], values["D"]) for target, values in enum.variants.items()} == {
        I686: (1, 4),
        "s390x-linux-gnu": (2, 8),
        MSVC: (1, 4),
    }


def test_macros_have_a_value_or_an_arity(read_c):
    snapshot = read_c(
        '#define A (B + 1)\n#define B 4\n#define F(x, y, ...) x\n#define S "s"\n#define OPEN (\n'
        "#define GONE 1\n#undef GONE\n#define BIG (1ull << 63)\n#define SAME other\n"
    )
    assert set(snapshot.macros.values()) == {
        Macro("A", 5),
        Macro("B", 4),
        Macro("F", arity=2, variadic=True),
        Macro("S"),
        Macro("OPEN"),
        Macro("BIG", 1 << 63),
        Macro("SAME", alias="other"),
    }


def test_inline_and_macro_made_functions_are_found(read_c):
    snapshot = read_c(
        "#define GET(n) static inline int get_##n(const char *s) { return 1; }\nGET(a)\nGET(b)\n"
        "static inline bool\nf(const unsigned n, ...)\n{\n   if (n) { return '}'; }\n}\n"
    )
    assert set(snapshot.functions.values()) == {
        Function("get_a", "int", ("const char *",)),
        Function("get_b", "int", ("const char *",)),
        Function("f", "bool", ("unsigned int",), variadic=True),
    }


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ("#pragma pack(push, 1)\nstruct s { char a; int b; };\n#pragma pack(pop)", 5),
        ('#define PUSH _Pragma("pack(2)")\nPUSH\nstruct t { char c; };\nstruct s { char a; int b; };', 6),
        ("#define WIDE(n) struct __attribute__((aligned(16))) n\nWIDE(s) {\nchar a;\n}\n;", 16),
        ("struct s {\n#define N 3\nchar a[N];\n#undef N\n#define N 5\nchar b[N];\n};", 8),
        ("struct s { ch\\\nar a; // b; \\\nint c;\n/* int d; */ };", 1),
        ("#if __has_include(<no_such.h>)\n#error\n#endif\nstruct s { char a['\"' - 32]; };", 2),
    ],
)
def test_unusual_c_is_laid_out_as_a_compiler_would(read_c, source, size):
    snapshot = read_c(source)
    assert (snapshot.records["s"].layouts[X86].size, dict(snapshot.unread)) == (size, {})


def test_moving_reformatting_and_resaving_change_nothing():
    before = read_snapshot(READING, tree("#ifndef A_H\n#define A_H\nstruct s { int a; };\nint f(int x);\n#endif\n"))
    after = read_snapshot(
        READING, tree({"b.h": "\ufeff/* moved */\r\nint\r\nf(int y);\r\nstruct s\r\n{\r\n\tint a;\r\n};"})
    )
    assert before.records
    assert diff(before, after).changes == ()


@pytest.mark.parametrize(
    "broken",
    [
        "typedef struct { mystery m; } inner;",
        "typedef mystery inner;",
        "typedef struct { int m n; } inner;",
        "typedef struct { char m[NO_SUCH_BOUND]; } inner;",
        "typedef struct { int m; ",
        '#include "missing.h"\ntypedef int inner;',
        "#if 1\ntypedef int inner;",
        "typedef struct { long m:40; } inner;",
    ],
)
def test_what_an_error_touches_is_undecided_and_not_removed(read_c, broken):
    user = "\nstruct outer { inner i; int after; };"
    before, after = read_c("typedef struct { int m; } inner;" + user), read_c(broken + user)
    assert after.doubts("outer")
    assert not [change for change in diff(before, after).changes if change.verb == "removed"]


def test_an_error_leaves_the_rest_decided(read_c):
    snapshot = read_c("struct bad { mystery m; };\nstruct good { struct bad *p; };")
    assert (list(snapshot.records), snapshot.doubts("good")) == (["good"], None)


HOLDER = '#include "b.h"\nstruct s { char c; t held; };\n'
X_MACRO = 'enum e {\n#define X(n) e_##n,\n#include "list.def"\n#undef X\ne_count };\nstruct s { char c[e_count]; };\n'
ENUM_USERS = "struct s { char c; e held; };\nstruct t { struct s s; char by_sign[(e)-1 < 0 ? 1 : 2]; };\n"
SEQUENCES = {
    "an enum's type changes with its values, or stays": [
        f"typedef enum {head}{{ {values} }} e;\n{ENUM_USERS}struct u {{ char n[B + 1]; }};"
        for head, values in (
            ("", "A, B"),
            ("", "A, C, B"),
            ("", "A = -1, B"),
            ("", "A, B, C = 1ull << 40"),
            ("", "A, B"),
            ("__attribute__((packed)) ", "A, B"),
        )
    ],
    "an enumerator becomes a macro on one target": [
        f"#ifdef _WIN32\n#define {macro} Z\n#endif\nenum e {{ A, B }};" for macro in ("Y", "B", "Y")
    ],
    "a foreign type grows": [
        {"a.h": HOLDER, "other/b.h": f"typedef struct {{ {t} x; }} t;"} for t in ("int", "double")
    ],
    "an include is shadowed": [
        {"a.h": HOLDER, "other/b.h": "typedef int t;"},
        {"a.h": HOLDER, "other/b.h": "typedef int t;", "b.h": "typedef long t;"},
    ],
    "a macro sways a condition": [
        f"#define BASE {n}\n#define ON (BASE > 1)\n#if ON\nstruct s {{ int a; }};\n#endif\n" for n in (1, 2, 1)
    ],
    "a pasted macro changes": [f"#define N_a {n}\n#define N(x) N_##x\nstruct s {{ char c[N(a)]; }};\n" for n in (1, 2)],
    "a pasted type changes": [
        f"typedef {t} t_a;\n#define T(x) t_##x\nstruct s {{ T(a) m; }};\n" for t in ("int", "long")
    ],
    "a list grows": [{"a.h": X_MACRO, "list.def": text} for text in ("X(a)\n", "X(a)\nX(b)\n")],
    "a type moves behind its use": ["typedef int t;\nint g;\nt f(void);\n", "int g;\nt f(void);\ntypedef int t;\n"],
    "a type goes and comes back": ["typedef int t;\nt f(void);\n", "t f(void);\n", "typedef int t;\nt f(void);\n"],
    "a new macro captures a name": ["int f(int);\n", "#define f g\nint f(int);\n"],
    "a size is taken through a pointer": [
        f"struct a {{ {t} x; }};\nstruct s {{ char c[sizeof(((struct a *)0)->x)]; }};\n" for t in ("int", "double")
    ],
    "a bound is multiplied": [
        f"enum {{ N = {n} }};\nstruct s {{ char c[N * 2]; }};\nint f(int (*)[N]);\n" for n in (1, 2)
    ],
    "packing begins": [f"{pragma}\nstruct s {{ char a; int b; }};\n" for pragma in ("", "#pragma pack(1)", "")],
    "a name is declared twice": ["struct s { int a; };\n", "struct s { int a; };\nstruct s { long a; };\n"],
}


@pytest.mark.parametrize("versions", SEQUENCES.values(), ids=SEQUENCES)
def test_reading_on_equals_reading_afresh(versions):
    reader = Reader(READING)
    for files in versions:
        edits = reader.read(tree(files))
        assert any(edit.key[0] != "file" for edit in edits)
        assert reader.snapshot == read_snapshot(READING, tree(files))


def test_one_text_of_an_enum_can_have_other_names_on_another_target(read_c):
    enum = read_c("#ifdef _WIN32\n#define B Z\n#endif\nenum e { A, B };").enums["e"]
    assert (enum.values, enum.variants) == ({"A": 0, "B": 1}, {MSVC: {"A": 0, "Z": 1}})
