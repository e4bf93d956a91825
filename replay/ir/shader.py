"""A shader, and the assignments to it that a version's field widths bear on."""

from collections.abc import Iterator, Mapping

from ...model.packing import Field, pack, unpack
from .dialect import Dialect, misfit
from .instructions import Block, Call, Instr, Variable, walk
from .needs import Need, ShaderError

VARIABLE_DATA = "nir_variable_data"
SEMANTICS = "nir_io_semantics"
STAGES = ("vertex", "tess_ctrl", "tess_eval", "geometry", "fragment", "compute", "task", "mesh")
MODES = ("shader_in", "shader_out", "system_value", "uniform")
_COUNTS = ("num_inputs", "num_outputs", "num_uniforms")


def info_record(member: str) -> str:
    """The counts stand beside the shader's info, not in it."""
    return "nir_shader" if member in _COUNTS else "shader_info"


class Shader:
    def __init__(self, dialect: Dialect, stage: str, name: str = "shader", *, is_glsl: bool = False) -> None:
        self.dialect = dialect
        self.stage = stage
        self.name = name
        self.is_glsl = is_glsl
        """Whether it is still a linked GLSL shader's interface, whose fields owe nothing to NIR's."""
        self.info: dict[str, int] = {}
        """The members of `shader_info`, and the counts, that were set. All others are 0."""
        self.variables: list[Variable] = []
        self.body: Block = []
        self.overflows: dict[str, None] = {}
        """What passes stored in fields too narrow for it, in order and once each."""
        self.lost: dict[tuple[Need, ...], None] = {}
        """The fields that a pass had a value for, and this version lacks."""

    def instructions(self) -> Iterator[Instr]:
        return (node for node in walk(self.body) if isinstance(node, Instr))

    def set_info(self, member: str, value: int) -> None:
        self.info[member] = self._assigned(self.dialect.field(info_record(member), member), value)

    def set_data(self, variable: Variable, member: str, value: int) -> None:
        variable.data[member] = self._assigned(self.dialect.field(VARIABLE_DATA, member), value)

    def semantics(self, call: Call) -> dict[str, int]:
        """The fields of an intrinsic's IO semantics, without padding."""
        words = call.const_index[self._semantics_slot(call)]
        return unpack(self.dialect.record(SEMANTICS), words, self.dialect.target)

    def set_semantics(self, call: Call, fields: Mapping[str, int]) -> None:
        """All that is not named becomes 0, and so does the padding."""
        stored: dict[str, int] = {}
        for name, value in fields.items():
            if not (field := self.dialect.field(SEMANTICS, name)).member.is_filler:
                stored[name] = self._assigned(field, value)
        call.const_index[self._semantics_slot(call)] = pack(self.dialect.record(SEMANTICS), stored, self.dialect.target)

    def _semantics_slot(self, call: Call) -> slice:
        slot, layout = call.slot("io_semantics"), self.dialect.record(SEMANTICS).layouts[self.dialect.target]
        if layout.size != 4 * len(slot):
            raise ShaderError(f"{SEMANTICS} has {layout.size} bytes, but its place in const_index has {4 * len(slot)}")
        return slice(slot.start, slot.stop)

    def _assigned(self, field: Field, value: int) -> int:
        """C cuts a value short in silence. So do we, to give the same words, but we keep a record."""
        stored = field.values.start + (value - field.values.start) % (1 << field.width)
        if stored != value:
            self.overflows[f"{misfit(field, value)}; it reads back as {stored}"] = None
        return stored
