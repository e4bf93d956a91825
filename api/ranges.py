"""Reads `A..B`."""

from ..model import NirReplayError
from .project import Project
from .version import Version


def version_range(project: Project, text: str) -> tuple[Version | None, Version]:
    """The version before the range, if it names one, and its last. `A...B` begins where the two part."""
    first, dots, last = text.partition("...") if "..." in text else text.partition("..")
    if not dots or (text.startswith(("../", "./", "/")) and ".." not in text[2:]):
        return None, project.version(text)
    tip = project.version(last or ("HEAD" if project.repository else "latest"))
    if not first:
        return None, tip
    start = project.version(first)
    if start.commit and tip.commit:
        places = [project.names.place(each) for each in (start.commit, tip.commit)]
        if places[0] is not None and places[1] is not None:
            if places[0] > places[1]:
                raise NirReplayError(f"{start.title} comes after {tip.title}; write the older version first")
        elif lacking := [each for each in (start, tip) if not project.clone().resolve(each.commit or "")]:
            raise NirReplayError(f"the clone does not have {lacking[0].title}; fetch it, or compare the two with diff")
        elif (base := project.clone().line(tip.commit, start.commit)[:1]) and (
            parent := project.clone().parent(base[0].hash)
        ):
            # As in git, the range holds what B has and A has not, though A may have moved on since.
            start = start if parent == start.commit else project.version(parent)
        elif base:
            return None, tip
        else:
            start = tip
    return start, tip
