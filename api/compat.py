"""Whether what was made for one version is good with another."""

from collections.abc import Sequence

from ..replay.compat import Compatibility
from .diff import diff
from .project import Project
from .version import Version


def compat(
    project: Project, old: str | Version, new: str | Version, *, only: Sequence[str] = (), uses: Sequence[str] = ()
) -> Compatibility:
    """`only` names declarations, with all that they contain; `uses` names the user's files, folders or patches."""
    return diff(project, old, new, only=only, uses=uses).compatibility
