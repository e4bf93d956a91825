"""From edits to changes: inferring renames, and saying what happened."""

from .describe import describe
from .infer import infer_renames

__all__ = ["describe", "infer_renames"]
