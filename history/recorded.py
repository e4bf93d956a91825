"""Upstream NIR's history, as it ships in the package."""

from functools import cache

import msgspec
import zstandard

from ..model.history import Ledger
from .catalog import Catalog, Stored
from .profiles import DATA

LEDGER_FILE = "nir.history"
CATALOG_FILE = "nir.commits"


@cache
def recorded_ledger() -> Ledger:
    return msgspec.msgpack.decode(unpack((DATA / LEDGER_FILE).read_bytes()), type=Ledger)


@cache
def recorded_catalog() -> Catalog:
    return Catalog(msgspec.msgpack.decode((DATA / CATALOG_FILE).read_bytes(), type=Stored))


def pack(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=19, write_checksum=True).compress(data)


def unpack(data: bytes) -> bytes:
    return zstandard.ZstdDecompressor().decompress(data)
