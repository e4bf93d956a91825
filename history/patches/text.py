"""Bytes as text, text as something safe to print, and errors that say where they arose."""

import codecs
from collections.abc import Generator
from contextlib import contextmanager

from ...model.errors import NirReplayError

# An escaped byte is shown as the character of the same number.
_ESCAPED_BYTES = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_EXCERPT_LENGTH = 100


def decode_input(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "surrogateescape")


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def printable(text: str) -> str:
    """One line that holds no terminal control and that UTF-8 can encode."""
    if text.isprintable():
        return text
    shown = text.translate(_ESCAPED_BYTES)
    return "".join(char if char.isprintable() else " " if char.isspace() else "?" for char in shown)


def excerpt(line: str) -> str:
    return f"`{printable(line[:_EXCERPT_LENGTH]).rstrip()}`"


@contextmanager
def errors_from(origin: str) -> Generator[None]:
    """Put the input's name before any refusal."""
    try:
        yield
    except NirReplayError as error:
        raise NirReplayError(printable(f"{origin}: {error}")) from None
