"""The passes at every recorded version where something that they read changed."""

from itertools import pairwise
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nir_replay.api.run import shader_text
from nir_replay.model import Snapshot
from nir_replay.replay.ir import revisions
from nir_replay.replay.ir.builder import Builder
from nir_replay.replay.ir.dialect import Dialect
from nir_replay.replay.ir.interpreter import interpret
from nir_replay.replay.ir.needs import Need, ShaderError, UndecidedError
from nir_replay.replay.ir.passes import PASSES
from nir_replay.replay.ir.printer import print_shader
from nir_replay.replay.ir.reader import read_shader
from nir_replay.replay.ir.shader import Shader
from nir_replay.replay.ir.validator import validate

TARGET = "x86_64-linux-gnu"
ARRAY_COPY = b"""shader geometry
decl_var shader_in vec4[3][2] source location=VARYING_SLOT_VAR0
decl_var shader_out vec4[3] sink location=VARYING_SLOT_VAR0+4 driver_location=2
vec1 32 zero = load_const (0)
vec1 32 one = load_const (1)
vec1 32 two = iadd one, one
vec1 32 a = deref_var source
vec1 32 b = deref_array a[two]
vec1 32 c = deref_array b[one]
vec4 32 value = intrinsic load_deref (c)
vec1 32 d = deref_var sink
vec1 32 e = deref_array d[two]
intrinsic store_deref (e, value)"""
SUM = b"""shader vertex
decl_var shader_out int result
vec1 32 one = load_const (1)
vec1 32 two = iadd one, one
vec1 32 dead = iadd two, one
vec1 32 d = deref_var result
intrinsic store_deref (d, two)"""
LOWERED = b"""shader vertex
vec1 32 one = load_const (1)
vec4 32 value = intrinsic load_input (one)
intrinsic store_output (value, one)"""


class Run(NamedTuple):
    """It must work from the commit `first` to the end of the record, or up to the commit `until`."""

    text: bytes
    name: str
    first: str
    options: tuple[str, ...] = ()
    until: str = ""
    keeps_meaning: bool = True


# Each `first` is the commit that brought the pass, or the last thing that its shader needs.
RUNS = [
    Run(shader_text("fb_fetch"), "glsl_to_nir", "6ff3341fc77"),
    Run(shader_text("sysvals"), "nir_lower_sysvals_to_varyings", "56251f924de", ("frag_coord",), keeps_meaning=False),
    Run(shader_text("edge_flags"), "nir_lower_passthrough_edgeflags", "4d36dceeabc", keeps_meaning=False),
    Run(b"shader vertex", "nir_lower_passthrough_edgeflags", "b10cc245198", until="b65973240cf", keeps_meaning=False),
    Run(ARRAY_COPY, "nir_lower_io", "1df3ecc1b87"),
    Run(shader_text("per_view"), "nir_lower_io", "5dc85abc4fe"),
    Run(shader_text("ubo"), "nir_lower_ubo_vec4", "73616598bd2"),
    Run(shader_text("bit_count"), "nir_lower_int64", "a54695ddcb2", ("nir_lower_bit_count64",)),
    Run(shader_text("bit_count"), "nir_lower_64bit_phis", "43d22c8f201"),
    Run(SUM, "nir_opt_constant_folding", "4b27391cadc"),
    Run(SUM, "nir_opt_dce", "4b27391cadc"),
    Run(LOWERED, "nir_io_add_const_offset_to_base", "6b28808b228", keeps_meaning=False),
]


def attempt(run, dialect):
    """Whether the pass runs; None where the version could not be read."""
    try:
        PASSES[run.name].check(dialect, run.options)
        shader = read_shader(run.text, dialect)
        before = run.keeps_meaning and interpret(shader, hash)
        assert PASSES[run.name].run(shader, run.options)
    except UndecidedError:
        return None
    except ShaderError:
        return False
    validate(shader)
    text = print_shader(shader)
    assert print_shader(read_shader(text.encode(), dialect)) == text
    assert not shader.overflows
    assert not run.keeps_meaning or interpret(shader, hash) == before
    return True


@pytest.fixture(scope="module")
def results(nir):
    """For each run: by position, whether it worked, at each version where a name that it had consulted changed."""
    found, consulted, snapshot = [{} for _ in RUNS], [None] * len(RUNS), Snapshot()
    for position, step in enumerate(nir.recorded.steps()):
        snapshot = snapshot.apply(step.edits)
        touched = {name for edit in step.edits for name in (edit.entity.name, *getattr(edit.new, "names", ()))}
        is_in_doubt = any(edit.entity.kind == "unread" for edit in step.edits)
        for at, run in enumerate(RUNS):
            if consulted[at] is None or is_in_doubt or touched & consulted[at]:
                dialect = Dialect(snapshot, TARGET)
                found[at][position] = attempt(run, dialect)
                consulted[at] = dialect.consulted
    return dict(zip(RUNS, found, strict=True))


def test_every_pass_has_a_run():
    assert {run.name for run in RUNS} == set(PASSES)


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run.name}-{run.first}")
def test_a_pass_runs_through_its_whole_life(nir, results, run):
    decided = [(at, works) for at, works in results[run].items() if works is not None]
    turns = [at for (_, was), (at, now) in pairwise([(-1, False), *decided]) if was != now]
    assert [nir.recorded.entries[at].commit[:11] for at in turns] == [run.first, *filter(None, [run.until])]
    assert sum(works for _, works in decided) > 20


@pytest.mark.parametrize("name", [name for name in vars(revisions) if name.isupper()])
def test_the_sign_of_a_revision_comes_once_and_stays(nir, name):
    need, history = getattr(revisions, name), nir.recorded
    lives = history.lives_mentioning("enum", need.name) if need.kind == "enumerator" else history.lives(need.name)
    spans = [(life.born, life.died) for life in lives if life.entity.kind != "typedef" and need.is_met_by(life.entity)]
    assert spans[-1][1] is None
    assert all(died == born for (_, died), (born, _) in pairwise(spans))


@settings(max_examples=10)
@given(st.randoms(use_true_random=False))
def test_semantics_round_trip_at_every_layout(layouts, random):
    for dialect, record in layouts:
        shader = Shader(dialect, "vertex")
        fields = {each.name: random.getrandbits(each.width) for each in record.members if not each.is_filler}
        builder = Builder(shader)
        call = builder.call("load_input", builder.constant(0), shape=(4, 32), semantics=fields)
        assert shader.semantics(call) == fields
        assert call["io_semantics"].bit_count() == sum(value.bit_count() for value in fields.values())
        assert not shader.overflows


@pytest.fixture(scope="module")
def layouts(nir):
    lives = nir.recorded.lives("nir_io_semantics", "record")
    snapshots = [(nir.recorded.snapshot(life.born), life.entity) for life in lives]
    found = [(Dialect(snapshot, target), record) for snapshot, record in snapshots for target in nir.targets]
    assert len(lives) >= 10
    assert all(dialect.has(Need("index", "io_semantics")) for dialect, _ in found)
    return found
