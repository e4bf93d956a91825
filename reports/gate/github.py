"""As GitHub Actions workflow commands, which show as annotations."""

from ...replay.gate import GateResult
from ..text import printable
from .phrases import annotations, closing

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def _message(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")


def render(result: GateResult) -> str:
    lines: list[str] = []
    for each in annotations(result):
        command = "notice" if each.waived_because else _COMMANDS[each.severity]
        place = f"file={_property(each.path)},line={each.line}," if each.path else ""
        lines.append(f"::{command} {place}title={_property(each.rule)}::{_message(each.text)}")
    return "\n".join((*lines, f"{result.verdict}: {closing(result)}"))
