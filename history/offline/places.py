"""Where subjects stand after a patch."""

from collections.abc import Iterator, Mapping, Sequence

from ..c.places import Place, find_place
from ..tree import MemoryTree


class Places(Mapping[str, Place]):
    """Finds any subject on demand, in text that has the real line numbers. It lists those that changed."""

    def __init__(self, contents: Mapping[str, bytes], changed: Sequence[str]) -> None:
        self._contents = contents
        self._changed = changed

    def __getitem__(self, subject: str) -> Place:
        place = find_place(MemoryTree(self._contents), self._contents, subject)
        if place is None:
            raise KeyError(subject)
        return place

    def __iter__(self) -> Iterator[str]:
        return (subject for subject in self._changed if subject in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)
