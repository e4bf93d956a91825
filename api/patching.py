"""Patches as chains for the gate: each run of them finds its base, and is applied there in memory."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..history.isolation import isolated
from ..history.patches import FilePatch, Patch, apply_patch, read_patch_inputs, relocate
from ..history.recorded import recorded_ledger
from ..history.series import read_trees
from ..history.tree import MemoryTree, Tree
from ..model import Edit, History, NirReplayError, Undecided
from ..model.reading import Reading
from .project import Project
from .proposals import Chain, Proposal, expressions_of, require_headers, step_of, truths_of
from .version import Version

_Replayed = tuple[Patch, tuple[Edit, ...], tuple[Undecided, ...], tuple[str, ...], Mapping[str, tuple[str, int]]]


class _Run(NamedTuple):
    base: Version
    why: str
    patches: list[Patch]
    is_exact: bool = True
    """False if the base only has the same declarations as the commit that the patches were made on."""


def patch_chains(project: Project, patches: Sequence[Patch], base: Version | None) -> list[Chain]:
    runs = [_Run(base, "", list(patches))] if base else _find_runs(project, patches)
    return [_with_sources(project, run, run.base.tree) if run.base.tree else _on_model(project, run) for run in runs]


def patched_version(project: Project, base: Version, inputs: Sequence[str]) -> Version:
    """A version with patch files applied. A hunk that cannot be understood with no clone is an error here."""
    (chain,) = patch_chains(project, read_patch_inputs(inputs).patches, base)
    snapshot = chain.base
    for proposal in chain.proposals:
        for each in proposal.undecided:
            raise NirReplayError(f"{proposal.label}: {each.subject}: {each.reason}")
        snapshot = proposal.step.apply(snapshot)
    label = f"{base.title} with {', '.join(inputs)}"
    return Version(label, None, None, base.profile, lambda _: snapshot, chain.proposals[-1].open_tree)


def _find_runs(project: Project, patches: Sequence[Patch]) -> list[_Run]:
    """A patch builds on those before it, unless its blob ids say that it was made somewhere else."""
    groups: list[list[Patch]] = []
    for patch in patches:
        if groups and (_continues(project, groups[-1], patch) or not _base_by_ids(project, [patch])):
            groups[-1].append(patch)
        else:
            groups.append([patch])
    runs = [_base_by_ids(project, group) or _default_run(project, group) for group in groups]
    places = [project.names.place(run.base.commit or "") for run in runs]
    order = sorted(range(len(runs)), key=lambda at: (places[at] is None, places[at] or 0))
    return [runs[at] for at in order]


def _continues(project: Project, group: Sequence[Patch], patch: Patch) -> bool:
    made = {file.path: file.new_blob for earlier in group for file in earlier.files}
    pairs = [(made[file.old_path], file.old_blob) for file in patch.files if file.old_path in made]
    if pairs:
        return all(left.startswith(right) or right.startswith(left) for left, right in pairs)
    return _base_by_ids(project, [*group, patch]) is not None


def _first_states(patches: Sequence[Patch]) -> list[FilePatch]:
    """The first change to each file that was there before the patches."""
    first: dict[str, FilePatch] = {}
    for file in (each for patch in patches for each in patch.files):
        first.setdefault(file.old_path or file.path, file)
        first.setdefault(file.path, dataclasses.replace(file, old_path=None))
    return [file for file in first.values() if file.old_path and file.old_blob]


def _base_by_ids(project: Project, patches: list[Patch]) -> _Run | None:
    why, repository = "found by the blob ids on its index lines", project.repository
    together = dataclasses.replace(patches[0], files=tuple(_first_states(patches)))
    files = [file for file in together.files if _is_in_folders(file.path, project.reading)]
    if repository and files and (head := repository.resolve("HEAD")) and _has_blobs(project.tree_of(head), files):
        return _Run(project.version("HEAD"), why, patches)
    if project.is_recorded and together.files:
        from ..history.offline import find_base

        history = project.recorded
        if (position := find_base(relocate(together, history.names("file").__contains__), history)) is not None:
            is_last = position + 1 == len(history)
            commit = history.entries[position].commit if is_last else history.entries[position + 1].commit + "^"
            version = project.version(project.version(commit).commit or "")
            if version.tree or not repository:
                return _Run(
                    dataclasses.replace(version, label=(version.commit or "")[:11]), why, patches, is_exact=False
                )
    if repository and files:
        commit = repository.last_holding(files[0].old_blob, files[0].old_path or "")
        if commit and _has_blobs(project.tree_of(commit), files):
            return _Run(project.version(commit), why, patches)
    return None


def _has_blobs(tree: Tree | None, files: Sequence[FilePatch]) -> bool:
    return tree is not None and all((tree.blob(file.old_path or "") or "").startswith(file.old_blob) for file in files)


def _default_run(project: Project, patches: list[Patch]) -> _Run:
    has_head = project.repository and project.repository.resolve("HEAD")
    if not has_head and not project.is_recorded:
        raise NirReplayError("this profile has no recorded history to apply a patch to; pass --repo, or --base DIR")
    why = "the default, as no blob id names a known version; --base picks another"
    return _Run(project.version("HEAD" if has_head else "latest"), why, patches)


def _is_in_folders(path: str, reading: Reading) -> bool:
    return not reading.folders or path.startswith(tuple(f"{folder}/" for folder in reading.folders))


def _title(run: _Run) -> str:
    return f"{run.base.title}, {run.why}" if run.why else run.base.title


def _proposal(patch: Patch, **more: Any) -> Proposal:
    touched = tuple(dict.fromkeys(file.path for file in patch.files))
    return Proposal(patch.origin, title=patch.title, author=patch.author, touched=touched, **more)


def _with_sources(project: Project, run: _Run, tree: Tree) -> Chain:
    reading = project.reading if run.base.profile is project.profile else run.base.profile.reading
    # Where the base is only as good as the real one, files that are not read may differ, and hold nothing up.
    exact_for: Collection[str] | None = None if run.is_exact else run.base.snapshot.files
    trees, details = [tree], list[tuple[Patch, tuple[str, ...], tuple[str, ...]]]()
    for given in run.patches:
        patch = relocate(given, trees[-1].paths.__contains__)
        files = tuple(
            file
            for file in patch.files
            if (_is_in_folders(file.path, reading) or _is_in_folders(file.old_path or "", reading))
            and (
                exact_for is None
                or file.old_path != file.new_path
                or file.path in exact_for
                or file.path.endswith(".h")
            )
        )
        applied = apply_patch(dataclasses.replace(patch, files=files), trees[-1].read)
        trees.append(MemoryTree(applied.files, trees[-1]))
        details.append((patch, applied.notes, applied.unknown))
    read = isolated(read_trees, reading, trees, expressions_of(project))
    require_headers(read, run.base.title)
    proposals: list[Proposal] = []
    for (patch, notes, unknown), edits, after in zip(details, read.edits, trees[1:], strict=True):
        reason = "the patch changes it as a binary file, and does not hold the result"
        undecided = tuple(Undecided(path, reason) for path in unknown if path in read.base.files or path.endswith(".h"))
        notes += tuple(f"the patch does not hold the content of {path}" for path in unknown)
        step = step_of(project, edits)
        proposals.append(
            _proposal(
                patch, step=step, undecided=undecided, notes=(*patch.notes, *notes), open_tree=lambda tree=after: tree
            )
        )
    return Chain(_title(run), run.base.commit, project.narrow(read.base), proposals, truths_of(project, read))


def _on_model(project: Project, run: _Run) -> Chain:
    position = project.recorded_position(run.base.commit)
    if position is None:
        project.clone()
        raise NirReplayError(f"the clone does not have {run.base.title}; fetch it")
    # Laying out anew starts from all the recorded targets, whichever of them were asked for.
    base = History(project.recorded.ledger).snapshot(position)
    proposals = [
        _proposal(patch, step=step_of(project, edits), undecided=undecided, notes=(*patch.notes, *notes), places=places)
        for patch, edits, undecided, notes, places in isolated(_apply_to_model, position, project.reading, run.patches)
    ]
    return Chain(_title(run), run.base.commit, project.narrow(base), proposals)


def _apply_to_model(position: int, reading: Reading, patches: Sequence[Patch]) -> list[_Replayed]:
    from ..history.offline import Draft

    state = History(recorded_ledger()).snapshot(position)
    draft = Draft(state, reading)
    results: list[_Replayed] = []
    for given in patches:
        patch = relocate(given, draft.paths.__contains__)
        outcome = draft.apply(patch)
        results.append((patch, state.edits_to(outcome.snapshot), outcome.undecided, outcome.notes, outcome.places))
        state = outcome.snapshot
    return results
