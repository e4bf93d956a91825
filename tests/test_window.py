"""`window`: on an invented library, whose windows are known from how it is made, and on Mesa."""

import json
import subprocess
from pathlib import Path

import pytest

from nir_replay.api import Project
from nir_replay.api.window import find_windows

ROWS = json.loads((Path(__file__).parent / "data/windows.json").read_text())
BASE = {
    "box": "typedef struct lib_box { int lid; struct { int depth; } size; } lib_box;",
    "open": "void lib_open(lib_box *box, int how);",
    "close": "void lib_close(lib_box *box);",
    "peek": "#define lib_peek(box) ((box)->lid)",
    "mode": "enum lib_mode { LIB_SLOW };",
}
# Each commit replaces some of the declarations.
STEPS = [
    {},
    {"mode": "enum lib_mode { LIB_SLOW, LIB_FAST };"},
    {"open": "void lib_open(lib_box *box, int how, int when);"},
    {"open": BASE["open"]},
    {"close": "void lib_close(int *handle);"},
    {"close": BASE["close"]},
    {"box": "typedef struct lib_box { int cover; struct { int depth; } size; } lib_box;",
     "peek": "#define lib_peek(box) ((box)->cover)"},
    {"box": "typedef struct lib_box { int cover; struct { int height; } size; } lib_box;"},
    {"peek": "#define lib_peek(box) ((box).cover)"},
    {"close": ""},
]  # fmt: skip


@pytest.fixture
def library(repo, tmp_path):
    declarations, commits = dict(BASE), []
    for step in STEPS:
        declarations |= step
        commits.append(repo.commit({"include/lib.h": "\n".join(declarations.values()) + "\n"}))

    def judge(body, before="", *, confirm=True, name="user.c"):
        (tmp_path / name).write_text(f'#include "include/lib.h"\n{before}\nvoid f(lib_box *box)\n{{\n{body}\n}}\n')
        result = find_windows(Project(repo.path), [str(tmp_path / name)], confirm=confirm)
        spans = [(commits.index(w.first.commit), w.until and commits.index(w.until.commit)) for w in result.windows]
        return spans, result

    repo.write({"nir-replay.toml": 'headers = ["include/*.h"]\ninclude_dirs = ["."]\n'})
    judge.repo, judge.commits = repo, commits
    return judge


@pytest.mark.parametrize(
    ("body", "by_names", "truth", "breaks_on"),
    [
        ("lib_open(box, LIB_FAST);", [(1, 2), (3, None)], [(1, 2), (3, None)], ["lib_open"]),
        ("lib_close(box);", [(0, 9)], [(0, 4), (5, 9)], ["lib_close"]),
        ("box->size.depth = 1;", [(0, 7)], [(0, 7)], ["depth"]),
        ("int x = lib_peek(box);", [(0, None)], [(0, 8)], ["lib_peek"]),
        ("#if 1\nbox->lid = 1;\n#endif", [(0, None)], [(0, 6)], ["lid"]),
    ],
)
def test_names_give_the_outer_bounds_and_clang_the_edges(library, body, by_names, truth, breaks_on):
    assert library(body, confirm=False)[0] == by_names
    spans, result = library(body)
    assert (spans, result.confirmed, result.windows[0].until.names) == (truth, True, breaks_on)


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", "int LIB_FAST = 1; (void)LIB_FAST;"),
        ("struct mine { int lid; };", "struct mine *box2 = 0; box2->lid = 1;"),
        ("#define NEVER lib_close(0)", ""),
        ("#define NAME(x) #x", "(void)NAME(LIB_FAST);"),
        ("#include <assert.h>", "assert(box->lid);"),
        ("#if 0\nint x = LIB_FAST;\n#endif", ""),
    ],
)
def test_what_is_not_surely_the_librarys_narrows_nothing(library, before, body):
    assert library(body, before, confirm=False)[0] == [(0, None)]


def test_an_argument_may_be_a_macro_for_several(library):
    assert library("lib_open(BOTH);", "#define BOTH box, 1", confirm=False)[0] == [(0, None)]


def test_an_edge_may_be_a_commit_that_changes_no_header_of_the_profile(library):
    repo = library.repo
    for files in ({"util.h": "int help(void);\n"}, {"README": "a"}, {"util.h": "\n"}, {"README": "b"}):
        library.commits.append(repo.commit(files))
    library.commits.append(repo.commit({"include/more.h": "int lib_more(void);\n"}))
    library.commits.append(repo.commit({"util.h": "int help(void);\n"}))
    spans, result = library("help();", '#include "util.h"')
    assert (spans[-1], result.windows[-1].first.names) == ((15, None), ["help"])


