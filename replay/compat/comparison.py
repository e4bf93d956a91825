"""All that the reports on two versions say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, get_args

from ...model import Change, NirReplayError, Snapshot
from ...model.change import Noun, Verb
from ...model.checks import matcher
from ...model.suggest import did_you_mean
from .scope import pruned
from .verdicts import Compatibility

if TYPE_CHECKING:
    from .porting import Use


class End(NamedTuple):
    """One of the two versions."""

    label: str
    commit: str | None
    date: str | None
    title: str
    snapshot: Snapshot


@dataclass(frozen=True)
class Comparison:
    old: End
    new: End
    changes: tuple[Change, ...]
    """The net changes that passed the filters, each with its commits."""
    compatibility: Compatibility
    """Filters do not bear on it; `only` and `uses` do."""
    steps: int
    """How many commits on the way changed a declaration."""
    uses: "tuple[Use, ...] | None" = None
    """With a user's code: the changes that concern it."""
    narrowing: tuple[str, ...] = ()
    """The filters, in words."""
    described: Mapping[str, tuple[str, str]] = field(default_factory=dict[str, tuple[str, str]])
    """With a clone: the subject and the author of each commit."""
    commit_url: str = ""

    @property
    def unread(self) -> list[str]:
        """What a report cannot vouch for."""
        ends = (self.old, self.new)
        return [f"{each.name} in {end.title}: {each.reason}" for end in ends for each in end.snapshot.unread.values()]


def filtered(changes: Sequence[Change], names: Sequence[str], kinds: Sequence[str]) -> tuple[Change, ...]:
    """A change that matches stays whole; another stays only as the cause of one that does."""
    known = [
        *get_args(Noun),
        *get_args(Verb),
        *(f"{noun}-{verb}" for noun in get_args(Noun) for verb in get_args(Verb)),
    ]
    for kind in kinds:
        if kind not in known:
            choices = f"a kind is one of {', '.join(get_args(Noun))}; one of {', '.join(get_args(Verb))}; or both"
            raise NirReplayError(f"unknown kind {kind!r}{did_you_mean(kind, known)}\n  {choices}, as in member-added")

    def is_match(change: Change) -> bool:
        spellings = {part for name in (change.subject, change.former) for part in (name, *name.split(".", 1)) if part}
        is_named = not names or any(map(matcher(tuple(names)), spellings))
        return is_named and (not kinds or not {change.noun, change.verb, change.kind}.isdisjoint(kinds))

    if not names and not kinds:
        return tuple(changes)
    return tuple(filter(None, (each if is_match(each) else pruned(each, is_match) for each in changes)))
