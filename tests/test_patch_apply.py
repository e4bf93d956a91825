"""Names, line ends, placement and blob ids."""

import difflib
import os
import subprocess

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from nir_replay.history.patches import apply_patch, read_patches, relocate
from nir_replay.model.errors import NirReplayError

NAMES = "--- a/x\n+++ b/x\n"
EDIT = "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"
CREATE = "--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+a\n"
RENAME = "diff --git a/x b/y\nsimilarity index 100%\nrename from x\nrename to y\n"
quick = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def read(text):
    (patch,) = read_patches(text.encode(), "input").patches
    return patch


def apply(text, **tree):
    return apply_patch(read(text), tree.get)


def paths_of(patch):
    return [(file.old_path, file.new_path) for file in patch.files]


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("i/src/x.h", "w/src/x.h", "src/x.h"),
        ("a/x.h", "a/x.h", "a/x.h"),
        ("a/old/src/x.h", "b/new/src/x.h", "src/x.h"),
        ("../toy.orig/src/x.h", "./src/x.h", "src/x.h"),
        ("/home/pia/old/src/x.h", "/home/pia/new/src/x.h", "src/x.h"),
        ("/tmp/x.h", "src/x.h", "src/x.h"),
        ("src/x.h~", "src/x.h", "src/x.h"),
        ("src/x.h", "src/x.h.new", "src/x.h"),
        ("old\\src\\x.h", "new\\src\\x.h", "src/x.h"),
        ("src/x.h\t(revision 7)", "src/x.h\t(working copy)", "src/x.h"),
        ("a/x y.h   2024-03-05 09:00:00", "b/x y.h   2024-03-05 10:00:00", "x y.h"),
        (r'"a/\303\266\".h"', r'"b/\303\266\".h"', 'ö".h'),
    ],
)
def test_two_names_are_one_file(old, new, path):
    assert paths_of(read(f"--- {old}\n+++ {new}\n{EDIT}")) == [(path, path)]


@pytest.mark.parametrize("name", ["/etc/x", "a/../../x", "..\\x", "C:/x", r'"\056\056/x"'])
def test_escaping_path_is_refused(name):
    for text in (f"--- {name}\n+++ {name}\n{EDIT}", RENAME.replace("to y", f"to {name}")):
        with pytest.raises(NirReplayError, match="leaves the tree"):
            read(text)


def test_files_made_and_deleted_outside_git():
    epoch = "\t1970-01-01 00:00:00.000000000 +0000"
    patch = read(
        f"--- toy.orig/src/x\n+++ toy/src/x\n{EDIT}"
        "--- /dev/null\n+++ toy/src/quilt\n@@ -0,0 +1 @@\n+a\n"
        f"--- toy.orig/made{epoch}\n+++ toy/made\n@@ -0,0 +1 @@\n+a\n"
        f"--- toy.orig/gone\n+++ toy/gone{epoch}\n@@ -1 +0,0 @@\n-a\n"
    )
    assert paths_of(patch) == [("src/x", "src/x"), (None, "src/quilt"), (None, "made"), ("gone", None)]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["third/toy/src/x", "third/toy/src/other", "BUILD"], ["src/x", "src/other", "BUILD"]),
        (["src/x", "src/driver/x"], ["src/x", "src/driver/x"]),
        (["src/x", "src/build"], ["src/x", "src/build"]),
        (["nowhere/y"], ["nowhere/y"]),
    ],
)
def test_relocate(written, expected):
    patch = read("".join(f"--- a/{path}\n+++ b/{path}\n{EDIT}" for path in written))
    assert paths_of(relocate(patch, {"src/x", "build"}.__contains__)) == [(path, path) for path in expected]


@pytest.mark.parametrize("file_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        NAMES + EDIT,
        (NAMES + EDIT).replace("\n", "\r\n"),
        (NAMES + EDIT).replace("\n", "   \n"),
        NAMES + "@@ -1,3 +1,3 @@\n a\r\n-b\r\n+B\r\n c\r\n",
        "Try:\n\n    " + (NAMES + EDIT).replace("\n", "\n    "),
        NAMES + EDIT + "\n- it builds\n",
        NAMES + "@@ -2 +1,0 @@\n-b\n@@ -2,0 +2 @@\n+B\n",
    ],
)
def test_file_keeps_its_line_ends(text, file_end):
    applied = apply(text, x="a\nb\nc\n".replace("\n", file_end).encode())
    assert applied.files == {"x": "a\nB\nc\n".replace("\n", file_end).encode()}


def test_trimmed_hunk_does_not_swallow_the_signature():
    applied = apply(NAMES + "@@ -1,3 +1,3 @@\n a\n-b\n+B\n-- \n2.39.5\n", x=b"a\nb\n\n")
    assert applied.files == {"x": b"a\nB\n\n"}


def test_displaced_hunk_takes_the_nearest_match():
    applied = apply(NAMES + EDIT.replace("1,3", "4,3"), x=b"a\nb\nc\n.\na\nb\nc\n")
    assert applied.files == {"x": b"a\nb\nc\n.\na\nB\nc\n"}
    assert applied.notes == ("hunk 1 of x applies at line 5 (offset +1 lines, the nearest of 2 matches)",)


