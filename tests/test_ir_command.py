"""`nir-replay run`, as a user types it."""

import io
import json
import re
import subprocess
import sys

import pytest
from msgspec.structs import replace

from nir_replay.api import NirReplayError, Version
from nir_replay.api.run import examples, run_passes, shader_text
from nir_replay.model import Edit

NARROWING = """--- a/src/compiler/nir/nir.h
+++ b/src/compiler/nir/nir.h
@@ -532 +532 @@
-      int location;
+      unsigned location:3;
"""


def test_per_view_sets_bit_24(cli):
    arguments = ("run", "bc8a5c07522", "per_view", "nir_lower_io", "--against", "bc8a5c07522^")
    shown, data = cli(*arguments), cli(*arguments, "--format", "json").json()
    assert shown.status == 0
    assert "io_semantics 0x00000100 -> 0x01000100; bit 24 set; per_view absent -> 1" in shown.out
    assert [line.index("perview=1") > 60 for line in shown.out.splitlines() if "perview" in line] == [True]
    assert max(map(len, shown.out.splitlines())) <= 120
    (new,), (old,) = data["intrinsics"], data["against"]["intrinsics"]
    assert (old["const_index"], new["const_index"]) == ([0, 15, 0, 160, 256], [0, 15, 0, 160, 256 | 1 << 24])
    assert new["io_semantics"] == old["io_semantics"] | {"per_view": 1}


@pytest.mark.parametrize(
    ("commit", "name"),
    [
        ("56251f924de", "nir_lower_sysvals_to_varyings"),
        ("73616598bd2", "nir_lower_ubo_vec4"),
        ("43d22c8f201", "nir_lower_64bit_phis"),
    ],
)
def test_a_pass_is_there_from_the_commit_that_adds_it(cli, commit, name):
    before, after = (set(cli("run", each, "--format", "json").json()["passes"]) for each in (f"{commit}^", commit))
    assert (after - before, before - after) == ({name}, set())
    assert name in cli("run", commit).out
    early = cli("run", "20.0", "ubo", name)
    assert (early.status, early.out) == (2, "")
    assert re.search(rf"has no {name}; {commit} \(.*\) adds it", early.err)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("20.0", "bit_count", "lower_int64:nir_lower_bit_count64"), r"a54695ddcb2 \(2020-08-27\) adds it"),
        (("20.0", "edge_flags"), r"edge_flags:3: .* no shader_info.io_lowered; 4d36dceeabc "),
        (("latest", "ubo", "lower_io:force_sample_interpolation"), r"latest \(\w+, .*9c62e0c77dc .* removed it"),
        (("22.0", "ubo", "nir_lower_oi"), "no modelled pass; did you mean nir_lower_io"),
        (("22.0", "ubo", "nir_lower_ubo_vec4:fast"), "no option 'fast'; it has none"),
        (("22.0", "fb_fetch", "nir_lower_io"), "run glsl_to_nir before nir_lower_io"),
        (("22.0", "lower_io"), "is a pass; the shader comes before it"),
        (("22.0", "absent.nir"), "is no shader file"),
        (("22.0", "--against", "21.0"), "name a shader"),
        (("22.0", "ubo", "--target", "i686-linux-gnu", "--target", "s390x-linux-gnu"), "--target once"),
    ],
)
def test_errors_name_the_cause(cli, arguments, message):
    result = cli("run", *arguments)
    assert (result.status, result.out) == (2, "")
    assert re.search(message, result.err)


@pytest.mark.parametrize("name", examples())
def test_each_example_runs_as_it_advises_and_its_output_reads_back(cli, monkeypatch, name):
    passes = shader_text(name).decode().splitlines()[0].partition("Try: ")[2].split()
    result = cli("run", "22.0", name, *passes)
    assert result.status == 0
    assert result.out.count(": progress; not compared with real NIR") == len(passes) > 0
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(result.out.encode())))
    again = cli("run", "22.0", "-", "--format", "json").json()
    assert result.out.endswith(again["text"])


def test_a_compared_version_says_so(cli):
    assert "; compared with real NIR at this version" in cli("run", "bc8a5c07522^", "per_view", "nir_lower_io").out


def test_lost_values_name_the_commit_that_keeps_them(cli):
    result = cli("run", "97ac3eba58a^", "fb_fetch", "glsl_to_nir", "--format", "json").json()
    assert [re.search(r"no (\S+); (\w+)", each).groups() for each in result["lost"]] == [
        ("nir_shader_info.outputs_read", "97ac3eba58a"),
        ("nir_variable_data.fb_fetch_output", "97ac3eba58a"),
    ]


