"""Finds the recorded version that a patch was made on."""

from ...model.declarations import File
from ...model.history import History
from ..patches import Patch


def find_base(patch: Patch, history: History) -> int | None:
    """The position that has the old blob of each file whose id the history knows; None if it knows none.

    A commit ends the run of positions that match, so the last one of the first run is taken.
    """
    matching: set[int] | None = None
    for file in patch.files:
        lives = history.lives(file.old_path, "file") if file.old_path and file.old_blob else ()
        held = {
            position
            for born, died, entity in lives
            if isinstance(entity, File) and entity.blob.startswith(file.old_blob)
            for position in range(born, len(history) if died is None else died)
        }
        # A branch may pair versions that never met upstream; the first file then has its way.
        if held and (matching is None or matching & held):
            matching = held if matching is None else matching & held
    if not matching:
        return None
    ends = sorted(position for position in matching if position + 1 not in matching)
    # A revert brings old blobs back. Then the run whose end gives way to the patch's own blobs is the one.
    return next((end for end in ends if len(ends) > 1 and _leads_to(patch, history, end)), ends[0])


def _leads_to(patch: Patch, history: History, position: int) -> bool:
    return any(
        born == position + 1 and isinstance(entity, File) and entity.blob.startswith(file.new_blob)
        for file in patch.files
        if file.new_blob
        for born, _, entity in history.lives(file.path, "file")
    )
