"""Choose the messages that count, and put their patches in the order of application."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ...model.errors import NirReplayError
from .entries import Entry, why_no_diff
from .text import errors_from
from .values import FilePatch, Patch, Series


@dataclass(slots=True)
class _Posting:
    """One version of a numbered series, or a patch that stands alone."""

    version: int
    total: int
    parts: dict[int, Entry] = field(default_factory=dict[int, Entry])  # 0 is the cover letter


def arrange(entries: list[Entry]) -> Series:
    notes: list[str] = []
    postings = _postings(_without_chatter(entries, notes), notes)
    _drop_superseded(postings, notes)
    chosen = [entry for posting in postings for entry in _parts_in_order(posting, notes)]
    for entry in chosen or entries:
        if not chosen or not entry.patches:
            with errors_from(entry.origin):
                raise NirReplayError(entry.refusal or why_no_diff(entry))
    patches: list[Patch] = []
    for (_, is_numbered), group in groupby(chosen, lambda entry: (entry.source, entry.total > 1)):
        run = list(group)
        patches += [p for entry in run for p in entry.patches] if is_numbered else _oldest_first(run, notes)
    return Series(tuple(patches), tuple(notes))


def _without_chatter(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """Leave out replies, and what has no diff and claims none, unless an input holds nothing else."""
    with_diff = [entry for entry in entries if entry.patches or entry.refusal]
    sources_with_diff = {entry.source for entry in with_diff}
    has_original = any(not entry.is_reply for entry in with_diff)
    kept: list[Entry] = []
    for entry in entries:
        has_diff = bool(entry.patches or entry.refusal)
        if entry.is_reply and (has_original or not has_diff):
            notes.append(f"skipped {entry.label}: a reply")
        elif entry.is_reply:
            entry.number = entry.total = 1  # its subject numbers the patch that it answers
            kept.append(entry)
        elif has_diff or entry.is_tagged or entry.source not in sources_with_diff:
            kept.append(entry)
        else:
            notes.append(f"skipped {entry.label}: it has no diff")
    return kept


def _postings(entries: list[Entry], notes: list[str]) -> list[_Posting]:
    postings: list[_Posting] = []
    latest: dict[tuple[int, int], _Posting] = {}
    for entry in entries:
        posting = latest.get((entry.version, entry.total)) if entry.total > 1 else None
        earlier = posting.parts.get(entry.number) if posting else None
        if earlier and earlier.title == entry.title:
            notes.append(f"skipped {earlier.label}: it is sent again as {entry.origin}")
        elif earlier:
            posting = None  # another series of the same length
        if posting is None:
            posting = latest[entry.version, entry.total] = _Posting(entry.version, entry.total)
            postings.append(posting)
        posting.parts[entry.number] = entry
    return postings


def _identities(posting: _Posting) -> Iterator[Hashable]:
    """What two versions of one piece of work have in common, and unrelated patches do not."""
    for entry in posting.parts.values():
        if entry.is_tagged:
            yield entry.title
            yield from ((entry.source, f.path, f.old_blob[:7]) for p in entry.patches for f in p.files)


def _drop_superseded(postings: list[_Posting], notes: list[str]) -> None:
    """Empty each posting that a later version replaces."""
    older: dict[Hashable, list[_Posting]] = {}
    by_version = sorted(postings, key=lambda posting: posting.version)
    for _, group in groupby(by_version, lambda posting: posting.version):
        peers = list(group)
        for posting in peers:
            for identity in list(_identities(posting)):
                for rival in older.pop(identity, ()):
                    _supersede(rival, posting, notes)
        for posting in peers:
            for identity in set(_identities(posting)):
                older.setdefault(identity, []).append(posting)


def _supersede(old: _Posting, new: _Posting, notes: list[str]) -> None:
    if not old.parts:
        return
    replaced = list(old.parts.values())
    if new.total == 1 and old.total > 1 and 1 in new.parts:
        # One part of a series, sent again without its number.
        same_title = [number for number, part in old.parts.items() if part.title == new.parts[1].title]
        if same_title and same_title[0]:
            new.total, new.parts = old.total, {same_title[0]: new.parts[1]}
    if old.total == new.total and 0 not in new.parts:
        # With no cover letter, only the parts that changed need be sent again.
        replaced = [part for number, part in old.parts.items() if number in new.parts]
        new.parts = old.parts | new.parts
    notes += (f"skipped {entry.label}: v{new.version} replaces it" for entry in replaced)
    old.parts = {}


def _parts_in_order(posting: _Posting, notes: list[str]) -> list[Entry]:
    numbers = sorted(number for number in posting.parts if number)
    if cover := posting.parts.get(0):
        notes.append(f"skipped {cover.label}: a cover letter")
    if not numbers:
        return []
    parts = [posting.parts[number] for number in numbers]
    # Files are picked by the user, but a mailbox that lacks an end of its series has lost it.
    is_mailbox = len(posting.parts) > 1 and len({entry.source for entry in posting.parts.values()}) == 1
    expected = range(1, posting.total + 1) if is_mailbox else range(numbers[0], numbers[-1] + 1)
    if missing := next((number for number in expected if number not in posting.parts), None):
        raise NirReplayError(
            f"{parts[0].origin}: patch {missing}/{posting.total} is missing; "
            "pass the whole series, or consecutive parts of it as separate files"
        )
    if len(numbers) < posting.total:
        given = f"patches {numbers[0]} to {numbers[-1]}" if numbers[1:] else f"patch {numbers[0]}"
        notes.append(f"{parts[0].origin}: the input holds only {given} of a series of {posting.total}")
    return parts


def _oldest_first(entries: list[Entry], notes: list[str]) -> list[Patch]:
    """Blob ids tell the direction of unnumbered patches; failing that, a log is newest first."""
    patches = [patch for entry in entries for patch in entry.patches]
    if len(patches) == 1:
        return patches
    is_log = all(entry.message.form == "log" for entry in entries)
    if is_log and len({entry.message.commit for entry in entries}) < len(entries):
        raise NirReplayError(
            f"{entries[0].origin}: a commit is listed twice, as a merge is for each parent; "
            "make the log with `--first-parent`"
        )
    forward = _links(patches) - _links(patches[::-1])
    if forward > 0 or (forward == 0 and (not is_log or _dates_rise(entries))):
        return patches
    notes.append(f"{entries[0].origin} is the newest of {len(patches)} patches, so they are applied last to first")
    return patches[::-1]


def _links(patches: list[Patch]) -> int:
    """How often, in this order, a patch takes a file as the one before left it."""
    last: dict[str | None, FilePatch] = {}
    links = 0
    for file in (file for patch in patches for file in patch.files):
        before = last.get(file.old_path)
        links += bool(before and file.old_blob and before.new_blob[:7] == file.old_blob[:7])
        last[file.path] = file
    return links


def _dates_rise(entries: list[Entry]) -> bool:
    from email.utils import mktime_tz, parsedate_tz  # slow to import, and seldom needed

    try:
        dates = [mktime_tz(date) for entry in entries if (date := parsedate_tz(entry.message.date))]
    except (ValueError, OverflowError, IndexError):
        return False
    return len(dates) == len(entries) and all(earlier < later for earlier, later in pairwise(dates))
