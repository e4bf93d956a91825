"""The changes to one name, commit by commit."""

from collections.abc import Iterator, Mapping, Sequence

from ..replay.trail import Event
from .changes import change_lines
from .text import counted, paint, printable, short


def log_lines(events: Sequence[Event], described: Mapping[str, tuple[str, str]], all_targets: int) -> Iterator[str]:
    """`described` has each commit's subject and author, where a clone gives them."""
    for commit, date, changes, pad_bits in events:
        pad = "" if pad_bits is None else f"  [{counted(pad_bits, 'pad bit') if pad_bits else 'no pad bits'} left]"
        about = "  {} ({})".format(*described[commit]) if commit in described else ""
        yield f"{paint(short(commit), 'yellow')}  {date}{pad}{printable(about)}"
        for change in changes:
            yield from change_lines(change, "  ", all_targets)
