"""Infers the renames of one step from structure. A shared number alone never makes one."""

from collections.abc import Hashable, Iterator, Sequence

from msgspec.structs import astuple

from ..declarations import (
    Entity,
    Enum,
    Function,
    Index,
    Intrinsic,
    Macro,
    Member,
    Opcode,
    Record,
    Typedef,
    Variable,
)
from ..renames import Renames, TypeNames, without_keywords
from ..snapshot import Edit
from .names import are_kindred, differ_in_one_word, gaps, pair_names, unrivalled, worth_comparing
from .pairs import paired

_SHARED_PART = 0.6


def infer_renames(edits: Sequence[Edit]) -> Renames:
    gone = [edit.old for edit in edits if edit.old and not edit.new]
    come = [edit.new for edit in edits if edit.new and not edit.old]
    renames: Renames = {}
    if gone and come:
        _add_types(gone, come, renames)
        for kinds in (("typedef",), ("index",), ("opcode", "intrinsic"), ("function", "macro", "variable")):
            _add_alike([e for e in gone if e.kind in kinds], [e for e in come if e.kind in kinds], renames)
        _add_generated(gone, come, renames)
    types = TypeNames(renames)
    table_enumerators = {e.enumerator for e in gone if isinstance(e, Opcode | Intrinsic | Index)}
    for old, new in paired(edits, renames):
        if isinstance(old, Record) and isinstance(new, Record) and old.members != new.members:
            for before, after in _renamed_members(old, new, types).items():
                renames["member", f"{old.name}.{before}"] = f"{new.name}.{after}"
        elif isinstance(old, Enum) and isinstance(new, Enum):
            for before, after in _renamed_enumerators(old, new).items():
                if before not in table_enumerators:
                    renames["enumerator", before] = after
        elif isinstance(old, Opcode | Intrinsic | Index) and isinstance(new, type(old)) and old.name != new.name:
            renames["enumerator", old.enumerator] = new.enumerator
    return renames


def _parts(entity: Entity) -> set[str]:
    if isinstance(entity, Record):
        return {member.name for member in entity.members if not member.is_anonymous}
    return set(entity.names) if isinstance(entity, Enum) else set()


def _is_same_type(old: Entity, new: Entity, ours: set[str], theirs: set[str]) -> bool | None:
    """Whether what two types hold shows them to be one; None where their names must say so too."""
    shared = len(ours & theirs)
    if shared >= _SHARED_PART * max(len(ours), len(theirs), 1):
        return True if shared >= 2 or old.kind == "enum" else None
    if isinstance(old, Enum) and isinstance(new, Enum):
        return old.numbers == new.numbers and len(_renamed_enumerators(old, new)) + shared >= _SHARED_PART * len(ours)
    return len(ours) == len(theirs) and differ_in_one_word(old.name, new.name)


def _add_types(gone: Sequence[Entity], come: Sequence[Entity], renames: Renames) -> None:
    """Records and enums are known by what they hold."""
    for kind in ("record", "enum"):
        olds, news = ({e.name: (e, _parts(e)) for e in side if e.kind == kind} for side in (gone, come))
        verdicts = {
            (a, b): _is_same_type(olds[a][0], news[b][0], olds[a][1], news[b][1])
            for a, b in worth_comparing(olds, news)
        }
        likely = [pair for pair, verdict in verdicts.items() if verdict is not False]
        sure = [pair for pair, verdict in verdicts.items() if verdict]
        found = pair_names(likely)
        taken = set(found.values())
        found |= {a: b for a, b in unrivalled(sure) if a not in found and b not in taken}
        renames.update(((kind, old_name), new_name) for old_name, new_name in found.items())
    typedefs = {entity.name for entity in (*gone, *come) if isinstance(entity, Typedef)}
    for (_, old_name), new_name in list(renames.items()):
        if {old_name, new_name} <= typedefs:
            renames["typedef", old_name] = new_name


def _structure(entity: Entity, renames: Renames, types: TypeNames) -> Hashable:
    def plain(spelling: str) -> str:
        return without_keywords(types.renamed(spelling))

    match entity:
        case Function():
            return (plain(entity.returns), tuple(map(plain, entity.parameters)), entity.variadic)
        case Typedef() | Variable() | Index():
            return (entity.kind, plain(entity.type))
        case Intrinsic():
            indices = tuple(renames.get(("index", name), name) for name in entity.indices)
            return (entity.sources, entity.destination, indices, entity.flags)
        case Macro():
            return (entity.kind, entity.value, entity.arity, entity.variadic)
        case _:
            return (entity.kind, *astuple(entity)[1:])


