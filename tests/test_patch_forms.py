"""Every saved form of one change gives its right result, and every bad one its cause."""

import os
import subprocess
from pathlib import Path

import pytest

from nir_replay.history.patches import apply_patch, read_patch_inputs
from nir_replay.model.errors import NirReplayError

FORMS = Path(__file__).parent / "data" / "patch-forms"
SEEDS = Path(__file__).parents[2] / "shared" / "seeds"
TOY = "include/toy.h"
BASE = (FORMS / "base" / TOY).read_bytes()
EXPECTED = (FORMS / "expected" / TOY).read_bytes()

# By form number: the tree afterwards, where it is more than the changed header.
TREES = {
    26: {"include/toy_word.h": EXPECTED},
    27: {TOY: EXPECTED, "include/toy_old.h": BASE},
    28: {TOY: EXPECTED, "art/icon.bin": bytes(range(48))},
    30: {TOY: EXPECTED, "docs/.keep": b""},
    31: {TOY: EXPECTED, "docs/größe notes.txt": b"One bit less padding.\n"},
    32: {TOY: EXPECTED, "docs/note.txt": b"One bit less padding."},
    34: {TOY: EXPECTED, "docs/page.txt": b"first\fpage\nleft\rright\n"},
}
STEPS = {35: 2, 36: 2, 37: 3, 38: 3, 39: 3, 40: 3, 41: 3, 45: 2}
NOTES = {
    22: ["a blank line was restored"],
    24: ["may span several commits"],
    25: ["offset -26"],
    29: ["art/icon.bin is binary, and the patch has no content"],
    37: ["cover letter"],
    38: ["cover letter"],
    39: ["cover letter"],
    40: ["a reply", "add a flipped bit): v2 replaces it", "cover letter"],
    41: ["last to first"],
    43: ["within the commit message"],
}
CAUSES = {
    "combined-merge": "combined diff.*first parent",
    "context-diff": "not a unified diff but a context diff",
    "context-nowhere": "hunk 1 of include/toy.h matches nowhere",
    "empty": "empty file",
    "html-page": "HTML page; save the raw patch",
    "hunk-longer-than-header": "diff lines outside any hunk",
    "no-diff": "no diff found;",
    "numbered-listing": "source listing, not a patch.*nir-replay window",
    "path-escape": "leaves the tree",
    "series-missing-part": "patch 2/3 is missing",
    "truncated-after-header": "truncated: .* has no hunk",
    "truncated-between-files": "truncated: fewer files than the diffstat",
    "truncated-hunk": "truncated hunk",
    "truncated-mid-line": "truncated: .* blob id",
    "word-diff": "not a unified diff but a word diff",
}
needs_seeds = pytest.mark.skipif(not SEEDS.is_dir(), reason="../shared/seeds, which is Mesa's text, is absent")


def replay(path):
    series = read_patch_inputs([str(path)])
    tree, notes = {TOY: BASE}, [*series.notes]
    for patch in series.patches:
        applied = apply_patch(patch, tree.get)
        tree |= applied.files
        notes += patch.notes + applied.notes
    return len(series.patches), {path: data for path, data in tree.items() if data is not None}, notes


@pytest.mark.parametrize("path", sorted(FORMS.glob("*.patch")), ids=lambda path: path.stem)
def test_form_gives_the_change(path):
    number = int(path.name[:2])
    steps, tree, notes = replay(path)
    assert (steps, tree) == (STEPS.get(number, 1), TREES.get(number, {TOY: EXPECTED}))
    for expected, note in zip(NOTES.get(number, []), notes, strict=True):
        assert expected in note


@pytest.mark.parametrize("path", sorted(FORMS.glob("bad/*.patch")), ids=lambda path: path.stem)
def test_bad_form_is_refused_with_its_cause(path):
    with pytest.raises(NirReplayError, match=rf"\.patch(#\d)?: .*{CAUSES[path.stem]}"):
        replay(path)


@pytest.mark.parametrize(
    ("number", "author"),
    [("02", "Pia Plume"), ("04", "Pia Plume"), ("06", "Pia Plume"), ("09", "Zoé Müllerin")]
    + [(number, "Pia Plume") for number in ("11", "18", "22", "23")],
)
def test_title_author_and_commit(number, author):
    (patch,) = read_patch_inputs([str(*FORMS.glob(f"{number}-*"))]).patches
    assert (patch.title, patch.author, patch.commit) == (
        "toy: add a mirrored bit to toy_word",
        author,
        "d57a5bb031ce47ca3e8d0229a23a431fd3d73874",
    )


def test_hunk_and_blob_ids_are_as_written():
    (file,) = read_patch_inputs([str(FORMS / "06-crlf.patch")]).patches[0].files
    (hunk,) = file.hunks
    assert (file.old_path, file.new_path, file.old_blob, file.new_blob) == (TOY, TOY, "abb7fdd", "4a73837")
    assert (hunk.number, hunk.old_start, hunk.new_start, hunk.section) == (1, 14, 14, "typedef struct {")
    assert hunk.lines[3:5] == (("-", "   unsigned _pad:12;"), ("+", "   unsigned mirrored:1;"))


@needs_seeds
@pytest.mark.parametrize(
    ("seed", "names"),
    [
        ("000", ["nir.h", "nir_lower_io.c", "nir_print.c"]),
        ("001", ["glsl_to_nir.cpp", "nir.h"]),
        ("002", ["meson.build", "nir.h", "nir_lower_sysvals_to_varyings.c"]),
        ("004", ["nir.h"]),
    ],
)
def test_seed_reads_as_saved(seed, names):
    (patch,) = read_patch_inputs([str(*SEEDS.glob(f"{seed}_*"))]).patches
    assert [Path(file.path).name for file in patch.files] == names
    assert patch.title.startswith("nir: ")


@needs_seeds
def test_seed_listing_is_not_a_patch():
    with pytest.raises(NirReplayError, match=r"003_.*not a patch.*nir-replay window"):
        read_patch_inputs([str(path) for path in sorted(SEEDS.glob("*.txt"))])


def mesa_blob(blob_id):
    command = ["git", "-C", os.environ["MESA_REPO"], "cat-file", "blob", blob_id]
    return subprocess.run(command, check=True, capture_output=True).stdout


@needs_seeds
@pytest.mark.skipif("MESA_REPO" not in os.environ, reason="MESA_REPO does not name a Mesa clone")
@pytest.mark.parametrize("seed", ["000", "001", "002", "004"])
def test_seed_gives_upstreams_blobs(seed):
    (patch,) = read_patch_inputs([str(*SEEDS.glob(f"{seed}_*"))]).patches
    base = {file.old_path: mesa_blob(file.old_blob) for file in patch.files if file.old_path}
    applied = apply_patch(patch, base.get)
    assert applied.files == {file.path: mesa_blob(file.new_blob) for file in patch.files}
    assert applied.notes == ()
