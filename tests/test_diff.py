"""The change report: its commits, its filters, its formats, and the porting report."""

import json
import re
from html.parser import HTMLParser
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nir_replay.api import Project
from nir_replay.api.diff import diff
from nir_replay.reports import markdown
from nir_replay.reports.diff.data import dumps_by_line

SCHEMA = json.loads((Path(__file__).parent.parent / "docs" / "diff.schema.json").read_text())
HOSTILE = "<script>alert(1)</script> | `x` *y* [z](w) @all \x1b[31m"


def rows(comparison):
    return [(each.kind, each.subject, each.commits) for each in comparison.changes]


@pytest.fixture(scope="module")
def upgrade(nir):
    return diff(nir, "23.1", "24.0")


def test_every_change_has_commits_from_the_way(nir, upgrade):
    way = {leg.commit for leg in nir.span("23.1", "24.0").legs}
    assert all(each.commits and way.issuperset(each.commits) for change in upgrade.changes for each in change.walk())


@pytest.mark.parametrize(("old", "new"), [("30c4678f648", "latest"), ("latest", "17.0"), ("6a353479a75", "18.1")])
def test_long_and_backward_ways_leave_no_change_without_a_commit(nir, old, new):
    assert all(each.commits for change in diff(nir, old, new).changes for each in change.walk())


def test_nir_ssa_def_is_one_rename_in_either_direction(nir, upgrade):
    for comparison, former, name in (
        (upgrade, "nir_ssa_def", "nir_def"),
        (diff(nir, "24.0", "23.1"), "nir_def", "nir_ssa_def"),
    ):
        found = [each for each in comparison.changes if each.subject in (former, name)]
        assert [(each.kind, each.former, [c[:11] for c in each.commits]) for each in found] == [
            ("record-renamed", former, ["09d31922dee"])
        ]


def test_the_only_renamed_table_entry_is_the_barrier(upgrade):
    renamed = [each for each in upgrade.changes if each.kind in ("opcode-renamed", "intrinsic-renamed")]
    assert [(each.former, each.subject) for each in renamed] == [("scoped_barrier", "barrier")]


def test_the_markdown_is_short_and_names_all_that_breaks(cli, upgrade):
    text = cli("diff", "23.1", "24.0", "--format", "markdown").out
    assert len(text.splitlines()) <= 600
    assert re.findall("^## (.*)", text, re.MULTILINE) == ["What breaks", "What is new", "Other changes"]
    breaks = set(re.findall("`([^`\n]+)`", text.partition("## What is new")[0]))
    alone = [each for each in upgrade.changes if upgrade.compatibility.broken_by(each, alone=True)]
    assert len(alone) > 500
    assert breaks.issuperset(each.subject for each in alone)
    assert all(f"`{each.subject}`" in text for each in upgrade.changes)
    assert text.count("`nir_intrinsic_op`") == 1


def test_the_json_follows_the_published_schema(cli, tmp_path):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    (tmp_path / "a.c").write_text("nir_ssa_def *value;\n")
    for more in ((), ("--uses", tmp_path / "a.c")):
        arguments = ("09d31922dee^", "09d31922dee", "--format", "json", *more)
        jsonschema.validate(cli("diff", *arguments).json(), SCHEMA)
        jsonschema.validate(cli("compat", *arguments).json(), {"$defs": SCHEMA["$defs"], "$ref": "#/$defs/compat"})
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(cli("compat", *arguments).json())


def test_a_version_differs_from_itself_in_nothing(cli):
    assert cli("diff", "24.0", "24.0", "--format", "json").json()["changes"] == []
    assert cli("compat", "24.0", "24.0").status == 0


@pytest.fixture
def story(repo):
    """A library whose names come, go, move and are renamed."""
    versions = [
        "struct ssa_val { int a, b, z; }; int lib_ssa_make(int); int doomed(void);",
        "struct ssa_val { int a, b, z; }; int lib_ssa_make(int, int); int doomed(void); int passing(char *);",
        "struct val { int a, b, z; }; int lib_make(int, int); int doomed(void); int passing(char *);",
        "struct val { int n, a, b, z; }; int lib_make(int, int); int doomed(void);",
        "struct val { int n, a, b, m, z; }; int lib_make_now(int, int);",
    ]
    return repo, [repo.commit({"include/a.h": text + "\n"}, f"step {n}") for n, text in enumerate(versions)]


def test_the_net_change_follows_chains_and_drops_what_came_and_went(story):
    repo, c = story
    comparison = diff(Project(repo.path), c[0], c[4])
    assert rows(comparison) == [
        ("record-renamed", "val", (c[2],)),
        ("member-added", "val.n", (c[3],)),
        ("member-added", "val.m", (c[4],)),
        ("function-removed", "doomed", (c[4],)),
        ("function-renamed", "lib_make_now", (c[2], c[4])),
        ("function-changed", "lib_make_now", (c[1],)),
    ]
    moves = {e.subject: e.commits for each in comparison.changes for e in each.walk() if e.verb == "moved"}
    assert moves == {"val.a": (c[3],), "val.b": (c[3],), "val.z": (c[3], c[4])}


