"""Whether two names are alike enough for one to be a rename of the other."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

_Edit = tuple[tuple[str, ...], tuple[str, ...]]
_T = TypeVar("_T")
_DIGITS = re.compile(r"\d+")
_STOCK = frozenset(("foreach", "get", "has", "is", "load", "lower", "num", "set", "store", "to", "use", "uses"))
_LONG = 5
_MOST_PAIRS, _RARE = 2500, 8


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[_.]+", name.lower()) if word]


def _edit(old: Sequence[str], new: Sequence[str]) -> _Edit:
    """The words that go, and those that come."""
    return tuple(word for word in old if word not in new), tuple(word for word in new if word not in old)


def _is_respelling(gone: str, come: str) -> bool:
    """`comparitor` and `comparator`, but neither `unorm` and `snorm` nor `color0` and `color1`."""
    if gone.startswith(come) or come.startswith(gone):
        return min(len(gone), len(come)) >= 3
    if gone[0] != come[0] or (_DIGITS.search(gone) and _DIGITS.findall(gone) != _DIGITS.findall(come)):
        return False
    return min(len(gone), len(come)) >= 4 and SequenceMatcher(None, gone, come).ratio() >= 0.8


def _telling(words: Sequence[str]) -> frozenset[str]:
    """The words that say what a name is about: no stock word, and not the prefix of a longer name."""
    return frozenset(words[1:] if len(words) > 2 else words) - _STOCK


def are_kindred(old: str, new: str) -> bool:
    """Whether two names have at least half of their telling words in common."""
    before, after = _telling(_words(old)), _telling(_words(new))
    shared = sum(any(word == other or _is_respelling(word, other) for other in after) for word in before)
    return shared > 0 and 2 * shared >= min(len(before), len(after)) + (len(before) > 2 < len(after))


def differ_in_one_word(old: str, new: str) -> bool:
    """Whether one word of a long name was swapped for another."""
    before, after = _words(old), _words(new)
    return len(before) == len(after) >= _LONG and sum(map(str.__ne__, before, after)) == 1


def worth_comparing(olds: Collection[str], news: Collection[str]) -> list[tuple[str, str]]:
    """All pairs; or, where they are too many to weigh, those that have a rare word in common."""
    if len(olds) * len(news) <= _MOST_PAIRS:
        return [(old, new) for old in olds for new in news]
    bearers: dict[str, list[str]] = {}
    for new in news:
        for word in set(_words(new)):
            bearers.setdefault(word, []).append(new)
    rare = {word: names for word, names in bearers.items() if len(names) <= _RARE}
    return list(dict.fromkeys((old, new) for old in olds for word in _words(old) for new in rare.get(word, ())))


def unrivalled(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """The pairs of which neither side is in another."""
    olds, news = Counter(old for old, _ in pairs), Counter(new for _, new in pairs)
    return [(old, new) for old, new in pairs if olds[old] == news[new] == 1]


def pair_names(candidates: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Among pairs that have the same structure, those whose names also say so, each name at most once.

    Words were only added, dropped, reordered or respelt; or several pairs swap the same words.
    """
    by_word = {pair: (_words(pair[0]), _words(pair[1])) for pair in candidates}
    edits = {pair: _edit(*words) for pair, words in by_word.items()}
    repeats = Counter(edits.values())
    themes: dict[_Edit, set[frozenset[str]]] = {}
    for pair, edit in edits.items():
        if repeats[edit] > 1 and (theme := _telling(by_word[pair][0]).difference(edit[0])):
            themes.setdefault(edit, set()).add(theme | (_STOCK & {*by_word[pair][0]}) | {by_word[pair][0][0]})
    # `each_x` and `each_x_safe` are one witness, not two.
    patterns = {edit for edit, found in themes.items() if not all(map(min(found, key=len).issubset, found))}
    costs: dict[tuple[str, str], tuple[int, int]] = {}
    for (old, new), (gone, come) in edits.items():
        kept, changed = len(by_word[old, new][0]) - len(gone), len(gone) + len(come)
        is_pattern = (gone, come) in patterns and kept >= 1 and changed <= 4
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
