"""The net change between two versions, with its commits and its verdicts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..model import Change
from ..replay.attribution import attributed
from ..replay.compat import judge
from ..replay.compat.comparison import Comparison, End, filtered
from ..replay.compat.scope import pruned
from ..replay.compat.sides import Sides
from .project import Project
from .version import Version

if TYPE_CHECKING:
    from ..replay.compat.porting import Reliance


def diff(
    project: Project,
    old: str | Version,
    new: str | Version,
    *,
    names: Sequence[str] = (),
    kinds: Sequence[str] = (),
    breaking: bool = False,
    only: Sequence[str] = (),
    uses: Sequence[str] = (),
) -> Comparison:
    """`names`, `kinds` and `breaking` filter the changes; `only` and `uses` narrow the verdicts too."""
    span = project.span(old, new)
    before, after, step = span.old.snapshot, span.new.snapshot, span.net
    reliance = _reliance(uses, Sides(before, after, step.renames)) if uses else None
    changes = attributed(step.changes, span.legs)
    checks, has_one = span.old.profile.checks, bool(span.old.profile.reading.serializers)
    compatibility = judge(
        before, after, step, checks, only, changes=changes, reliance=reliance, needs_serializer=has_one
    )

    everything, changes = changes, filtered(changes, names, kinds)
    if breaking:
        changes = tuple(filter(compatibility.broken_by, changes))
    found = None
    if reliance:
        wanted = {(each.kind, each.subject) for change in changes for each in change.walk()}
        found = [use for use in reliance.uses(everything, checks) if (use.change.kind, use.change.subject) in wanted]
        found = [use for use in found if not breaking or not use.is_certain or compatibility.broken_by(use.change)]
        concerned = {(use.change.kind, use.change.subject) for use in found}
        changes = tuple(filter(None, (pruned(c, lambda each: (each.kind, each.subject) in concerned) for c in changes)))
    narrowing = {"names": names, "kinds": kinds, "only": only, "used by": uses}
    shown: list[Change] = [*changes, *(each for v in compatibility.verdicts.values() for each in v.changes)]
    return Comparison(
        _end(span.old),
        _end(span.new),
        changes,
        compatibility,
        sum(bool(leg.commit and leg.history.entries[leg.position].kinds) for leg in span.legs),
        None if found is None else tuple(found),
        (*(f"{what} {', '.join(words)}" for what, words in narrowing.items() if words), *["breaking"] * breaking),
        project.describe(_commits(shown)) if project.repository else {},
        project.profile.policy.commit_url,
    )


def _end(version: Version) -> End:
    return End(version.label, version.commit, version.date, version.title, version.snapshot)


def _commits(changes: Sequence[Change]) -> list[str]:
    return sorted({commit for change in changes for each in change.walk() for commit in each.commits})


def _reliance(paths: Sequence[str], sides: Sides) -> "Reliance":
    from ..replay.compat.porting import Reliance
    from .usage import read_usage

    return Reliance(read_usage(paths), sides)
