"""The gate's judgement: only the errors that a change brings in, and that nobody waived, fail it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from ..model import Change, Finding, Undecided
from ..model.profile import Waiver

Verdict = Literal["pass", "fail", "undecided"]


@dataclass(frozen=True)
class Brought:
    """A finding that a step brings in."""

    finding: Finding
    advice: str
    path: str | None = None
    line: int | None = None
    waiver: Waiver | None = None

    @property
    def fails(self) -> bool:
        return self.finding.severity == "error" and self.waiver is None


@dataclass(frozen=True)
class CheckedStep:
    """One commit, one patch, or the work tree."""

    label: str
    title: str
    base: str
    """What it was applied to, and why there."""
    commit: str | None = None
    author: str = ""
    changes: tuple[Change, ...] = ()
    brought: tuple[Brought, ...] = ()
    fixed: tuple[Finding, ...] = ()
    undecided: tuple[Undecided, ...] = ()
    uncovered: tuple[str, ...] = ()
    """The files that it touches and the model does not cover."""
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return "fail" if any(each.fails for each in self.brought) else "undecided" if self.undecided else "pass"


@dataclass(frozen=True)
class GateResult:
    steps: tuple[CheckedStep, ...]
    targets: tuple[str, ...]
    alerts: tuple[str, ...] = ()
    """What a reviewer must see first: the change alters the profile that judges it."""
    notes: tuple[str, ...] = ()
    unused_waivers: tuple[Waiver, ...] = ()

    @property
    def verdict(self) -> Verdict:
        verdicts = {step.verdict for step in self.steps}
        return "fail" if "fail" in verdicts else "undecided" if "undecided" in verdicts else "pass"

    @property
    def brought(self) -> list[Brought]:
        return [each for step in self.steps for each in step.brought]

    @property
    def undecided(self) -> list[Undecided]:
        return [each for step in self.steps for each in step.undecided]


class Waivers:
    def __init__(self, waivers: Sequence[Waiver], today: date) -> None:
        self.expired = [each for each in waivers if each.expires and each.expires < today]
        self._in_force = {(each.rule, each.subject): each for each in waivers if each not in self.expired}

    def covering(self, finding: Finding) -> Waiver | None:
        return self._in_force.get((finding.rule, finding.subject))

    def unused(self, findings: Iterable[Finding]) -> tuple[Waiver, ...]:
        """Those that cover nothing, neither brought in nor standing from before."""
        used = {(finding.rule, finding.subject) for finding in findings}
        return tuple(waiver for key, waiver in self._in_force.items() if key not in used)
