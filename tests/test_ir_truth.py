"""Every case of data/passes.json, which holds what real NIR made of each input."""

import json
import re
from functools import cache
from pathlib import Path

import pytest

from nir_replay.api import Project
from nir_replay.api.run import dialect_of
from nir_replay.replay.ir.builder import Builder
from nir_replay.replay.ir.instructions import Alu, Call, Constant, Deref, Phi
from nir_replay.replay.ir.interpreter import interpret
from nir_replay.replay.ir.needs import ShaderError
from nir_replay.replay.ir.passes import PASSES
from nir_replay.replay.ir.printer import index_comments, print_shader
from nir_replay.replay.ir.reader import read_shader
from nir_replay.replay.ir.shader import Shader

CASES = json.loads((Path(__file__).parent / "data/passes.json").read_text())["cases"]
INFO = ("num_inputs", "num_outputs", "inputs_read", "outputs_written", "system_values_read")
PROJECT = Project()


@cache
def dialect_at(commit):
    return dialect_of(PROJECT, commit)


def cases(name):
    chosen = [case for case in CASES if case["pass"] == name]
    assert chosen
    rows = [pytest.param(case["commit"], case["input"], case["output"], id=case["id"]) for case in chosen]
    return pytest.mark.parametrize(("commit", "given", "expected"), rows)


def read(commit, *lines):
    return read_shader("\n".join(lines).encode(), dialect_at(commit))


def run(name, shader, *options):
    return PASSES[name].run(shader, options)


def op_of(instr):
    match instr:
        case Alu():
            return instr.opcode.name
        case Call():
            return instr.name
        case Deref():
            return "deref_array" if instr.sources else "deref_var"
    return "load_const" if isinstance(instr, Constant) else type(instr).__name__.lower()


def ops(shader):
    return [op_of(instr) for instr in shader.instructions()]


def calls(shader, prefix=""):
    return [instr for instr in shader.instructions() if isinstance(instr, Call) and instr.name.startswith(prefix)]


def index_names(call):
    return [name.replace("wrmask", "write_mask") for name in call.signature.slots]


def unnumbered(line):
    return re.sub(r"ssa_\d+", "ssa", line).replace("\t", " ")


def text_of(stage, dump, **more_info):
    """A dump of a real shader in our text. Blocks 1 and 2 are the sides of an if on the first value."""
    info = {name: dump[name] for name in INFO} | more_info
    lines = [f"shader {stage}", "info " + " ".join(f"{name}={int(value)}" for name, value in info.items())]
    for each in dump["variables"]:
        data = " ".join(
            f"{name}={each[name]}" for name in ("location", "driver_location", "interpolation", "read_only")
        )
        lines.append(f"decl_var {each['mode']} {each['type']} {each['name']} {data}")
    block = 0
    for instr in dump["instrs"]:
        if instr["block"] != block:
            block = instr["block"]
            lines.append({1: "if ssa_0 {", 2: "} else {", 3: "}"}[block])
        sources = [f"ssa_{number}" for number in instr["srcs"]]
        operation = {
            "undef": "undefined",
            "load_const": f"load_const ({', '.join(map(str, instr.get('value', ())))})",
            "deref_var": f"deref_var {instr.get('var')}",
            "deref_array": f"deref_array {'['.join(sources)}]",
            "phi": f"phi {', '.join(sources)}",
        }.get(instr["op"], f"intrinsic {instr['op']} ({', '.join(sources)}) ({str(instr.get('const_index'))[1:-1]})")
        shape = f"vec{instr['def_components']} {instr['def_bit_size']} ssa_{instr['def']} = " if "def" in instr else ""
        lines.append(shape + operation)
    return lines


def assert_same(shader, dump):
    assert {name: shader.info.get(name, 0) for name in INFO} == {name: dump[name] for name in INFO}
    for variable, real in zip(shader.variables, dump["variables"], strict=True):
        assert real == {
            "name": variable.name,
            "type": str(variable.type),
            "mode": variable.mode,
            "mode_value": shader.dialect.constant(f"nir_var_{variable.mode}"),
            "location_name": shader.dialect.name_of(variable["location"], real["location_name"]),
            **{name: variable[name] for name in ("location", "driver_location", "interpolation", "read_only")},
        }
    numbers = {instr: at for at, instr in enumerate(each for each in shader.instructions() if each.components)}
    printed = print_shader(shader).splitlines()
    for instr, real in zip(shader.instructions(), dump["instrs"], strict=True):
        assert (op_of(instr), [numbers[source] for source in instr.sources]) == (real["op"], real["srcs"])
        assert (instr.components, instr.bit_size) == (real.get("def_components", 0), real.get("def_bit_size", 0))
        if isinstance(instr, Call):
            assert (instr.const_index, instr.num_components) == (real["const_index"], real["num_components"])
            assert real["printed"].replace("\t", " ") in printed
        elif isinstance(instr, Deref):
            assert (instr.variable.name, instr.mode) == (real["var"], real["mode"])
        elif isinstance(instr, Constant):
            assert list(instr.values) == real["value"]
        elif isinstance(instr, Alu):
            assert list(map(list, instr.swizzles)) == real["swizzles"]


