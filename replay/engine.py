"""Applies steps one by one, and after each runs the rules again on whatever depends on it."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..model import Edit, Finding, Key, Snapshot, Step, Undecided, Unread
from ..model.checks import Checks
from ..model.renames import Renames, follow
from .checking.following import followed, later_subjects
from .checking.rule import Problem, Rule, Unchecked
from .checking.stretches import RANKS, Doubts, Stretch
from .checking.view import Lookup, View, lookups_changed_by
from .rules import RULES

_Unit = tuple[Rule, Key]
"""One rule on one declaration."""


@dataclass(frozen=True)
class Verdict:
    """What one step did."""

    brought: tuple[Finding, ...] = ()
    """New findings, and standing ones that it made worse, raised in severity or spread to another target."""
    fixed: tuple[Finding, ...] = ()
    undecided: tuple[Undecided, ...] = ()
    """What could not be read or checked after it, and bears on it."""


class _Known(NamedTuple):
    """A standing finding, with the subjects that the next check may give it."""

    subjects: list[str]
    stretch: Stretch


class Engine:
    """What stands at `start` counts as introduced by `start_commit`, and is no step's doing."""

    def __init__(
        self, start: Snapshot, checks: Checks, start_commit: str | None = None, rules: Sequence[Rule] = RULES
    ) -> None:
        self.state = start
        self.checks = checks
        """Those given, and the names that renames have added since."""
        self.matched: set[tuple[str, str]] = set()
        """The entries of the checks, by key and name, that applied at some version."""
        self._rules: dict[str, list[Rule]] = {}
        for rule in rules:
            for kind in rule.kinds:
                self._rules.setdefault(kind, []).append(rule)
        self._order = {rule.id: at for at, rule in enumerate(rules)}
        self._readers: dict[Lookup, set[_Unit]] = {}
        self._stretches: list[Stretch] = []
        self._standing: dict[_Unit, list[_Known]] = {}
        self._unchecked: dict[_Unit, list[Undecided]] = {}
        self._doubts = Doubts()
        self._waiting: set[_Unit] = set()
        """Those that looked at something unread, and so keep what they said before."""
        self._unreadable = self._unreadable_at_start = _Unreadable(start)
        self._checked_once: set[_Unit] = set()
        self._check(self._all_units(), start_commit, ())

    @property
    def findings(self) -> tuple[Finding, ...]:
        """All so far, in the order of their coming. One whose severity changes ends there, and another begins."""
        return tuple(stretch.finding for stretch in self._stretches)

    @property
    def standing(self) -> tuple[Finding, ...]:
        """Those that hold in `state`."""
        return self._sorted(known.stretch.finding for each in self._standing.values() for known in each)

    @property
    def undecided(self) -> tuple[Undecided, ...]:
        return tuple(self._doubts.all)

    def advance(self, step: Step) -> Verdict:
        """Raises `StepConflictError` if the step was made for another state."""
        self.state = step.apply(self.state)
        due: set[_Unit] = set()
        for edit in step.edits:
            key = edit.key
            due.update([(rule, key) for rule in self._rules.get(key[0], ())])
            for lookup in lookups_changed_by(edit):
                due.update(self._readers.pop(lookup, ()))
        if any(edit.entity.kind == "unread" for edit in step.edits):
            self._unreadable = _Unreadable(self.state)
            due |= self._waiting
        if step.renames:
            self._rename(step.renames, due)
        return self._check(due, step.commit or None, step.edits)

    def _all_units(self) -> set[_Unit]:
        return {(rule, (each.kind, each.name)) for each in self.state for rule in self._rules.get(each.kind, ())}

    def _rename(self, renames: Renames, due: set[_Unit]) -> None:
        checks = followed(self.checks, renames)
        if checks != self.checks:
            self.checks = checks
            due |= self._all_units()
        standing: dict[_Unit, list[_Known]] = {}
        for (rule, key), known in self._standing.items():
            unit: _Unit = (rule, (key[0], follow(renames, *key)))
            if (rule, key) in due:
                known = [_Known(later_subjects(each.subjects[0], key, renames), each.stretch) for each in known]
                due.add(unit)
            standing.setdefault(unit, []).extend(known)
        self._standing = standing

    def _check(self, due: set[_Unit], commit: str | None, edits: Sequence[Edit]) -> Verdict:
        view = View(self.state, self.checks, self.matched)
        brought: list[Stretch] = []
        fixed: list[Finding] = []
        opened: list[Stretch] = []
        bearing: list[Undecided] = []
        unsure: list[Undecided] = []
        for unit in due:
            results = self._run(unit, view)
            if isinstance(results, Unread):
                bearing.append(_undecided(results))
                continue
            is_first_sight = self._is_first_sight(unit, view.looked_at)
            if not results and unit not in self._standing and unit not in self._unchecked:
                continue
            bearing += self._note_unchecked(unit, results)
            worse = self._compare(unit, results, commit, opened, fixed)
            if is_first_sight:
                unsure += [_of_unknown_age(each.finding, commit) for each in worse if each.finding.severity == "error"]
            else:
                brought += worse
        self._stretches += sorted(opened, key=lambda each: self._place(each.finding))
        undecided = [*self._update_doubts(bearing, commit, edits), *sorted(unsure, key=lambda each: each.subject)]
        return Verdict(self._sorted(each.finding for each in brought), self._sorted(fixed), tuple(undecided))

    def _run(self, unit: _Unit, view: View) -> list[Problem | Unchecked] | Unread:
        rule, (kind, name) = unit
        entity = self.state.table(kind).get(name)
        view.looked_at.clear()
        results = list(rule.check(entity, view)) if entity else []
        for lookup in view.looked_at:
            self._readers.setdefault(lookup, set()).add(unit)
        if doubt := self._unreadable.doubt(name, view.looked_at):
            self._waiting.add(unit)
            return doubt
        self._waiting.discard(unit)
        return results

    def _is_first_sight(self, unit: _Unit, looked_at: list[Lookup]) -> bool:
        """Whether it has been unread since the start, so that nobody knows what it held before."""
        if unit in self._checked_once:
            return False
        self._checked_once.add(unit)
        return self._unreadable_at_start.doubt(unit[1][1], looked_at) is not None

    def _note_unchecked(self, unit: _Unit, results: list[Problem | Unchecked]) -> list[Undecided]:
        self._unchecked.pop(unit, None)
        found = [Undecided(each.subject, each.reason, unit[0].id) for each in results if isinstance(each, Unchecked)]
        if found:
            self._unchecked[unit] = found
        return found

    def _compare(
        self,
        unit: _Unit,
        results: list[Problem | Unchecked],
        commit: str | None,
        opened: list[Stretch],
        fixed: list[Finding],
    ) -> list[Stretch]:
        """Matches a unit's problems with its standing findings, and gives the new and the worse."""
        rule = unit[0]
        problems = {each.subject: each for each in results if isinstance(each, Problem)}
        unchecked = {each.subject for each in results if isinstance(each, Unchecked)}
        before: dict[str, Stretch] = {}
        standing: list[_Known] = []
        for known in self._standing.pop(unit, ()):
            subject = next((each for each in known.subjects if each in problems and each not in before), None)
            if subject:
                before[subject] = known.stretch
            elif known.subjects[0] in unchecked:
                standing.append(known)
            else:
                fixed.append(known.stretch.close(commit))
        worse: list[Stretch] = []
        for subject, problem in problems.items():
            severity = problem.severity or rule.severity
            finding = Finding(rule.id, severity, subject, problem.message, problem.targets, commit)
            stretch = before.get(subject)
            is_worse = stretch is None or stretch.is_worsened_by(finding, problem.extent)
            if stretch and stretch.finding.severity == severity:
                stretch.update(finding, problem.extent)
            else:
                if stretch:
                    ended = stretch.close(commit)
                    fixed += [] if is_worse else [ended]
                stretch = Stretch(finding, problem.extent, problem.message)
                opened.append(stretch)
            standing.append(_Known([subject], stretch))
            worse += [stretch] if is_worse else []
        if standing:
            self._standing[unit] = standing
        return worse

    def _update_doubts(self, bearing: list[Undecided], commit: str | None, edits: Sequence[Edit]) -> list[Undecided]:
        unread = self.state.unread.values()
        unchecked = (each for found in self._unchecked.values() for each in found)
        now = sorted({*map(_undecided, unread), *unchecked}, key=lambda each: (each.rule, each.subject, each.reason))
        dated = self._doubts.update(now, commit)
        wanted = {*bearing, *(_undecided(each) for each in unread if _may_hide_a_change(each, edits))}
        return [dated[each] for each in now if each in wanted]

    def _place(self, finding: Finding) -> tuple[int, int, str]:
        return -RANKS[finding.severity], self._order[finding.rule], finding.subject

    def _sorted(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(sorted(findings, key=self._place))


class _Unreadable:
    """What a version could not read, by name."""

    def __init__(self, state: Snapshot) -> None:
        self._whole = next((each for each in state.unread.values() if not each.names), None)
        self._by_name = {name: each for each in state.unread.values() for name in each.names}

    def doubt(self, name: str, looked_at: list[Lookup]) -> Unread | None:
        if self._whole or not self._by_name:
            return self._whole
        return next(filter(None, map(self._by_name.get, (name, *(each for _, each in looked_at)))), None)


def _may_hide_a_change(unread: Unread, edits: Sequence[Edit]) -> bool:
    """A step may have changed what is unread if it touched that, or the file in which that lies."""
    if not unread.names:
        return True
    file = unread.name.partition(":")[0]
    return any(
        name == unread.name or name in unread.names or (kind == "file" and posixpath.basename(name) == file)
        for kind, name in (edit.key for edit in edits)
    )


def _undecided(unread: Unread) -> Undecided:
    return Undecided(unread.name, unread.reason)


def _of_unknown_age(finding: Finding, commit: str | None) -> Undecided:
    reason = f"{finding.message}; it could not be read before, so this may be old"
    return Undecided(finding.subject, reason, finding.rule, commit)
