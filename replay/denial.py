"""`check --deny`: a break of a contract that the user wants kept becomes an error."""

from collections.abc import Sequence

from ..model import Finding, Snapshot, Step, Undecided
from ..model.checks import Checks

CONTRACTS = ("source", "layout", "serialized")
ADVICE = {
    f"deny-{contract}": f"keep {contract} compatibility, or waive this break in the profile" for contract in CONTRACTS
}


def deny(
    contracts: Sequence[str], old: Snapshot, new: Snapshot, step: Step, checks: Checks
) -> tuple[list[Finding], list[Undecided]]:
    findings: list[Finding] = []
    undecided: list[Undecided] = []
    if not contracts or not step.edits:
        return findings, undecided
    from .compat import judge

    compatibility = judge(old, new, step, checks)
    for name, judged in zip(
        CONTRACTS, (compatibility.source, compatibility.layout, compatibility.serialized), strict=True
    ):
        if name not in contracts:
            continue
        rule, commit = f"deny-{name}", step.commit or None
        if judged.verdict == "incompatible":
            findings += [
                Finding(rule, "error", change.subject, change.summary, change.targets or tuple(judged.targets), commit)
                for change in judged.changes
            ]
        elif judged.verdict == "undecided":
            undecided += [Undecided(f"{name} compatibility", reason, rule, commit) for reason in judged.reasons]
    return findings, undecided
