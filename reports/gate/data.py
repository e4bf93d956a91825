"""As JSON."""

from typing import Any

from msgspec.structs import asdict

from ...replay.gate import Brought, CheckedStep, GateResult
from ..data import change_data, dumps


def render(result: GateResult) -> str:
    return dumps(
        {
            "verdict": result.verdict,
            "alerts": result.alerts,
            "targets": result.targets,
            "steps": [_step(step) for step in result.steps],
            "findings": [_finding(each) for each in result.brought],
            "undecided": result.undecided,
            "unused_waivers": result.unused_waivers,
            "notes": result.notes,
        }
    )


def _finding(brought: Brought) -> dict[str, Any]:
    more = {"advice": brought.advice, "path": brought.path, "line": brought.line, "waiver": brought.waiver}
    return asdict(brought.finding) | more


def _step(step: CheckedStep) -> dict[str, Any]:
    return {
        "label": step.label,
        "title": step.title,
        "author": step.author,
        "commit": step.commit,
        "base": step.base,
        "verdict": step.verdict,
        "changes": [change_data(change) for change in step.changes],
        "findings": [_finding(each) for each in step.brought],
        "fixed": step.fixed,
        "undecided": step.undecided,
        "uncovered": step.uncovered,
        "notes": step.notes,
    }