@pytest.mark.parametrize(
    ("text", "tree", "cause"),
    [
        (NAMES + EDIT, {"x": b"a\nB\nc\n"}, "already applied"),
        (NAMES + "@@ -1 +1,2 @@\n a\n+b\n", {"x": b"a\nb\n"}, "already applied"),
        (CREATE, {"x": b"a\n"}, "already applied"),
        (RENAME, {"y": b"a\n"}, "already applied"),
        (CREATE, {"x": b"other\n"}, "creates x, which exists"),
        (NAMES + EDIT, {}, "which the base lacks"),
        (NAMES + EDIT, {"x": b"\ta\nb\nc\n"}, "tabs or spaces"),
        (NAMES + EDIT.removesuffix(" c\n"), {"x": b"a\nb\nc\n"}, "truncated hunk"),
        (NAMES + EDIT.replace(" c", "\xa0c").replace(" a", "\xa0a"), {}, "no-break spaces"),
        (NAMES + EDIT.replace("+B\n", "+B\n+C\n+D\n"), {}, "correct the counts"),
        (NAMES + EDIT + "Prose.\n" + EDIT, {}, "follows no file header"),
        ((NAMES + EDIT).replace("\n", "\r"), {}, "bare carriage returns"),
        ("2c2\n< b\n---\n> B\n", {}, "default format"),
        (RENAME.replace("100%", "90%"), {"x": b"a\n"}, "has no hunk"),
        ("--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", {"x": b"a\nb\n"}, "more than the patch deletes"),
        (f"diff --git a/x b/x\nindex 1111..2222\n{NAMES}@@ -1,0 +2 @@\n+b\n", {"x": b"a\n"}, "no context"),
    ],
)
def test_refusal(text, tree, cause):
    with pytest.raises(NirReplayError, match=cause):
        apply(text, **tree)


def test_binary_file_without_content_is_unknown():
    applied = apply("diff --git a/x b/x\nindex 1111..2222 100644\nBinary files a/x and b/x differ\n", x=b"a")
    assert (applied.files, applied.unknown) == ({}, ("x",))


@pytest.fixture(params=["sha1", "sha256"])
def git_diff(request, tmp_path):
    """Git's own diff between two trees; a str stands for a symbolic link."""

    def git(*arguments):
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.check_output(["git", *arguments], cwd=tmp_path, env=environment).decode()

    def write_tree(files):
        git("rm", "-rfq", "--ignore-unmatch", ".")
        for name, content in files.items():
            path = tmp_path / name
            path.symlink_to(content) if isinstance(content, str) else path.write_bytes(content)
        git("add", ".")
        return git("write-tree").strip()

    git("init", "-q", f"--object-format={request.param}")
    return lambda old, new, *options: git("diff", *options, write_tree(old), write_tree(new))


def test_blob_ids(git_diff):
    text = git_diff({"x": b"a\nb\n"}, {"x": b"a\nb\nsecond\n"}, "--full-index")
    assert apply(text.rstrip(), x=b"a\nb\n").notes == ()
    assert apply(text, x=b"a\r\nb\r\n").notes == ()
    assert "edited by hand" in apply(text.replace("second", "other"), x=b"a\nb\n").notes[0]
    assert "not the version" in apply(text, x=b"first\na\nb\n").notes[0]
    with pytest.raises(NirReplayError, match="truncated"):
        apply(text.removesuffix("ond\n"), x=b"a\nb\n")
    with pytest.raises(NirReplayError, match="already applied"):
        apply(text, x=b"a\nb\nsecond\n")


@pytest.mark.parametrize("option", ["--no-prefix", "-U0", "--color=always", "--src-prefix=before/"])
def test_awkward_files_from_git(git_diff, option):
    old = {"to crlf": b"a\nb\n", "mixed": b"a\r\nb\nc", "link": b"file\n", "m o v e": b"1\n2\n", "gone": b""}
    new = {"to crlf": b"a\r\nb\r\n", "mixed": b"a\r\nB\nc\n", "link": "mixed", "ö b": b"1\n2\n"}
    new["blob"] = bytes(range(256))
    patch = read(git_diff(old, new, "--binary", option))
    assert apply_patch(patch, old.get).files == new | {"link": b"mixed", "m o v e": None, "gone": None}
    assert [file.path for file in patch.files if file.is_symlink] == ["link"]


# Lines that look like parts of a diff or of a mail.
AWKWARD = [
    "",
    "a",
    " a",
    "-",
    "- ",
    "--",
    "-- a/x",
    "++ b/x",
    "@@ -1 +1 @@",
    "\\ x",
    "From x 10:00",
    "\f",
    "é",
]
contents = st.lists(st.sampled_from(AWKWARD).map(lambda line: line + "\n"), max_size=12)


@quick
@given(contents, contents, st.integers(1, 4), st.sampled_from(["", "Subject: [PATCH] x\n\n---\n"]), st.booleans())
def test_difflib_round_trip(old, new, context, preamble, is_crlf):
    assume(old != new)
    text = preamble + "".join(difflib.unified_diff(old, new, "a/x", "b/x", n=context))
    applied = apply(text.replace("\n", "\r\n") if is_crlf else text, x="".join(old).encode())
    assert (applied.files, applied.notes) == ({"x": "".join(new).encode()}, ())


@quick
@given(st.sets(st.integers(1, 38), min_size=1), st.integers(0, 50))
def test_hunks_follow_their_context(changed, shift):
    old = [f"line {number}\n" for number in range(40)]
    new = [f"changed {line}" if number in changed else line for number, line in enumerate(old)]
    text = "".join(difflib.unified_diff(old, new, "a/x", "b/x", n=1))
    applied = apply(text, x=("above\n" * shift + "".join(old)).encode())
    assert applied.files == {"x": ("above\n" * shift + "".join(new)).encode()}
    assert bool(applied.notes) == bool(shift)
