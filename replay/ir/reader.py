"""Reads a shader's text for one version. docs/ir.md gives the format."""

import re
from collections.abc import Collection, Iterable

from ...model.suggest import did_you_mean
from . import literals
from .builder import Builder
from .dialect import Dialect, spellings
from .instructions import Alu, Call, Deref, If, Instr, Phi, Variable
from .needs import ShaderError, located
from .printer import index_comments
from .shader import MODES, SEMANTICS, STAGES, Shader
from .types import Type
from .validator import check_fits, check_info, check_shape, validate

MAX_BYTES = 4 << 20
MAX_LINES = 50_000
MAX_LINE_LENGTH = 2_000
MAX_NESTING = 64

# What a linked GLSL shader has to hand over, whether or not a version of NIR has a place for it.
GLSL_INFO = (
    *("inputs_read", "outputs_written", "outputs_read", "system_values_read"),
    *("patch_inputs_read", "patch_outputs_written", "patch_outputs_read"),
)
GLSL_DATA = (
    *("location", "location_frac", "index", "binding", "explicit_location", "explicit_binding", "read_only"),
    *("centroid", "sample", "patch", "invariant", "interpolation", "precision", "stream", "fb_fetch_output"),
)

_COMMENT = re.compile(r"/\*(.*?)(\*/|$)|//.*")
_DESTINATION = re.compile(r"vec(\d{1,2}) (\d{1,2}) (\w+) ?= ?(.*)", re.ASCII)
_INTRINSIC = re.compile(r"(\w+) ?\(([^()]*)\)(?: ?\(([^()]*)\))?", re.ASCII)
_ELEMENT = re.compile(r"(\w+) ?\[ ?(\w+) ?\]", re.ASCII)
_DECLARATION = re.compile(r"(\S+) (\S+) (([A-Za-z_][\w.]*)(?:@\d+)?)(?: (.*))?", re.ASCII)


def read_shader(content: bytes, dialect: Dialect, name: str = "shader") -> Shader:
    """A valid shader, or a ShaderError with the line."""
    with located(name, 0):
        lines = _lines(content)
    reader: _Reader | None = None
    for number, line in enumerate(lines, 1):
        with located(name, number):
            code, comments = _without_comments(line)
            if code and reader:
                reader.read(code, comments, number)
            elif code:
                reader = _Reader(_begin(code, dialect, name))
    if reader is None:
        raise ShaderError(f"{name} holds no shader; it should begin with a line such as: shader vertex")
    return reader.finish()


def _lines(content: bytes) -> list[str]:
    if len(content) > MAX_BYTES:
        raise ShaderError(f"a shader may have up to {MAX_BYTES >> 20} MiB")
    if b"\0" in content:
        raise ShaderError("it has NUL bytes, as UTF-16 and binary files do; save it as UTF-8 text")
    lines = [line.decode("utf-8-sig", "replace") for line in content.splitlines()]
    if len(lines) > MAX_LINES:
        raise ShaderError(f"a shader may have up to {MAX_LINES:,} lines")
    return lines


def _without_comments(line: str) -> tuple[str, list[str]]:
    """The code with single spaces, and the text of its `/* */` comments."""
    if len(line) > MAX_LINE_LENGTH:
        raise ShaderError(f"a line may have up to {MAX_LINE_LENGTH:,} characters")
    comments = [found for found in _COMMENT.finditer(line) if found[1] is not None]
    if comments and not comments[-1][2]:
        raise ShaderError("a /* comment must end on its line; use // for each line of a longer one")
    return " ".join(_COMMENT.sub(" ", line).split()), [" ".join(found[1].split()) for found in comments]


def _begin(code: str, dialect: Dialect, name: str) -> Shader:
    keyword, _, stage = code.partition(" ")
    if keyword not in ("shader", "glsl"):
        raise ShaderError("a shader begins with its stage, as in: shader vertex")
    dialect.constant(f"MESA_SHADER_{_one_of(stage, STAGES, 'stage').upper()}")
    return Shader(dialect, stage, name, is_glsl=keyword == "glsl")


def _one_of(word: str, known: Collection[str], noun: str) -> str:
    if word not in known:
        raise ShaderError(f"{word!r} is no {noun}; there are {', '.join(known)}")
    return word


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")] if text.strip() else []


