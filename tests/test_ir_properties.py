"""Generated shaders: each lowering keeps their meaning, and their text reads back."""

import zlib
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nir_replay.api import Project
from nir_replay.api.run import dialect_of
from nir_replay.replay.ir.builder import Builder
from nir_replay.replay.ir.instructions import Alu, Call, Phi
from nir_replay.replay.ir.interpreter import Place, interpret
from nir_replay.replay.ir.passes import PASSES
from nir_replay.replay.ir.printer import print_shader
from nir_replay.replay.ir.reader import read_shader
from nir_replay.replay.ir.shader import Shader
from nir_replay.replay.ir.types import Type
from nir_replay.replay.ir.validator import validate

PROJECT = Project()
TYPES = ("float", "vec2", "ivec3", "uvec4", "bool", "bvec2", "double", "dvec2", "dvec3", "u64vec4", "f16vec2", "mat3x2")


@cache
def dialect_at(version):
    return dialect_of(PROJECT, version)


dialects = st.sampled_from(["bc8a5c07522", "22.0", "latest"]).map(dialect_at)
randoms = st.integers(0, 1 << 32).map(Random)


def noise(place):
    number = zlib.crc32(repr(place).encode())
    return number if number % 5 else 0


def put(builder, value):
    """Stores a value in an output of its own."""
    for first in range(0, value.components, 4):
        part = builder.channels(value, first, min(value.components - first, 4))
        scalar = Type.parse("uint" if part.bit_size == 32 else f"uint{part.bit_size}_t").scalar
        location = 2 * len(builder.shader.variables)
        output = builder.variable("result", "shader_out", Type(scalar, part.components), location=location)
        builder.call("store_deref", builder.deref(output), part)


def get(builder, type_):
    return builder.load(builder.deref(builder.variable("a", "shader_in", Type.parse(type_), location=1)))


def io_shader(dialect, random):
    """Copies between variables of all shapes, with constant and computed indices."""
    shader = Shader(dialect, random.choice(["vertex", "tess_ctrl", "geometry", "fragment"]))
    builder = Builder(shader)

    def place(mode, type_, location):
        is_compact = type_ == "float" and random.random() < 0.5
        is_arrayed = shader.stage == "tess_ctrl" or (shader.stage, mode) == ("geometry", "shader_in")
        bounds = "[3]" * (is_arrayed and mode != "uniform") + ("[7]" if is_compact else "[2]" * random.randrange(3))
        type_ = Type.parse(type_ + bounds)
        is_narrow = type_.components * type_.scalar.bits <= 64 and mode != "uniform"
        data = {"location_frac": random.choice([0, 2]) * is_narrow, "compact": int(is_compact and mode != "uniform")}
        deref = builder.deref(builder.variable("v", mode, type_, location=location, driver_location=location, **data))
        while not deref.type.is_vector:
            index = builder.constant(random.randrange(deref.type.length))
            if not is_compact and random.random() < 0.5:
                index = builder.alu("umod", builder.call("load_ubo", index, index, shape=(1, 32)), deref.type.length)
            deref = builder.element(deref, index)
        return deref

    for at in range(random.randint(1, 3)):
        type_ = random.choice(TYPES)
        value = builder.load(place(random.choice(["shader_in", "shader_out", "uniform"]), type_, 16 * at))
        mask = random.randrange(1, 1 << value.components)
        builder.call("store_deref", place("shader_out", type_, 16 * at + 48), value, write_mask=mask)
    return shader


def ubo_shader(dialect, random):
    builder = Builder(Shader(dialect, "vertex"))
    size, components = random.choice([1, 2, 4, 8]), random.choice([1, 2, 3, 4, 8, 16])
    stride = size << random.randrange(5)
    phase = random.randrange(0, stride, size)
    sources = builder.constant(random.randrange(3)), builder.constant(stride * random.randrange(40) + phase)
    put(builder, builder.call("load_ubo", *sources, shape=(components, 8 * size), align_mul=stride, align_offset=phase))
    return builder.shader


def branching_shader(dialect, random):
    """Nested ifs over 64-bit values, whose bits are counted."""
    top = Builder(Shader(dialect, "vertex"))

    def compute(builder, values, depth):
        values = [*values, builder.constant(random.getrandbits(64), random.getrandbits(64), bit_size=64)]
        for _ in range(random.randint(1, 2)):
            a, b = random.choice(values), random.choice(values)
            if depth and random.random() < 0.7:
                sides = builder.branch(builder.channels(builder.alu("ult", a, b), random.randrange(2)))
                ends = [compute(side, values, depth - 1) for side in sides]
                values += [builder.phi(*map(random.choice, ends)), builder.phi(*(end[-1] for end in ends))]
            else:
                values.append(builder.alu(random.choice(["iadd", "ixor", "imul"]), a, b))
        return values

    for value in compute(top, [get(top, "u64vec2")], 3)[-2:]:
        count = top.alu("bit_count", value)
        count.swizzles = [(random.randrange(2), random.randrange(2))]
        put(top, count)
        put(top, value)
    return top.shader


