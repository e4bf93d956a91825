"""Replays a series of patches onto a recorded version, with no sources."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...model.declarations import File
from ...model.errors import NirReplayError, StepConflictError
from ...model.finding import Undecided
from ...model.reading import Reading
from ...model.snapshot import Snapshot
from ..nir.generated import handwritten_indices
from ..patches import FilePatch, Patch, apply_patch
from ..patches.placement import Place
from ..patches.text import printable
from ..reader import code_digest
from ..tree import blob_id, glob_pattern
from .doubts import certain_edits
from .editing import Edited, check_brackets, check_directives, edit, place_hunks
from .lists import list_rows, source_names, source_paths, sources
from .outline import Line
from .places import Places
from .restoring import Row, content_of
from .sketch import Sketch
from .store import is_build_file, is_ours, recorded_outlines
from .unsure import UnsureError


@dataclass(frozen=True)
class Outcome:
    snapshot: Snapshot
    """After the patch. If any of its C is undecided, the declarations stay as they were."""
    undecided: tuple[Undecided, ...]
    uncovered: tuple[str, ...]
    """Files that the model does not cover; they hold nothing up."""
    notes: tuple[str, ...]
    places: Mapping[str, tuple[str, int]]
    """The path and line of `record`, `record.member`, `enum.ENUMERATOR` or any other name, after the patch."""


class _Placed(NamedTuple):
    file: FilePatch
    rows: Sequence[Row]
    places: Sequence[Place]


class Draft:
    """The state of a series. It uses clang, so call it through `isolated`."""

    def __init__(
        self, snapshot: Snapshot, reading: Reading, outline_of: Callable[[str], Sequence[Line] | None] | None = None
    ) -> None:
        """`outline_of` gives the outline of a blob; by default, the recorded one."""
        self.snapshot = self._base = snapshot
        self._reading = reading
        self._outline_of = outline_of or recorded_outlines().get
        self._blobs = {path: file.blob for path, file in snapshot.files.items()}
        """By path: the id that the next patch should name."""
        self._lists: dict[str, list[Row]] = {}
        self._contents: dict[str, bytes] = {}
        self._lost: dict[str, str] = {}
        """The build files, and under "" all the C, that an undecided patch has changed; with that patch."""

    @property
    def paths(self) -> frozenset[str]:
        """The paths that the model knows."""
        return frozenset((*self.snapshot.files, *source_paths(self.snapshot, self._reading)))

    def apply(self, patch: Patch) -> Outcome:
        """Move on by one patch. One that evidently does not fit is a `NirReplayError`."""
        before, notes, problems = self.snapshot, list[str](), list[UnsureError]()
        covered = [file for file in patch.files if self._is_covered(file)]
        uncovered = [file for file in patch.files if not self._is_covered(file)]
        staying = self.paths - {file.old_path for file in patch.files if not file.is_copy}
        for file in patch.files:
            if file.new_path in staying:
                raise _misfit(patch, f"the patch creates {file.path}, which exists")
            notes += self._check_ending(patch, file)
        lists = [file for file in covered if is_build_file(file.path, self._reading)]
        code = [file for file in covered if not is_build_file(file.path, self._reading)]
        for key, files in (("", code), *((file.path, [file]) for file in lists)):
            failed = self._apply_files(patch, key, files, notes) if files else []
            if failed:
                self._lost.setdefault(key, patch.origin)
                problems += failed
        self._follow_sources(patch)
        undecided = tuple(problem.undecided(code or lists) for problem in problems)
        changed = list(dict.fromkeys(each.key[1] for each in before.edits_to(self.snapshot) if each.key[0] != "file"))
        empty = dict.fromkeys(source_paths(self.snapshot, self._reading), b"")
        places = Places(empty | self._contents, changed)
        paths = tuple(dict.fromkeys(printable(file.path) for file in uncovered))
        return Outcome(self.snapshot, undecided, paths, tuple(map(printable, notes)), places)

    @cached_property
    def _sketch(self) -> Sketch:
        return Sketch(self._base, self._reading, self._outline_of)

    def _is_covered(self, file: FilePatch) -> bool:
        reading = self._reading
        paths = filter(None, (file.new_path, None if file.is_copy else file.old_path))
        return any(path in self._blobs or is_ours(path, reading) or is_build_file(path, reading) for path in paths)

    def _check_ending(self, patch: Patch, file: FilePatch) -> Sequence[str]:
        """A new file is whole in its patch, so its blob id shows whether it was cut short."""
        if file.old_path is None:
            return apply_patch(dataclasses.replace(patch, files=(file,)), lambda _: None).notes
        if file.ends_in_added_line and not self._is_covered(file):
            return [f"the input ends inside an added line of {file.path}; if it was cut short, more may be missing"]
        return ()

    def _apply_files(self, patch: Patch, key: str, files: Sequence[FilePatch], notes: list[str]) -> list[UnsureError]:
        """Apply all the C, or one build file. Nothing moves if there is a problem."""
        placed: list[_Placed] = []
        problems: list[UnsureError] = []
        counts = Counter(file.path for file in files)
        for file in files:
            try:
                if key in self._lost:
                    raise UnsureError(f"it comes after {self._lost[key]}, which is undecided")
                if counts[file.path] > 1:
                    raise UnsureError("the patch has more than one diff for this file")
                placed.append(self._place(patch, file, notes))
            except UnsureError as problem:
                problem.place = problem.place or (file.path, 1 if file.hunks else 0)
                problems.append(problem)
        if problems:
            return problems
        for with_context in (False, True):
            try:
                edited = [edit(file.path, rows, places, with_context=with_context) for file, rows, places in placed]
                (self._move_list if key else self._move_code)(files, edited)
            except UnsureError as problem:
                problems.append(problem)
            else:
                self._follow_files(files, edited)
                return []
        return problems[:1]

    def _place(self, patch: Patch, file: FilePatch, notes: list[str]) -> _Placed:
        reading, old = self._reading, file.old_path
        is_list = is_build_file(file.path, reading)
        if file.is_binary or file.is_symlink or file.is_submodule:
            raise UnsureError("it is not changed as text")
        if old and old not in self._blobs and (is_ours(old, reading) or is_build_file(old, reading)):
            raise _misfit(patch, f"the patch changes {old}, which the base lacks")
        if file.path.endswith((".py", ".yaml")):
            raise UnsureError("it changes a table or a generator, which has to be run")
        if not all((is_build_file if is_list else is_ours)(path, reading) for path in (old, file.new_path) if path):
            raise UnsureError("it changes an included file, of which the model holds only a few types")
        if not is_list:
            check_directives(file)
        if old is None:
            return _Placed(file, [], [Place(hunk, 0, 0, 1) for hunk in file.hunks])
        if file.ends_in_added_line:
            last = (file.path, file.hunks[-1].number)
            raise UnsureError("the input ends inside an added line, so it may have been cut short", place=last)
        rows = self._list_rows(old) if is_list else self._sketch.rows.get(old)
        if rows is None:
            raise UnsureError("it changes a table, which has to be expanded")
        is_its_base = self._is_its_base(file)
        if file.old_blob and not is_its_base:
            notes.append(f"{old} is not the version that the patch was made against")
        places, more = place_hunks(patch, file, rows, is_its_base=is_its_base)
        notes += more
        if file.new_path is None and file.hunks and len(file.hunks[0].lines) < len(rows):
            raise _misfit(patch, f"{old} holds more than the patch deletes")
        return _Placed(file, rows, places)

    def _is_its_base(self, file: FilePatch) -> bool:
        """Either id may be abbreviated."""
        ours, theirs = self._blobs.get(file.old_path or "", ""), file.old_blob
        return file.old_path is None or (bool(ours and theirs) and ours[: len(theirs)] == theirs[: len(ours)])

    def _list_rows(self, path: str) -> list[Row]:
        if path not in self._lists:
            lines = self._outline_of(self._base.files[path].blob)
            if lines is None:
                raise NirReplayError(f"the recorded outlines lack {path}; make them anew with `index --record`")
            self._lists[path] = list_rows(lines)
        return self._lists[path]

    def _move_list(self, files: Sequence[FilePatch], edited: Sequence[Edited]) -> None:
        self._lists = _moved(self._lists, files, edited)

    def _move_code(self, files: Sequence[FilePatch], edited: Sequence[Edited]) -> None:
        for file, each in zip(files, edited, strict=True):
            check_brackets(file, each)
        sketch = self._sketch
        revealed = {file.old_path: each.before for file, each in zip(files, edited, strict=True) if file.old_path}
        rows = _moved(sketch.rows, files, edited)
        edits = certain_edits(sketch, self.snapshot, sketch.rows | revealed, rows, edited)
        try:
            snapshot = self.snapshot.apply(edits)
        except StepConflictError as conflict:
            reason = f"it clashes with what a macro or a table declares: {conflict}"
            raise UnsureError(reason, *re.findall(r"\w+", str(conflict))[1:2]) from None
        indices = list(handwritten_indices(snapshot))
        if self._reading.nir_folders and indices != list(handwritten_indices(self.snapshot)):
            snapshot = snapshot.with_table("index", indices)
        self.snapshot, sketch.rows, self._contents = snapshot, rows, sketch.contents(rows)

    def _follow_files(self, files: Sequence[FilePatch], edited: Sequence[Edited]) -> None:
        """The real content is not known, so a changed file gets a blob and a digest that merely differ."""
        table = dict(self.snapshot.files)
        for file, (before, after, _, _) in zip(files, edited, strict=True):
            old = table.get(file.old_path or "")
            named = file.new_blob if self._is_its_base(file) else ""
            if old and not file.is_copy:
                del table[old.name], self._blobs[old.name]
            if file.new_path:
                content = content_of(after)
                digest = code_digest(content) if glob_pattern(self._reading.serializers).match(file.path) else ""
                if digest and old and digest == code_digest(content_of(before)):
                    digest = old.code_digest
                blob = old.blob if old and not file.hunks else blob_id(content)
                table[file.path] = File(file.path, blob, digest)
                self._blobs[file.path] = named if file.hunks else blob
        self.snapshot = self.snapshot.with_table("file", table.values())

    def _follow_sources(self, patch: Patch) -> None:
        reading = self._reading
        names = source_names(self.snapshot.sources, patch.files, reading)
        if names != set(self.snapshot.sources) or any(is_build_file(file.path, reading) for file in patch.files):
            paths = [path for path in self._blobs if is_build_file(path, reading)]
            # A list that is undecided may name anything.
            lists = {path: self._list_rows(path) for path in paths if path not in self._lost}
            self.snapshot = self.snapshot.with_table("source", sources(names, lists, reading) if paths else ())


def _misfit(patch: Patch, problem: str) -> NirReplayError:
    advice = "pass --base with the version that the patch was made against"
    return NirReplayError(printable(f"{patch.origin}: {problem}; {advice}"))


def _moved(rows: Mapping[str, list[Row]], files: Sequence[FilePatch], edited: Sequence[Edited]) -> dict[str, list[Row]]:
    gone = {file.old_path for file in files if not file.is_copy}
    come = {file.new_path: each.after for file, each in zip(files, edited, strict=True) if file.new_path}
    return {path: each for path, each in rows.items() if path not in gone} | come
