"""The template engine behind every HTML page. All that it is given is escaped."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from .diff.items import Code
from .markdown import commit_address
from .text import counted, printable, short, target_names

TEMPLATES = Path(__file__).with_name("templates")


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def _shown(value: object) -> object:
    """Control characters are spelt out, as in the other formats; markup that a macro made passes through."""
    return printable(value) if isinstance(value, str) and not hasattr(value, "__html__") else value


def _is_code(part: str) -> bool:
    return isinstance(part, Code)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_shown,
    )
    tables: Any = environment  # Jinja types these two tables by the functions that it ships.
    tables.filters.update(commit_address=commit_address, counted=counted, short=short, target_names=target_names)
    tables.tests.update(code=_is_code)
    return environment
