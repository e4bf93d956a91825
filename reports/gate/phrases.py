"""What every format says in the same words."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...model.finding import Severity
from ...replay.gate import Brought, CheckedStep, GateResult
from ..text import counted, printable, target_names


def statement(brought: Brought, result: GateResult) -> str:
    finding = brought.finding
    only = f" (on {target_names(finding.targets)})" if 0 < len(finding.targets) < len(result.targets) else ""
    subject = "" if finding.subject in finding.message else f"{finding.subject}: "
    return subject + finding.message + only


def next_move(brought: Brought) -> str:
    return f"waived: {brought.waiver.reason}" if brought.waiver else brought.advice


def place(brought: Brought) -> str:
    return f"{brought.path}:{brought.line}" if brought.path else ""


def heading(step: CheckedStep) -> str:
    return f"{step.label}: {step.title}" if step.title else step.label


def closing(result: GateResult) -> str:
    counts = Counter("waived" if each.waiver else each.finding.severity for each in result.brought)
    parts = [counted(counts[name], name) for name in ("error", "warning", "note") if counts[name]]
    parts += [
        f"{count} {name}"
        for name, count in (("waived", counts["waived"]), ("undecided", len(result.undecided)))
        if count
    ]
    changes = sum(len(step.changes) for step in result.steps)
    return f"{counted(len(result.steps), 'step')}, {counted(changes, 'change')}, {', '.join(parts) or 'no findings'}"


def remarks(result: GateResult) -> list[str]:
    unused = (f"the waiver for {each.rule} on {each.subject} is unused" for each in result.unused_waivers)
    return [*result.notes, *unused]


class Annotation(NamedTuple):
    """One entry of the formats that are flat lists."""

    rule: str
    severity: Severity
    subject: str
    text: str
    path: str | None = None
    line: int | None = None
    waived_because: str | None = None


def annotations(result: GateResult) -> Iterator[Annotation]:
    for alert in result.alerts:
        yield Annotation("profile-changed", "warning", alert, printable(alert))
    for step in result.steps:
        for each in step.brought:
            finding, text = each.finding, printable(f"{statement(each, result)}; {next_move(each)} [{step.label}]")
            reason = each.waiver and each.waiver.reason
            yield Annotation(finding.rule, finding.severity, finding.subject, text, each.path, each.line, reason)
        for doubt in step.undecided:
            text = printable(f"undecided: {doubt.subject}: {doubt.reason} [{step.label}]")
            yield Annotation("undecided", "error", doubt.subject, text)
    for remark in remarks(result):
        yield Annotation("remark", "note", remark, printable(remark))
