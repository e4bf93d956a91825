"""`decode`, against the words that real NIR's setter made."""

import json
from pathlib import Path

import pytest

from nir_replay.api.decode import convert, decode

ALL_CASES = json.loads((Path(__file__).parent / "data/passes.json").read_text())["cases"]
CASES = [case for case in ALL_CASES if case["pass"] == "io_semantics_pack"]
PER_VIEW = "bc8a5c07522"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_words_and_fields_equal_those_of_real_nir(nir, case):
    assert decode(nir, case["commit"], case["input"]["fields"]).words == (case["output"]["word"],)
    assert decode(nir, case["commit"], [case["output"]["word"]]).fields == case["output"]["decoded"]


def test_per_view_moves_up_a_bit(cli):
    result = cli("decode", PER_VIEW, 1 << 24, "--to", "latest", "--format", "json")
    data = result.json()
    assert (result.status, data["fields"]["per_view"], data["words"], data["lost"]) == (0, 1, [1 << 25], [])


def test_a_set_field_with_no_place_is_named(cli):
    result = cli("decode", PER_VIEW, "per_view=1", "num_slots=1", "--to", f"{PER_VIEW}^", "--format", "json")
    assert (result.status, result.json()["words"], result.json()["lost"]) == (1, [1 << 7], ["per_view"])


@pytest.mark.parametrize(
    "items",
    [["160"], ["0xA0"], ["0x000000a0u,"], ["location=0x20", "num_slots=true"],
     ["location=VARYING_SLOT_VAR0,num_slots=1"], ["{ .location = 32, .num_slots = 1 }"]],
)  # fmt: skip
def test_values_are_read_as_people_type_them(cli, items):
    assert cli("decode", PER_VIEW, *items, "--format", "json").json()["words"] == [160]


def test_a_negative_int_is_its_bits(cli):
    assert cli("decode", "latest", "-1", "--format", "json").json()["words"] == [0xFFFFFFFF]


def test_a_location_has_a_name_for_each_reading(cli):
    assert "VARYING_SLOT_POS or VERT_ATTRIB_POS or FRAG_RESULT_DEPTH" in cli("decode", "24.0", 0).out


def test_a_location_follows_its_name_only_if_that_is_known(nir):
    by_number = convert(nir, "20.3", "24.0", [6])
    by_name = convert(nir, "20.3", "24.0", {"location": "VERT_ATTRIB_EDGEFLAG"})
    assert [(each.name, each.new) for each in by_number.renumbered] == [("VERT_ATTRIB_EDGEFLAG", 31)]
    assert (by_number.result.words, by_name.result.words) == ((6,), (31,))


def test_an_index_names_its_record(cli):
    fields = cli("decode", "24.0", "0x00300021", "--as", "io_xfb", "--format", "json").json()["fields"]
    assert list(fields.values()) == [1, 2, 0, 0, 3, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["24.0", "location=128"], "128 does not fit nir_io_semantics.location, which has 7 bits"),
        (["24.0", "0x100000000"], "does not fit a word"),
        (["24.0", "1", "2"], "takes 1 word"),
        (["24.0", "000000a0"], "is no word"),
        (["24.0", "9" * 5000], "is no word"),
        (["24.0", "location=VAR0"], "did you mean VARYING_SLOT_VAR0"),
        (["24.0", "location="], "is no number"),
        (["24.0", "perview=1"], "did you mean per_view"),
        (["24.0", "1", "per_view=1"], "either words or"),
        (["24.0", "per_view=1", "per_view=0"], "given twice"),
        (["19.0", "1"], "has no record nir_io_semantics"),
        (["24.0", "1", "--to", "19.0"], "has no record nir_io_semantics"),
    ],
)
def test_bad_input_is_an_error(cli, arguments, message):
    result = cli("decode", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_renames_are_followed_and_a_narrowed_field_is_an_error(cli, repo):
    header = "struct word {{ unsigned kind : {}; unsigned {} : 4; unsigned tail : 2; }};\n"
    first = repo.commit({"include/a.h": header.format(4, "count")})
    repo.commit({"include/a.h": header.format(4, "counter")})
    repo.commit({"include/a.h": header.format(2, "counter")})
    common = ("--as", "word", "--to", "HEAD", "--repo", repo.path, "--format", "json")
    data = cli("decode", first, "0x53", *common).json()
    assert (data["words"], data["renamed"], data["lost"]) == ([0x17], {"count": "counter"}, [])
    assert "4 does not fit word.kind" in cli("decode", first, "0x54", *common).err


def test_two_words_once_the_record_has_grown(cli, tmp_path):
    (tmp_path / "a.h").write_text("struct word { unsigned low : 31, straddling : 2; };\n")
    data = cli("decode", tmp_path / "a.h", "straddling=3", "--as", "word", "--format", "json").json()
    assert data["words"] == [0, 3]
