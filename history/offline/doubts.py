"""The ways in which a sketch could differ from the real text. Each makes a patch undecided."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from ...model.declarations import Entity, Enum, Record, Typedef
from ...model.snapshot import Edit, Snapshot
from ..c.chunks import Chunk, names_in
from ..c.facts import macro_of, may_have_value
from .editing import Edited
from .outline import Part, Role
from .restoring import UNSEEN, Row
from .sketch import Sketch
from .unsure import UnsureError

_TYPES = ("record", "enum", "typedef")
_MEASURES = frozenset(("sizeof", "_Alignof", "alignof", "__alignof__", "offsetof", "__builtin_offsetof"))


def certain_edits(
    sketch: Sketch,
    recorded: Snapshot,
    before: Mapping[str, Sequence[Row]],
    after: Mapping[str, Sequence[Row]],
    edited: Sequence[Edited],
) -> tuple[Edit, ...]:
    """What reading the real files before and after would give, or an `UnsureError`."""
    removed = [row for each in edited for row in each.removed]
    old, old_chunks = sketch.read(before)
    try:
        _require_faithful(old, recorded)
    except UnsureError:
        # The likeliest cause has a plainer message.
        shown = names_in("\n".join(row.text for row in removed))
        unread = [chunk for chunk in old_chunks if not chunk.macro]
        _require_understood(shown, unread, old_chunks, _hidden(before), sketch, old)
        raise
    new, chunks = sketch.read(after)
    hidden = _hidden(after)
    shown = names_in("\n".join(line for each in edited for line in each.shown))
    _require_understood(shown, chunks - old_chunks, chunks, hidden, sketch, new)
    _require_readable(new)
    _require_single(removed, after.values())
    edits = old.edits_to(new)
    directives = [{(chunk.macro, chunk.text) for chunk in each if chunk.macro} for each in (old_chunks, chunks)]
    _require_unaffected(hidden, edits, {macro for macro, _ in directives[0] ^ directives[1]}, chunks)
    return edits


def _hidden(files: Mapping[str, Sequence[Row]]) -> list[Part]:
    return [part for rows in files.values() for row in rows for part in row.hidden]


def _require_readable(sketched: Snapshot) -> None:
    # What fails only because it needs another declaration says less.
    for unread in sorted(sketched.unread.values(), key=lambda each: each.reason.startswith("it needs")):
        name = unread.name.rpartition(": ")[2]
        quoted = unread.reason.split("'")[1::2]
        reason = f"from the model alone, clang cannot read {name}: {unread.reason}"
        raise UnsureError(reason, *quoted, name, *unread.names)


def _require_faithful(sketched: Snapshot, recorded: Snapshot) -> None:
    """Before the patch, the sketch must declare what is recorded. It may lack what macros and tables declare."""
    _require_readable(sketched)
    for edit in recorded.edits_to(sketched):
        kind, name = edit.key
        if edit.new is not None or kind in _TYPES:
            raise UnsureError(f"the {kind} {name} cannot be rebuilt from the model as it is recorded", name)


def _require_single(removed: Iterable[Row], rows: Iterable[Sequence[Row]]) -> None:
    """The snapshot describes only one of two declarations of a name, so the other cannot take over."""
    gone = {part.name for row in removed for part in row.outline.parts if _is_unique(part) or part.role is Role.UNDEF}
    unseen = (row for each in rows for row in each if not row.is_seen) if gone else ()
    for part in (part for row in unseen for part in row.outline.parts if part.name in gone and _is_unique(part)):
        raise UnsureError(f"{part.name} is also declared in a place that the patch does not show", part.name)


def _is_unique(part: Part) -> bool:
    return part.role is Role.FUNCTION or (part.role is Role.DEFINE and bool(part.anchors))


def _require_understood(
    shown: Collection[str],
    come: Iterable[Chunk],
    chunks: Iterable[Chunk],
    hidden: Sequence[Part],
    sketch: Sketch,
    sketched: Snapshot,
) -> None:
    """Real text may use a macro only if the sketch has its body, or a value that is as good."""
    definitions: dict[str, list[Part]] = {}
    for part in hidden:
        if part.role in (Role.DEFINE, Role.MACRO_BODY):
            definitions.setdefault(part.name, []).append(part)
    bodies = _macro_bodies(chunks)
    for name, parts in definitions.items():
        bodies.setdefault(name, set()).update(*(part.uses for part in parts))
    # The body of a function-like macro means nothing until it is used.
    expanded = [chunk for chunk in come if not chunk.macro or ((macro := macro_of(chunk)) and macro.arity is None)]
    expanded.sort(key=lambda chunk: chunk.text)
    for name, user in _reach(expanded, shown, bodies):
        parts = definitions.get(name, ())
        if name == UNSEEN:
            raise UnsureError("it shows only a part of the macro that it changes", user)
        if name in sketch.unknown_macros or len(parts) > 1 or not all(map(_is_exact, parts)):
            raise UnsureError(f"it uses the macro {name}, whose body the model does not hold", name, user)
    # A name that only other files declare may be the constant that gives a macro its value.
    valueless = {name for name, macro in sketched.macros.items() if macro.value is None}
    for name, user in _reach((c for c in expanded if may_have_value(c) and c.macro in valueless), shown, bodies):
        is_declared = name in bodies or name in sketched.enumerators or sketched.named(name)
        if not (is_declared or name in _MEASURES or re.fullmatch(r"u?int\w+_t|size_t", name)):
            raise UnsureError(f"the macro {user} uses {name}, which the model lacks", user, name)


def _reach(chunks: Iterable[Chunk], shown: Collection[str], bodies: dict[str, set[str]]) -> Iterator[tuple[str, str]]:
    """Each name that the real text in these chunks may expand to, with the macro that it starts from, if any."""
    reached: set[str] = set()
    for chunk in chunks:
        pending = [name for name in chunk.names - {chunk.macro} if name in shown or (name == UNSEEN and chunk.macro)]
        while pending:
            pending = sorted(set(pending) - reached)
            reached.update(pending)
            yield from ((name, chunk.macro) for name in pending)
            pending = [each for name in pending for each in bodies.get(name, ())]


def _is_exact(part: Part) -> bool:
    return part.role is Role.DEFINE and bool(part.traits)


def _macro_bodies(chunks: Iterable[Chunk]) -> dict[str, set[str]]:
    bodies: dict[str, set[str]] = {}
    for chunk in chunks:
        if chunk.macro:
            bodies.setdefault(chunk.macro, set()).update(_free_names(chunk))
    return bodies


@lru_cache(maxsize=1 << 12)
def _free_names(macro: Chunk) -> frozenset[str]:
    head = re.match(r"#\w+ \w+(?:\([^)]*\))?", macro.text)
    return macro.names - names_in(head[0] if head else "")


def _require_unaffected(
    hidden: Sequence[Part], edits: Sequence[Edit], redefined: set[str], chunks: Iterable[Chunk]
) -> None:
    """Nothing may change that an unseen line depends on in a way that the sketch does not show."""
    gone = {name for edit in edits for name in _declared(edit.old)}
    gone -= {name for edit in edits for name in _declared(edit.new)}
    meaning = {name: name for name in redefined | gone}
    value = {name: name for edit in edits for name in _revalued(edit)}
    resized = {name for edit in edits if _sizes(edit.old) != _sizes(edit.new) for name in _declared(edit.old)}
    relaid = {name for edit in edits for name in _declared(edit.old)}
    if not (meaning or value or relaid):
        return
    macros = [Part(Role.MACRO_BODY, name, tuple(uses)) for name, uses in _macro_bodies(chunks).items()]
    every = {*meaning, *value, *relaid}
    pending = [part for part in (*hidden, *macros) if part.uses]
    while reached := [part for part in pending if not every.isdisjoint(part.uses)]:
        count = len(meaning) + len(value)
        for part in reached:
            measures = _MEASURES.intersection(part.uses)
            measured = (relaid if any("offsetof" in each for each in measures) else resized) if measures else ()
            by_meaning = next((meaning[name] for name in part.uses if name in meaning), "")
            by_value = next((value.get(name, name) for name in part.uses if name in value or name in measured), "")
            if part.role is Role.MACRO_BODY:
                for table, cause in ((meaning, by_meaning), (value, by_value)):
                    if cause:
                        table.setdefault(part.name, cause)
                        every.add(part.name)
            elif cause := by_meaning or (by_value if _rests_on_values(part) else ""):
                subject = part.name or "a line"
                raise UnsureError(f"{subject} depends on {cause} in a way that the patch does not show", cause)
        if count == len(meaning) + len(value):
            return


def _rests_on_values(part: Part) -> bool:
    """A macro that declares functions gives the same ones whatever the values; an assertion may fail."""
    if part.role is Role.OTHER:
        return any("assert" in name.lower() for name in part.uses)
    return part.role is not Role.VARIABLE


def _declared(entity: Entity | None) -> set[str]:
    if isinstance(entity, Record | Enum):
        return {entity.name, entity.tag} - {""}
    return {entity.name} if isinstance(entity, Typedef) else set()


def _sizes(entity: Entity | None) -> object:
    if isinstance(entity, Record):
        return {target: (layout.size, layout.align) for target, layout in entity.layouts.items()}
    return entity.sizes if isinstance(entity, Enum) else entity


def _revalued(edit: Edit) -> Iterator[str]:
    if edit.key[0] == "macro":
        yield edit.key[1]
    old, new = (each.values if isinstance(each, Enum) else {} for each in edit)
    yield from (name for name in old.keys() | new.keys() if old.get(name) != new.get(name))
