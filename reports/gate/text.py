"""For a terminal. A finding begins with its file and line, as a compiler's does."""

from collections.abc import Iterator

from ...replay.gate import CheckedStep, GateResult
from ..changes import change_lines
from ..text import counted, paint, printable, wrap
from .phrases import closing, heading, next_move, place, remarks, statement

_MOST_CHANGES, _MOST_FILES = 30, 8
_COLOURS = {"pass": "green", "fail": "red", "undecided": "yellow", "error": "red", "warning": "yellow", "note": "dim"}


def render(result: GateResult) -> str:
    alerts = [paint(line, "red") for alert in result.alerts for line in wrap(f"ATTENTION: {alert}")]
    lines = [*alerts, ""] if alerts else []
    base = None
    for step in result.steps:
        if step.changes or step.brought or step.undecided or step.notes or not step.commit:
            lines += wrap(f"on {step.base}") if step.base != base else []
            lines += (*step_lines(step, result), "")
            base = step.base
    lines += (line for remark in remarks(result) for line in wrap(f"note: {remark}"))
    again = "; the profile changed, see above" if alerts else ""
    return "\n".join((*lines, f"{paint(result.verdict, _COLOURS[result.verdict])}: {closing(result)}{again}"))


def step_lines(step: CheckedStep, result: GateResult) -> Iterator[str]:
    yield paint(printable(heading(step) + (f" ({step.author})" if step.author else "")), "bold")
    for change in step.changes[:_MOST_CHANGES]:
        yield from change_lines(change, "  ", len(result.targets))
    if len(step.changes) > _MOST_CHANGES:
        yield f"  and {counted(len(step.changes) - _MOST_CHANGES, 'more change')}; --format json lists all"
    if not step.changes and not step.undecided:
        yield "  no declaration changes"
    for finding in step.fixed:
        yield from wrap(f"fixes {finding.rule} on {finding.subject}", "  ")
    for note in step.notes:
        yield from wrap(f"note: {note}", "  ")
    if step.uncovered:
        more = len(step.uncovered) - _MOST_FILES
        yield from wrap(
            f"not covered: {', '.join(step.uncovered[:_MOST_FILES])}" + (f" and {more} more" if more > 0 else ""), "  "
        )
    for each in step.brought:
        severity = "waived" if each.waiver else paint(each.finding.severity, _COLOURS[each.finding.severity])
        parts = (printable(place(each)), severity, each.finding.rule, printable(statement(each, result)))
        yield ": ".join(filter(None, parts))
        yield from wrap(next_move(each), "  ", "")
    for doubt in step.undecided:
        yield from wrap(f"undecided: {doubt.subject}: {doubt.reason}")