def test_each_kind_of_case_has_a_test():
    source = Path(__file__).read_text()
    assert {case["pass"] for case in CASES} == set(re.findall(r'@cases\("(\w+)"\)', source))


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_claims_only_the_versions_that_were_compared(name):
    within = {
        "nir_io_add_const_offset_to_base": ["nir_lower_io"],
        "nir_opt_constant_folding": ["nir_lower_io", "nir_lower_int64"],
    }.get(name, [name])
    assert set(PASSES[name].compared_at) == {case["commit"][:11] for case in CASES if case["pass"] in within}


@cases("constants")
def test_constants(commit, given, expected):
    assert {name: dialect_at(commit).constant(name) for name in given["names"]} == expected


@cases("io_semantics_pack")
def test_io_semantics_words(commit, given, expected):
    shader = Shader(dialect_at(commit), "vertex")
    builder = Builder(shader)
    call = builder.call("load_input", builder.constant(0), shape=(4, 32))
    call["io_semantics"] = 0xFFFFFFFF
    shader.set_semantics(call, given["fields"])
    assert (call["io_semantics"], 4 * len(call.slot("io_semantics"))) == (expected["word"], expected["sizeof"])
    assert shader.semantics(call) == {name: value for name, value in expected["decoded"].items() if name != "_pad"}


@cases("glsl_to_nir")
def test_glsl_to_nir(commit, given, expected):
    shader = read(
        commit,
        "glsl fragment",
        f"info outputs_read={given['gl_program.OutputsRead']}",
        f"decl_var shader_out vec4 color fb_fetch_output={given['ir_variable.data.fb_fetch_output']}",
    )
    run("glsl_to_nir", shader)
    assert shader.variables[0].data.get("fb_fetch_output") == expected.get("nir_variable.data.fb_fetch_output")
    assert shader.info.get("outputs_read") == expected.get("nir_shader_info.outputs_read")
    assert len(shader.lost) == (0 if expected["fields_exist"] else 2)
    for member, bits in expected.get("field_bits", {}).items():
        record = "shader_info" if member == "outputs_read" else "nir_variable_data"
        assert shader.dialect.field(record, member).width == bits


def one_access(commit, given):
    components, base = given["components"], given["base_type"]
    type_ = base if components == 1 else f"{'' if base == 'float' else base[0]}vec{components}"
    arrays = [
        (given[n], given[i]) for n, i in (("vertices", "vertex_index"), ("array_length", "array_index")) if n in given
    ]
    plain = (
        "driver_location",
        "location_frac",
        "fb_fetch_output",
        "index",
        "centroid",
        "compact",
        "stream",
        "per_view",
    )
    data = [f"location={given['location_name']}", *(f"{name}={given[name]}" for name in plain if name in given)]
    for name, prefix in (("precision", "GLSL_PRECISION"), ("interpolation", "INTERP_MODE")):
        data += [f"{name}={prefix}_{given[name].upper()}"] if name in given else []
    shape = f"vec{components} { {'double': 64, 'bool': 1}.get(base, 32) }"
    lines = [f"decl_var {given['mode']} {type_}{''.join(f'[{n}]' for n, _ in arrays)} v {' '.join(data)}"]
    lines += [f"{shape} value = undefined"] if given["access"] == "store" else []
    lines.append("vec1 32 d0 = deref_var v")
    for at, (_, index) in enumerate(arrays):
        lines += [f"vec1 32 i{at} = load_const ({index})", f"vec1 32 d{at + 1} = deref_array d{at}[i{at}]"]
    mask = f"write_mask={given['write_mask']}" if "write_mask" in given else ""
    store = f"intrinsic store_deref (d{len(arrays)}, value) ({mask})"
    lines.append(store if given["access"] == "store" else f"{shape} value = intrinsic load_deref (d{len(arrays)})")
    return read(commit, f"shader {given['stage']}", *lines)


def sources_of(call):
    return [source.values[0] if isinstance(source, Constant) else op_of(source) for source in call.sources]


