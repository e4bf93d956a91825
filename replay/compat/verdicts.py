"""The three verdicts on a pair of versions."""

from collections.abc import Collection
from typing import Literal, get_args

from msgspec import Struct

from ...model import Change

Contract = Literal["source", "layout", "serialized"]
CONTRACTS: tuple[Contract, ...] = get_args(Contract)
Outcome = Literal["compatible", "incompatible", "undecided"]


class Verdict(Struct, frozen=True):
    verdict: Outcome
    changes: tuple[Change, ...] = ()
    """The causes that decide it, each with only those of its consequences that do."""
    targets: tuple[str, ...] = ()
    """The targets on which it is incompatible."""
    reasons: tuple[str, ...] = ()
    """What could not be judged; they make it undecided unless something breaks anyway."""
    applies: bool = True
    """False where there is nothing to judge, as for a header of which nothing is serialized."""
    culprits: dict[tuple[str, str], tuple[str, ...]] = {}
    """The targets on which each breaking change or consequence breaks, by its kind and subject."""


class Compatibility(Struct, frozen=True):
    source: Verdict
    layout: Verdict
    serialized: Verdict
    targets: tuple[str, ...] = ()
    """All the targets that were judged."""

    @property
    def verdicts(self) -> dict[Contract, Verdict]:
        return {"source": self.source, "layout": self.layout, "serialized": self.serialized}

    def outcome(self, required: Collection[str] = ()) -> Outcome:
        """The worst of these verdicts; by default, of all that apply."""
        found = {v.verdict for name, v in self.verdicts.items() if (name in required if required else v.applies)}
        return "incompatible" if "incompatible" in found else "undecided" if "undecided" in found else "compatible"

    def broken_by(self, change: Change, *, alone: bool = False) -> tuple[Contract, ...]:
        """The contracts that a change breaks; `alone` leaves its consequences aside."""
        if change.old is None and (alone or not change.consequences):
            return ()
        keys = [(each.kind, each.subject) for each in ((change,) if alone else change.walk())]
        return tuple([name for name, v in self.verdicts.items() if not v.culprits.keys().isdisjoint(keys)])
