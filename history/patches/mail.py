"""Undo what mail does to a patch: MIME parts, transfer encodings, encoded headers and flowed text."""

import email
import email.errors
import email.header
import email.message
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from ...model.errors import NirReplayError
from . import limits
from .text import decode_input, to_bytes, to_text

_SEND_PLAIN = "save the patch itself, or have it sent with `git send-email`"


@dataclass(frozen=True, slots=True)
class Mail:
    subject: str
    sender: str
    parts: list[tuple[str, int]]  # each text that could hold a diff, with its depth of nesting


def read_mail(text: str, depth: int) -> Mail:
    part_count = 0

    class Part(email.message.Message):
        """Holds the parser to our limits as it goes: its time and its stack grow with all three."""

        level = depth

        def attach(self, payload: Any) -> None:
            nonlocal part_count
            part_count += 1
            payload.level = self.level + 1
            limits.require_within(payload.level, limits.MAX_MIME_NESTING, "MIME levels", _SEND_PLAIN)
            limits.require_within(part_count, limits.MAX_MIME_PARTS, "MIME parts", _SEND_PLAIN)
            super().attach(payload)

        def set_raw(self, name: str, value: str) -> None:
            if name.lower() in ("subject", "from", "content-type"):
                limits.require_within(len(value), limits.MAX_HEADER_LENGTH, "bytes in a header", _SEND_PLAIN)
            super().set_raw(name, value)

    try:
        mail = email.message_from_bytes(to_bytes(text), Part)
        parts = [(_part_text(part), cast(Part, part).level) for part in _readable_parts(mail)]
    except (ValueError, TypeError, LookupError) as error:  # what `email` raises on malformed parameters
        raise NirReplayError(f"the mail's MIME headers are damaged ({error}); {_SEND_PLAIN}") from None
    return Mail(_header(mail, "subject"), _header(mail, "from"), parts)


def _readable_parts(mail: email.message.Message) -> Iterator[email.message.Message]:
    for part in mail.walk():
        is_readable = part.get_content_maintype() in ("text", "application", "multipart")
        if is_readable and not part.is_multipart() and part.get_content_subtype() != "html":
            yield part


def _part_text(part: email.message.Message) -> str:
    text = decode_input(cast(bytes, part.get_payload(decode=True)))
    if str(part.get_param("format")).lower() != "flowed":
        return text
    # RFC 3676: a leading space is stuffing, and a trailing one joins the line to the next.
    joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
    lines = (line.removesuffix("\r").removeprefix(" ") for line in text.removesuffix("\n").split("\n"))
    return "".join(
        line[:-1] + joint if line.endswith(" ") and line not in ("-- ", " ") else line + "\n" for line in lines
    )


def _header(mail: email.message.Message, name: str) -> str:
    raw = next((value for key, value in mail.raw_items() if key.lower() == name), "")
    value = " ".join(to_text(to_bytes(raw)).split())
    try:
        return str(email.header.make_header(email.header.decode_header(value)))
    except (ValueError, LookupError, email.errors.MessageError):
        return value  # it is only shown, so a broken encoded word is no reason to refuse the patch
