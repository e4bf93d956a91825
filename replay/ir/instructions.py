"""Variables, instructions and control flow. An instruction is also the SSA value that it defines."""

from collections.abc import Iterator

from msgspec import Struct

from ...model import Opcode
from .dialect import Signature, spellings
from .needs import MissingError, Need
from .types import Type

CHANNELS = "xyzw"
WIDE_CHANNELS = "abcdefghijklmnop"
WORD = 0xFFFFFFFF


class Variable(Struct, eq=False):
    name: str
    mode: str
    """As `nir_variable_mode` has it, without `nir_var_`."""
    type: Type
    data: dict[str, int] = {}
    """The members of `nir_variable_data` that were set. All others are 0."""
    line: int = 0

    def __getitem__(self, member: str) -> int:
        return self.data.get(member, 0)


class Instr(Struct, eq=False, kw_only=True):
    components: int = 0
    """Of its value; 0 if it defines none."""
    bit_size: int = 0
    sources: "list[Instr]" = []
    line: int = 0
    """Of the text that it was read from, or lowered from."""


class Undef(Instr, eq=False, kw_only=True):
    pass


class Constant(Instr, eq=False, kw_only=True):
    values: tuple[int, ...]
    """Unsigned bit patterns."""


class Alu(Instr, eq=False, kw_only=True):
    opcode: Opcode
    swizzles: list[tuple[int, ...]]
    """For each source, the channels that are read."""


class Deref(Instr, eq=False, kw_only=True):
    """A variable, or with the sources parent and index, an element."""

    variable: Variable
    mode: str
    type: Type

    @property
    def steps(self) -> "list[tuple[Type, Instr]]":
        """From the variable inwards: each array, and the index into it."""
        if not self.sources:
            return []
        parent, index = self.sources
        assert isinstance(parent, Deref)
        return [*parent.steps, (parent.type, index)]


class Call(Instr, eq=False, kw_only=True):
    """An intrinsic instruction."""

    signature: Signature
    const_index: list[int]
    """Unsigned words."""

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def num_components(self) -> int:
        """The size of whichever operands the intrinsic leaves open."""
        if self.signature.destination == 0:
            return self.components
        sizes = zip(self.sources, self.signature.sources, strict=True)
        return next((source.components for source, size in sizes if size == 0), 0)

    def is_a(self, name: str) -> bool:
        return self.name in spellings(name)

    def has(self, index: str) -> bool:
        return self.signature.slot(index) is not None

    def get(self, index: str, default: int = 0) -> int:
        return self[index] if self.has(index) else default

    def slot(self, index: str) -> range:
        slot = self.signature.slot(index)
        if slot is None:
            needs = (Need("intrinsic", name, each) for each in spellings(index) for name in spellings(self.name))
            raise MissingError(*needs, hint=f"; it has {', '.join(self.signature.slots) or 'none'}")
        return slot

    def __getitem__(self, index: str) -> int:
        return self.const_index[self.slot(index).start]

    def __setitem__(self, index: str, value: int) -> None:
        self.const_index[self.slot(index).start] = value & WORD


class Phi(Instr, eq=False, kw_only=True):
    """Its sources are the values from the two branches of its `If`."""


class If(Struct, eq=False):
    condition: Instr
    then: "Block" = []
    otherwise: "Block" = []
    phis: list[Phi] = []
    line: int = 0


Block = list[Instr | If]


def walk(block: Block) -> Iterator[Instr | If]:
    """In the order of the text, so each value comes before its uses."""
    for node in block:
        yield node
        if isinstance(node, If):
            yield from walk(node.then)
            yield from walk(node.otherwise)
            yield from node.phis


def channel_letters(components: int) -> str:
    return CHANNELS if components <= len(CHANNELS) else WIDE_CHANNELS
