"""The gate's result, in each format. A format's module has `render(result)`."""

import importlib

from ...replay.gate import GateResult

FORMATS = {
    "text": "text",
    "json": "data",
    "markdown": "markdown",
    "junit": "junit",
    "sarif": "sarif",
    "gitlab": "gitlab",
    "github": "github",
}


def render(result: GateResult, format_name: str) -> str:
    return importlib.import_module(f".{FORMATS[format_name]}", __package__).render(result)
