from collections.abc import Collection, Iterator

from ...model import Finding, Snapshot
from ...model.checks import Checks
from ..checking.rule import Problem, rule
from ..checking.view import View

_KEYS = ("word_sizes", "field_enums", "mask_enums", "opcode_fields", "overlaid_members", "reserved_members")


@rule("binding-matches-nothing", "warning", advice="mend its spelling in the profile, or remove it")
def check(entity: None, view: View) -> Iterator[Problem]:
    """Each binding in the profile applies at some version.

    A misspelt field or enum checks nothing, and looks like a pass. No one version can show it, so `replay`
    reports it once it has been through a history from its start.

    Mend the spelling, or remove the entry.
    """
    for key, name in entries(view.checks):
        if (key, name) not in view.matched:
            yield Problem(name, f"{name}, in {key}, matches nothing at any version")


def entries(checks: Checks) -> list[tuple[str, str]]:
    """What should match somewhere, by key and name."""
    return [(key, name) for key in _KEYS for name in getattr(checks, key)]


def unmatched(checks: Checks, matched: Collection[tuple[str, str]]) -> list[Finding]:
    """The findings of this rule, given what applied over a whole history."""
    view = View(Snapshot(), checks, set(matched))
    return [Finding(check.id, check.severity, each.subject, each[1]) for each in check.check(None, view)]
