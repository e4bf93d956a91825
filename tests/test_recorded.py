"""The recorded history against a compiler's numbers, and against a clone."""

import json
import random
from pathlib import Path

import pytest

from nir_replay.api import Project
from nir_replay.api.verify import verify
from nir_replay.history.catalog import release_branched
from nir_replay.history.indexing import read_snapshot
from nir_replay.history.isolation import isolated
from nir_replay.history.profiles import DATA
from nir_replay.history.recorded import recorded_catalog
from nir_replay.model import Snapshot

# From clang 14 with glibc's headers.
LAYOUTS = json.loads((Path(__file__).parent / "data" / "layouts.json").read_text())
TIP = "e7a7d9ea2e2e48171fad131a7bfa7576e02ea4e0"


@pytest.mark.parametrize("truth", LAYOUTS, ids=lambda truth: truth["commit"][:11])
def test_layouts_are_a_compilers(cli, nir, truth):
    names = truth["records"]["x86_64-linux-gnu"]
    shown = {each["name"]: each for each in cli("show", truth["commit"], *names, "--format", "json").json()["entities"]}
    for target, records in truth["records"].items():
        for name, expected in records.items():
            layout = shown[name]["targets"][target]
            places = {
                m["name"]: [m["bit_offset"], m["bit_width"]][: 1 + bool(m["bit_width"])] for m in layout["members"]
            }
            members = {member: places[member] for member in expected["members"]}
            assert {"size": layout["size"], "align": layout["align"], "members": members} == expected, (target, name)
    snapshot = nir.snapshot(truth["commit"])
    assert len(snapshot.opcodes) == truth["opcodes"]
    assert "intrinsics" not in truth or len(snapshot.intrinsics) == truth["intrinsics"]


def test_applying_every_step_gives_the_last_version(nir):
    state = Snapshot()
    for step in nir.recorded.steps():
        state = step.apply(state)
    assert nir.recorded.entries[0].commit.startswith("30c4678f648")
    assert state == nir.snapshot(TIP)


def test_only_what_upstream_cannot_compile_is_undecided(nir):
    history = nir.recorded
    lives = [life for name in history.names("unread") for life in history.lives(name, "unread")]
    spans = [(history.entries[born].commit[:11], history.entries[died].commit[:11]) for born, died, _ in lives]
    assert spans == [("6a353479a75", "b8cbad624b8")]


@pytest.mark.parametrize("commit", ["a39a8fbbaa1", "777d336b1ff", "91872c9c515"])
def test_moves_and_reformats_change_nothing(nir, commit):
    assert nir.span(commit + "^", commit).net.changes == ()


@pytest.mark.parametrize(
    ("text", "commit"),
    [
        ("23.1", "45826e42c53"),
        ("24.0", "2fab92ed9ad"),
        ("latest", TIP),
        ("BC8A5C0^", "5a88db682e0"),
        ("2030-01-01", TIP),
    ],
)
def test_versions_resolve_with_no_clone(nir, text, commit):
    assert nir.version(text).commit.startswith(commit)


@pytest.mark.parametrize(
    ("before", "after", "release"),
    [("24.0", "24.1", "24.0"), ("20.3", "21.0", "20.3"), ("21.4", "22.0", None), ("17.4", "18.1", "18.0")],
)
def test_a_renumbered_release_has_the_name_that_it_shipped_with(before, after, release):
    assert release_branched(f"{before}.0-devel\n", f"{after}.0-devel\n") == release


def test_the_data_stays_within_five_megabytes():
    assert sum(file.stat().st_size for file in DATA.iterdir()) <= 5_000_000


def test_replaying_equals_reading_afresh(mesa_repo):
    project, catalog = Project(mesa_repo), recorded_catalog()
    for place in random.Random(2).sample(range(len(catalog)), 200):
        version = project.version(catalog.commit(place))
        afresh = isolated(read_snapshot, project.reading, version.tree)
        assert version.snapshot.edits_to(afresh) == (), version.title


def test_the_record_is_made_anew_byte_for_byte(cli, mesa_repo, tmp_path):
    assert cli("index", "--repo", mesa_repo, "--fresh", "--record", tmp_path / "data", TIP).status == 0
    made = {file.name: file.read_bytes() for file in (tmp_path / "data").iterdir()}
    assert "nir.history" in made
    assert [name for name, content in made.items() if content != (DATA / name).read_bytes()] == []


def test_a_compiler_confirms_every_release(mesa_repo):
    project = Project(mesa_repo)
    for release in recorded_catalog().releases:
        verified = verify(project, release)
        assert (verified.undecided, [d for proof in verified.proofs for d in proof.differences]) == ((), []), release
