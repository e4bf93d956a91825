"""What a version declares, as frozen values. Places are not part of them: moving code changes nothing."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Literal

from msgspec import Struct
from msgspec.structs import replace

Kind = Literal[
    "record", "enum", "typedef", "macro", "function", "variable",
    "opcode", "intrinsic", "index", "source", "file", "unread",
]  # fmt: skip

_FILLER = re.compile(r"_*(pad|padding|unused|reserved|rsvd|spare|gap|filler|dummy)(_?\d+|_bits|_)?", re.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def _names_a_filler(path: str) -> bool:
    return bool(_FILLER.fullmatch(path.rpartition(".")[2]))


class Value(Struct, frozen=True, array_like=True, gc=False):
    """The base of all stored values: immutable, compared by content."""


class Declaration(Value, frozen=True, tag=True, tag_field="class"):
    """Anything that a snapshot holds by name."""

    kind: ClassVar[Kind]
    name: str


class Member(Value, frozen=True):
    """One member of a record. Those of unnamed inner types are listed too, after their container."""

    name: str
    """The path that C code uses, such as `fs.depth_layout`. Nameless members end in `<anonymous N>`."""
    type: str
    """As declared, with array bounds evaluated: `uint8_t[4]`, `struct`, `union`, `struct[2]`."""
    width: int | None = None
    """Bits, for a bit-field."""
    parent: int = -1
    """The position in `Record.members` of the container, or -1 at the top."""
    holds: str = ""
    """The record or enum that it holds by value, through typedefs and arrays."""
    scalar: str = ""
    """What it holds otherwise: `bool`, `signed`, `unsigned`, `char`, `float` or `pointer`."""
    attributed: bool = False
    """Whether an attribute, such as an alignment, stands on it or on its unnamed type."""

    @property
    def leaf(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_anonymous(self) -> bool:
        return self.name.endswith(">")

    @property
    def is_container(self) -> bool:
        """Whether its type is an unnamed struct or union, whose members follow it."""
        return self.type in ("struct", "union") or self.type.startswith(("struct[", "union["))

    @property
    def is_union(self) -> bool:
        return self.type.partition("[")[0] == "union"

    @property
    def is_filler(self) -> bool:
        """Whether it only takes up room: `_pad`, `reserved2`, a bit-field with no name."""
        return not self.is_container if self.name[-1] == ">" else _names_a_filler(self.name)

    @property
    def declaration(self) -> str:
        """As C would write it: `unsigned int per_view:1`."""
        base, bracket, bounds = self.type.partition("[")
        name = "" if self.is_anonymous else self.leaf
        gap = "" if base.endswith("*") or not name else " "
        return f"{base}{gap}{name}{bracket}{bounds}" + ("" if self.width is None else f":{self.width}")


class Layout(Value, frozen=True):
    """A record on one target. The tuples run beside `Record.members`, and count bits."""

    size: int
    """Bytes."""
    align: int
    """Bytes."""
    offsets: tuple[int, ...]
    """From the start of the record, in allocation order; -1 for a member that this target lacks."""
    sizes: tuple[int, ...]
    """The bits that each member takes: its width, for a bit-field."""
    units: tuple[int, ...]
    """The bits of each member's declared type; of one element, for an array."""


class Record(Declaration, frozen=True):
    """A struct or union, named by the typedef that defines it, else by its tag."""

    kind: ClassVar[Kind] = "record"
    tag: str
    is_union: bool
    members: tuple[Member, ...]
    layouts: dict[str, Layout]
    """By target triple."""
    attributed: bool = False
    """Whether an attribute or pragma, such as packing, bears on it on some target."""
    foreign: bool = False
    """Declared outside the profile's headers, and kept because a record of ours holds it."""

    def position(self, member: str) -> int | None:
        return next((at for at, each in enumerate(self.members) if each.name == member), None)


class Enum(Declaration, frozen=True):
    """An enum, named like a record. One with no name is `<enum FIRST_ENUMERATOR>`."""

    kind: ClassVar[Kind] = "enum"
    tag: str
    names: tuple[str, ...]
    numbers: tuple[int, ...]
    """On the first target that has it."""
    sizes: dict[str, int]
    """Bytes, by target triple."""
    variants: dict[str, dict[str, int]] = {}
    """All values, for each target on which some differ. MSVC reading bit 31 as a sign is no difference."""
    foreign: bool = False
    aliases: dict[str, str] = {}
    """For each enumerator that is written as `B = A`, where `A` is of this enum: that name."""

    @property
    def values(self) -> dict[str, int]:
        return dict(zip(self.names, self.numbers, strict=True))


