"""As SARIF 2.1.0."""

from typing import Any
from urllib.parse import quote

from ...replay.gate import GateResult
from ...replay.rules import RULES
from ..data import dumps
from .phrases import Annotation, annotations

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def render(result: GateResult) -> str:
    entries = list(annotations(result))
    rules: dict[str, dict[str, Any]] = {each.rule: {"id": each.rule} for each in entries}
    rules |= {
        rule.id: {"id": rule.id, "shortDescription": {"text": rule.summary}, "fullDescription": {"text": rule.text}}
        for rule in RULES
    }
    run = {
        "tool": {"driver": {"name": "nir-replay", "rules": list(rules.values())}},
        "invocations": [{"executionSuccessful": result.verdict != "undecided"}],
        "results": [_result(each) for each in entries],
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(entry: Annotation) -> dict[str, Any]:
    # In a SARIF message, square brackets would make a link and braces a placeholder.
    text = entry.text.translate({ord("\\"): "\\\\", ord("["): "\\[", ord("]"): "\\]", ord("{"): "{{", ord("}"): "}}"})
    location: dict[str, Any] = {"logicalLocations": [{"fullyQualifiedName": entry.subject}]}
    if entry.path:
        uri = quote(entry.path, errors="surrogateescape")
        location["physicalLocation"] = {"artifactLocation": {"uri": uri}, "region": {"startLine": entry.line}}
    found: dict[str, Any] = {
        "ruleId": entry.rule,
        "level": entry.severity,
        "message": {"text": text},
        "locations": [location],
        "partialFingerprints": {"subject/v1": f"{entry.rule} {entry.subject}"},
    }
    if entry.waived_because:
        found["suppressions"] = [{"kind": "external", "justification": entry.waived_because}]
    return found
