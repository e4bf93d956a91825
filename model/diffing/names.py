"""Whether two names are alike enough for one to be a rename of the other."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

_Edit = tuple[tuple[str, ...], tuple[str, ...]]
_T = TypeVar("_T")


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[_.]+", name.lower()) if word]


def _edit(old: Sequence[str], new: Sequence[str]) -> _Edit:
    """The words that go, and those that come."""
    return tuple(word for word in old if word not in new), tuple(word for word in new if word not in old)


def _is_respelling(gone: str, come: str) -> bool:
    if gone.startswith(come) or come.startswith(gone):
        return min(len(gone), len(come)) >= 3
    return min(len(gone), len(come)) >= 4 and SequenceMatcher(None, gone, come).ratio() >= 0.8


def pair_names(candidates: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Among pairs that have the same structure, those whose names also say so, each name at most once.

    Words were only added, dropped, reordered or respelt; or several pairs swap the same words.
    """
    edits = {(old, new): _edit(_words(old), _words(new)) for old, new in candidates}
    repeats = Counter(edits.values())
    costs: dict[tuple[str, str], tuple[int, int]] = {}
    for (old, new), (gone, come) in edits.items():
        kept, changed = len(_words(old)) - len(gone), len(gone) + len(come)
        is_pattern = repeats[gone, come] >= 2 and kept >= 1 and changed <= 4
        is_extension = not (gone and come) and kept >= max(changed, 1)
        if is_pattern or is_extension or (gone and come and _is_respelling("".join(gone), "".join(come))):
            costs[old, new] = (-repeats[gone, come], changed)
    best: dict[tuple[int, str], list[tuple[int, int]]] = {}
    for (old, new), cost in costs.items():
        best.setdefault((0, old), []).append(cost)
        best.setdefault((1, new), []).append(cost)

    def wins(side: int, name: str, cost: tuple[int, int]) -> bool:
        return sum(other <= cost for other in best[side, name]) == 1

    return {old: new for (old, new), cost in costs.items() if wins(0, old, cost) and wins(1, new, cost)}


def gaps(old: Sequence[_T], new: Sequence[_T]) -> list[tuple[list[_T], list[_T]]]:
    """The runs of items that only one side has, paired where both follow the same shared item."""
    shared = set(old) & set(new)
    runs: dict[_T | None, tuple[list[_T], list[_T]]] = {}
    for side, items in enumerate((old, new)):
        anchor = None
        for item in items:
            if item in shared:
                anchor = item
            else:
                runs.setdefault(anchor, ([], []))[side].append(item)
    return [(gone, come) for gone, come in runs.values() if gone and come]


def reordered(old: Sequence[_T], new: Sequence[_T]) -> set[_T]:
    """Of two orders of the same items, the few whose moving explains the difference."""
    if old == new:
        return set()
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return set(old).difference(*(old[start : start + size] for start, _, size in blocks))
