"""Turns the truth of the user's own invariants, version by version, into findings."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ..model import Finding, Undecided
from ..model.profile import Invariant

RULE = "user-invariant"
ADVICE = "make the expression true again, or change the invariant in the profile"


class InvariantWatch:
    def __init__(self, invariants: Sequence[Invariant]) -> None:
        self._invariants = invariants
        self._open: dict[int, Finding | Undecided] = {}
        self._closed: list[Finding | Undecided] = []

    @property
    def findings(self) -> list[Finding]:
        return [each for each in (*self._closed, *self._open.values()) if isinstance(each, Finding)]

    @property
    def undecided(self) -> list[Undecided]:
        return [each for each in (*self._closed, *self._open.values()) if isinstance(each, Undecided)]

    @property
    def now_undecided(self) -> list[Undecided]:
        return [each for each in self._open.values() if isinstance(each, Undecided)]

    def advance(
        self, commit: str | None, truths: Mapping[str, Sequence[bool | str]], in_force: Sequence[bool]
    ) -> list[Finding]:
        """Take in the next version, and give the findings that it brings or spreads to another target."""
        brought: list[Finding] = []
        for at, invariant in enumerate(self._invariants):
            results = {target: each[at] for target, each in truths.items()} if in_force[at] else {}
            before, now = self._open.get(at), _judge(invariant, results, commit)
            if isinstance(now, Finding) and not (
                isinstance(before, Finding) and set(now.targets) <= set(before.targets)
            ):
                brought.append(now)
            elif type(before) is type(now):
                continue
            if before:
                del self._open[at]
                ending = {"fixed" if isinstance(before, Finding) else "until": commit}
                self._closed.append(replace(before, **ending))
            if now:
                self._open[at] = now
        return brought


def _judge(invariant: Invariant, results: Mapping[str, bool | str], commit: str | None) -> Finding | Undecided | None:
    expression = " ".join(invariant.expression.split())
    subject = invariant.name or expression
    if failing := tuple(target for target, result in results.items() if result is False):
        return Finding(RULE, "error", subject, f"{expression} is false", failing, commit)
    reason = next((result for result in results.values() if isinstance(result, str)), None)
    return None if reason is None else Undecided(subject, reason, RULE, commit)
