"""NIR as one snapshot declares it, on one target. The rest of the IR asks here, and never the snapshot."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ...model import Entity, Enum, Index, Intrinsic, Macro, Opcode, Record, Snapshot
from ...model.packing import Field
from ...model.suggest import did_you_mean
from .needs import MissingError, Need, ShaderError, UndecidedError

# Names that NIR has had for one thing. A shader or a pass may use any, and gets the one that the version has.
_SYNONYMS = (
    ("load_deref", "load_var"),
    ("store_deref", "store_var"),
    ("mov", "imov"),
    ("write_mask", "wrmask"),
    ("type", "src_type", "dest_type"),
    ("shader_info", "nir_shader_info"),
    *((f"INTERP_MODE_{mode}", f"INTERP_QUALIFIER_{mode}") for mode in ("NONE", "SMOOTH", "FLAT", "NOPERSPECTIVE")),
)
_SPELLINGS = {name: (name, *(each for each in group if each != name)) for group in _SYNONYMS for name in group}
ANY_SIZE = -1


def spellings(name: str) -> tuple[str, ...]:
    return _SPELLINGS.get(name, (name,))


def misfit(field: Field, value: int) -> str:
    return f"{value} does not fit {field.name}, which has {field.width} bit{'s' * (field.width != 1)}"


class Signature(NamedTuple):
    """An intrinsic, with the place of each index in `const_index`."""

    name: str
    sources: tuple[int, ...]
    destination: int | None
    slots: dict[str, range]

    @property
    def words(self) -> int:
        return sum(map(len, self.slots.values()))

    def slot(self, index: str) -> range | None:
        return next((self.slots[each] for each in spellings(index) if each in self.slots), None)


class Dialect:
    def __init__(self, snapshot: Snapshot, target: str) -> None:
        self.snapshot = snapshot
        self.target = target
        self._found: dict[Need, Entity | None] = {}
        self._signatures: dict[str, Signature] = {}

    @property
    def consulted(self) -> set[str]:
        """The names that any answer so far rests on."""
        return {need.name for need in self._found} | {each.name for each in self._found.values() if each}

    def has(self, *needs: Need) -> bool:
        """Whether the version meets any one of them."""
        return any(self._find(need) for need in needs)

    def require(self, *needs: Need) -> Entity:
        """The declaration that meets the first need that is met."""
        for need in needs:
            if found := self._find(need):
                return found
        raise MissingError(*needs, hint=did_you_mean(needs[0].part or needs[0].name, self._peers(needs[0])))

    def constant(self, name: str) -> int:
        """The value of an enumerator or a macro."""
        found = self.require(*(Need("enumerator", each) for each in spellings(name)), Need("macro", name))
        if isinstance(found, Enum):
            values = found.variants.get(self.target) or found.values
            return next(values[each] for each in spellings(name) if each in values)
        if not isinstance(found, Macro) or found.value is None:
            raise ShaderError(f"{name} is no integer constant")
        return found.value

    def enum_of(self, enumerator: str) -> Enum | None:
        found = self._find(Need("enumerator", enumerator))
        return found if isinstance(found, Enum) else None

    def name_of(self, value: int, sibling: str) -> str | None:
        """The first name for a value in the enum that `sibling` belongs to."""
        enum = self.enum_of(sibling)
        return enum.names[enum.numbers.index(value)] if enum and value in enum.numbers else None

    def opcode(self, name: str) -> Opcode:
        found = self.require(*(Need("opcode", each) for each in spellings(name)))
        assert isinstance(found, Opcode)
        return found

    def signature(self, name: str) -> Signature:
        if name not in self._signatures:
            found = self.require(*(Need("intrinsic", each) for each in spellings(name)))
            assert isinstance(found, Intrinsic)
            slots, start = dict[str, range](), 0
            # The one word of `store_var` was its write mask even before indices had names.
            for index in ("wrmask",) if found.name == "store_var" and found.indices else found.indices:
                declared = self._find(Need("index", index))
                slots[index] = range(start, start + (declared.words if isinstance(declared, Index) else 1))
                start = slots[index].stop
            # Before derefs were instructions, they hung on the intrinsic. Here they are always its first source.
            deref = (ANY_SIZE,) if found.name in ("load_var", "store_var") else ()
            self._signatures[name] = Signature(found.name, (*deref, *found.sources), found.destination, slots)
        return self._signatures[name]

    def record(self, name: str) -> Record:
        found = self.require(*(Need("record", each) for each in spellings(name)))
        assert isinstance(found, Record)
        return found

    def has_field(self, record: str, member: str) -> bool:
        return self.has(*field_needs(record, member))

    def field(self, record: str, member: str) -> Field:
        """An integer member, named with its record. An array, such as a bit set, counts as one number."""
        found = self.require(*field_needs(record, member))
        assert isinstance(found, Record)
        at, layout = found.position(member) or 0, found.layouts.get(self.target)
        declared, path = found.members[at], f"{found.name}.{member}"
        if layout is None or layout.offsets[at] < 0:
            raise ShaderError(f"{self.target} has no {path}")
        is_integer = declared.scalar in ("bool", "signed", "unsigned") or declared.holds in self.snapshot.enums
        if not is_integer:
            raise ShaderError(f"{path} is a {declared.type}; a shader's text sets only integers")
        is_flag = declared.scalar == "bool" and "[" not in declared.type
        return Field(
            path, layout.offsets[at], 1 if is_flag else layout.sizes[at], declared.scalar == "signed", declared
        )

    @cached_property
    def bool_bits(self) -> int:
        return 1 if self.has(Need("enumerator", "nir_type_bool1")) else 32

    @cached_property
    def vector_sizes(self) -> tuple[int, ...]:
        return (1, 2, 3, 4, *(size for size in (5, 8, 16) if self.has(Need("opcode", f"vec{size}"))))

    def _find(self, need: Need) -> Entity | None:
        if need not in self._found:
            snapshot = self.snapshot
            table = snapshot.enumerators if need.kind == "enumerator" else snapshot.table(need.kind)
            entity = table.get(need.name)
            if doubt := snapshot.doubts(need.name) or (entity and snapshot.doubts(entity.name)):
                raise UndecidedError(f"cannot tell about {need}: {doubt.name}: {doubt.reason}")
            self._found[need] = entity
        entity = self._found[need]
        return entity if entity and need.is_met_by(entity) else None

    def _peers(self, need: Need) -> Iterable[str]:
        if need.kind == "enumerator":
            return self.snapshot.enumerators
        owner = self.snapshot.records.get(need.name)
        return [member.name for member in owner.members] if need.part and owner else self.snapshot.table(need.kind)


def field_needs(record: str, member: str) -> tuple[Need, ...]:
    return tuple(Need("record", each, member) for each in spellings(record))