def test_backwards_each_change_is_undone_by_the_same_commits(story):
    repo, c = story
    assert sorted(rows(diff(Project(repo.path), c[4], c[0]))) == [
        ("function-added", "doomed", (c[4],)),
        ("function-changed", "lib_ssa_make", (c[1],)),
        ("function-renamed", "lib_ssa_make", (c[4], c[2])),
        ("member-removed", "ssa_val.m", (c[4],)),
        ("member-removed", "ssa_val.n", (c[3],)),
        ("record-renamed", "ssa_val", (c[2],)),
    ]


def test_two_branches_meet_at_their_common_ancestor(repo):
    base = repo.commit({"include/a.h": "int lib_ssa_make(int);\n"})
    left = repo.commit({"include/a.h": "int lib_make(int); int left(void);\n"})
    repo.git("switch", "--create", "other", base)
    right = repo.commit({"include/a.h": "int lib_ssa_make_now(int); char right(char);\n"})
    assert rows(diff(Project(repo.path), "main", "other")) == [
        ("function-removed", "left", (left,)),
        ("function-renamed", "lib_ssa_make_now", (left, right)),
        ("function-added", "right", (right,)),
    ]


def test_directories_have_changes_but_no_commits(cli, tmp_path):
    for name, text in (("old", "int f(int);"), ("new", "int f(int, int);")):
        (tmp_path / name / "include").mkdir(parents=True)
        (tmp_path / name / "include" / "a.h").write_text(text)
    (tmp_path / "p.toml").write_text('headers = ["include/*.h"]')
    result = cli("diff", tmp_path / "old", tmp_path / "new", "--profile", tmp_path / "p.toml", "--format", "json")
    assert [(each["kind"], each["commit"], each["breaks"]) for each in result.json()["changes"]] == [
        ("function-changed", None, ["source"])
    ]


def test_a_header_that_does_not_compile_is_undecided_not_emptied(cli, tmp_path):
    (tmp_path / "a.h").write_text("struct s { int a; };")
    (tmp_path / "b.h").write_text("struct s { unknown_t a; };")
    result = cli("diff", tmp_path / "a.h", tmp_path / "b.h", "--format", "json")
    assert (result.status, result.json()["changes"]) == (3, [])
    assert cli("compat", tmp_path / "a.h", tmp_path / "b.h").status == 3


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (("--name", "lib_*"), ["lib_make_now", "lib_make_now"]),
        (("--name", "doomed", "--name", "m"), ["val.m", "doomed"]),
        (("--name", "lib_ssa_make"), ["lib_make_now"]),
        (("--name", "val.b"), ["val.n"]),
        (("--kind", "removed"), ["doomed"]),
        (("--kind", "member-added", "--name", "*n"), ["val.n"]),
    ],
)
def test_filters(cli, story, options, expected):
    repo, c = story
    result = cli("diff", "--repo", repo.path, c[0], c[4], "--format", "json", *options)
    assert [each["subject"] for each in result.json()["changes"]] == expected


def test_breaking_leaves_out_the_harmless(cli):
    across = ("diff", "97ac3eba58a^", "97ac3eba58a", "--format", "json")
    assert len(cli(*across).json()["changes"]) == 2
    assert [each["subject"] for each in cli(*across, "--breaking").json()["changes"]] == [
        "nir_shader_info.outputs_read"
    ]


def test_an_unknown_kind_is_refused_with_the_nearest(cli):
    result = cli("diff", "24.0", "24.1", "--kind", "passes")
    assert (result.status, "did you mean pass" in result.err) == (2, True)


USER_CODE = """#include "nir.h"
/* nir_ssa_dest_init is only named in this comment. */
static void lower(nir_builder *b, nir_intrinsic_instr *intr, nir_shader *shader, struct mine *own)
{
   nir_ssa_def *sum = nir_iadd(b, &intr->dest.ssa, nir_imm_int(b, 1));
   nir_lower_io_passes(shader);
   nir_build_load_input(b, 1, 32, sum);
}
"""