def _pairs(items: Iterable[str]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in items:
        name, equals, value = item.partition("=")
        if not (name.isascii() and name.isprintable() and name and equals and value) or " " in item:
            raise ShaderError(f"expected NAME=VALUE with no spaces, not {item!r}")
        if name in pairs:
            raise ShaderError(f"{name} is given twice")
        pairs[name] = value
    return pairs


class _Reader:
    def __init__(self, shader: Shader) -> None:
        self._shader = shader
        self._builder = Builder(shader)
        self._open: list[tuple[Builder, Builder]] = []
        """For each if that has not ended: the builder around it, and that of its else."""
        self._values: dict[str, Instr] = {}
        self._variables: dict[str, Variable] = {}

    def read(self, code: str, comments: list[str], line: int) -> None:
        self._builder.line = line
        keyword, _, rest = code.partition(" ")
        if keyword == "info":
            self._info(rest)
        elif keyword == "decl_var":
            self._declare(rest, line)
        elif self._shader.is_glsl:
            raise ShaderError("a glsl shader is only an interface: it has info and decl_var lines")
        elif keyword == "if" or code.startswith("}"):
            self._control_flow(code)
        elif keyword == "intrinsic":
            self._call(rest, (0, 0), comments)
        elif found := _DESTINATION.fullmatch(code):
            if found[3] in self._values:
                raise ShaderError(f"{found[3]} was defined on line {self._values[found[3]].line}; pick a new name")
            self._values[found[3]] = self._define(found[4], int(found[1]), int(found[2]), comments)
        else:
            raise ShaderError(f"expected info, decl_var, if, intrinsic or vec4 32 NAME = ..., not {code[:40]!r}")

    def finish(self) -> Shader:
        if self._open:
            with located(self._shader.name, self._open[-1][0].line):
                raise ShaderError("this if has no closing }")
        validate(self._shader)
        return self._shader

    def _fields(self, text: str, in_glsl: Collection[str]) -> dict[str, int]:
        pairs = _pairs(text.split())
        for name in pairs if self._shader.is_glsl else ():
            _one_of(name, in_glsl, "field of a glsl shader")
        return {name: literals.expression(self._shader.dialect, value) for name, value in pairs.items()}

    def _info(self, text: str) -> None:
        fields = self._fields(text, GLSL_INFO)
        if "stage" in fields:
            raise ShaderError("the stage is set by the first line")
        if again := fields.keys() & self._shader.info.keys():
            raise ShaderError(f"{min(again)} is given twice")
        if not self._shader.is_glsl:
            check_info(self._shader, fields)
        self._shader.info |= fields

    def _declare(self, text: str, line: int) -> None:
        found = _DECLARATION.fullmatch(text)
        if not found:
            raise ShaderError("expected decl_var MODE TYPE NAME FIELD=VALUE..., as in: decl_var shader_in vec4[2] a")
        if found[3] in self._variables:
            raise ShaderError(f"{found[3]} was declared on line {self._variables[found[3]].line}; pick a new name")
        mode, type_ = _one_of(found[1], MODES, "mode"), Type.parse(found[2])
        variable = Variable(found[4], mode, type_, self._fields(found[5] or "", GLSL_DATA), line)
        if "mode" in variable.data:
            raise ShaderError("the mode is the word after decl_var")
        self._variables[found[3]] = variable
        self._shader.variables.append(variable)

    def _control_flow(self, code: str) -> None:
        if found := re.fullmatch(r"if (\w+) ?\{", code):
            if len(self._open) == MAX_NESTING:
                raise ShaderError(f"ifs may be nested {MAX_NESTING} deep")
            then, otherwise = self._builder.branch(self._value(found[1]))
            self._open.append((self._builder, otherwise))
            self._builder = then
        elif code == "}" and self._open:
            self._builder = self._open.pop()[0]
        elif code.replace(" ", "") == "}else{" and self._open and self._builder is not self._open[-1][1]:
            self._builder = self._open[-1][1]
        else:
            raise ShaderError("expected 'if NAME {', then at most one '} else {', then '}'")

    def _value(self, name: str) -> Instr:
        if name not in self._values:
            raise ShaderError(f"no value named {name!r} is defined above")
        return self._values[name]

    def _define(self, text: str, components: int, bit_size: int, comments: list[str]) -> Instr:
        check_shape(self._shader, components, bit_size)
        found = re.fullmatch(r"(\w+) ?(.*)", text, re.ASCII)
        if not found:
            raise ShaderError("expected an operation after =")
        instr = self._operation(found[1], found[2], (components, bit_size), comments)
        instr.components, instr.bit_size = components, bit_size
        return instr

    def _operation(self, name: str, rest: str, shape: tuple[int, int], comments: list[str]) -> Instr:
        builder, (components, bit_size) = self._builder, shape
        match name:
            case "undefined":
                if rest:
                    raise ShaderError("nothing follows undefined")
                return builder.undef(*shape)
            case "load_const":
                items = _items(rest[1:-1]) if rest.startswith("(") and rest.endswith(")") else []
                if len(items) != components:
                    raise ShaderError(f"expected load_const (VALUE, ...) with {components} in the parentheses")
                return builder.constant(*(literals.bit_pattern(item, bit_size) for item in items), bit_size=bit_size)
            case "deref_var":
                if rest not in self._variables:
                    raise ShaderError(f"no variable {rest!r} is declared above{did_you_mean(rest, self._variables)}")
                return builder.deref(self._variables[rest])
            case "deref_array":
                found = _ELEMENT.fullmatch(rest)
                parent = found and self._value(found[1])
                if not found or not isinstance(parent, Deref):
                    raise ShaderError("expected deref_array DEREF[INDEX], where both are values")
                return builder.element(parent, self._value(found[2]))
            case "phi":
                return self._phi(_items(rest))
            case "intrinsic":
                return self._call(rest, shape, comments)
            case _:
                return self._alu(name, _items(rest))

    def _phi(self, names: list[str]) -> Phi:
        block = self._builder.block
        if len(names) != 2 or not block or not isinstance(block[-1], If):
            raise ShaderError("a phi stands right after an if, and names two values: phi THEN, ELSE")
        return self._builder.phi(*map(self._value, names))

    def _alu(self, name: str, operands: list[str]) -> Alu:
        parts = [operand.partition(".") for operand in operands]
        alu = self._builder.alu(name, *(self._value(value) for value, _, _ in parts))
        alu.swizzles = [
            literals.channels(letters, source.components) if dot else tuple(range(source.components))
            for source, (_, dot, letters) in zip(alu.sources, parts, strict=True)
        ]
        return alu

    def _call(self, text: str, shape: tuple[int, int], comments: list[str]) -> Call:
        found = _INTRINSIC.fullmatch(text)
        if not found:
            raise ShaderError("expected intrinsic NAME (SOURCE, ...) (INDEX=VALUE, ...)")
        call = self._builder.call(found[1], *map(self._value, _items(found[2])), shape=shape)
        items = _items(found[3] or "")
        if items and all(map(literals.is_integer, items)):
            self._set_words(call, items, [comment for comment in comments if "=" in comment])
        else:
            self._set_indices(call, _pairs(items))
        return call

    def _set_words(self, call: Call, words: list[str], comments: list[str]) -> None:
        advice = "words hold at one version only; write indices as NAME=VALUE for all"
        if len(words) != len(call.const_index):
            slots = ", ".join(call.signature.slots) or "no index"
            raise ShaderError(f"{call.name} has {len(call.const_index)} words at this version ({slots})\n  {advice}")
        call.const_index = [literals.bit_pattern(word, 32) for word in words]
        meaning = index_comments(self._shader, call)
        if comments and comments != meaning:
            raise ShaderError(f"these words mean {', '.join(meaning)} here, and the comments differ\n  {advice}")

    def _set_indices(self, call: Call, pairs: dict[str, str]) -> None:
        dialect, semantics = self._shader.dialect, dict[str, int]()
        for name, text in pairs.items():
            if name.startswith("io."):
                member = name.removeprefix("io.")
                semantics[member] = literals.expression(dialect, text)
                check_fits(dialect.field(SEMANTICS, member), semantics[member])
            elif name in spellings("write_mask") and text.isalpha():
                call[name] = sum({1 << at for at in literals.channels(text, call.num_components)})
            elif name in spellings("type") and text.isalnum() and text[0].isalpha():
                call[name] = dialect.constant(f"nir_type_{text}")
            else:
                call[name] = literals.unsigned(literals.expression(dialect, text), 32)
        if semantics:
            self._shader.set_semantics(call, semantics)
