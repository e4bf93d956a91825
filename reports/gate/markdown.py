"""As Markdown, for a merge request."""

from collections.abc import Iterator

from ...replay.gate import CheckedStep, GateResult
from ..changes import consequence_summary
from ..markdown import code, escape, table
from .phrases import closing, heading, next_move, place, remarks, statement


def render(result: GateResult) -> str:
    lines = [f"## nir-replay: {result.verdict}", ""]
    lines += (line for alert in result.alerts for line in (f"> **Attention:** {escape(alert)}", ""))
    lines += (closing(result) + ".", "")
    for step in result.steps:
        if step.changes or step.brought or step.undecided or step.notes:
            lines += _step_lines(step, result)
    lines += (f"- Note: {escape(remark)}" for remark in remarks(result))
    return "\n".join(lines).rstrip()


def _step_lines(step: CheckedStep, result: GateResult) -> Iterator[str]:
    yield from (f"### {escape(heading(step))}", "", f"On {escape(step.base)}.", "")
    if step.brought:
        rows = (
            (
                "waived" if each.waiver else each.finding.severity,
                code(each.finding.rule),
                code(place(each)),
                escape(statement(each, result)),
                escape(next_move(each)),
            )
            for each in step.brought
        )
        yield from (*table(("Severity", "Rule", "Where", "What", "Next"), rows), "")
    yield from (f"- **Undecided:** {escape(each.subject)}: {escape(each.reason)}" for each in step.undecided)
    for change in step.changes:
        follows = consequence_summary(change)
        yield f"- {code(change.subject)}: {escape(change.summary + (f'; so {follows}' if follows else ''))}"
    yield from (f"- Note: {escape(note)}" for note in step.notes)
    yield ""
