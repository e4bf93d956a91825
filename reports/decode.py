"""Decoded words as text and as JSON."""

from typing import Any

from ..model.decoded import Conversion, Decoded, Renumbering
from .text import columns, paint, target_names, wrap


def decoded_data(decoded: Decoded) -> dict[str, Any]:
    return {
        "record": decoded.record,
        "version": decoded.version,
        "target": decoded.target,
        "words": decoded.words,
        "fields": decoded.fields,
        "names": decoded.names,
        "undecided": [decoded.doubt] if decoded.doubt else [],
    }


def conversion_data(conversion: Conversion) -> dict[str, Any]:
    """`fields` are as they were given, and `words` as the other version holds them."""
    source, result = conversion.source, conversion.result
    return decoded_data(source) | {
        "words": result.words,
        "given_words": source.words,
        "lost": conversion.lost,
        "renamed": conversion.renamed,
        "renumbered": conversion.renumbered,
        "to": decoded_data(result),
    }


def decoded_lines(decoded: Decoded) -> list[str]:
    words = " ".join(f"{word:#010x}" for word in decoded.words)
    title = f"{decoded.record} at {decoded.version}, on {target_names([decoded.target])}: {words}"
    rows = [
        (_bits(field.offset, field.width), name, decoded.fields[name], _meaning(decoded, name))
        for name, field in decoded.layout.items()
        if decoded.fields[name] or not field.member.is_filler
    ]
    doubt = wrap(f"undecided: {decoded.doubt}") if decoded.doubt else []
    table = columns([("bits", "field", "value", ""), *rows], right=(0, 2))
    return [*(paint(line, "bold") for line in wrap(title)), *table, *doubt]


def conversion_lines(conversion: Conversion) -> list[str]:
    source = conversion.source
    notes = [f"renamed (inferred): {old} is {new} there" for old, new in conversion.renamed.items()]
    notes += map(_renumbering, conversion.renumbered)
    notes += (f"lost: {name}={source.fields[name]} has no place there" for name in conversion.lost)
    lines = [*decoded_lines(source), "", *decoded_lines(conversion.result)]
    return [*lines, "", *(line for note in notes for line in wrap(note))] if notes else lines


def _bits(offset: int, width: int) -> str:
    return str(offset) if width == 1 else f"{offset}-{offset + width - 1}"


def _meaning(decoded: Decoded, name: str) -> str:
    if decoded.layout[name].member.is_filler:
        return "a filler is set; is this the right version?"
    return " or ".join(" = ".join(names) for names in decoded.names.get(name, {}).values() if names)


def _renumbering(change: Renumbering) -> str:
    if change.new is None:
        fact = f"{change.name} does not exist there"
    else:
        fact = f"{change.name} is {change.new} there, not {change.old}"
    if change.is_followed:
        return f"renumbered: {fact}"
    advice = "" if change.new is None else f"; if that is meant, write {change.field}={change.name}"
    return f"{change.field} stays {change.old}, but {fact}{advice}"
