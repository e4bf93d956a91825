"""Plain text for a terminal: columns, wrapping, colour, and no control characters from the input."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33"}
_NARROWEST, _WIDEST = 40, 120


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def paint(text: str, colour: str) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if wanted else text


def width() -> int:
    return min(max(shutil.get_terminal_size((_WIDEST, 24)).columns, _NARROWEST), _WIDEST)


def wrap(text: str, indent: str = "", hanging: str = "  ") -> list[str]:
    """Lines that fit the terminal. Names are never broken."""
    text = printable(text)
    if len(indent) + len(text) <= width():
        return [indent + text]
    return textwrap.wrap(
        text,
        width(),
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def columns(rows: Iterable[Sequence[object]], indent: str = "  ", right: Sequence[int] = ()) -> list[str]:
    """Aligned rows, with the last column wrapped. tabulate takes longer to import than a query to answer."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    sizes = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines: list[str] = []
    for row in cells:
        padded = [cell.rjust(sizes[at]) if at in right else cell.ljust(sizes[at]) for at, cell in enumerate(row)]
        line = (indent + "  ".join(padded)).rstrip()
        start = indent + "".join(cell + "  " for cell in padded[:-1])
        if len(line) <= width():
            lines.append(line)
        elif len(start) <= width() - _NARROWEST:
            first, *rest = wrap(row[-1], " " * len(start), "")
            lines += [start + first.lstrip(), *rest]
        else:
            lines += wrap("  ".join(filter(None, row)), indent, "    ")
    return lines


def counted(count: int, noun: str) -> str:
    plural = {"index": "indices", "pass": "passes"}.get(noun, noun + "s")
    return f"{count:,} {noun if count == 1 else plural}"


def short(commit: str | None) -> str:
    return (commit or "")[:11]


def target_names(targets: Sequence[str]) -> str:
    """`i686, msvc`: as short as still tells the targets apart."""
    names = [
        t.rpartition("-")[2] if t.endswith("msvc") and t.startswith("x86_64") else t.removesuffix("-linux-gnu")
        for t in targets
    ]
    return ", ".join(names if len(set(names)) == len(names) else targets)
