"""Checks that a shader is well formed for its version."""

from collections.abc import Mapping

from ...model.packing import Field
from .builder import type_bits, value_bits
from .dialect import ANY_SIZE, misfit
from .instructions import Alu, Block, Call, Deref, If, Instr, Phi, Variable
from .needs import Need, ShaderError, located
from .shader import VARIABLE_DATA, Shader, info_record

BIT_SIZES = (1, 8, 16, 32, 64)
_MAX_WORDS = "NIR_INTRINSIC_MAX_CONST_INDEX"


def validate(shader: Shader) -> None:
    """Raises a ShaderError at the first fault."""
    if shader.is_glsl:
        return
    with located(shader.name, 0):
        check_info(shader, shader.info)
    for variable in shader.variables:
        with located(shader.name, variable.line):
            _check_variable(shader, variable)
    _check_block(shader, shader.body, set())


def check_fits(field: Field, value: int) -> None:
    _expect(value in field.values, misfit(field, value))


def check_info(shader: Shader, info: Mapping[str, int]) -> None:
    for member, value in info.items():
        check_fits(shader.dialect.field(info_record(member), member), value)


def check_shape(shader: Shader, components: int, bit_size: int) -> None:
    sizes = shader.dialect.vector_sizes
    if components not in sizes:
        raise ShaderError(f"a vector has {', '.join(map(str, sizes))} components at this version, not {components}")
    if bit_size not in BIT_SIZES:
        raise ShaderError(f"a value has {', '.join(map(str, BIT_SIZES))} bits, not {bit_size}")
    if bit_size == 1:
        shader.dialect.require(Need("enumerator", "nir_type_bool1"))


def _expect(holds: bool, message: str) -> None:
    if not holds:
        raise ShaderError(message)


def _check_variable(shader: Shader, variable: Variable) -> None:
    mode = shader.dialect.constant(f"nir_var_{variable.mode}")
    for member, value in {**variable.data, "mode": mode}.items():
        check_fits(shader.dialect.field(VARIABLE_DATA, member), value)
    if variable["compact"]:
        is_scalars = bool(variable.type.lengths) and variable.type.components == 1
        _expect(is_scalars, f"only an array of scalars can be compact, and {variable.name} is a {variable.type}")


def _check_block(shader: Shader, block: Block, visible: set[Instr]) -> set[Instr]:
    """Returns what the block defines, and leaves `visible` as it was."""
    defined: set[Instr] = set()
    for node in block:
        if isinstance(node, If):
            _check_if(shader, node, visible)
        else:
            with located(shader.name, node.line):
                _check_instruction(shader, node, visible)
        values = node.phis if isinstance(node, If) else [node] if node.components else []
        defined.update(values)
        visible.update(values)
    visible -= defined
    return defined


def _check_if(shader: Shader, node: If, visible: set[Instr]) -> None:
    with located(shader.name, node.line):
        _check_use(node.condition, is_visible=node.condition in visible)
        bits = shader.dialect.bool_bits
        _expect(_shape(node.condition) == f"vec1 {bits}", f"a condition is a vec1 {bits} at this version")
    sides = _check_block(shader, node.then, visible), _check_block(shader, node.otherwise, visible)
    for phi in node.phis:
        with located(shader.name, phi.line):
            for source, side in zip(phi.sources, sides, strict=True):
                _check_use(source, is_visible=source in visible or source in side)
                _expect(_shape(source) == _shape(phi), f"a {_shape(phi)} phi has a {_shape(source)} source")


def _shape(value: Instr) -> str:
    return f"vec{value.components} {value.bit_size}"


def _check_use(source: Instr, *, is_visible: bool, may_be_deref: bool = False) -> None:
    _expect(is_visible, f"the value from line {source.line} is not defined on every path to here; join it with a phi")
    _expect(may_be_deref or not isinstance(source, Deref), "a deref is no value; load it first")


