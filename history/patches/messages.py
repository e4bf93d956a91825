"""Split an input into its mails, commits or pages, and read what each says of itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from ...model.errors import NirReplayError
from . import limits
from .text import printable

_HASH = r"[0-9a-f]{7,64}\b"
_HEADER_LINE = r"[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+"
# Stricter than `mailbox`, which also splits at a sentence that starts with "From ". Git leaves those as is.
_ENVELOPE = re.compile(r"^\ufeff?From (?=.{0,300}\d:\d\d)(\S*+).*+\n(?=[!-9;-~]++:)", re.M)
_MAIL_HEADERS = re.compile(rf"(?:{_HEADER_LINE})++")
_LOG_ENTRY = rf"commit {_HASH}.*+\n(?:(?:Merge|Author|Reflog|gpg):|\r?\n    )"
_LOG_START = re.compile(rf"^{_LOG_ENTRY}", re.M)
_ONELINE_START = re.compile(rf"^({_HASH}) (?:\([^)\n]*+\) )?(.*+)\n", re.M)
_NEXT_MESSAGE = re.compile(rf"^(?:{_LOG_ENTRY}|From: .*+\n(?:Date: .*+\n)?Subject: |Module: .*+\nBranch: )", re.M)
_DIFF_START = re.compile(r"^(?:diff --git |--- .*+\n\+\+\+ )", re.M)
_INDENTED_DIFF = re.compile(r"^([ \t]++)(?:diff --git |--- .*+\n\1\+\+\+ )", re.M)
_COLOUR = re.compile(r"\x1b\[[0-9;]*+[mK]")
_COLOURED_HEADER = re.compile(r"^\x1b\[[0-9;]*+m(?:diff |--- |@@ )", re.M)
_HTML = re.compile(r"\s*+<(?:!doctype html|\?xml|(?:html|head|body|pre|div|meta|table)\b)", re.I)
_CLAIMED_COMMIT = re.compile(rf"^(?:[Cc]ommit:?[ \t]++|X-Git-Url: .*?[;?]h=)({_HASH})", re.M)
_GITWEB_FILE_PAGE = re.compile(r"^\[[^\]\n]++\] / ", re.M)
_LONGEST_PREAMBLE = 2**16


@dataclass(frozen=True, slots=True)
class Message:
    form: Literal["mail", "log", "text"]
    subject: str
    author: str
    commit: str
    body: str
    date: str = ""
    notes: tuple[str, ...] = ()


def split_messages(text: str, depth: int = 0) -> Iterator[Message]:
    """`depth` counts the MIME levels around the text."""
    if _HTML.match(text):
        raise NirReplayError("this is an HTML page; save the raw patch (its `plain` or `.patch` link)")
    if not depth and "\r" in text.strip() and "\n" not in text.rstrip():
        raise NirReplayError("its lines end in bare carriage returns; save it with LF or CRLF line ends")
    if _COLOURED_HEADER.search(text):
        text = _COLOUR.sub("", text)
    # One mail's attachments may have envelopes of their own.
    is_one_mail = "multipart/" in _field(_mail_headers(text), "Content-Type").lower()
    start, sender = 0, None
    for envelope in () if is_one_mail else _ENVELOPE.finditer(text):
        yield from _read_piece(text[start : envelope.start()], sender, depth)
        start, sender = envelope.end(), envelope[1]
    yield from _read_piece(text[start:], sender, depth)


def _read_piece(text: str, sender: str | None, depth: int) -> Iterator[Message]:
    """Read a mail from an mbox, or any text outside one."""
    text = text.lstrip("\r\n")
    if not text.strip():
        return
    if _ONELINE_START.match(text):
        for entry in _cut(text, [found.start() for found in _ONELINE_START.finditer(text)]):
            commit, subject = next(_ONELINE_START.finditer(entry)).groups()
            yield Message("log", printable(subject).strip(), "", commit, entry)
        return
    is_encoded = _field(_mail_headers(text), "Content-Type").lower().startswith("multipart/")
    for chunk in [text] if is_encoded else _cut(text, _message_starts(text)):
        headers = _mail_headers(chunk)
        if _LOG_START.match(chunk):
            entries = _cut(chunk, [found.start() for found in _LOG_START.finditer(chunk)])
            yield from map(_log_entry, entries)
        elif sender is not None or _field(headers, "Subject"):
            yield from _mail(chunk, sender or "", depth)
        else:
            yield _page(chunk)
        sender = None


def _cut(text: str, starts: list[int]) -> Iterator[str]:
    limits.require_within(len(starts), limits.MAX_PATCHES, "patches")
    return (text[start:end] for start, end in pairwise([*starts, len(text)]))


def _message_starts(text: str) -> list[int]:
    """Where texts were joined. Before a diff, the same lines are a commit message quoting another."""
    starts = [0]
    first_entry = _LOG_START.search(text)
    if first_entry and first_entry.start() and text.startswith("$ "):
        starts = [first_entry.start()]  # copied from a terminal, with its command
    while (diff := _DIFF_START.search(text, starts[-1])) and (found := _NEXT_MESSAGE.search(text, diff.end())):
        starts.append(found.start())
    return starts


def _mail_headers(text: str) -> str:
    headers = _MAIL_HEADERS.match(text)
    return headers[0] if headers else ""


def _field(text: str, names: str) -> str:
    found = re.search(rf"^(?:{names}):[ \t]*+(.*)", text, re.M | re.I)
    return printable(found[1][: limits.MAX_HEADER_LENGTH]).strip() if found else ""


def _name_of(address: str) -> str:
    return (address.partition("<")[0].strip(' "') or address).strip("<>")


def _preamble(text: str) -> str:
    diff = _DIFF_START.search(text)
    return text[: min(diff.start() if diff else len(text), _LONGEST_PREAMBLE)]


def _claimed_commit(text: str) -> str:
    claim = _CLAIMED_COMMIT.search(text)
    return claim[1] if claim else ""


def _mail(text: str, sender: str, depth: int) -> Iterator[Message]:
    from .mail import read_mail  # `email` is slow to import, and most patches are not mail

    mail = read_mail(text, depth)
    bodies: list[str] = []
    attached: list[Message] = []
    for part, part_depth in mail.parts:
        if part_depth > depth and _is_whole_patch(part):
            attached += split_messages(part, part_depth)
        else:
            bodies.append(part)
    body = "".join(part if part.endswith("\n") else part + "\n" for part in bodies[:-1]) + "".join(bodies[-1:])
    # Someone who sends another's patch names its author, and perhaps its title, atop the body.
    inner = _mail_headers(body.lstrip("\r\n"))
    is_hash = re.fullmatch(_HASH, sender) and sender.strip("0")
    message = Message(
        "mail",
        printable(mail.subject),
        _name_of(_field(inner, "From") or _field(_preamble(body), "Author") or printable(mail.sender)),
        sender if is_hash else _claimed_commit(_mail_headers(text) + inner),
        body,
    )
    if not attached or _DIFF_START.search(body):
        yield replace(message, subject=_field(inner, "Subject") or message.subject)
    yield from attached


def _is_whole_patch(part: str) -> bool:
    """Whether a mail's part has a title of its own, or is only a piece of the mail's text."""
    has_title = _LOG_START.match(part) or _field(_mail_headers(part), "Subject")
    return bool(_ENVELOPE.match(part) or (has_title and _DIFF_START.search(part)))


def _log_entry(text: str) -> Message:
    preamble = _preamble(text)
    first_paragraph = re.search(r"(?:^    [ \t]*+\S.*+\n?)++", preamble, re.M)
    title = printable(" ".join(first_paragraph[0].split())) if first_paragraph else ""
    author, date = _name_of(_field(preamble, "Author")), _field(preamble, "Date|CommitDate")
    return Message("log", title, author, _claimed_commit(preamble), text, date)


def _page(text: str) -> Message:
    """A bare diff, or one below a description: a web page, a quilt patch, a comment."""
    if not _DIFF_START.search(text) and (indented := _INDENTED_DIFF.search(text)):
        text = "\n".join(line.removeprefix(indented[1]) for line in text.split("\n"))
    preamble = _preamble(text)
    first_line = printable(preamble.strip().partition("\n")[0]).strip()
    if first_line.startswith(("Index: ", "diff ", "```", "Only in ", "Module: ", "# HG ")):
        first_line = ""
    if module := _field(preamble, "Module"):  # a commit list's subject is "Module (branch): title"
        first_line = first_line.partition("): ")[2] if first_line.startswith(module + " (") else first_line
    title = _field(preamble, "Subject|Description") or first_line
    author = _name_of(_field(preamble, "Author|From"))
    is_file_page = _GITWEB_FILE_PAGE.search(preamble)
    notes = ("this diff of one file may span several commits; its title is the last's",) if is_file_page else ()
    return Message("text", title, author, _claimed_commit(preamble), text, notes=notes)
