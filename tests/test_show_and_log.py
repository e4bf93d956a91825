"""`show` and `log`, as a user runs them."""

import pytest


def test_the_pad_of_io_semantics_shrinks_to_nothing(cli):
    changes = cli("log", "nir_io_semantics", "--format", "json").json()["changes"]
    pads = [(change["commit"][:11], change["pad_bits"]) for change in changes]
    assert pads[:3] == [("502abfce7f5", 9), ("c2ae39e0cea", 8), ("bc8a5c07522", 7)]
    assert pads[-1][1] == 0
    assert "per_view:1 carved from _pad (8 to 7)" in cli("log", "nir_io_semantics").out


@pytest.mark.parametrize("name", ["nir_def", "nir_ssa_def", "struct nir_def"])
def test_log_follows_a_rename_from_either_name(cli, name):
    changes = cli("log", name, "--format", "json").json()["changes"]
    renames = [(change["commit"][:11], change["inferred"]) for change in changes if change["kind"] == "record-renamed"]
    assert changes[0]["commit"].startswith("30c4678f648")
    assert renames == [("09d31922dee", True)]


def test_log_of_a_member_shows_its_birth_and_its_moves(cli):
    changes = cli("log", "nir_io_semantics.per_view", "--format", "json").json()["changes"]
    assert [each["new"]["bit_offsets"]["x86_64-linux-gnu"] for each in changes] == [24, 25]


def test_show_marks_holes_and_differences_between_targets(cli, tmp_path):
    (tmp_path / "a.h").write_text("struct meter { int unit; long long total; };\nstruct w { unsigned a:3, _pad:4; };")
    out = cli("show", tmp_path / "a.h", "meter", "w").out
    assert "12 bytes, aligned to 4, on i686" in out
    assert "8  4  *  long long total" in out
    assert "(hole: 4 bytes on A)" in out
    assert "aaa....- -------- -------- --------" in out


def test_show_keeps_to_the_chosen_target(cli):
    (entity,) = cli("show", "24.0", "nir_instr", "--target", "i686-linux-gnu", "--format", "json").json()["entities"]
    assert list(entity["targets"]) == ["i686-linux-gnu"]


def test_show_is_undecided_where_upstream_does_not_compile(cli):
    result = cli("show", "6a353479a75", "nir_instr")
    assert (result.status, "u_endian.h" in result.out) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("show", "24.0", "nir_io_semantic"), "did you mean nir_io_semantics"),
        (("show", "24.0", "nir_ssa_def"), "until 09d31922dee (2023-08-12); it became nir_def"),
        (("show", "19.0", "nir_io_semantics.per_view"), "from bc8a5c07522"),
        (("show", "24.0", "nir_instr.blok"), "did you mean nir_instr.block"),
        (("show", "24.9", "nir_def"), "did you mean 24."),
        (("show", "2001-01-01", "nir_def"), "before the first commit"),
        (("show", "2020-13-01", "nir_def"), "is no date"),
        (("show", "30c4678f648^", "nir_def"), "before NIR's first commit"),
        (("show", "24.0", "nir_def", "--target", "riscv64-linux-gnu"), "pass --repo"),
        (("log", "nir_lower_ios"), "did you mean nir_lower_io"),
    ],
)
def test_an_unknown_name_or_version_gets_a_way_on(cli, arguments, said):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert said in result.err