def assert_keeps_meaning(shader, *steps):
    validate(shader)
    expected = interpret(shader, noise)
    assert expected
    for name, *options in steps:
        PASSES[name].run(shader, options)
        assert interpret(shader, noise) == expected
    assert not shader.overflows


def structure(shader):
    numbers = {instr: at for at, instr in enumerate(shader.instructions())}
    details = ("components", "bit_size", "values", "opcode", "swizzles", "signature", "const_index", "mode", "type")
    return (
        shader.stage,
        [(v.name, v.mode, v.type, {name: value for name, value in v.data.items() if value}) for v in shader.variables],
        [
            (type(each), [numbers[source] for source in each.sources], [getattr(each, name, None) for name in details])
            for each in numbers
        ],
    )


@given(dialects, randoms, st.sets(st.sampled_from(["lower_64bit_to_32", "use_interpolated_input_intrinsics"])))
def test_lowered_io_keeps_the_meaning(dialect, random, options):
    shader = io_shader(dialect, random)
    lower_io = ("nir_lower_io", "shader_in", "shader_out", "uniform", *options)
    assert_keeps_meaning(
        shader, lower_io, ["nir_opt_constant_folding"], ["nir_io_add_const_offset_to_base"], ["nir_opt_dce"]
    )
    assert "deref" not in print_shader(shader)


@settings(max_examples=150)
@given(dialects, randoms)
def test_vec4_loads_keep_the_meaning_and_stay_within_a_vec4(dialect, random):
    shader = ubo_shader(dialect, random)
    assert_keeps_meaning(shader, ["nir_lower_ubo_vec4"])
    loads = [each for each in shader.instructions() if isinstance(each, Call) and "ubo" in each.name]
    assert all((load["component"] + load.components) * load.bit_size <= 128 for load in loads)


@given(dialects, randoms)
def test_split_phis_and_counts_keep_the_meaning(dialect, random):
    shader = branching_shader(dialect, random)
    assert_keeps_meaning(
        shader,
        ["nir_lower_64bit_phis"],
        ["nir_lower_int64", "nir_lower_bit_count64"],
        ["nir_opt_constant_folding"],
        ["nir_opt_dce"],
    )
    for instr in shader.instructions():
        if isinstance(instr, Phi) or (isinstance(instr, Alu) and instr.opcode.name == "bit_count"):
            assert instr.sources[0].bit_size == 32


@given(st.sets(st.sampled_from(["frag_coord", "front_face", "point_coord"])))
def test_system_values_are_read_from_their_varyings(options):
    dialect = dialect_at("22.0")
    builder, moved = Builder(Shader(dialect, "fragment")), {}
    for name, slot in (("frag_coord", "POS"), ("front_face", "FACE"), ("point_coord", "PNTC")):
        location = dialect.constant(f"SYSTEM_VALUE_{name.upper()}")
        variable = builder.variable(name, "system_value", Type.parse("uint"), location=location)
        put(builder, builder.load(builder.deref(variable)))
        if name in options:
            moved[Place("system_value", location, 0)] = Place("shader_in", dialect.constant(f"VARYING_SLOT_{slot}"), 0)
    expected = interpret(builder.shader, lambda place: noise(moved.get(place, place)))
    assert PASSES["nir_lower_sysvals_to_varyings"].run(builder.shader, options) == bool(options)
    assert interpret(builder.shader, noise) == expected


@given(randoms, st.booleans())
def test_the_edge_flag_is_copied_and_nothing_else_changes(random, is_lowered):
    dialect = dialect_at("22.0")
    shader = ubo_shader(dialect, random)
    shader.set_info("io_lowered", is_lowered)
    source, sink = dialect.constant("VERT_ATTRIB_EDGEFLAG"), dialect.constant("VARYING_SLOT_EDGE")
    channels = range(1 if is_lowered else 4)
    flag = {Place("shader_out", sink, at): noise(Place("shader_in", source, at)) for at in channels}
    expected = flag | interpret(shader, noise)
    PASSES["nir_lower_passthrough_edgeflags"].run(shader)
    assert interpret(shader, noise) == expected


@pytest.mark.parametrize("make", [io_shader, ubo_shader, branching_shader])
@settings(max_examples=20)
@given(dialects, randoms)
def test_text_reads_back_as_the_same_shader(make, dialect, random):
    shader = make(dialect, random)
    for name in ("nir_lower_io", "nir_lower_ubo_vec4", "nir_lower_64bit_phis", "nir_opt_dce"):
        again = read_shader(print_shader(shader).encode(), dialect)
        assert structure(again) == structure(shader)
        assert interpret(again, noise) == interpret(shader, noise)
        PASSES[name].run(shader)
