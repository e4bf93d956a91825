"""Patches as people bring them: read into values, then applied in memory."""

from .apply import apply_patch
from .inputs import read_patch_inputs, read_patches
from .paths import relocate
from .values import Applied, FilePatch, Hunk, Patch, Series

__all__ = [
    "Applied",
    "FilePatch",
    "Hunk",
    "Patch",
    "Series",
    "apply_patch",
    "read_patch_inputs",
    "read_patches",
    "relocate",
]
