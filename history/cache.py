"""Keeps the steps read from clones. It is only a cache: whatever is wrong with it, a run goes on without."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import clang  # pyright: ignore[reportMissingTypeStubs]
import msgspec
import zstandard

from ..model.history import Digest
from ..model.reading import Reading

FORMAT = 1
_BATCH = 500
_SCHEMA = "CREATE TABLE IF NOT EXISTS steps (key TEXT PRIMARY KEY, seal BLOB, payload BLOB)"


def cache_folder() -> Path:
    if chosen := os.environ.get("NIR_REPLAY_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "nir-replay"


@cache
def _reader_version() -> bytes:
    """Changes with clang and with any code that has a say in a step, so no one can forget to raise it."""
    here = Path(__file__).parent
    files = [*here.rglob("*.py"), *(here.parent / "model").rglob("*.py"), here / "data" / "libc.toml"]
    return b"".join((clang.__version__.encode(), *(path.read_bytes() for path in sorted(files))))


def _seal(key: str, payload: bytes) -> bytes:
    return hashlib.blake2b(key.encode() + payload, digest_size=16).digest()


class StepCache:
    """For each commit, its step from its first parent; None if it changes nothing that is read."""

    def __init__(self, reading: Reading) -> None:
        self.path = cache_folder() / f"steps-{FORMAT}.sqlite"
        self._prefix = hashlib.sha256(_reader_version() + msgspec.msgpack.encode(reading)).hexdigest()[:24]

    def load(self, commits: Sequence[str]) -> dict[str, Digest | None]:
        found: dict[str, Digest | None] = {}
        decode, unpack = (
            msgspec.msgpack.Decoder(Digest | None).decode,
            zstandard.ZstdDecompressor().decompress,
        )

        def select(database: sqlite3.Connection) -> None:
            for start in range(0, len(commits), _BATCH):
                keys = [self._prefix + commit for commit in commits[start : start + _BATCH]]
                query = f"SELECT key, seal, payload FROM steps WHERE key IN ({','.join('?' * len(keys))})"
                for key, seal, payload in database.execute(query, keys):
                    if isinstance(key, str) and isinstance(payload, bytes) and seal == _seal(key, payload):
                        found[key.removeprefix(self._prefix)] = decode(unpack(payload))

        if commits and os.path.exists(self.path):
            self._use(select)
        return found

    def store(self, digests: Mapping[str, Digest | None]) -> bool:
        """All or nothing. False if the cache cannot be written."""
        pack = zstandard.ZstdCompressor().compress
        payloads = {self._prefix + commit: pack(msgspec.msgpack.encode(each)) for commit, each in digests.items()}
        rows = [(key, _seal(key, payload), payload) for key, payload in payloads.items()]

        def insert(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", rows)

        return self._use(insert) or self._use(insert)

    def _use(self, action: Callable[[sqlite3.Connection], None]) -> bool:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30)) as database, database:
                database.execute(_SCHEMA)
                action(database)
        except (OSError, sqlite3.Error) as error:
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_IOERR")):
                # It is damaged, so the next write starts a new one.
                with suppress(OSError):
                    self.path.unlink()
            return False
        return True