class Typedef(Declaration, frozen=True):
    kind: ClassVar[Kind] = "typedef"
    type: str


class Macro(Declaration, frozen=True):
    """A macro that is still defined after the last header. Its body is not kept."""

    kind: ClassVar[Kind] = "macro"
    value: int | None = None
    """If it is an integer constant: its value on the first target."""
    arity: int | None = None
    """If it is function-like: the number of named parameters."""
    variadic: bool = False
    alias: str = ""
    """If it stands for one other name: that name."""
    origin: str = ""
    """For a generated name, the table entry behind it, such as `intrinsic load_input`."""


class Function(Declaration, frozen=True):
    kind: ClassVar[Kind] = "function"
    returns: str
    parameters: tuple[str, ...]
    """Types only."""
    variadic: bool = False
    is_pass: bool = False
    origin: str = ""
    """As `Macro.origin`."""

    @property
    def signature(self) -> str:
        parameters = ", ".join((*self.parameters, "...") if self.variadic else self.parameters)
        gap = "" if self.returns.endswith("*") else " "
        return f"{self.returns}{gap}{self.name}({parameters or 'void'})"


class Variable(Declaration, frozen=True):
    kind: ClassVar[Kind] = "variable"
    type: str
    """With no array bounds, which follow the enums and would repeat their changes."""


class Opcode(Declaration, frozen=True):
    """An ALU operation. A size of 0 means one result for each component."""

    kind: ClassVar[Kind] = "opcode"
    output_size: int
    output_type: str
    input_sizes: tuple[int, ...]
    input_types: tuple[str, ...]
    properties: tuple[str, ...] = ()

    @property
    def enumerator(self) -> str:
        return f"nir_op_{self.name}"


class Intrinsic(Declaration, frozen=True):
    """An intrinsic. A count of 0 components means as many as the instruction says."""

    kind: ClassVar[Kind] = "intrinsic"
    sources: tuple[int, ...]
    """Components of each source."""
    destination: int | None
    """Components, or None with no destination."""
    indices: tuple[str, ...]
    """Names of `Index` entries in `const_index` order; `<slot N>` from before they had names."""
    flags: tuple[str, ...] = ()
    bit_sizes: tuple[int, ...] = ()

    @property
    def enumerator(self) -> str:
        return f"nir_intrinsic_{self.name}"


class Index(Declaration, frozen=True):
    """A kind of constant that intrinsics carry in `const_index`."""

    kind: ClassVar[Kind] = "index"
    type: str
    words: int = 1

    @property
    def enumerator(self) -> str:
        return f"NIR_INTRINSIC_{self.name.upper()}"

    @property
    def type_name(self) -> str:
        """The name of its record or enum, without the keyword."""
        return self.type.rpartition(" ")[2]


class Source(Declaration, frozen=True):
    """A source file that the build should list, by its base name."""

    kind: ClassVar[Kind] = "source"
    missing_from: tuple[str, ...] = ()
    """The build files that do not name it."""


class File(Declaration, frozen=True):
    """A file that was read, by its path. It is bookkeeping, and never a change."""

    kind: ClassVar[Kind] = "file"
    blob: str
    code_digest: str = ""
    """For the serializer: a digest of its code, without comments and spacing."""


class Unread(Declaration, frozen=True):
    """What could not be read. It is undecided: never passed, removed or compatible."""

    kind: ClassVar[Kind] = "unread"
    reason: str
    names: tuple[str, ...] = ()
    """The names in doubt. With none, the whole version is."""


Entity = (
    Record | Enum | Typedef | Macro | Function | Variable
    | Opcode | Intrinsic | Index | Source | File | Unread
)  # fmt: skip
Key = tuple[Kind, str]


def on_targets(entity: Entity, targets: Sequence[str]) -> Entity:
    """A declaration without what only other targets make of it."""
    if isinstance(entity, Record):
        layouts = {target: entity.layouts[target] for target in targets if target in entity.layouts}
        return replace(entity, layouts=layouts)
    if isinstance(entity, Enum):
        sizes = {target: entity.sizes[target] for target in targets if target in entity.sizes}
        variants = {target: values for target, values in entity.variants.items() if target in targets}
        return replace(entity, sizes=sizes, variants=variants)
    return entity
