"""Makes the recorded history anew from a clone."""

from pathlib import Path

import msgspec

from ..model.declarations import File
from ..model.errors import NirReplayError
from ..model.history import History
from .catalog import Catalog
from .elsewhere import ELSEWHERE_FILE, survey
from .git import Repository
from .indexing import Indexed, index
from .offline.store import OUTLINES_FILE, pack_outlines
from .profiles import nir_profile
from .recorded import CATALOG_FILE, LEDGER_FILE, pack
from .releases import branch_points


def record(repository: Repository, tip: str, folder: Path, *, fresh: bool, progress: bool, jobs: int = 0) -> Indexed:
    """Write the history of the line up to `tip` into `folder`, as the package ships it."""
    reading = nir_profile().reading
    births = repository.changes(tip, None, [f"{each}/nir.h" for each in reading.nir_folders])
    if not births:
        raise NirReplayError(f"{tip[:11]} has no NIR in its history")
    stop = repository.parent(births[0].hash)
    indexed = index(repository, reading, tip, stop, fresh=fresh, progress=progress, jobs=jobs)
    history = History().extended(-1, indexed.digests)
    line = [(commit.hash, commit.date) for commit in repository.line(tip, stop)]
    files = {
        LEDGER_FILE: pack(msgspec.msgpack.encode(history.ledger)),
        CATALOG_FILE: Catalog.pack(line, history.positions, branch_points(repository, tip, stop)),
        OUTLINES_FILE: outlines_of(history, repository),
        ELSEWHERE_FILE: survey(repository, history, [commit for commit, _ in line]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        draft = folder / f"{name}.new"
        draft.write_bytes(content)
        draft.replace(folder / name)
    return indexed


def outlines_of(history: History, repository: Repository) -> bytes:
    """The outline of each version of each file that the history read."""
    lives = (life for path in sorted(history.names("file")) for life in history.lives(path, "file"))
    files = [life.entity for life in lives if isinstance(life.entity, File)]
    repository.fetch_blobs(file.blob for file in files)
    return pack_outlines(files, nir_profile().reading, lambda file: repository.blob(file.blob, file.name))
