"""The Python interface: what the commands do, as typed calls. docs/python-api.md describes it."""

from ..model import NirReplayError
from .project import Project
from .version import Span, Version

__all__ = ["NirReplayError", "Project", "Span", "Version"]