def test_the_porting_report_gives_place_commit_and_replacement(cli, tmp_path):
    (tmp_path / "pass.c").write_text(USER_CODE)
    result = cli("diff", "23.1", "24.0", "--uses", tmp_path, "--format", "json").json()
    edits = [each for each in result["uses"] if "source" in each["breaks"] and each["certain"]]
    assert sorted((e["line"], e["name"], e["commit"][:11], e["replacement"] or e["lead"]) for e in edits) == [
        (5, "dest", "4695bebc795", "nir_intrinsic_instr.def"),
        (5, "nir_ssa_def", "09d31922dee", "nir_def"),
        (6, "nir_lower_io_passes", "177af455773", "void nir_lower_io_passes(nir_shader *, bool)"),
        (7, "nir_build_load_input", "ddb7cf7a25f", "nir_load_input"),
    ]
    assert {each["file"] for each in edits} == {str(tmp_path / "pass.c")}
    assert "nir_ssa_dest_init" not in {each["subject"] for each in result["changes"]}
    assert "pass.c:5: nir_ssa_def is now nir_def" in " ".join(
        cli("diff", "23.1", "24.0", "--uses", tmp_path).out.split()
    )


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("int f(void) { return kept(); }", 0),
        ("int f(void) { return gone(); }", 1),
        ("int f(struct s *p) { return p->a; }", 0),
        ("int f(struct s *p) { return p->b; }", 1),
        ("struct mine { int b; }; int f(struct mine *p) { return p->b; }", 0),
        ("int f(void) { return elsewhere()->b; }", 3),
        ("int f(void) { return lib_serialize(); }", 0),
    ],
)
def test_uses_narrows_the_verdicts_to_what_the_code_relies_on(cli, tmp_path, code, status):
    common = "int kept(void); int lib_serialize(void);"
    (tmp_path / "a.h").write_text(common + "int gone(void); struct s { int a; char x, b; };")
    (tmp_path / "b.h").write_text(common + "struct s { int a; char x; };")
    (tmp_path / "user.c").write_text(code)
    assert cli("compat", tmp_path / "a.h", tmp_path / "b.h", "--uses", tmp_path / "user.c").status == status


def test_only_code_that_serializes_is_judged_on_serialized_bytes(cli, tmp_path):
    for code, expected in (("nir_opt_dce(s);", None), ("nir_deserialize(0, 0, r);", "incompatible")):
        (tmp_path / "a.c").write_text(f"void f(void) {{ {code} }}")
        result = cli("diff", "24.0", "24.1", "--uses", tmp_path / "a.c", "--format", "json")
        assert result.json()["verdicts"] == {"source": "compatible", "layout": "compatible", "serialized": expected}


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def hostile(repo, tmp_path):
    """A commit subject, a branch name and a user's path that all hold markup."""
    repo.commit(
        {"nir-replay.toml": 'headers = ["*.h"]\ncommit_url = "javascript:alert(1)//"', "a.h": "int gone(void);"}
    )
    repo.commit({"a.h": ""}, HOSTILE)
    repo.git("branch", "<script>|`")
    (user := tmp_path / "<script>|`.c").write_text("int f(void) { return gone(); }")
    return "--repo", repo.path, "main^", "<script>|`", "--uses", user


def test_markup_stays_text_in_html(cli, hostile):
    page = Page(cli("diff", *hostile, "--format", "html").out)
    assert [tag for tag, _ in page.tags].count("script") == 1
    assert HOSTILE.replace("\x1b", "\\x1b") in page.text
    assert "<script>|`.c:1" in page.text
    assert {each.get("href") or each.get("src") for _, each in page.tags} == {None, "#main", "data:,"}


@pytest.mark.parametrize("command", ["diff", "compat"])
def test_markup_stays_text_in_the_other_formats(cli, hostile, command):
    text = cli(command, *hostile, "--format", "markdown").out
    assert r"&lt;script&gt;alert(1)&lt;/script&gt; \| \`x\` \*y\* \[z\](w) @&#8203;all \\x1b\[31m" in text
    assert r"&lt;script&gt;\|\`.c:1" in text
    assert not re.search("<|javascript|\x1b", text)
    assert HOSTILE.replace("\x1b", "\\x1b") in cli(command, *hostile).out
    assert [each["subject"] for each in cli(command, *hostile, "--format", "json").json()["commits"].values()] == [
        HOSTILE
    ]


@given(st.text("ab1 _*`|<>[]\\&#!@~$-.\n"))
def test_no_text_can_add_a_cell_a_line_or_a_tag_to_markdown(text):
    for cell in (markdown.escape(text), markdown.code(text)):
        assert not re.search(r"[<\n|]", re.sub(r"\\.", "", cell))
    assert not re.search(r"[`*\[\]~$]", re.sub(r"\\.", "", markdown.escape(text)))
    first, _, last = markdown.fenced([text])
    assert last not in text
    assert first == last + "text"


@given(
    st.recursive(
        st.none() | st.integers() | st.text(), lambda s: st.lists(s) | st.dictionaries(st.text(), s), max_leaves=8
    )
)
def test_json_by_line_is_json(value):
    assert json.loads(dumps_by_line(value)) == value
