"""A message read in full: what its subject says of its place in a series, and its patches."""

import re
from dataclasses import dataclass, field

from ...model.errors import NirReplayError
from .diffs import read_diff
from .messages import Message
from .values import FilePatch, Patch

_SUBJECT_PREFIX = re.compile(r"\s*+(?:(?P<reply>re|aw|sv):|fwd?:|\[(?P<tag>[^\]]*+)\])", re.I)
_PATCH_TAG = re.compile(r"patch|\brfc", re.I)
_PART = re.compile(r"(?<![\w.])(\d{1,6})/(\d{1,6})(?![\w.])")
_VERSION = re.compile(r"(?:\b|patch|rfc)v(\d{1,2})(?![\w.])", re.I)
_NUMBERED_LINE = re.compile(r"^[ \t]*+(\d{1,9})(?:[ \t:|]|\r?$)", re.M)
_QUOTED_DIFF = re.compile(r"^[>|*][>|* ]*+(?:diff --git |@@ -\d)", re.M)
_SOURCE_LINE = re.compile(r"^#[ \t]*+(?:include|define|ifndef)\b", re.M)
_NORMAL_DIFF = re.compile(r"^\d++(?:,\d++)?[acd]\d++(?:,\d++)?\r?\n[<>]", re.M)
_FEWEST_LISTING_LINES = 3


@dataclass(slots=True)
class Entry:
    source: int  # which of the inputs holds it
    origin: str
    message: Message
    title: str = ""
    is_reply: bool = False
    is_tagged: bool = False  # its subject says that it is a patch
    version: int = 1
    number: int = 1
    total: int = 1
    patches: list[Patch] = field(default_factory=list[Patch])
    refusal: str = ""  # held back, since a message that is skipped may be as broken as it likes

    @property
    def is_cover_letter(self) -> bool:
        return self.number == 0

    @property
    def label(self) -> str:
        return f"{self.origin} ({self.message.subject})" if self.message.subject else self.origin


def read_entry(message: Message, origin: str, source: int) -> Entry:
    entry = Entry(source, origin, message, message.subject)
    if message.form != "log":
        _read_subject(entry)
    try:
        files, notes = read_diff(message.body, is_mail=message.form == "mail")
    except NirReplayError as error:
        entry.refusal = str(error)
        return entry
    notes += message.notes
    runs = _runs_without_repeats(files)
    if len(runs) > 1:
        notes.append(f"it changes a file more than once, so it is read as {len(runs)} patches")
    for run in runs:
        entry.patches.append(Patch(origin, entry.title, message.author, message.commit, run, tuple(notes)))
        notes = []
    return entry


def _read_subject(entry: Entry) -> None:
    subject, at = entry.message.subject, 0
    while not entry.is_tagged and (prefix := _SUBJECT_PREFIX.match(subject, at)):
        at, tag = prefix.end(), prefix["tag"] or ""
        entry.is_reply |= bool(prefix["reply"]) and entry.message.form == "mail"
        if version := _VERSION.search(tag):
            entry.version = int(version[1])
        if part := _PART.search(tag):
            entry.number, entry.total = int(part[1]), int(part[2])
        entry.is_tagged = bool(part or _PATCH_TAG.search(tag))
    if entry.is_tagged:
        entry.title = subject[at:].strip()


def _runs_without_repeats(files: list[FilePatch]) -> list[tuple[FilePatch, ...]]:
    """Diffs that were joined with nothing between them part where a file comes again."""
    runs: list[list[FilePatch]] = []
    written: set[str] = set()
    for file in files:
        if not runs or file.path in written or (file.old_path in written and not file.is_copy):
            runs.append([])
            written.clear()
        runs[-1].append(file)
        if file.new_path:
            written.add(file.new_path)
    return [tuple(run) for run in runs]


def why_no_diff(entry: Entry) -> str:
    """The refusal for a message that was expected to hold a diff."""
    body = entry.message.body
    if entry.is_cover_letter:
        return "no diff found: this is a cover letter; pass the patches that follow it"
    if entry.message.form == "log":
        return "no diff found: a commit without its diff; use `git log -p`, with `--first-parent` for a merge"
    if "\0" in body:
        return "no diff found: this is not text; unpack it, or save it as UTF-8"
    if _QUOTED_DIFF.search(body):
        return "no diff found, only one that is quoted or drawn in a graph; pass the patch itself"
    if _NORMAL_DIFF.search(body):
        return "not a unified diff but diff's default format; make it with `diff -u` or `git diff`"
    if _is_listing(body):
        return (
            "no diff found: this is a source listing, not a patch; "
            "`nir-replay window FILE` tells with which versions it compiles"
        )
    return "no diff found; pass the output of `git diff`, `git format-patch` or `diff -u`, as plain text"


def _is_listing(text: str) -> bool:
    numbered = len(_NUMBERED_LINE.findall(text))
    return numbered >= max(_FEWEST_LISTING_LINES, text.count("\n") // 3) or bool(_SOURCE_LINE.search(text))
