"""Shader text as users write it, and what the passes make of cases that no run of real NIR covers."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

from nir_replay.api import NirReplayError
from nir_replay.api.run import dialect_of, run_passes, shader_text
from nir_replay.replay.ir import reader
from nir_replay.replay.ir.builder import type_bits
from nir_replay.replay.ir.interpreter import interpret
from nir_replay.replay.ir.needs import ShaderError
from nir_replay.replay.ir.printer import print_shader
from nir_replay.replay.ir.types import Type
from nir_replay.replay.ir.validator import validate

ONE = "vec1 32 one = load_const (1)"
TRUE = "vec1 1 yes = load_const (true)"
OUTPUT = "decl_var shader_out vec2 out; vec1 32 d = deref_var out"


@pytest.fixture(scope="module")
def run(nir):
    """Statements are parted by `;`. The version is bc8a5c07522 unless told."""
    versions = {}

    def run(statements, *passes, at="bc8a5c07522", stage="vertex"):
        text = f"shader {stage}\n" + statements.replace("; ", "\n")
        return run_passes(nir, versions.setdefault(at, nir.version(at)), text, passes, "a.nir")

    return run


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.rstrip(),
        lambda text: text.replace(b" ", b" \t ").replace(b"\n", b"  \n\n"),
        lambda text: text.replace(b" ", "\N{NO-BREAK SPACE}".encode()),
        lambda text: b"// caf\xe9\n/* a */ " + text,
    ],
)
def test_files_as_saved_read_alike(nir, save):
    text = shader_text("bit_count")
    assert run_passes(nir, "22.0", save(text)).text == run_passes(nir, "22.0", text).text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "holds no shader"),
        ("shader vertex".encode("utf-16"), "UTF-16"),
        (b"\n\n#version 330", ":3: a shader begins with its stage"),
        (b"shader pixel", ":1: 'pixel' is no stage"),
        (b"glsl vertex\nvec1 32 a = undefined", ":2: a glsl shader is only an interface"),
        (b"glsl vertex\ninfo outputs_raed=1", ":2: 'outputs_raed' is no field"),
        (b" " * (reader.MAX_BYTES + 1), "up to 4 MiB"),
        (b"\n" * (reader.MAX_LINES + 1), "up to 50,000 lines"),
        (b"shader vertex\n" + b"a" * (reader.MAX_LINE_LENGTH + 1), ":2: a line may have up to 2,000"),
    ],
    ids=range(9),
)
def test_what_is_no_shader_is_refused(nir, text, message):
    with pytest.raises(NirReplayError, match=message):
        run_passes(nir, "22.0", text)


@pytest.mark.parametrize(
    ("statements", "line", "message"),
    [
        ("/* open", 2, "must end on its line"),
        ("nonsense", 2, "expected info, decl_var"),
        ("info inputs_raed=1", 2, "no shader_info.inputs_raed; did you mean inputs_read"),
        ("info name=1", 2, "sets only integers"),
        ("info io_lowered=2", 2, "2 does not fit shader_info.io_lowered, which has 1 bit"),
        ("info io_lowered=1; info io_lowered=0", 3, "given twice"),
        ("info inputs_read=1<<64", 2, "does not fit shader_info.inputs_read, which has 64 bits"),
        ("info inputs_read=1<<NIR_STREAM_PACKED+999", 2, "no mask has such a bit"),
        ("info num_inputs=010", 2, "is no value"),
        ("decl_var shader_in vec5 a", 2, "is no type"),
        ("decl_var shader_in vec4[0] a", 2, "each of 1 to 65,536"),
        ("decl_var shader_in vec4 a location_frac=4", 2, "4 does not fit nir_variable_data.location_frac"),
        ("decl_var shader_in vec4 a location=VARYING_SLOT_VRA0", 2, "did you mean VARYING_SLOT_VAR0"),
        ("decl_var shader_in vec4 a location = 1", 2, "NAME=VALUE with no spaces"),
        ("decl_var shader_in vec4 a compact=1", 2, "only an array of scalars"),
        ("decl_var shader_in vec4 a; decl_var shader_out vec4 a", 3, "was declared on line 2"),
        ("vec1 32 a = load_const (0x100000000)", 2, "does not fit in 32 bits"),
        ("vec1 16 a = load_const (1e9)", 2, "does not fit a 16-bit float"),
        ("vec2 32 a = load_const (1)", 2, "with 2 in the parentheses"),
        ("vec7 32 a = undefined", 2, "components at this version, not 7"),
        ("vec1 24 a = undefined", 2, "bits, not 24"),
        (f"{ONE}; {ONE}", 3, "one was defined on line 2"),
        ("vec1 32 a = iadd a, a", 2, "no value named 'a'"),
        (f"{ONE}; vec1 32 a = iadd one", 3, "iadd takes 2 sources"),
        (f"{ONE}; vec1 64 a = iadd one, one", 3, "iadd needs a 64-bit source"),
        (f"{ONE}; vec2 32 a = iadd one, one", 3, "reads 2 channels of a source here, not 1"),
        (f"{ONE}; vec1 32 a = mov one.y", 3, "names no channels of a vec1"),
        (f"{ONE}; if one {{; }}", 3, "a condition is a vec1 1"),
        (f"{TRUE}; if yes {{", 3, "has no closing }"),
        (f"{TRUE}; if yes {{; }} else {{; }} else {{", 5, "at most one"),
        (f"{TRUE}; if yes {{; {ONE}; }}; vec1 32 a = mov one", 6, "from line 4 is not defined on every path"),
        (f"{TRUE}; if yes {{; {ONE}; }}; vec1 32 a = phi one, one", 6, "not defined on every path"),
        (f"{TRUE}; {ONE}; if yes {{; }}; vec1 32 a = phi one, yes", 6, "a vec1 32 phi has a vec1 1 source"),
        (f"{ONE}; vec1 32 a = phi one, one", 3, "right after an if"),
        (f"{OUTPUT}; vec1 32 a = mov d", 4, "a deref is no value"),
        (f"{OUTPUT}; {ONE}; vec1 32 e = deref_array d[one]", 5, "vec2 is no array"),
        (f"{OUTPUT}; {ONE}; intrinsic store_deref (d, one)", 5, "a vec2 is a vec2 32, not a vec1 32"),
        (f"{OUTPUT}; intrinsic load_deref (d)", 4, "load_deref gives a value"),
        (f"decl_var shader_in int i; vec1 32 d = deref_var i; {ONE}; intrinsic store_deref (d, one)", 5, "be written"),
        (f"{ONE}; intrinsic store_output (one, one) (wrmask=3)", 3, "the write mask exceeds a vec1"),
        (f"{ONE}; intrinsic store_output (one, one) (range=1)", 3, r"no index range on store_output; 8188842fdc2 "),
        (f"{ONE}; intrinsic store_output (one, one) (io.location=128)", 3, "128 does not fit nir_io_semantics"),
        (f"{ONE}; intrinsic store_output (one, one) (1, 2)", 3, "has 5 words at this version"),
        (f"{ONE}; intrinsic store_output (one, one) (0, 1, 0, 0, 0) /* base=7 */", 3, "the comments differ"),
        (f"{ONE}; vec1 32 a = intrinsic load_ubo (one, one) (align_mul=12)", 3, "a power of two"),
        (f"{TRUE}" + "; if yes {" * 65, 67, "nested 64 deep"),
    ],
)
def test_a_fault_is_named_with_its_line(run, statements, line, message):
    with pytest.raises(NirReplayError, match=f"^a.nir:{line}: .*{message}"):
        run(statements)


def test_a_deref_must_have_its_variables_mode(run):
    shader = run(OUTPUT).shader
    shader.variables[0].mode = "shader_in"
    with pytest.raises(NirReplayError, match="a shader_out deref of a shader_in variable"):
        validate(shader)


def test_the_deepest_nesting_runs(run):
    body = f"{TRUE}; vec2 32 v = load_const (3, 4); {OUTPUT}" + "; if yes {" * 64 + "; intrinsic store_deref (d, v)"
    shader = run(body + "; }" * 64, "nir_lower_io", "nir_opt_dce").shader
    assert list(interpret(shader, hash).values()) == [3, 4]


def test_the_manuals_shader_computes_what_it_says(nir):
    text = re.search(r"```text\n(.*?)```", (Path(__file__).parents[1] / "docs/ir.md").read_text(), re.DOTALL)[1]
    shader, half, one, two = run_passes(nir, "22.0", text).shader, 0x3F000000, 0x3F800000, 0x40000000
    assert list(interpret(shader, lambda place: one).values()) == [two, two]
    assert list(interpret(shader, lambda place: two if place.component else one).values()) == [half, half]


@pytest.mark.parametrize(
    ("name", "slots"),
    [("float", 1), ("dvec2", 1), ("dvec3", 2), ("mat3", 3), ("dmat2x4", 4), ("i64vec4[3]", 6), ("bvec2[2][3]", 6)],
)
def test_types_take_the_slots_that_glsl_gives_them(name, slots):
    assert (str(Type.parse(name)), Type.parse(name).slots) == (name, slots)


@pytest.mark.parametrize(
    ("operation", "result"),
    [
        ("vec1 32 r = ishr minus, one", "0xffffffff"),
        ("vec1 32 r = ushr minus, one", "0x7fffffff"),
        ("vec1 32 r = ishl one, minus", "0x40000000"),
        ("vec1 1 r = ilt minus, one", "0x1"),
        ("vec1 1 r = ult minus, one", "0x0"),
        ("vec1 32 r = ilt32 minus, one", None),
        ("vec1 64 r = i2i64 minus", "0xfffffffffffffffe"),
        ("vec1 64 r = u2u64 minus", "0x00000000fffffffe"),
        ("vec1 32 r = b2b32 yes", "0xffffffff"),
        ("vec1 32 r = b2i32 yes", "0x00000001"),
        ("vec1 32 r = fmul huge, huge", "0x7f800000"),
        ("vec1 32 r = fsin huge", None),
    ],
)
def test_constants_fold_as_nir_defines_the_operations(run, operation, result):
    text = f"{ONE}; {TRUE}; vec1 32 minus = load_const (-2); vec1 32 huge = load_const (1e30); {operation}"
    if result is None:
        with pytest.raises(NirReplayError, match=":6: the model cannot compute"):
            run(text, "nir_opt_constant_folding")
    else:
        assert run(text, "nir_opt_constant_folding").text.endswith(f"load_const ({result})\n")


def access(declaration, shape="vec4 32", index=None):
    """One load of an input, or one store to an output."""
    steps = f"decl_var {declaration}; vec1 32 {'p' if index else 'd'} = deref_var v"
    steps += f"; vec1 32 i = {index}; vec1 32 d = deref_array p[i]" if index else ""
    if declaration.startswith("shader_out"):
        return f"{steps}; {shape} x = undefined; intrinsic store_deref (d, x)"
    return f"{steps}; {shape} x = intrinsic load_deref (d)"


INTERPOLATED = "nir_lower_io:use_interpolated_input_intrinsics"
SPLIT = "nir_lower_io:lower_64bit_to_32"


@pytest.mark.parametrize(
    ("stage", "text", "passes", "message"),
    [
        ("geometry", access("shader_out vec4 v stream=4"), "nir_lower_io", "is on stream 4"),
        ("vertex", access("shader_in double v location_frac=1", "vec1 64"), SPLIT, "component 0 or 2"),
        ("vertex", access("shader_out float[8] v compact=1", "vec1 32", "undefined"), "lower_io", "constant index"),
        ("fragment", access("shader_in vec4 v interpolation=INTERP_MODE_EXPLICIT"), INTERPOLATED, "at a vertex"),
        ("vertex", f"{ONE}; vec1 64 x = intrinsic load_ubo (one, one) (align_offset=4)", "lower_ubo_vec4", "place"),
        ("vertex", "vec1 64 a = undefined; vec1 64 b = iadd a, a", "lower_int64:nir_lower_iadd64", "only bit_count"),
        ("fragment", "", "nir_lower_passthrough_edgeflags", "takes a vertex shader"),
        ("vertex", "", "glsl_to_nir", "it is NIR already"),
    ],
)
def test_a_pass_refuses_what_it_cannot_take(run, stage, text, passes, message):
    with pytest.raises(NirReplayError, match=message):
        run(text, passes, at="56251f924de", stage=stage)


@pytest.mark.parametrize(
    ("stage", "text", "passes", "expected"),
    [
        ("tess_ctrl", access("shader_out vec4[2] v patch=1", index="load_const (1)"), "lower_io", "c store_output "),
        ("fragment", access("shader_in vec4 v sample=1 centroid=1"), INTERPOLATED, "load_barycentric_sample"),
        ("fragment", access("shader_in vec4 v"), f"{INTERPOLATED},force_sample_interpolation", "barycentric_sample"),
        ("fragment", access("shader_in vec4 v interpolation=INTERP_MODE_FLAT"), INTERPOLATED, "load_input "),
        ("vertex", access("uniform mat4 v", index="load_const (1)"), "lower_io:uniform", "/* range=4 */"),
        ("vertex", access("uniform vec4 v"), "nir_lower_io", "load_deref"),
        ("vertex", access("shader_in vec4 v"), "nir_lower_io:shader_out", "load_deref"),
    ],
)
def test_lower_io_picks_the_intrinsic(run, stage, text, passes, expected):
    assert expected in run(text, passes, stage=stage).text


def test_variables_of_one_name_stay_apart_in_text(nir, run):
    text = run("", *["nir_lower_passthrough_edgeflags"] * 2).text
    assert "deref_var edgeflag_in@1" in text
    assert run_passes(nir, "bc8a5c07522", text).text == text


@pytest.mark.parametrize("version", ["2015-06-01", "18.0", "latest"])
def test_every_opcode_and_intrinsic_can_be_written(nir, version):
    dialect = dialect_of(nir, version)

    def read(result, operation, shapes):
        values = [f"vec{size} {bits} s{at} = undefined" for at, (size, bits) in enumerate(shapes)]
        statement = (f"vec{result[0]} {result[1]} r = " if result else "") + operation
        sources = ", ".join(f"s{at}" for at in range(len(shapes)))
        shader = reader.read_shader("\n".join(["shader vertex", *values, statement % sources]).encode(), dialect)
        text = print_shader(shader)
        assert print_shader(reader.read_shader(text.encode(), dialect)) == text
        with suppress(ShaderError):
            interpret(shader, hash)

    for opcode in dialect.snapshot.opcodes.values():
        operands = zip(
            (opcode.output_size, *opcode.input_sizes), (opcode.output_type, *opcode.input_types), strict=True
        )
        result, *shapes = [(size or 2, type_bits(type_) or 32) for size, type_ in operands]
        read(result, f"{opcode.name} %s", shapes)
    for name, each in dialect.snapshot.intrinsics.items():
        if name not in ("load_var", "store_var", "load_deref", "store_deref"):
            result = None if each.destination is None else (each.destination or 2, 32)
            read(result, f"intrinsic {name} (%s)", [(size if size > 0 else 2, 32) for size in each.sources])
