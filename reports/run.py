"""Renders what passes made of a shader, alone or beside another version's result."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from ..replay.ir.instructions import Call
from ..replay.ir.outcome import Offer, Outcome, PassResult
from ..replay.ir.passes import PASSES
from ..replay.ir.printer import index_comments
from ..replay.ir.shader import Shader
from .text import columns, paint, printable, width, wrap

_DETAIL = re.compile(r"ssa_\d+|(?:=\S| \().*")
_MOST_LINES_TO_ALIGN = 1_000


def offer_data(offer: Offer) -> dict[str, Any]:
    return {"passes": list(offer.options), **offer._asdict()}


def offer_text(title: str, offer: Offer) -> str:
    rows: list[tuple[str, str]] = []
    for name, options in offer.options.items():
        rows += [(name, PASSES[name].summary), *([("", f"options: {', '.join(options)}")] if options else [])]
    rows += [(name, f"undecided: {reason}") for name, reason in offer.undecided.items()]
    heading = printable(f"Modelled passes at {title}" + ("" if rows else ": none"))
    return "\n".join([heading, *columns(rows), *wrap(f"Example shaders: {', '.join(offer.examples)}")])


def data(outcome: Outcome) -> dict[str, Any]:
    shader = outcome.shader
    return {
        "target": shader.dialect.target,
        "ran": [each._asdict() for each in outcome.passes],
        "text": outcome.text,
        "stage": shader.stage,
        "info": shader.info,
        "variables": [
            {"name": each.name, "mode": each.mode, "type": str(each.type), "data": each.data}
            for each in shader.variables
        ],
        "intrinsics": [
            {
                "name": call.name,
                "num_components": call.num_components,
                "index_names": list(call.signature.slots),
                "const_index": call.const_index,
                "io_semantics": shader.semantics(call) if call.has("io_semantics") else None,
                "shown": index_comments(shader, call),
            }
            for call in _calls(shader)
        ],
        "overflows": outcome.overflows,
        "lost": outcome.lost,
    }


def text(outcome: Outcome) -> str:
    """Remarks are comments, so the whole can be read back as a shader."""
    lines = [f"// {printable(line)}" for line in (outcome.title, *_remarks(outcome))]
    return "\n".join([*lines, *outcome.text.splitlines()])


def side_by_side(old: Outcome, new: Outcome) -> str:
    size = (width() - 3) // 2
    lines = [*_row(printable(old.title), " ", printable(new.title), size), f"{'-' * size}   {'-' * size}"]
    left, right = old.text.splitlines(), new.text.splitlines()
    for first, second in _aligned(left, right):
        mark = " " if first == second else "|" if first and second else "<" if first else ">"
        lines += [line if mark == " " else paint(line, "yellow") for line in _row(first, mark, second, size)]
    lines += ["", *(["The two are the same."] if left == right else _word_changes(old.shader, new.shader))]
    for outcome in (old, new):
        if remarks := list(_remarks(outcome)):
            lines += [*wrap(outcome.title), *(line for remark in remarks for line in wrap(remark, "  "))]
    return "\n".join(lines).rstrip()


def _calls(shader: Shader) -> list[Call]:
    return [instr for instr in shader.instructions() if isinstance(instr, Call)]


def _remarks(outcome: Outcome) -> Iterator[str]:
    yield from map(_pass_remark, outcome.passes)
    yield from outcome.lost
    yield from (f"overflow: {each}" for each in outcome.overflows)


def _pass_remark(result: PassResult) -> str:
    evidence = "not compared with real NIR at this version, so it only uses this version's layouts"
    if result.is_compared:
        evidence = f"compared with {PASSES[result.name].compared_with} at this version"
    return f"{result.name}: {'progress' if result.progress else 'no progress'}; {evidence}"


def _row(left: str, mark: str, right: str, size: int) -> list[str]:
    def cell(line: str) -> list[str]:
        if len(line) <= size:
            return [line]
        hanging = " " * min(len(line) - len(line.lstrip()) + 4, size // 2)
        glued = line.replace("/* ", "/*\N{NO-BREAK SPACE}").replace(" */", "\N{NO-BREAK SPACE}*/")
        parts = textwrap.wrap(glued, size, subsequent_indent=hanging, break_on_hyphens=False)
        return [part.replace("\N{NO-BREAK SPACE}", " ") for part in parts]

    return [f"{a:{size}} {mark} {b}".rstrip() for a, b in zip_longest(cell(left), cell(right), fillvalue="")]


def _aligned(left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Lines are paired by what they declare or do. Their operands, and the numbers of values, play no part."""
    if left == right or max(len(left), len(right)) > _MOST_LINES_TO_ALIGN:
        yield from zip_longest(left, right, fillvalue="")
        return
    from difflib import SequenceMatcher

    old, new = ([_DETAIL.sub("", line) for line in side] for side in (left, right))
    for _, start, end, other_start, other_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from zip_longest(left[start:end], right[other_start:other_end], fillvalue="")


def _word_changes(old: Shader, new: Shader) -> Iterator[str]:
    """The IO semantics that differ, in bits and in fields."""
    before, after = ([call for call in _calls(shader) if call.has("io_semantics")] for shader in (old, new))
    for first, second in zip(before, after, strict=True) if len(before) == len(after) else ():
        was, now = _semantics_bits(first), _semantics_bits(second)
        if was == now:
            continue
        notes = [*_bit_list(now & ~was, "set"), *_bit_list(was & ~now, "cleared")]
        fields = old.semantics(first), new.semantics(second)
        for name in fields[0] | fields[1]:
            if fields[0].get(name, 0) != fields[1].get(name, 0):
                notes.append(f"{name} {fields[0].get(name, 'absent')} -> {fields[1].get(name, 'absent')}")
        yield from wrap(f"{second.name}: io_semantics {was:#010x} -> {now:#010x}; {'; '.join(notes)}")


def _semantics_bits(call: Call) -> int:
    return sum(call.const_index[word] << 32 * at for at, word in enumerate(call.slot("io_semantics")))


def _bit_list(mask: int, verb: str) -> list[str]:
    bits = [str(at) for at in range(mask.bit_length()) if mask >> at & 1]
    return [f"bit{'s' * (len(bits) > 1)} {', '.join(bits)} {verb}"] if bits else []
