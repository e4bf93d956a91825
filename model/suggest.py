"""Offers the nearest names for one that is not known."""

from collections.abc import Iterable


def did_you_mean(unknown: str, known: Iterable[str]) -> str:
    """A clause to end a message with; empty if nothing is near."""
    from difflib import get_close_matches  # Only a failing run pays for the import.

    names = sorted(set(known))
    near = get_close_matches(unknown, names, n=4, cutoff=0.6)
    near = near or sorted((name for name in names if unknown.lower() in name.lower()), key=len)[:4]
    return f"; did you mean {', '.join(near)}?" if near else ""
