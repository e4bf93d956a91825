"""Notices when the change under review alters the profile that judges it."""

from collections.abc import Iterable
from pathlib import Path

from ..history.patches import Patch
from ..history.profiles import PROFILE_NAME, parse_profile
from ..model import NirReplayError
from ..model.profile import Waiver
from .project import Project


def profile_in_tree(project: Project) -> str:
    """The profile's path within the repository."""
    root = project.repository and project.repository.work_tree
    path = project.profile_path and Path(project.profile_path).absolute()
    return path.relative_to(root).as_posix() if root and path and path.is_relative_to(root) else PROFILE_NAME


def profile_alerts(path: str, before: bytes | None, after: bytes | None) -> tuple[str, ...]:
    if (before and before.replace(b"\r\n", b"\n")) == (after and after.replace(b"\r\n", b"\n")):
        return ()
    verb = "adds" if before is None else "removes" if after is None else "alters"
    known = _waivers(before, path)
    added = (each for each in _waivers(after, path) if each not in known)
    return (
        f"this change {verb} the profile, {path}; review that before you trust the verdict",
        *(f"this change adds a waiver for {each.rule} on {each.subject}: {each.reason}" for each in added),
    )


def patch_alerts(path: str, patches: Iterable[Patch]) -> tuple[str, ...]:
    """A patch's own profile is never in force, but it will be once the patch is applied."""
    alerts: list[str] = []
    for patch in patches:
        for file in patch.files:
            if any(f"/{each}".endswith(f"/{path}") for each in (file.old_path, file.new_path)):
                added = (text for hunk in file.hunks for mark, text in hunk.lines if mark == "+")
                what = " and adds a waiver" if any("waivers" in text or "reason" in text for text in added) else ""
                alerts.append(f"{patch.origin} alters the profile, {path}{what}; it was checked without that change")
    return tuple(alerts)


def _waivers(content: bytes | None, path: str) -> tuple[Waiver, ...]:
    try:
        return parse_profile(content, path).policy.waivers if content else ()
    except NirReplayError:
        return ()