@cases("nir_lower_io")
def test_lower_io(commit, given, expected):
    shader = one_access(commit, given)
    options = [name for name in ("lower_64bit_to_32", "use_interpolated_input_intrinsics") if given.get(name)]
    assert run("nir_lower_io", shader, *options) == expected["progress"]
    assert ops(shader) == expected["ops_after"]
    pairs = list(zip((call for call in calls(shader) if call.has("io_semantics")), expected["intrinsics"], strict=True))
    printed = unnumbered(print_shader(shader)).splitlines()
    for call, real in pairs:
        assert (call.name, call.num_components) == (real["op"], real["num_components"])
        assert (index_names(call), call.const_index) == (real["index_names"], real["const_index"])
        assert shader.semantics(call) == real["io_semantics"]
        if "printed" in real:
            assert unnumbered(real["printed"]) in printed
            assert " ".join(f"/* {each} */" for each in index_comments(shader, call)) == real["index_comment"]
    run("nir_opt_constant_folding", shader)
    assert [sources_of(call) for call, _ in pairs] == [real["srcs_after_constant_folding"] for _, real in pairs]
    run("nir_io_add_const_offset_to_base", shader)
    for call, real in pairs:
        found = {"const_index": call.const_index, "io_semantics": shader.semantics(call), "srcs": sources_of(call)}
        assert found == real["after_add_const_offset_to_base"]


@cases("nir_lower_passthrough_edgeflags")
def test_edge_flags(commit, given, expected):
    shader = read(commit, *text_of(given["stage"], given["shader"], io_lowered=given["io_lowered"]))
    for _ in range(given.get("times", 1) - 1):
        run("nir_lower_passthrough_edgeflags", shader)
    if "abort" in expected:
        with pytest.raises(ShaderError, match=r"num_(in|out)puts \(\d\) must equal the bits set in"):
            run("nir_lower_passthrough_edgeflags", shader)
    else:
        run("nir_lower_passthrough_edgeflags", shader)
        assert_same(shader, expected["after"])


@cases("nir_lower_sysvals_to_varyings")
def test_sysvals_to_varyings(commit, given, expected):
    shader = read(commit, *text_of(given["stage"], given["shader"]))
    options = [name for name, is_on in given["options"].items() if is_on]
    assert run("nir_lower_sysvals_to_varyings", shader, *options) == expected["progress"]
    assert_same(shader, expected["after"])
    assert run("nir_lower_sysvals_to_varyings", shader, *options) == expected["progress_second_run"]


@cases("nir_lower_int64")
def test_int64(commit, given, expected):
    shader = read(
        commit,
        "shader vertex",
        "decl_var shader_out uint result",
        f"vec1 {given['bit_size']} a = load_const ({given['a']})",
        f"vec1 32 count = {given['op']} a",
        "vec1 32 d = deref_var result",
        "intrinsic store_deref (d, count)",
    )
    assert sum(map(shader.dialect.constant, given["option_names"])) == given["lower_int64_options"]
    assert run("nir_lower_int64", shader, *given["option_names"]) == expected["progress"]
    alus = [{"op": op_of(each), "bit_size": each.bit_size} for each in shader.instructions() if isinstance(each, Alu)]
    assert alus == expected["alu_after"]
    assert list(interpret(shader, hash).values()) == [expected["result"]]
    run("nir_opt_constant_folding", shader)
    stored = calls(shader)[0].sources[1]
    assert (stored.values, stored.bit_size) == ((expected["result"],), expected["result_bit_size"])


@cases("nir_lower_64bit_phis")
def test_64bit_phis(commit, given, expected):
    shader = read(commit, *text_of("vertex", given["shader"]))
    assert run("nir_lower_64bit_phis", shader) == expected["progress"]
    assert_same(shader, expected["after"])
    assert all(instr.bit_size == 32 for instr in shader.instructions() if isinstance(instr, Phi))
    # Real NIR's folding also drops the constants that it has used up.
    run("nir_opt_constant_folding", shader)
    run("nir_opt_dce", shader)
    assert_same(shader, expected["after_constant_folding"])


@cases("nir_lower_ubo_vec4")
def test_ubo_vec4(commit, given, expected):
    components, alignment = given["components"], f"align_mul={given['align_mul']}, align_offset={given['align_offset']}"
    shader = read(
        commit,
        "shader vertex",
        f"decl_var shader_out {f'uvec{components}' if components > 1 else 'uint'} result",
        "vec1 32 block = load_const (0)",
        f"vec1 32 offset = load_const ({given['byte_offset']})",
        f"vec{components} {given['bit_size']} value = intrinsic load_ubo (block, offset) ({alignment})",
        "vec1 32 d = deref_var result",
        "intrinsic store_deref (d, value)",
    )

    def dwords():
        return list(interpret(shader, lambda place: 4 * place.slot + place.component).values())

    assert dwords() == expected["dwords_requested"]
    assert run("nir_lower_ubo_vec4", shader) == expected["progress"]
    assert ops(shader) == expected["ops_after"]
    assert dwords() == expected["dwords_read"]
    run("nir_opt_constant_folding", shader)
    assert expected["loads"] == [
        {
            "vec4_offset": call.sources[1].values[0],
            "num_components": call.num_components,
            "index_names": index_names(call),
            "const_index": call.const_index,
        }
        for call in calls(shader, "load_ubo")
    ]