def test_code_that_no_version_takes_has_no_window(library):
    spans, result = library("lib_open(box, 1, 2); box->cover = 1;")
    assert (spans, result.confirmed) == ([], True)
    assert result.nearest.names in (["lib_open"], ["cover"])


@pytest.mark.parametrize(
    ("before", "name", "obstacle"),
    [
        ('#include "driver.h"', "user.c", 'cannot find "driver.h"'),
        ("driver_t x;", "user.c", "unknown type name 'driver_t'"),
        ("#include <vector>", "user.cpp", "cannot find <vector>"),
    ],
)
def test_a_fault_that_is_not_the_librarys_leaves_it_unconfirmed(library, before, name, obstacle):
    spans, result = library("lib_close(box);", before, name=name)
    assert (spans, result.confirmed) == ([(0, 9)], False)
    assert obstacle in result.obstacle


@pytest.mark.parametrize(
    "directive",
    ['#include "{}"', '#define H "{}"\n#include H', '%:include "{}"', '#inc\\\nlude "{}"',
     'int a[] = {{\n#embed "{}"\n}};', '#if !__has_include("{}")\n#error absent\n#endif'],
)  # fmt: skip
def test_a_file_that_was_not_named_is_not_read(library, tmp_path, directive):
    (tmp_path / "other.h").write_text("int other;\n")
    assert not library("", directive.format(tmp_path / "other.h"))[1].confirmed


def test_a_named_folder_brings_its_headers(library, cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.h").write_text('#include "include/lib.h"\nstruct state { lib_box *box; };\n')
    (tmp_path / "mine/a.c").write_text('#include "a.h"\nint f(struct state *s) { return s->box->lid; }\n')
    data = cli("window", tmp_path / "mine", "--repo", library.repo.path, "--format", "json").json()
    (window,) = data["windows"]
    assert (window["until"], window["breaks_on"], data["confirmed"]) == (library.commits[6], ["lid"], True)


def test_the_record_alone_answers_and_says_that_it_is_unconfirmed(cli, tmp_path):
    path = tmp_path / "\x1b[31m.c"
    path.write_text(
        "void f(nir_shader *s, nir_intrinsic_instr *i) { if (s->info.io_lowered) nir_intrinsic_set_type(i, 0); }"
    )
    data, text = cli("window", path, "--format", "json").json(), cli("window", path).out
    (window,) = data["windows"]
    assert [window[key] for key in ("first", "until", "needs", "breaks_on")] == [
        ROWS[0][key] for key in ("first", "until", "needs", "breaks_on")
    ]
    assert (data["confirmed"], "unconfirmed" in text, "\x1b" in text) == (False, True, False)


@pytest.mark.parametrize(
    ("code", "release"),
    [
        ("int x = VARYING_SLOT_POS;", "10.5"),  # then in mtypes.h
        ("void f(nir_shader *s) { nir_lower_blend_options o; }", "20.0"),  # then in a driver
        ("void f(nir_builder *b) { nir_load_deref(b, 0); }", "24.0"),  # its generated macro is undefined
    ],
)
def test_what_mesa_declared_outside_the_model_narrows_nothing(nir, tmp_path, code, release):
    (tmp_path / "a.c").write_text(code)
    assert any(release in window.releases for window in find_windows(nir, [str(tmp_path / "a.c")]).windows)


def test_names_that_never_lived_together_break(cli, tmp_path):
    (tmp_path / "a.c").write_text("nir_def *a;\nnir_ssa_def *b;\nint c = nir_no_such_name;\n")
    result = cli("window", tmp_path / "a.c", "--format", "json")
    assert (result.status, result.json()["windows"], result.json()["unknown"]) == (1, [], ["nir_no_such_name"])


def test_the_listing_as_it_was_saved(cli, shared):
    (window,) = cli("window", shared / "seeds/003_f5020b7fab4babfa.txt", "--format", "json").json()["windows"]
    assert all(window[key] == ROWS[0][key] for key in ("first", "until", "needs", "breaks_on"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: Path(row["path"]).stem)
def test_a_clone_makes_the_edges_exact(cli, mesa_repo, tmp_path, row):
    path = tmp_path / Path(row["path"]).name
    path.write_bytes(subprocess.check_output(["git", "-C", mesa_repo, "show", f"{row['frozen_at']}:{row['path']}"]))
    data = cli("window", path, "--repo", mesa_repo, "--up-to", "e7a7d9ea2e2", "--format", "json").json()
    assert data["confirmed"]
    assert any(
        all(each[key] == row[key] for key in ("first", "until", "needs", "breaks_on")) for each in data["windows"]
    )