def _check_instruction(shader: Shader, instr: Instr, visible: set[Instr]) -> None:
    _expect(not isinstance(instr, Phi), "a phi must follow an if")
    takes_derefs = isinstance(instr, Call) and ("deref" in instr.name or instr.name.endswith("_var"))
    for at, source in enumerate(instr.sources):
        is_parent = isinstance(instr, Deref) and at == 0
        _check_use(source, is_visible=source in visible, may_be_deref=takes_derefs or is_parent)
    if instr.components or not isinstance(instr, Call):
        check_shape(shader, instr.components, instr.bit_size)
    if isinstance(instr, Alu):
        _check_alu(instr)
    elif isinstance(instr, Deref):
        _expect(instr.mode == instr.variable.mode, f"a {instr.mode} deref of a {instr.variable.mode} variable")
        _expect(all(_shape(each) == "vec1 32" for each in (instr, *instr.sources)), "derefs and indices are vec1 32")
    elif isinstance(instr, Call):
        _check_call(shader, instr)
        if instr.is_a("load_deref") or instr.is_a("store_deref"):
            _check_access(shader, instr)


def _check_alu(alu: Alu) -> None:
    opcode = alu.opcode
    _expect(opcode.output_size in (0, alu.components), f"{opcode.name} gives a vec{opcode.output_size}")
    for source, swizzle, size in zip(alu.sources, alu.swizzles, opcode.input_sizes, strict=True):
        wanted = size or alu.components
        _expect(len(swizzle) == wanted, f"{opcode.name} reads {wanted} channels of a source here, not {len(swizzle)}")
        _expect(max(swizzle) < source.components, f"a swizzle reads past the end of a vec{source.components}")
    operands = list(zip((alu, *alu.sources), (opcode.output_type, *opcode.input_types), strict=True))
    open_size = next((value.bit_size for value, type_ in operands if not type_bits(type_)), 0)
    for value, type_ in operands:
        wanted = type_bits(type_) or open_size
        role = "result" if value is alu else "source"
        _expect(value.bit_size == wanted, f"{opcode.name} needs a {wanted}-bit {role} here, not {value.bit_size}")


def _check_call(shader: Shader, call: Call) -> None:
    signature, dialect = call.signature, shader.dialect
    if signature.destination is None:
        _expect(not call.components, f"{call.name} gives no value")
    else:
        _expect(call.components > 0, f"{call.name} gives a value; write it as vec4 32 NAME = intrinsic ...")
        _expect(signature.destination in (0, call.components), f"{call.name} gives a vec{signature.destination}")
    for source, size in zip(call.sources, signature.sources, strict=True):
        wanted = source.components if size == ANY_SIZE else size or call.num_components
        _expect(source.components == wanted, f"{call.name} takes a vec{wanted} where it has a vec{source.components}")
    if dialect.has(Need("macro", _MAX_WORDS)):
        room = dialect.constant(_MAX_WORDS)
        _expect(signature.words <= room, f"{call.name} has {signature.words} words, but {_MAX_WORDS} is {room}")
    if call.has("write_mask") and call.num_components:
        _expect(not call["write_mask"] >> call.num_components, f"the write mask exceeds a vec{call.num_components}")
    if call.has("align_mul") and call.has("align_offset"):
        is_sound = call["align_mul"].bit_count() == 1 and call["align_offset"] < call["align_mul"]
        _expect(is_sound, "align_mul must be a power of two, and align_offset below it")


def _check_access(shader: Shader, call: Call) -> None:
    deref, value = call.sources[0], call if call.components else call.sources[1]
    if not isinstance(deref, Deref) or isinstance(value, Deref):
        raise ShaderError(f"the first source of {call.name} is a deref, and no other is")
    _expect(deref.type.is_vector, f"{call.name} takes a scalar or a vector, not a {deref.type}; index it first")
    wanted = f"vec{deref.type.components} {value_bits(shader.dialect, deref.type)}"
    _expect(_shape(value) == wanted, f"a {deref.type} is a {wanted}, not a {_shape(value)}")
    _expect(value is call or deref.mode == "shader_out", f"a {deref.mode} variable cannot be written")
