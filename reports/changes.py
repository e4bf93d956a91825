"""Changes as lines of text."""

import re
from collections import Counter

from ..model import Change
from .text import counted, target_names, wrap

_LISTED = 3
_DECLARING = ("member-added", "member-removed", "member-changed")


def consequence_summary(change: Change) -> str:
    """What follows from a change, in a few words; a few moved members are named."""
    following = [each for each in change.walk() if each is not change and each.verb != "respelt"]
    counts = Counter(each.kind for each in following)
    parts: list[str] = []
    for kind, count in counts.items():
        alike = [each for each in following if each.kind == kind]
        if count > _LISTED:
            parts.append(f"{counted(count, alike[0].noun)} {alike[0].verb}")
        elif alike[0].verb in ("added", "removed", "renamed") and alike[0].noun != "member":
            continue
        elif not (change.verb == "carved" and alike[0].noun == "member" and alike[0].verb in ("changed", "removed")):
            parts += [_consequence(each, change) for each in alike]
    return "; ".join(parts)


def _consequence(change: Change, cause: Change) -> str:
    near = change.subject.removeprefix(cause.owner[1] + ".")
    holder, _, leaf = near.rpartition(".")
    is_declaration = change.kind in _DECLARING and leaf in re.findall(r"\w+", change.summary)
    start = f"{near} " if not is_declaration else f"in {holder}, " if holder else ""
    facts = change.new or {}
    where = _where(change, len(facts.get("sizes") or facts.get("bit_offsets") or ())) if change.targets else ""
    return start + change.summary + where


def _where(change: Change, all_targets: int) -> str:
    return f" (on {target_names(change.targets)})" if 0 < len(change.targets) < all_targets else ""


def change_sentence(change: Change, all_targets: int = 0) -> str:
    """`all_targets` is how many targets there are; a change that is on fewer names them."""
    inferred = " (inferred)" if change.verb == "renamed" else ""
    return f"{change.subject}: {change.summary}{inferred}{_where(change, all_targets)}"


def change_lines(change: Change, indent: str = "  ", all_targets: int = 0) -> list[str]:
    follows = consequence_summary(change)
    lines = wrap(change_sentence(change, all_targets), indent, "    ")
    return lines + wrap(f"so {follows}", indent + "  ") if follows else lines
