"""What the scanner tells from users' code, with no headers at hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nir_replay.api.usage import read_usage
from nir_replay.history.usage import usage_of
from nir_replay.model import NirReplayError
from nir_replay.model.usage import UserFile, member_reached

SOURCE = '#include "lib.h"\n\nvoid f(lib_box *box)\n{\n   lib_open(box, box->lid); /* lib_not */\n}\n'


def scan(code, path="a.c"):
    return usage_of([UserFile(path, code)])


def places(usage):
    return {name: [each.line for each in mentions] for name, mentions in usage.mentions.items()}


def test_comments_and_strings_mention_nothing():
    code = '/* a\n b */ int x = c; // d\nchar *s = "e /* f", t = \'"\';\nauto u = R"x(g\n")x" + h;\nint v = i\\\nj + k;'
    assert places(scan(code)) == {"c": [2], "h": [5], "ij": [6], "k": [7]}


@pytest.mark.parametrize(
    "code",
    [
        "static int mine(void) { return mine(); }",
        "void f(void) { lib_t *other = 0, *mine; g(mine); }",
        "void f(const struct lib_t *mine) { g(mine); }",
        "void f(void) { for (lib_t *mine = 0; mine;) {} }",
        "enum { FIRST = 1, mine }; int x = mine;",
        "typedef struct { int a; } mine; mine x;",
        "typedef void (*mine)(int); mine x;",
        "#define mine 1\nint x = mine;",
        "__attribute__((cold)) static lib_t *mine(void);",
        "#define DEFINE(x) static void mi##x(void) {}\nDEFINE(ne)\nvoid f(void) { mine(); }",
        "void f(void) { std::vector<lib_t *> mine; g(mine); }",
        "void f(void) { if (lib_t *mine = g()) h(mine); }",
    ],
)
def test_what_the_code_declares_is_its_own(code):
    usage = scan(code)
    assert "mine" in usage.own
    assert "mine" not in usage.mentions


@pytest.mark.parametrize(
    "statement",
    ["g(flags & theirs);", "x = a * theirs;", "return theirs;", "case theirs: break;", "if (a) b; else theirs();",
     "theirs x;", "int a[] = { b * theirs, c };", "int a = g(1, theirs), b;", "x = a < b ? c > theirs : d;"],
)  # fmt: skip
def test_operators_and_keywords_declare_nothing(statement):
    assert "theirs" in scan(f"void f(void) {{ {statement} }}").mentions


@pytest.mark.parametrize(
    ("body", "owner"),
    [
        ("p->m;", ("lib_t",)),
        ("p->a.b[i + q->c].m;", ("lib_t", "a", "b")),
        ("lib_get(p)->m;", ("lib_get",)),
        ("((other_t *)p)->m;", ("other_t",)),
        ("other_t o = { .a = { .m = 1 } };", ("other_t", "a")),
        ("g(&(other_t){ .a = 1, .m = 2 });", ("other_t",)),
        ("{ other_t *p; } p->m;", ("lib_t",)),
        ("{ other_t *p; p->m; }", ("other_t",)),
        ("struct state { lib_t *held; } s; s.held->m;", ("lib_t",)),
        ("for_each(p, list) { p->m; }", ()),
        ("for_each(p, list) if (a) b; else p->m;", ()),
        ("for_each(p, list) {} p->m;", ("lib_t",)),
        ("unknown->m;", ()),
        ("\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n other_t *p; } p->m;", ("lib_t",)),
    ],
)
def test_a_member_has_its_owner_where_that_can_be_told(body, owner):
    (mention,) = scan(f"void f(lib_t *p) {{ {body} }}").mentions["m"]
    assert (mention.role, mention.owner) == ("member", owner)


def test_members_of_the_users_structs_are_their_own_across_files():
    usage = usage_of(
        [UserFile("a.c", "int f(mine *p) { return p->m; }"), UserFile("a.h", "typedef struct { int m; } mine;")]
    )
    assert usage.mentions == {}


def test_an_owner_is_followed_through_a_versions_types(read_c):
    snapshot = read_c("typedef struct { struct { int m; } a; } in_t; struct out { in_t *in; }; struct out *get(void);")
    (mention,) = scan("void f(void) { get()->in->a.m; }").mentions["m"]
    record, member = member_reached(mention, snapshot)
    assert (record.name, member) == ("in_t", "a.m")


@pytest.mark.parametrize(
    ("call", "count"),
    [("g()", 0), ("g(a)", 1), ("g(h(a, b), ',', c)", 3), ("g((t){a, b})", None), ("g(h<a, b>(c))", None),
     ("g(a,\n#if X\nb,\n#endif\nc)", None)],
)  # fmt: skip
def test_arguments_are_counted_only_where_that_is_sure(call, count):
    assert scan(f"void f(void) {{ {call}; }}").mentions["g"][0].arguments == count


@pytest.mark.parametrize(
    ("code", "is_certain"),
    [
        ("int x = g;", True),
        ("#if A\nint x = g;\n#endif", False),
        ("#if A\n#endif\nint x = g;", True),
        ("#ifndef A_H\n#define A_H\nint x = g;\n#endif", True),
        ("#define M g", False),
        ("#define M g\n#define N M\nint x = N;", True),
        ("#if A\n#define M g\n#endif\nint x = M;", False),
        ("#define DROP(a) 0\nint x = DROP(g);", False),
        ("void f(void) { for_each(g, list) {} }", False),
    ],
)
def test_a_mention_is_certain_only_if_it_is_surely_compiled(code, is_certain):
    assert [each.is_certain for each in scan(code, "a.h").mentions["g"]] == [is_certain]


def listing(line_format, start=1):
    rows = (line_format.format(number, line).rstrip() for number, line in enumerate(SOURCE.splitlines(), start))
    return "src/a.c\n\n" + "\n".join(rows)


@pytest.mark.parametrize(
    "content",
    [
        SOURCE.encode(),
        SOURCE.replace("\n", "\r\n").encode("utf-8-sig"),
        SOURCE.encode("utf-16"),
        SOURCE.replace("lib_not", "é").encode("latin-1"),
        listing("{:4} {}").encode(),
        listing("{}\t{}").replace("\n", "\r\n").encode(),
        listing("{:03}: {}").encode(),
        listing("{} | {}").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    assert places(read_usage([str(tmp_path / "a.txt")])) == {"lib_box": [3], "lib_open": [5], "lid": [5]}


def test_a_listing_keeps_its_own_line_numbers(tmp_path):
    (tmp_path / "a.txt").write_text(listing("{} {}", 101))
    usage = read_usage([str(tmp_path / "a.txt")])
    assert (places(usage)["lib_open"], usage.files[0].title, usage.files[0].is_whole) == ([105], "src/a.c", False)


def test_a_patch_mentions_its_added_and_context_lines(tmp_path):
    (tmp_path / "a.patch").write_text(
        "--- a/x.c\n+++ b/x.c\n@@ -10,4 +10,4 @@\n  * prose\n  */\n-   gone();\n+   come(mode & flag);\n    kept(\n"
        "@@ -40,1 +40,2 @@\n+   later(1);\n    /* more prose\n"
    )
    usage = read_usage([str(tmp_path)])
    assert places(usage) == {"come": [12], "mode": [12], "flag": [12], "kept": [13], "later": [40]}
    assert (usage.mentions["later"][0].path, usage.mentions["later"][0].within) == ("x.c", ())


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "empty"), (b"\x7fELF\0", "not text"), (b"<!DOCTYPE html>", "HTML"), (b"(" * 300, "brackets"),
     (None, "cannot be read")],
)  # fmt: skip
def test_bad_input_is_refused_with_its_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "a.c").write_bytes(content)
    with pytest.raises(NirReplayError, match=message):
        read_usage([str(tmp_path / "a.c")])


def test_a_folder_gives_nothing_from_outside_it(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "outside.c").write_text("int x = outside;")
    (tmp_path / "code" / "link.c").symlink_to(tmp_path / "outside.c")
    (tmp_path / "code" / "a.c").write_text("int y = inside;")
    assert list(read_usage([str(tmp_path / "code")]).mentions) == ["inside"]


PIECES = 'a B struct enum typedef int for else ( ) [ ] { } , ; . -> * = : :: < > ## 1 " /* \\\n'.split(" ")  # noqa: SIM905


@given(
    st.lists(st.sampled_from([*PIECES, "\n", "\n#if ", "\n#else\n", "\n#endif\n", "\n#define "]), max_size=60),
    st.booleans(),
)
def test_any_text_is_scanned_to_its_end(pieces, is_whole):
    text = " ".join(pieces)
    usage = usage_of([UserFile("a.h", text, is_whole)])
    assert set(usage.mentions) | set(usage.own) <= {"a", "B", "error", "unterminated", "comment"}
