"""Keeps a blobless clone in the cache for a repository that is given by its URL."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from ..model.errors import NirReplayError
from .cache import cache_folder
from .git import Repository, run_git


def clone_of(url: str) -> Repository:
    """The clone, brought up to date. It is ours, so its refs may be written."""
    home = cache_folder() / "clones"
    path = home / hashlib.sha256(url.encode()).hexdigest()[:24]
    if path.exists():
        run_git(path, "fetch", "--quiet", "--prune", "--force", "--tags", "origin", "+refs/heads/*:refs/heads/*")
        return Repository(path)
    try:
        home.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=home))
    except OSError as error:
        raise NirReplayError(f"cannot keep a clone in {home}: {error.strerror}; set NIR_REPLAY_CACHE") from None
    try:
        run_git(draft, "clone", "--quiet", "--bare", "--filter=blob:none", "--", url, ".")
        draft.rename(path)
    except OSError:
        # Another run got there first.
        if not path.exists():
            raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Repository(path)
