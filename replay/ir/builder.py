"""Makes instructions as the shader's version has them, and rewrites a shader one instruction at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from .dialect import Dialect
from .instructions import Alu, Block, Call, Constant, Deref, If, Instr, Phi, Undef, Variable
from .needs import Need, ShaderError, located
from .shader import Shader
from .types import Type

_I = TypeVar("_I", bound=Instr)
REMOVED = Undef()
"""What a lowering returns for an instruction that defines no value, once it has dealt with it."""


def type_bits(alu_type: str) -> int:
    """The size in a type's name, such as `uint32`; 0 if it takes any."""
    return int(alu_type.lstrip("abcdefghijklmnopqrstuvwxyz") or 0)


def value_bits(dialect: Dialect, type_: Type) -> int:
    return dialect.bool_bits if type_.scalar.alu_type == "bool" else type_.scalar.bits


class Builder:
    """Appends to a block; by default, to the shader's body."""

    def __init__(self, shader: Shader, block: Block | None = None, line: int = 0) -> None:
        self.shader = shader
        self.dialect = shader.dialect
        self.block = shader.body if block is None else block
        self.line = line
        self.last_if: If | None = None

    def emit(self, instr: _I) -> _I:
        instr.line = instr.line or self.line
        if not isinstance(instr, Phi):
            self.block.append(instr)
        elif self.last_if:
            self.last_if.phis.append(instr)
        else:
            raise ShaderError("a phi must follow an if")
        return instr

    def branch(self, condition: Instr) -> tuple["Builder", "Builder"]:
        """Adds an if, and gives the builders of its two sides."""
        node = self.last_if = If(condition, line=self.line)
        self.block.append(node)
        return Builder(self.shader, node.then, self.line), Builder(self.shader, node.otherwise, self.line)

    def phi(self, then: Instr, otherwise: Instr) -> Phi:
        return self.emit(Phi(components=then.components, bit_size=then.bit_size, sources=[then, otherwise]))

    def undef(self, components: int, bit_size: int) -> Undef:
        return self.emit(Undef(components=components, bit_size=bit_size))

    def constant(self, *values: int, bit_size: int = 32) -> Constant:
        patterns = tuple(value % (1 << bit_size) for value in values)
        return self.emit(Constant(components=len(values), bit_size=bit_size, values=patterns))

    def alu(self, name: str, *operands: Instr | int) -> Alu:
        """A number stands for a 32-bit constant, and a scalar for as many copies as are needed."""
        opcode = self.dialect.opcode(name)
        if len(operands) != len(opcode.input_sizes):
            raise ShaderError(f"{name} takes {len(opcode.input_sizes)} sources at this version, not {len(operands)}")
        sources = [self.constant(each) if isinstance(each, int) else each for each in operands]
        inputs = list(zip(sources, opcode.input_sizes, opcode.input_types, strict=True))
        components = opcode.output_size or max((source.components for source, size, _ in inputs if not size), default=1)
        open_sizes = (source.bit_size for source, _, type_ in inputs if not type_bits(type_))
        bit_size = type_bits(opcode.output_type) or next(open_sizes, 32)
        swizzles = [
            tuple(min(at, source.components - 1) for at in range(size or components)) for source, size, _ in inputs
        ]
        return self.emit(
            Alu(components=components, bit_size=bit_size, sources=sources, opcode=opcode, swizzles=swizzles)
        )

    def channels(self, value: Instr, first: int, count: int = 1) -> Instr:
        if count == value.components:
            return value
        move = self.alu("mov", value)
        move.components, move.swizzles = count, [tuple(range(first, first + count))]
        return move

    def vector(self, scalars: Sequence[Instr]) -> Instr:
        return self.alu(f"vec{len(scalars)}" if len(scalars) > 1 else "mov", *scalars)

    def add(self, value: Instr, number: int) -> Instr:
        return self.alu("iadd", value, self.constant(number, bit_size=value.bit_size)) if number else value

    def multiply(self, value: Instr, number: int) -> Instr:
        """For addresses: by a shift where one will do."""
        if number.bit_count() == 1:
            return self.alu("ishl", value, number.bit_length() - 1) if number > 1 else value
        return self.alu("amul" if self.dialect.has(Need("opcode", "amul")) else "imul", value, number)

    def divide(self, value: Instr, power_of_two: int) -> Instr:
        return self.alu("ushr", value, power_of_two.bit_length() - 1) if power_of_two > 1 else value

    def variable(self, name: str, mode: str, type_: Type, **data: int) -> Variable:
        """A new variable, with the defaults that NIR gives one."""
        shader, variable = self.shader, Variable(name, mode, type_)
        if (mode, shader.stage) not in (("shader_in", "vertex"), ("shader_out", "fragment")) and "shader" in mode:
            data.setdefault("interpolation", self.dialect.constant("INTERP_MODE_SMOOTH"))
        if mode in ("shader_in", "uniform"):
            data.setdefault("read_only", 1)
        for member, value in data.items():
            shader.set_data(variable, member, value)
        shader.variables.append(variable)
        return variable

    def deref(self, variable: Variable) -> Deref:
        return self.emit(Deref(components=1, bit_size=32, variable=variable, mode=variable.mode, type=variable.type))

    def element(self, parent: Deref, index: Instr) -> Deref:
        deref = Deref(components=1, bit_size=32, variable=parent.variable, mode=parent.mode, type=parent.type.element)
        deref.sources = [parent, index]
        return self.emit(deref)

    def call(
        self,
        name: str,
        *sources: Instr,
        shape: tuple[int, int] = (0, 0),
        semantics: Mapping[str, int] | None = None,
        **indices: int,
    ) -> Call:
        """An intrinsic with the components and bit size of `shape`. Indices that this version lacks are left out."""
        signature = self.dialect.signature(name)
        if len(sources) != len(signature.sources):
            raise ShaderError(f"{name} takes {len(signature.sources)} sources at this version, not {len(sources)}")
        call = Call(signature=signature, const_index=[0] * signature.words, sources=list(sources))
        call.components, call.bit_size = shape
        defaults = {"write_mask": (1 << call.num_components) - 1, "align_mul": max(call.bit_size // 8, 1)}
        for index, value in (defaults | indices).items():
            if call.has(index):
                call[index] = value
        if semantics is not None and call.has("io_semantics"):
            self.shader.set_semantics(call, semantics)
        return self.emit(call)

    def load(self, deref: Deref) -> Call:
        return self.call("load_deref", deref, shape=(deref.type.components, value_bits(self.dialect, deref.type)))

    def alu_type(self, base: str, bits: int) -> int:
        """The value of `nir_type_float32` and its like; 0 from before intrinsics had types."""
        has_types = self.dialect.has(Need("index", "type"), Need("index", "dest_type"))
        return self.dialect.constant(f"nir_type_{base}{bits}") if has_types else 0


def rewrite(shader: Shader, lower: Callable[[Builder, Instr], Instr | None]) -> bool:
    """Offers each instruction to `lower`, which keeps it by returning None. True if any was replaced."""
    replaced: dict[Instr, Instr] = {}

    def offer(builder: Builder, instr: Instr) -> None:
        instr.sources = [replaced.get(source, source) for source in instr.sources]
        builder.line = instr.line
        with located(shader.name, instr.line):
            result = lower(builder, instr)
        if result is None:
            builder.emit(instr)
        else:
            replaced[instr] = result

    def fill(builder: Builder, old: Block) -> None:
        for node in old:
            if isinstance(node, If):
                builder.line = node.line
                then, otherwise = builder.branch(replaced.get(node.condition, node.condition))
                fill(then, node.then)
                fill(otherwise, node.otherwise)
            for instr in node.phis if isinstance(node, If) else (node,):
                offer(builder, instr)

    old_body, shader.body = shader.body, []
    fill(Builder(shader), old_body)
    return bool(replaced)
