"""What a user's code mentions: the ground of `--uses` and `window`."""

from collections.abc import Sequence

from ..history.usage import read_user_files, usage_of
from ..model.usage import Usage


def read_usage(paths: Sequence[str]) -> Usage:
    """From C or C++ files, line-numbered listings, patches (their added and context lines) and folders of them."""
    return usage_of(read_user_files(paths))
