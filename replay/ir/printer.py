"""Writes a shader as text that `reader` reads back. Intrinsics look as upstream's printer showed them in 2020."""

from collections import Counter
from collections.abc import Iterator, Mapping

from . import revisions
from .instructions import CHANNELS, Alu, Block, Call, Constant, Deref, If, Instr, Phi, Variable, channel_letters
from .interface import io_mode, location_name
from .shader import Shader

_INDENT = "  "
_FLAGS = {
    "interp_explicit_strict": "explicit_strict",
    "dual_source_blend_index": "dualsrc",
    "fb_fetch_output": "fbfetch",
    "fb_fetch_output_coherent": "coherent",
    "per_view": "perview",
    "medium_precision": "mediump",
}
_NAMED_AFTER_VARIABLES = {
    *("load_uniform", "load_input", "load_interpolated_input", "load_per_vertex_input"),
    *("load_output", "store_output", "store_per_vertex_output"),
}


def print_shader(shader: Shader) -> str:
    return "".join(line + "\n" for line in _Printer(shader).lines())


def index_comments(shader: Shader, call: Call) -> list[str]:
    """What each index of an intrinsic means."""
    return [_index(shader, call, name) for name in call.signature.slots]


def _signed(word: int) -> int:
    return word - (word >> 31 << 32)


def _index(shader: Shader, call: Call, name: str) -> str:
    if name == "io_semantics":
        return _semantics(shader, call)
    if name in ("write_mask", "wrmask") and call.num_components:
        letters = channel_letters(call.num_components)
        return "wrmask=" + "".join(letter for at, letter in enumerate(letters) if call[name] >> at & 1)
    if name in ("type", "src_type", "dest_type") and (type_ := shader.dialect.name_of(call[name], "nir_type_float")):
        return f"{name}={type_.removeprefix('nir_type_')}"
    return f"{name}=" + ",".join(str(_signed(call.const_index[at])) for at in call.slot(name))


def _semantics(shader: Shader, call: Call) -> str:
    fields, has = shader.semantics(call), shader.dialect.has
    location, slots, streams = (fields.pop(name, 0) for name in ("location", "num_slots", "gs_streams"))
    by_channel = " ".join(f"{letter}={streams >> 2 * at & 3}" for at, letter in enumerate(CHANNELS))
    is_emitted = shader.stage == "geometry" and call.name == "store_output"
    stream_part = [f"gs_streams({by_channel})"] if is_emitted else []
    if has(revisions.SEMANTICS_SHOW_ALL_FLAGS):
        name = has(revisions.SEMANTICS_NAME_LOCATIONS) and location_name(shader, io_mode(call), location)
        flags = [_FLAGS.get(field, field) for field in _FLAGS | fields if fields.get(field)]
        return " ".join([f"io location={name or location} slots={slots}", *flags, *stream_part])
    is_fragment = shader.stage == "fragment"
    shows_precision = is_fragment or has(revisions.MEDIUMP_SHOWS_IN_ALL_STAGES)

    def flag(field: str, text: str, is_shown: bool) -> list[str]:
        return [text] if is_shown and fields.get(field) else []

    parts = [
        f"location={location} slots={slots}",
        *flag("dual_source_blend_index", "dualsrc=1", is_fragment and call.name == "store_output"),
        *flag("fb_fetch_output", "fbfetch=1", is_fragment and call.name == "load_output"),
        *flag("per_view", "perview=1", call.name == "store_output"),
        *stream_part,
        *flag("medium_precision", "mediump", shows_precision),
        *flag("high_16bits", "high_16bits", True),
    ]
    return " ".join(parts)


def _assignments(values: Mapping[str, int | str]) -> str:
    return "".join(f" {name}={value}" for name, value in values.items() if value != 0)


class _Printer:
    def __init__(self, shader: Shader) -> None:
        self._shader = shader
        self._values: dict[Instr, str] = {}
        self._variables: dict[Variable, str] = {}
        self._owners: dict[tuple[str | None, int, int], str] = {}
        uses = Counter[str]()
        for variable in shader.variables:
            name, type_, first = variable.name, variable.type, variable["location_frac"]
            self._variables[variable] = f"{name}@{uses[name]}" if uses[name] else name
            uses[name] += 1
            covered = 0 if type_.lengths else type_.components * type_.columns
            for component in [0] if variable.mode == "uniform" else range(first, first + covered):
                self._owners.setdefault((variable.mode, variable["driver_location"], component), name)

    def lines(self) -> Iterator[str]:
        shader = self._shader
        yield f"{'glsl' if shader.is_glsl else 'shader'} {shader.stage}"
        for name, value in shader.info.items():
            if value:
                is_mask = name.endswith(("_read", "_written")) and value > 0
                yield f"info {name}={hex(value) if is_mask else value}"
        for variable, name in self._variables.items():
            location = location_name(shader, variable.mode, variable["location"]) or variable["location"]
            others = {member: value for member, value in variable.data.items() if member != "location"}
            yield f"decl_var {variable.mode} {variable.type} {name}" + _assignments({"location": location, **others})
        yield from self._block(shader.body, "")

    def _block(self, block: Block, indent: str) -> Iterator[str]:
        for node in block:
            if isinstance(node, If):
                yield f"{indent}if {self._values[node.condition]} {{"
                yield from self._block(node.then, indent + _INDENT)
                yield indent + "} else {"
                yield from self._block(node.otherwise, indent + _INDENT)
                yield indent + "}"
            for instr in node.phis if isinstance(node, If) else (node,):
                yield indent + self._destination(instr) + self._operation(instr)

    def _destination(self, instr: Instr) -> str:
        if not instr.components:
            return ""
        name = self._values[instr] = f"ssa_{len(self._values)}"
        return f"vec{instr.components} {instr.bit_size} {name} = "

    def _operation(self, instr: Instr) -> str:
        sources = [self._values[source] for source in instr.sources]
        match instr:
            case Constant():
                digits = (instr.bit_size + 3) // 4
                return f"load_const ({', '.join(f'0x{value:0{digits}x}' for value in instr.values)})"
            case Alu():
                operands = map(self._swizzled, instr.sources, instr.swizzles)
                return f"{instr.opcode.name} {', '.join(operands)}"
            case Deref():
                what = f"array {sources[0]}[{sources[1]}]" if sources else f"var {self._variables[instr.variable]}"
                return f"deref_{what} /* {instr.mode} {instr.type} */"
            case Call():
                return self._call(instr, sources)
            case Phi():
                return f"phi {', '.join(sources)}"
            case _:
                return "undefined"

    def _swizzled(self, source: Instr, swizzle: tuple[int, ...]) -> str:
        if swizzle == tuple(range(source.components)):
            return self._values[source]
        return f"{self._values[source]}." + "".join(channel_letters(source.components)[at] for at in swizzle)

    def _call(self, call: Call, sources: list[str]) -> str:
        words = ", ".join(str(_signed(word)) for word in call.const_index)
        comments = "".join(f" /* {comment} */" for comment in index_comments(self._shader, call))
        place = io_mode(call), call.get("base"), call.get("component")
        owner = self._owners.get(place) if call.name in _NAMED_AFTER_VARIABLES else None
        return f"intrinsic {call.name} ({', '.join(sources)}) ({words}){comments}" + (f" /* {owner} */" * bool(owner))
