"""The form of a rule, and of what it says about one declaration."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import cleandoc
from typing import Any, NamedTuple

from ...model.declarations import Kind
from ...model.finding import Severity
from .view import View


class Problem(NamedTuple):
    subject: str
    message: str
    targets: tuple[str, ...] = ()
    extent: int = 1
    """How bad it is, in the rule's own measure. A step that raises it has made the problem worse."""
    severity: Severity | None = None
    """If lower than the rule's."""


class Unchecked(NamedTuple):
    """Missing evidence, which is never a pass."""

    subject: str
    reason: str


Check = Callable[[Any, View], Iterable[Problem | Unchecked]]


@dataclass(frozen=True, eq=False)
class Rule:
    id: str
    severity: Severity
    """The highest that it gives."""
    summary: str
    text: str
    """What goes wrong, and how to mend it."""
    advice: str
    """The next move, in a few words."""
    kinds: tuple[Kind, ...]
    """`check` is called for each declaration of these kinds."""
    check: Check


def rule(id: str, severity: Severity, *kinds: Kind, advice: str) -> Callable[[Check], Rule]:
    """Makes a rule of a pure function. Its docstring's first line is the summary, and the rest the text."""

    def make(check: Check) -> Rule:
        summary, _, text = cleandoc(check.__doc__ or "").partition("\n\n")
        return Rule(id, severity, summary, text, advice, kinds, check)

    return make
