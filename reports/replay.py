"""A replay's outcome: a summary that fits a screen, the full list, or JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import asdict

from ..model import Finding
from ..replay.headroom import Headroom
from ..replay.replayed import Replayed
from ..replay.rules import RULES
from .findings import finding_lines, undecided_lines
from .text import columns, counted, paint, short, target_names, wrap

_SEVERITIES = ("error", "warning", "note")
_FEW_FINDINGS = 8
_MOST_ROWS = 28
_MOST_KINDS = 4
_MOST_WORDS = 4
_MOST_UNDECIDED = 5


def replay_data(replayed: Replayed) -> dict[str, Any]:
    rules = [
        {"id": rule, **{f"{each}s": counts[each] for each in _SEVERITIES}, "standing": counts["standing"]}
        for rule, counts in _counts(replayed).items()
    ]
    return {
        "start": replayed.start,
        "end": {"title": replayed.end, "commit": replayed.end_commit, "date": replayed.end_date},
        "targets": replayed.targets,
        "steps": replayed.steps,
        "steps_by_kind": replayed.steps_by_kind,
        "rules": rules,
        "findings": replayed.findings,
        "undecided": replayed.undecided,
        "headroom": [asdict(each) | {"left": each.left} for each in replayed.headroom],
    }


def replay_lines(replayed: Replayed, *, everything: bool = False) -> list[str]:
    is_listed = everything or len(replayed.findings) <= _FEW_FINDINGS
    sections = (
        _heading(replayed, everything),
        _all_findings(replayed) if is_listed else _error_table(replayed.findings),
        [*_rule_results(replayed, is_listed), *_undecided(replayed, everything)],
        _headroom(replayed.headroom, everything),
    )
    return [line for section in sections if section for line in ("", *section)][1:]


def _heading(replayed: Replayed, everything: bool) -> list[str]:
    way = f"from {replayed.start} to" if replayed.start else "up to"
    done = f"Replayed {counted(replayed.steps, 'step')} {way}" if replayed.start or replayed.end_commit else "Checked"
    kinds = [f"{count:,} {kind}" for kind, count in replayed.steps_by_kind.items()]
    lines = wrap(f"{done} {replayed.end}, on {target_names(replayed.targets)}")
    if kinds:
        lines += wrap("By kind: " + _some(kinds, None if everything else _MOST_KINDS))
    return lines


def _all_findings(replayed: Replayed) -> list[str]:
    findings = sorted(replayed.findings, key=lambda each: _SEVERITIES.index(each.severity))
    return [line for finding in findings for line in finding_lines(finding, all_targets=len(replayed.targets))]


def _error_table(findings: Sequence[Finding]) -> list[str]:
    """A row for each standing error, with its numbers, and one for all that came and went together."""
    order = {rule.id: at for at, rule in enumerate(RULES)}
    rows: dict[tuple[str, str | None, str | None, str], list[str]] = {}
    for each in findings:
        if each.severity == "error":
            key = (each.rule, each.introduced, each.fixed, "" if each.fixed else each.subject)
            rows.setdefault(key, []).append(each.subject if each.fixed else each.message)
    # Standing errors are the last to be left out, and the oldest fixed ones the first.
    shown = {*sorted(rows, key=lambda key: key[2] is None)[-_MOST_ROWS:]}
    table = [("Errors", "Brought by", "Fixed by", "")]
    keys = sorted((key for key in rows if key in shown), key=lambda key: order.get(key[0], len(order)))
    for rule, group in groupby(keys, key=lambda key: key[0]):
        for at, key in enumerate(group):
            table.append(
                ("" if at else rule, short(key[1]) or "earlier", short(key[2]) or "standing", _joined(rows[key]))
            )
    head, *lines = columns(table, indent="")
    left_out = sum(len(texts) for key, texts in rows.items() if key not in shown)
    return [paint(head, "bold"), *lines, *([f"and {left_out:,} more"] if left_out else [])] if rows else []


def _joined(subjects: Sequence[str]) -> str:
    """`shader.mode, .access`"""
    owner = subjects[0].partition(".")[0] + "."
    return ", ".join(
        [subjects[0], *("." + each.removeprefix(owner) if each.startswith(owner) else each for each in subjects[1:])]
    )


def _counts(replayed: Replayed) -> dict[str, Counter[str]]:
    counts = {rule.id: Counter[str]() for rule in RULES}
    for finding in replayed.findings:
        counts.setdefault(finding.rule, Counter()).update([finding.severity, *["standing"] * (not finding.fixed)])
    return counts


def _rule_results(replayed: Replayed, is_listed: bool) -> Iterator[str]:
    counts = _counts(replayed)
    milder = [
        f"{rule} {counted(each[severity], severity)}"
        for severity in _SEVERITIES[1:]
        for rule, each in counts.items()
        if each[severity]
    ]
    if milder and not is_listed:
        yield from wrap(f"Listed by --all: {', '.join(milder)}")
    unsure = {each.rule for each in replayed.undecided}
    if clean := [rule for rule, each in counts.items() if not each and rule not in unsure]:
        yield from wrap(f"No findings: {', '.join(clean)}")


def _undecided(replayed: Replayed, everything: bool) -> list[str]:
    shown = sorted(replayed.undecided, key=lambda each: each.until is not None)[
        : None if everything else _MOST_UNDECIDED
    ]
    left_out = len(replayed.undecided) - len(shown)
    more = [f"and {left_out:,} more undecided, listed by --all"] if left_out else []
    return [*(line for each in shown for line in undecided_lines(each)), *more]


def _headroom(rooms: Sequence[Headroom], everything: bool) -> list[str]:
    pads = sorted((each for each in rooms if each.kind == "pad bits"), key=lambda each: each.left)
    rows = [("pad bits", _some([f"{each.subject} {each.left}" for each in pads], None if everything else _MOST_WORDS))]
    for kinds in (("index slots", "sources"), ("opcodes",)):
        parts = [
            f"{each.user} {each.used} of {each.capacity}"
            if each.kind == "opcodes"
            else f"{each.kind} {each.used} of {each.capacity} ({each.user})"
            for each in rooms
            if each.kind in kinds
        ]
        rows.append(("serializer" if "opcodes" in kinds else "intrinsics", ", ".join(parts)))
    rows = [row for row in rows if row[1]]
    return columns([("" if at else "Headroom", *row) for at, row in enumerate(rows)], indent="")


def _some(parts: Sequence[str], most: int | None) -> str:
    left_out = len(parts) - len(parts[:most])
    return ", ".join(parts[:most]) + (f", and {left_out:,} more" if left_out else "")