def test_a_version_that_cannot_be_read_is_undecided(cli):
    listing = cli("run", "6a353479a75", "--format", "json")
    assert (listing.status, listing.json()["passes"]) == (3, [])
    assert "nir_lower_io" in listing.json()["undecided"]
    assert cli("run", "6a353479a75", "ubo", "nir_lower_io").status == 3


def test_a_big_endian_target_packs_from_the_top(cli):
    result = cli("run", "bc8a5c07522", "per_view", "lower_io", "--target", "s390x-linux-gnu", "--format", "json")
    # location:7 is followed by num_slots:6, and per_view is the 25th bit.
    assert result.json()["intrinsics"][0]["const_index"][-1] == 2 << 32 - 13 | 1 << 32 - 25


def test_a_field_narrowed_by_a_patch_overflows(cli, tmp_path):
    patch, shader = tmp_path / "narrow.patch", tmp_path / "empty.nir"
    patch.write_text(NARROWING)
    shader.write_text("shader vertex")
    arguments = ("bc8a5c07522", shader, "nir_lower_passthrough_edgeflags", "--patch", patch)
    result = cli("run", *arguments, "--against", "bc8a5c07522", "--format", "json")
    data = result.json()
    assert result.status == 1
    assert data["overflows"] == ["15 does not fit nir_variable_data.location, which has 3 bits; it reads back as 7"]
    assert (data["against"]["overflows"], data["ran"][0]["is_compared"]) == ([], False)


def test_a_patch_that_does_not_apply_points_at_the_version(cli, tmp_path):
    (tmp_path / "stale.patch").write_text(NARROWING.replace("int location", "int elsewhere"))
    result = cli("run", "bc8a5c07522", "--patch", tmp_path / "stale.patch")
    assert result.status == 2
    assert "VERSION is the base" in result.err


def test_a_seed_patch_brings_its_pass(cli, shared):
    (patch,) = shared.glob("seeds/002_*")
    result = cli("run", "56251f924de^", "sysvals", "lower_sysvals_to_varyings:front_face", "--patch", patch)
    assert "decl_var shader_in bool front_face location=VARYING_SLOT_FACE" in result.out


@pytest.mark.parametrize(
    ("table", "name", "change", "message"),
    [
        ("macros", "NIR_INTRINSIC_MAX_CONST_INDEX", {"value": 4}, "store_output has 5 words, but .* is 4"),
        ("indices", "io_semantics", {"words": 2}, "has 4 bytes, but its place in const_index has 8"),
        ("functions", "nir_lower_io", None, "has no nir_lower_io; a change of its own removed it"),
    ],
)
def test_an_edited_snapshot_decides(nir, table, name, change, message):
    old = getattr(nir.snapshot("bc8a5c07522"), table)[name]
    with pytest.raises(NirReplayError, match=message):
        run_passes(
            nir, edited(nir, Edit(old, change and replace(old, **change))), shader_text("per_view"), ["lower_io"]
        )


def edited(nir, *edits):
    snapshot = nir.snapshot("bc8a5c07522").apply(edits)
    return Version("edited", None, None, nir.profile, lambda _: snapshot, lambda: None)


def test_an_index_may_take_two_words(nir, read_c):
    wide = read_c("typedef struct { unsigned location:7, _pad:25, num_slots:6, per_view:1; } nir_io_semantics;")
    base, most = nir.snapshot("bc8a5c07522"), "NIR_INTRINSIC_MAX_CONST_INDEX"
    version = edited(
        nir,
        Edit(base.records["nir_io_semantics"], wide.records["nir_io_semantics"]),
        Edit(base.indices["io_semantics"], replace(base.indices["io_semantics"], words=2)),
        Edit(base.macros[most], replace(base.macros[most], value=6)),
    )
    outcome = run_passes(nir, version, shader_text("per_view"), ["nir_lower_io"])
    assert "(0, 15, 0, 160, 0, 66)" in outcome.text
    assert run_passes(nir, version, outcome.text).text == outcome.text


def test_a_file_name_cannot_break_out_of_a_message(cli, tmp_path):
    path = tmp_path / "a\x1b[31m.nir"
    path.write_text("shader \x1b[2J")
    result = cli("run", "22.0", path)
    assert result.status == 2
    assert "\x1b" not in result.err


def test_a_run_loads_no_heavy_module():
    code = (
        "import json, sys; from nir_replay.commands.main import main;"
        "main(['run', '22.0', 'ubo', 'lower_ubo_vec4', '--against', '21.0']); print(json.dumps(list(sys.modules)))"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "load_ubo_vec4" in out
    assert not {"git", "clang", "tabulate", "jinja2", "unidiff"} & set(json.loads(out.splitlines()[-1]))
