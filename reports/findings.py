"""Findings, and what is undecided, as lines of text."""

from ..model import Finding, Undecided
from ..replay.rules import RULES_BY_ID
from .text import paint, short, target_names, wrap

_COLOURS = {"error": "red", "warning": "yellow", "note": "dim"}


def finding_sentence(finding: Finding, all_targets: int = 0) -> str:
    """`all_targets` is how many targets there are; a finding that holds on fewer names them."""
    is_partial = 0 < len(finding.targets) != all_targets
    return finding.message + (f" (on {target_names(finding.targets)})" if is_partial else "")


def finding_lines(
    finding: Finding, indent: str = "", all_targets: int = 0, *, place: str = "", with_advice: bool = True
) -> list[str]:
    """`place: severity: rule: message`, and under it the finding's commits and the next move."""
    label = f"{finding.severity}:"
    head = " ".join(filter(None, (place and f"{place}:", label, f"{finding.rule}:")))
    first, *rest = wrap(f"{head} {finding_sentence(finding, all_targets)}", indent, "    ")
    rule = RULES_BY_ID.get(finding.rule) if with_advice and not finding.fixed else None
    under = "; ".join(filter(None, (stretch_text(finding.introduced, finding.fixed), rule and rule.advice)))
    painted = first.replace(label, paint(label, _COLOURS[finding.severity]), 1)
    return [painted, *rest, *(wrap(under, indent + "  ") if under else ())]


def undecided_lines(undecided: Undecided, indent: str = "") -> list[str]:
    head = ": ".join(filter(None, ("undecided", undecided.rule, undecided.subject, undecided.reason)))
    stretch = stretch_text(undecided.first, undecided.until)
    return wrap(head + (f" ({stretch})" if stretch else ""), indent, "    ")


def stretch_text(first: str | None, until: str | None) -> str:
    if until:
        return f"from {short(first)} until {short(until)}" if first else f"until {short(until)}"
    return f"since {short(first)}" if first else ""
