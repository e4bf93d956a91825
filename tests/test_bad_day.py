"""Untrusted trees and profiles, a failing clang, limits, and awkward terminals."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from nir_replay.history import isolation, tree
from nir_replay.history.c import libclang
from nir_replay.history.profiles import nir_profile, parse_profile
from nir_replay.model import NirReplayError
from nir_replay.reports import text

PROGRAM = [sys.executable, "-c", "from nir_replay.commands.main import main; raise SystemExit(main())"]
forks = pytest.mark.skipif(sys.platform != "linux", reason="needs workers that inherit the test's changes")


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside.h").write_text("#define SIZE 77\nstruct outside_secret { int x; };\n")
    return tmp_path / "outside.h"


@pytest.mark.parametrize(
    "line",
    [
        '#include "{path}"',
        '#include "../../outside.h"',
        '#define NAME "{path}"\n#include NAME',
        '%:include "{path}"',
        '/**/ #inc\\\nlude "{path}"',
        'int a; #include "{path}"\n;',
        'char a[] = {{\n#embed "{path}"\n}};',
        '#include "link.h"',
        '#include "folder/outside.h"',
        '#if __has_include("{path}")\n#define SIZE 77\n#endif',
        '#define HAS(x) __has_include(x)\n#if HAS("{path}")\n#define SIZE 77\n#endif',
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_nothing_outside_the_tree_is_reached(cli, repo, outside, line, committed):
    repo.commit({"include/a.h": "int a;\n"})
    (repo.path / "include" / "link.h").symlink_to(outside)
    (repo.path / "include" / "folder").symlink_to(outside.parent)
    repo.write({"include/a.h": line.format(path=outside) + "\nstruct s { char c[SIZE]; };\n"})
    arguments = [repo.commit({})] if committed else []
    result = cli("check", *arguments, "--repo", repo.path, "--format", "json")
    assert result.status == 3
    assert "outside_secret" not in result.out
    assert "of 77 bytes" not in result.out


def test_a_link_within_the_tree_is_followed(cli, repo):
    repo.write({"real/t.h": "typedef short t;\n", "include/a.h": '#include "t.inc"\nstruct s { t m; };\n'})
    (repo.path / "include" / "t.inc").symlink_to("../real/t.h")
    repo.commit({})
    for version in ("HEAD", repo.path):
        assert "2 bytes" in cli("show", version, "s", "--repo", repo.path).out


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_verify_gives_a_compiler_no_way_out_either(cli, tmp_path, outside):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.h").write_text(f'#ifndef __clang__\n#include "{outside}"\n#endif\nstruct s {{ int a; }};\n')
    result = cli("verify", tmp_path / "in" / "a.h", "--cc", "gcc")
    assert (result.status, "outside the tree" in result.err) == (2, True)


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_verify_fails_where_the_compiler_differs(cli, tmp_path):
    (tmp_path / "a.h").write_text("struct s {\n#ifndef __clang__\nint a:3;\n#endif\nint b:2; };\n")
    result = cli("verify", tmp_path / "a.h", "--cc", "gcc")
    assert (result.status, "bit offset of s.b: we say 0, it says 3" in result.out) == (1, True)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('include_dirs = ["/usr/include"]', "inside the tree"),
        ('headers = ["a/../../*.h"]', "inside the tree"),
        ('defines = ["X -fplugin=x.so"]', "no definition"),
        ('targets = ["-fplugin=x.so"]', "no target triple"),
        ('clang_args = ["-fplugin=x.so"]', "unknown key `clang_args`"),
        ('heders = ["a.h"]', "did you mean headers"),
        ('[[waivers]]\nrule = "a"\nsubject = "b"\nreason = "c"\nexpire = 2030-01-01', "unknown field `expire`"),
        ('[[waivers]]\nrule = "a"\nsubject = "b"', "reason"),
        ('[[invariants]]\nexpression = "1); int x = (1"', "expression"),
        ('headers = "a.h"', "Expected `array`"),
        ("headers = [", "p.toml"),
        ("#" * (2 << 20), "over the limit"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_profile_is_refused_with_its_cause(line, said):
    with pytest.raises(NirReplayError, match=said):
        parse_profile(line.encode(), "p.toml")


def test_a_profile_extends_nirs_unless_it_has_its_own_headers():
    extended = parse_profile(b'\xef\xbb\xbfdefines = ["MINE=1"]\r\n', "p.toml").reading
    assert (extended.headers, extended.defines) == (
        nir_profile().reading.headers,
        (*nir_profile().reading.defines, "MINE=1"),
    )
    assert parse_profile(b'headers = ["a.h"]', "p.toml").reading.defines == ()


@forks
@pytest.mark.parametrize("failure", [lambda *_: os.abort(), lambda *_: time.sleep(30), lambda *_: 2])
def test_a_crash_or_a_hang_in_clang_is_no_verdict(cli, repo, monkeypatch, failure):
    repo.commit({"include/a.h": "int a;\n"})
    monkeypatch.setattr(isolation, "MAX_PARSE_SECONDS", 0.3)
    monkeypatch.setattr(libclang, "_parse", failure)
    result = cli("check", "--repo", repo.path)
    assert (result.status, result.out, "clang crashed" in result.err) == (2, "", True)


def test_nesting_past_the_limit_is_no_pass(cli, tmp_path):
    (tmp_path / "a.h").write_text("struct s { " + "struct { " * 300 + "int x; " + "} m; " * 300 + "};\n")
    assert cli("show", tmp_path / "a.h", "s").status == 3


@pytest.mark.parametrize(
    ("limit", "said"), [("MAX_FILE_BYTES", "the limit for one file"), ("MAX_FILES", "over 1 files")]
)
def test_a_tree_past_a_limit_is_refused(cli, repo, monkeypatch, limit, said):
    repo.write({"include/a.h": "int a;\n"})
    monkeypatch.setattr(tree, limit, 1)
    result = cli("show", repo.path, "a", "--profile", repo.path / "nir-replay.toml")
    assert (result.status, said in result.err) == (2, True)


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "show", "latest", "nir_op"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_locale_that_is_not_utf8_is_respected(tmp_path):
    (tmp_path / "a.h").write_text("struct s { int größe; };\n", encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*PROGRAM, "show", tmp_path / "a.h", "s"], capture_output=True, env=environment)
    assert (done.returncode, rb"gr\xf6\xdfe" in done.stdout) == (0, True)


def test_colour_is_for_terminals_that_want_it(monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert text.paint("x", "red") == "\x1b[31mx\x1b[0m"
    monkeypatch.setenv("NO_COLOR", "1")
    assert text.paint("x", "red") == "x"


@pytest.mark.parametrize(
    "arguments", [("show", "latest", "nir_io_semantics"), ("log", "nir_io_semantics"), ("replay",)]
)
def test_a_narrow_terminal_is_respected(cli, monkeypatch, arguments):
    monkeypatch.setenv("COLUMNS", "60")
    assert max(map(len, cli(*arguments).out.splitlines())) <= 60
