"""Patches to NIR itself, replayed onto the recorded history."""

import difflib
import importlib.util
import random
import re
from pathlib import Path

import pytest

from nir_replay.history.git import Repository
from nir_replay.history.offline import Draft, find_base
from nir_replay.history.offline.store import is_ours, recorded_outlines
from nir_replay.history.patches import FilePatch, Patch, read_patches
from nir_replay.history.profiles import DATA, nir_profile
from nir_replay.history.reader import Reader
from nir_replay.history.recorded import recorded_ledger
from nir_replay.history.tree import MemoryTree
from nir_replay.model import History
from nir_replay.model.reading import DEFAULT_TARGETS

HEADER = "src/compiler/nir/nir.h"
READING = nir_profile().reading


@pytest.fixture(scope="module")
def history():
    return History(recorded_ledger())


def position_of(history, commit):
    return next(at for each, at in history.positions.items() if each.startswith(commit))


def replayed(history, text):
    (patch,) = read_patches(text, "seed").patches
    outcome = Draft(history.snapshot(find_base(patch, history)), READING).apply(patch)
    assert outcome.undecided == ()
    return outcome.snapshot


def test_every_recorded_header_has_an_outline(history):
    paths = [path for path in history.names("file") if is_ours(path, READING)]
    assert HEADER in paths
    for path in paths:
        for life in history.lives(path, "file")[::40]:
            assert recorded_outlines().get(life.entity.blob), life
    assert sum(file.stat().st_size for file in DATA.iterdir()) < 5_000_000


def test_the_base_is_the_version_before_the_commit(history):
    def naming(blob):
        return Patch("", "", "", "", (FilePatch("README", "README", "1234567"), FilePatch(HEADER, HEADER, blob)))

    assert find_base(naming("054edf5"), history) == position_of(history, "bc8a5c07522") - 1
    assert find_base(naming("fffffffffff"), history) is None
    assert find_base(naming(""), history) is None


def test_a_typed_patch_is_laid_out_on_each_target(history):
    text = f"--- a/{HEADER}\n+++ b/{HEADER}\n@@ -1788 +1788,2 @@\n"
    text += "-   unsigned _pad:8;\n+   bool b:1;\n+   unsigned _pad:7;\n"
    base = history.snapshot(position_of(history, "bc8a5c07522") - 1)
    outcome = Draft(base, READING).apply(read_patches(text.encode(), "typed").patches[0])
    layouts = outcome.snapshot.records["nir_io_semantics"].layouts
    assert [layouts[target].size for target in DEFAULT_TARGETS] == [4, 4, 4, 4, 12]
    assert outcome.places["nir_io_semantics._pad"] == (HEADER, 1789)


@pytest.mark.parametrize(("seed", "commit"), [("000", "bc8a5c07522"), ("001", "97ac3eba58a"), ("002", "56251f924de")])
def test_saved_pages_give_their_commits_version(history, shared, seed, commit):
    snapshot = replayed(history, next((shared / "seeds").glob(seed + "*")).read_bytes())
    edits = snapshot.edits_to(history.snapshot(position_of(history, commit)))
    assert {edit.key[0] for edit in edits} == {"file"}


def test_an_edited_page_gets_its_own_result(history, shared):
    text = next((shared / "seeds").glob("000*")).read_bytes().replace(b"_pad:7", b"_pad:8")
    assert {layout.size for layout in replayed(history, text).records["nir_io_semantics"].layouts.values()} == {8}


def test_a_sample_of_upstream_is_decided_as_recorded(history, mesa_repo):
    spec = importlib.util.spec_from_file_location("offline", Path(__file__).parent.parent / "benchmarks" / "offline.py")
    benchmark = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(benchmark)
    positions = sorted(random.Random(1).sample(benchmark.positions_touching(history, "nir.h"), 15))
    results = benchmark.replay(Repository(Path(mesa_repo)), positions)
    assert [result for result in results if result.differences] == []
    assert sum(not result.undecided for result in results) >= 12


MUTATIONS = [
    (r"(\w) ?: ?(\d+);", lambda found, chance: f"{found[1]}:{chance.randint(1, 8)};"),
    (
        r"^   +(unsigned|bool|uint\d+_t|int) (?=\w+[;:\[])",
        lambda _, chance: chance.choice(["bool ", "uint64_t ", "char "]),
    ),
    (r"^(#define \w+ +)\d+$", lambda found, chance: f"{found[1]}{chance.randint(1, 40)}"),
    (r"^(   \w+),$", lambda found, chance: chance.choice([f"{found[1]} = 300,", f"{found[1]}, {found[1]}_too,", ""])),
    (r"<< ?\d+", lambda _, chance: f"<< {chance.randint(0, 30)}"),
    (r"^(   \w[^\n()=]*;\n)(   \w[^\n()=]*;\n)", lambda found, _: found[2] + found[1]),
    (r"^\S[^\n]*\n", lambda *_: ""),
]


def mutants(history, repository, position, count, chance):
    """For random edits to a real version: the patch, the result with no clone, and that of reading the real tree."""
    base, reader = history.snapshot(position), Reader(READING)
    tree = repository.tree(history.entries[position].commit, READING.folders)
    paths = [path for path in base.files if re.search(r"/(nir|shader_\w+|nir_serialize|nir_defines)\.[ch]", path)]
    for _ in range(count):
        path, (pattern, mutate) = chance.choice(paths), chance.choice(MUTATIONS)
        old = tree.read(path).decode()
        for found in chance.sample(matches := list(re.finditer(pattern, old, re.MULTILINE)), min(len(matches), 1)):
            new = old[: found.start()] + mutate(found, chance) + old[found.end() :]
            text = "".join(difflib.unified_diff(old.splitlines(True), new.splitlines(True), f"a/{path}", f"b/{path}"))
            if text:
                reader.read(MemoryTree({path: new.encode()}, tree))
                yield (
                    text,
                    Draft(base, READING).apply(read_patches(text.encode(), "mutant").patches[0]),
                    reader.snapshot,
                )


def test_edits_by_hand_give_what_the_real_tree_gives(history, mesa_repo):
    results = list(mutants(history, Repository(Path(mesa_repo)), 3000, 15, random.Random(2)))
    decided = [(text, outcome, real) for text, outcome, real in results if not outcome.undecided]
    for text, outcome, real in decided:
        assert {edit.key[0] for edit in outcome.snapshot.edits_to(real)} <= {"file"}, text
    assert len(decided) > len(results) / 2
