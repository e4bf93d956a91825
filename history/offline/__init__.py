"""Replays patches onto the recorded model, with no clone.

Each covered file is restored as C from its outline and the snapshot, line for line. The hunks are applied to that
sketch, and the ordinary reader reads it. Wherever the sketch could differ from the real text, the patch is undecided.
"""

from typing import TYPE_CHECKING, Any

from .base import find_base

if TYPE_CHECKING:
    from .draft import Draft, Outcome

__all__ = ["Draft", "Outcome", "find_base"]


def __getattr__(name: str) -> Any:
    # Finding a base must not load clang.
    if name not in __all__:
        raise AttributeError(name)
    from . import draft

    return getattr(draft, name)