def _add_alike(gone: Sequence[Entity], come: Sequence[Entity], renames: Renames) -> None:
    """The rest are known by an equal structure together with a kindred name."""
    types, unchanged = TypeNames(renames), TypeNames({})
    taken = {(kind, name) for (kind, _), name in renames.items()}
    # A function that turns into a macro of its name was not renamed.
    staying = {e.name for e in gone} & {e.name for e in come}
    by_structure: dict[Hashable, list[str]] = {}
    for new in come:
        if not _is_generated(new) and (new.kind, new.name) not in taken and new.name not in staying:
            by_structure.setdefault(_structure(new, {}, unchanged), []).append(new.name)
    olds = [e for e in gone if not _is_generated(e) and (e.kind, e.name) not in renames and e.name not in staying]
    rivals: dict[Hashable, list[Entity]] = {}
    for old in olds:
        rivals.setdefault(_structure(old, renames, types), []).append(old)
    groups = [(alike, by_structure.get(structure, [])) for structure, alike in rivals.items()]
    found = pair_names(pair for alike, names in groups for pair in worth_comparing([e.name for e in alike], names))
    for alike, names in groups:
        is_sole_function = len(alike) == len(names) == 1 and isinstance(alike[0], Function)
        if is_sole_function and differ_in_one_word(alike[0].name, names[0]):
            found[alike[0].name] = names[0]
    renames.update(((old.kind, old.name), found[old.name]) for old in olds if old.name in found)


def _is_generated(entity: Entity) -> bool:
    return isinstance(entity, Function | Macro) and bool(entity.origin)


def _add_generated(gone: Sequence[Entity], come: Sequence[Entity], renames: Renames) -> None:
    """A generated name follows its table entry, or stays with it while the generator changes."""
    added: dict[tuple[str, str], list[str]] = {}
    for new in come:
        if isinstance(new, Function | Macro) and new.origin:
            added.setdefault((new.kind, new.origin), []).append(new.name)
    for old in gone:
        if isinstance(old, Function | Macro) and old.origin:
            kind, _, entry = old.origin.partition(" ")
            if new_entry := renames.get((kind, entry)):
                name = old.name.removesuffix(entry) + new_entry
                if name in added.get((old.kind, f"{kind} {new_entry}"), ()):
                    renames[old.kind, old.name] = name


def _renamed_members(old: Record, new: Record, types: TypeNames) -> dict[str, str]:
    before = {member.name: member for member in old.members if not member.is_anonymous}
    after = {member.name: member for member in new.members if not member.is_anonymous}
    gone = [member for name, member in before.items() if name not in after]
    come = [member for name, member in after.items() if name not in before]
    if not gone or not come:
        return {}

    def alike(first: Member, second: Member) -> bool:
        return first.width == second.width and types.same(first.type, second.type)

    def candidates() -> Iterator[tuple[Member, Member]]:
        pairs = worth_comparing([a.name for a in gone], [b.name for b in come])
        return ((before[a], after[b]) for a, b in pairs if before[a].is_filler == after[b].is_filler)

    found: dict[str, str] = {}

    def take(pairs: list[tuple[str, str]]) -> None:
        """Accept the pairs that have no rival."""
        taken = set(found.values())
        found.update(unrivalled([(a, b) for a, b in pairs if a not in found and b not in taken]))

    take([(a.name, b.name) for a, b in candidates() if a.leaf == b.leaf and alike(a, b)])
    in_place: list[tuple[Member, Member]] = []
    for run_gone, run_come in gaps(list(before), list(after)):
        if len(run_gone) == len(run_come):
            run = [(before[a], after[b]) for a, b in zip(run_gone, run_come, strict=True)]
            in_place += run if all(alike(a, b) and a.is_filler == b.is_filler for a, b in run) else []
    # Where other members come and go too, one may well take the place of another by chance.
    is_all = len(in_place) == len(gone) == len(come)
    take([(a.name, b.name) for a, b in in_place if is_all or a.is_filler or are_kindred(a.leaf, b.leaf)])
    take(list(pair_names((a.name, b.name) for a, b in candidates() if alike(a, b)).items()))
    return found


def _renamed_enumerators(old: Enum, new: Enum) -> dict[str, str]:
    """The same place among the others, or no rival, and a kindred name once the common prefix is set aside."""
    gone, come = sorted(set(old.names) - set(new.names)), sorted(set(new.names) - set(old.names))
    if not gone or not come:
        return {}
    runs = [(gone, come)] if len(gone) == len(come) == 1 else gaps(old.names, new.names)
    before, after = _stems(old), _stems(new)
    names = {stem: name for name, stem in after.items()}
    pairs = [pair for run in runs for pair in worth_comparing(*run)]
    stems = pair_names((before[a], after[b]) for a, b in pairs)
    found = {name: names[stems[stem]] for name, stem in before.items() if stem in stems}
    return found | pair_names((a, b) for a, b in pairs if before[a].lower() == after[b].lower())


def _stems(enum: Enum) -> dict[str, str]:
    """Each name without the words that most of the enum's names begin with."""
    prefix = ""
    words = enum.names[len(enum.names) // 2].split("_")[:-1]
    for word in words:
        if 2 * sum(name.startswith(f"{prefix}{word}_") for name in enum.names) <= len(enum.names):
            break
        prefix += word + "_"
    return {name: name.removeprefix(prefix) for name in enum.names}
