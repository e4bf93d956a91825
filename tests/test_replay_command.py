"""`nir-replay replay`, as a user runs it."""

from pathlib import Path

import pytest

from nir_replay.api.replay import replay
from nir_replay.replay.rules import RULES

WORD = "typedef struct {{ unsigned shelf:20; {} unsigned _pad:{}; }} toy_word;\n"


@pytest.fixture
def toy(repo):
    """A repository whose word overflows at the second commit, and is mended at the fourth."""
    versions = [WORD.format("", 12), WORD.format("unsigned lit:1;", 12), None, WORD.format("unsigned lit:1;", 11)]
    commits = [repo.commit({"include/toy.h": text} if text else {"README": "text"}) for text in versions]
    return repo, commits


def test_the_summary_fits_a_screen_and_says_where_it_ends(cli):
    result = cli("replay")
    lines = result.out.splitlines()
    assert result.status == 0
    assert len(lines) <= 48
    assert max(map(len, lines)) <= 120
    assert "latest (e7a7d9ea2e2, 2025-05-14)" in lines[0]
    assert any("f629fbd7780  2d221c64e78  nir_variable_data.mode" in line for line in lines)
    assert "from 6a353479a75 until b8cbad624b8" in result.out
    assert "nir_io_semantics 0" in result.out
    assert all(rule.id in result.out for rule in RULES)


def test_a_range_has_what_stood_in_it_with_its_true_origin(cli):
    data = cli("replay", "f629fbd7780^..f629fbd7780", "--format", "json").json()
    errors = {(each["subject"], each["introduced"][:11]) for each in data["findings"] if each["severity"] == "error"}
    assert data["steps"] == 1
    assert {("nir_variable_data.mode", "f629fbd7780"), ("shader_info.fs.depth_layout", "84a1a2578da")} <= errors
    assert ("nir_variable_data.mode", "96e6ef80d93") not in errors
    assert data["undecided"] == []


def test_headroom_counts_pad_bits_slots_and_opcodes(nir):
    rooms = {each.subject: each for each in replay(nir, "bc8a5c07522").headroom}
    state = nir.snapshot("bc8a5c07522")
    assert rooms["nir_io_semantics"].left == 7
    assert rooms["NIR_INTRINSIC_MAX_CONST_INDEX"].capacity == 5
    assert (rooms["packed_instr.alu.op"].used, rooms["packed_instr.alu.op"].capacity) == (len(state.opcodes), 512)


def test_a_version_that_ends_undecided_is_no_pass(cli):
    result = cli("replay", "6a353479a75")
    assert result.status == 3
    assert "since 6a353479a75" in result.out


def test_a_users_repository_needs_only_its_headers(cli, toy):
    repo, commits = toy
    result = cli("replay", "--repo", repo.path, "--format", "json")
    (finding,) = result.json()["findings"]
    assert (result.status, result.json()["steps"]) == (0, 3)
    assert (finding["severity"], finding["introduced"], finding["fixed"]) == ("error", commits[1], commits[3])
    assert "33 bits, not 32" in cli("replay", "--repo", repo.path).out


def test_a_range_of_a_users_repository_does_not_guess_what_came_before(cli, toy):
    repo, commits = toy
    data = cli("replay", "--repo", repo.path, f"{commits[2]}..HEAD", "--format", "json").json()
    assert data["steps"] == 1
    assert [(each["introduced"], each["fixed"]) for each in data["findings"]] == [(None, commits[3])]


def test_a_misspelt_binding_is_reported(cli, toy):
    repo, _ = toy
    repo.write({"nir-replay.toml": 'headers = ["include/*.h"]\n[field_enums]\n"toy_word.shelv" = "shelf"\n'})
    assert "binding-matches-nothing: toy_word.shelv, in field_enums" in cli("replay", "--repo", repo.path).out


def test_a_single_header_is_checked_with_the_general_rules(cli, tmp_path):
    header = tmp_path / "cart.h"
    header.write_text("enum gear { IDLE, LOW, HIGH }; struct cart { enum gear current:2; };")
    result = cli("replay", header)
    assert result.status == 0
    assert "error: msvc-signed-enum-bitfield: cart.current:2" in result.out
    assert "error:" not in cli("replay", header, "--target", "x86_64-linux-gnu").out


def test_all_lists_warnings_and_notes(cli):
    assert "warning: padding-in-serialized-struct: nir_state_slot.swizzle" in cli("replay", "19.0", "--all").out


def test_a_repository_without_the_headers_is_refused(cli, make_repo):
    other = make_repo("other")
    other.commit({"README": "text"})
    result = cli("replay", "--repo", other.path)
    assert (result.status, result.out) == (2, "")
    assert "pass --profile" in result.err


def test_the_example_profile_in_the_docs_loads(cli, repo):
    page = (Path(__file__).parent.parent / "docs" / "checks.md").read_text(encoding="utf-8")
    example = page.split("```toml\n")[1].partition("```")[0]
    header = "struct descriptor { unsigned format:1; };\nenum pixel_format { R8, R16, R32 };\n"
    repo.commit({"nir-replay.toml": example, "include/a.h": header})
    findings = cli("replay", "--repo", repo.path, "--format", "json").json()["findings"]
    errors = {each["rule"] for each in findings if each["severity"] == "error"}
    assert errors == {"field-too-narrow", "packed-word-size", "packed-word-not-filled"}
