"""Which old names became which new ones, in one step or through many."""

import re
from collections.abc import Iterable

Renames = dict[tuple[str, str], str]
"""New names by kind and old name. A `member` is written `record.member`; an `enumerator` stands alone."""

_TYPE_KINDS = ("record", "enum", "typedef")
_WORD = re.compile(r"\w+")


def inverted(renames: Renames) -> Renames:
    return {(kind, new): old for (kind, old), new in renames.items()}


def chained(steps: Iterable[Renames]) -> Renames:
    """From the names before the first step to the names after the last."""
    origins: Renames = {}
    for renames in filter(None, steps):
        moved: Renames = {}
        for (kind, old), new in renames.items():
            record, dot, member = old.partition(".")
            first = origins.get(("record", record), record) + dot + member if kind == "member" else old
            moved[kind, new] = origins.get((kind, old), first)
        for key in renames:
            origins.pop(key, None)
        if any(kind == "record" for kind, _ in renames):
            origins = {(kind, follow(renames, kind, current)): first for (kind, current), first in origins.items()}
        origins |= moved
    return {(kind, first): current for (kind, current), first in origins.items() if first != current}


def follow(renames: Renames, kind: str, name: str) -> str:
    """What a name is called afterwards; a member follows its record."""
    if (kind, name) in renames or kind != "member":
        return renames.get((kind, name), name)
    record, dot, member = name.partition(".")
    return renames.get(("record", record), record) + dot + member


class TypeNames:
    """Rewrites the spelling of a type with the new names of the types in it."""

    def __init__(self, renames: Renames) -> None:
        self._new = {old: new for (kind, old), new in renames.items() if kind in _TYPE_KINDS}

    def renamed(self, spelling: str) -> str:
        if not self._new:
            return spelling
        return _WORD.sub(lambda word: self._new.get(word[0], word[0]), spelling)

    def first_renamed(self, spelling: str) -> str | None:
        return next((self._new[word] for word in _WORD.findall(spelling) if word in self._new), None)

    def same(self, old: str, new: str) -> bool:
        """Whether two spellings differ at most in a rename or a keyword, as `struct a *` and `a *` do."""
        return old == new or without_keywords(self.renamed(old)) == without_keywords(new)


def without_keywords(spelling: str) -> str:
    return spelling.replace("struct ", "").replace("union ", "").replace("enum ", "")
