"""Markdown in which a user's text stays text, as GitLab and GitHub render it."""

import re
from collections.abc import Iterable, Sequence

from .text import printable, short

# An underscore inside a word is no emphasis. `@name`, `#1` and `!1` would become links, and notify people.
_SPECIAL = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)] )")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_REFERENCE = re.compile(r"(@(?=\w)|[#!](?=\d))")
_PLAIN_URL = re.compile(r"https?://[\w./:%~+=?&#@-]*")


def escape(text: str) -> str:
    """One line of plain text, good in a paragraph, a heading or a table."""
    escaped = _SPECIAL.sub(r"\\\g<0>", printable(text).translate(_ENTITIES))
    return _REFERENCE.sub(r"\1&#8203;", _LIST_NUMBER.sub(r"\1\\", escaped))


def code(text: str) -> str:
    """A code span; or escaped text, where renderers disagree on what a span makes of it."""
    text = printable(text)
    return escape(text) if not text or re.search(r"[`|<]", text) else f"`{text}`"


def commit_address(commit: str, commit_url: str) -> str:
    """Empty unless the profile gives a plain web address."""
    return commit_url + commit if commit and _PLAIN_URL.fullmatch(commit_url) else ""


def commit_link(commit: str, commit_url: str) -> str:
    address = commit_address(commit, commit_url)
    return f"[{short(commit)}]({address})" if address else code(short(commit))


def fenced(lines: Iterable[str]) -> list[str]:
    """A block that nothing inside it can close."""
    body = list(map(printable, lines))
    longest = max(map(len, re.findall("`+", " ".join(body))), default=0)
    fence = "`" * max(longest + 1, 3)
    return [fence + "text", *body, fence]


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """The cells are Markdown already, made by `escape`, `code` and `commit_link`."""
    return ["| " + " | ".join(row) + " |" for row in (headers, ["---"] * len(headers), *rows)]
