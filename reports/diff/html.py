"""The change report as one page that needs no other file."""

from ...replay.compat.comparison import Comparison
from ..html import page
from .document import TALLY_HEADERS, document


def render(comparison: Comparison, template: str = "diff.html", **values: object) -> str:
    """In ASCII, so that it reads the same whatever encoding the shell saves it in."""
    text = page(template, report=document(comparison, is_compact=False), tally_headers=TALLY_HEADERS, **values)
    return text.encode("ascii", "xmlcharrefreplace").decode()
