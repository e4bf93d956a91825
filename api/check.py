"""The gate."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from datetime import date

from ..history.c.places import find_place
from ..history.patches import read_patch_inputs
from ..model import Finding, NirReplayError, Snapshot, Step, Undecided
from ..model.checks import Checks
from ..replay import denial, invariants
from ..replay.engine import Engine
from ..replay.gate import Brought, CheckedStep, GateResult, Waivers
from ..replay.rules import RULES
from .invariants import in_force, model_truths
from .patching import patch_chains
from .project import Project
from .proposals import Chain, Proposal
from .revisions import range_chain, work_tree_chain
from .tampering import patch_alerts, profile_in_tree


def is_patch_input(text: str) -> bool:
    """Whether an argument of `check` is a file, a folder or standard input, and so no revision."""
    is_dots = not text.strip(".") and len(text) > 1
    return text == "-" or (os.path.exists(text) and not is_dots) or text.endswith((".patch", ".diff", ".mbox"))


def check(
    project: Project, *inputs: str, base: str | None = None, deny: Sequence[str] = (), staged: bool = False
) -> GateResult:
    """Check patch files, one range or commit, or with no input the work tree."""
    if unknown := set(deny) - set(denial.CONTRACTS):
        raise NirReplayError(f"cannot deny {min(unknown)!r}; choose from {', '.join(denial.CONTRACTS)}")
    if staged and inputs:
        raise NirReplayError("--staged checks the index, so it takes no patch or range")
    checks, alerts, notes = project.profile.checks, (), ()
    if not inputs:
        chains = [work_tree_chain(project, base, staged=staged)]
    elif len(inputs) == 1 and not base and not is_patch_input(inputs[0]):
        chains = [range_chain(project, inputs[0])]
    else:
        series, start = read_patch_inputs(inputs), project.version(base) if base else None
        chains = patch_chains(project, series.patches, start)
        checks = start.profile.checks if start else checks
        alerts, notes = patch_alerts(profile_in_tree(project), series.patches), series.notes
    gate = _Gate(project, checks, deny)
    steps = tuple(step for chain in chains for step in gate.check(chain))
    notes += tuple(f"the waiver for {w.rule} on {w.subject} expired on {w.expires}" for w in gate.waivers.expired)
    alerts += tuple(alert for chain in chains for alert in chain.alerts)
    return GateResult(steps, project.targets, alerts, notes, gate.waivers.unused(gate.seen))


class _Gate:
    def __init__(self, project: Project, checks: Checks, deny: Sequence[str]) -> None:
        self._project, self._checks, self._deny = project, checks, deny
        self._advice = {rule.id: rule.advice for rule in RULES} | {invariants.RULE: invariants.ADVICE} | denial.ADVICE
        self.waivers = Waivers(project.profile.policy.waivers, date.today())
        self.seen: list[Finding] = []
        """Every finding, whether a step brought it or it stood before."""

    def check(self, chain: Chain) -> Iterator[CheckedStep]:
        project, steps = self._project, [each.step for each in chain.proposals]
        engine = Engine(chain.base, self._checks, chain.base_commit)
        watch = invariants.InvariantWatch(project.profile.policy.invariants)
        truths = chain.truths or model_truths(project, chain.base, steps)
        active = in_force(project, [chain.base_commit, *(step.commit or chain.base_commit for step in steps)])
        watch.advance(chain.base_commit, truths[0], active[0])
        for at, proposal in enumerate(chain.proposals, 1):
            before, step = engine.state, proposal.step
            verdict = engine.advance(step)
            findings = [*verdict.brought, *watch.advance(step.commit or None, truths[at], active[at])]
            denied, doubted = denial.deny(self._deny, before, engine.state, step, self._checks)
            self.seen += denied
            undecided = (*proposal.undecided, *verdict.undecided, *watch.now_undecided, *doubted)
            yield CheckedStep(
                proposal.label,
                proposal.title,
                chain.base_title,
                step.commit or None,
                proposal.author,
                _described(step, before, engine.state).changes,
                tuple(self._brought(each, proposal, engine.state) for each in (*self._ours(chain, findings), *denied)),
                verdict.fixed,
                tuple(dict.fromkeys((*undecided, *_unread(engine.state, undecided)))),
                _uncovered(proposal, before, engine.state),
                proposal.notes,
            )
        self.seen += (*engine.findings, *watch.findings)

    def _ours(self, chain: Chain, findings: list[Finding]) -> list[Finding]:
        """Without those that a merge only takes over from the branch that the range is meant for."""
        if not findings or not chain.upstream:
            return findings
        standing = {(f.rule, f.subject, f.message) for f in Engine(chain.upstream(), self._checks).findings}
        return [each for each in findings if (each.rule, each.subject, each.message) not in standing]

    def _brought(self, finding: Finding, proposal: Proposal, state: Snapshot) -> Brought:
        tree, subject = proposal.open_tree(), finding.subject
        place = find_place(tree, state.files, subject) if tree else None
        place = place or proposal.places.get(subject) or proposal.places.get(subject.partition(".")[0])
        path, line = place or (None, None)
        return Brought(finding, self._advice[finding.rule], path, line, self.waivers.covering(finding))


def _described(step: Step, before: Snapshot, after: Snapshot) -> Step:
    return dataclasses.replace(step, unread=(*before.unread.values(), *after.unread.values()))


def _unread(state: Snapshot, known: Sequence[Undecided]) -> Iterator[Undecided]:
    """What cannot be read may hide any error, even if it could not be read before either."""
    subjects = {each.subject for each in known}
    return (Undecided(each.name, each.reason) for each in state.unread.values() if each.name not in subjects)


def _uncovered(proposal: Proposal, before: Snapshot, after: Snapshot) -> tuple[str, ...]:
    return tuple(path for path in proposal.touched if path not in before.files and path not in after.files)
