"""What the gate takes from the folder that it runs in, where the user names no repository or profile."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..history.profiles import PROFILE_NAME, parse_profile
from ..history.tree import FolderTree
from ..model import NirReplayError, Profile
from .check import is_patch_input
from .project import Project
from .ranges import version_range


def project_for(
    inputs: Sequence[str], base: str | None, repo: str | None, profile: str | None, targets: Sequence[str]
) -> Project:
    """The work tree, and all that the record cannot answer, mean the repository that we are in."""
    if repo is not None or not inputs:
        return Project(repo or ".", profile, targets)
    root = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".git").exists()), None)
    folder = Path(base) if base and os.path.isdir(base) else root or Path.cwd()
    without_clone = Project(None, profile or _profile_in(folder), targets)
    is_revision = len(inputs) == 1 and not base and not is_patch_input(inputs[0])
    needs_clone = not _is_recorded(without_clone, inputs[0]) if is_revision else not without_clone.is_recorded
    if root and needs_clone and not (base and os.path.exists(base)):
        return Project(root, profile, targets)
    return without_clone


def _profile_in(folder: Path) -> Profile | None:
    content = FolderTree(folder).read(PROFILE_NAME)
    return None if content is None else parse_profile(content, str(folder / PROFILE_NAME))


def _is_recorded(project: Project, text: str) -> bool:
    try:
        return project.is_recorded and not text.endswith("..") and bool(version_range(project, text))
    except NirReplayError:
        return False
