"""As a GitLab code quality report."""

import hashlib

from ...replay.gate import GateResult
from ..data import dumps
from .phrases import annotations

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}
# GitLab drops an entry with no path.
_NO_PLACE = "nir-replay.toml"


def render(result: GateResult) -> str:
    return dumps(
        [
            {
                "description": each.text,
                "check_name": each.rule,
                "fingerprint": hashlib.sha256(ascii((each.rule, each.subject)).encode()).hexdigest(),
                "severity": "info" if each.waived_because else _SEVERITIES[each.severity],
                "location": {"path": each.path or _NO_PLACE, "lines": {"begin": each.line or 1}},
            }
            for each in annotations(result)
        ]
    )
