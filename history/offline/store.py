"""The outlines of all recorded files, by blob, as they ship in the package."""

from collections.abc import Callable, Iterable
from functools import cache

import msgspec
import zstandard
from msgspec import Raw

from ...model.declarations import File
from ...model.reading import Reading
from ..profiles import DATA
from ..recorded import unpack
from ..tree import glob_pattern
from .outline import Block, Line

OUTLINES_FILE = "nir.outlines"
_KEY_LENGTH = 16
_decode_block = msgspec.msgpack.Decoder(Block).decode
_decode_numbers = msgspec.msgpack.Decoder(list[int]).decode


class Outlines:
    def __init__(self, packed: bytes) -> None:
        self._files, self._blocks = msgspec.msgpack.decode(unpack(packed), type=tuple[dict[str, Raw], list[Raw]])

    def get(self, blob: str) -> list[Line] | None:
        numbers = self._files.get(blob[:_KEY_LENGTH])
        if numbers is None:
            return None
        return [line for at in _decode_numbers(numbers) for line in _decode_block(self._blocks[at])]


@cache
def recorded_outlines() -> Outlines:
    return Outlines((DATA / OUTLINES_FILE).read_bytes())


def is_ours(path: str, reading: Reading) -> bool:
    """Whether the model holds what this C file declares."""
    return bool(glob_pattern((*reading.headers, *reading.serializers)).match(path)) and not glob_pattern(
        reading.exclude
    ).match(path)


def is_build_file(path: str, reading: Reading) -> bool:
    return bool(glob_pattern(reading.build_files).match(path))


def pack_outlines(files: Iterable[File], reading: Reading, content: Callable[[File], bytes]) -> bytes:
    """Give the versions of each file in order: they pack best so."""
    from .outlining import outline_c, outline_foreign, outline_list

    numbers: dict[Block, int] = {}
    # Hashing a block walks all its parts, and most blocks are the very objects of the last version.
    seen: dict[int, tuple[int, Block]] = {}
    outlines: dict[str, list[int]] = {}
    for file in sorted(files, key=lambda each: each.name):
        if file.blob[:_KEY_LENGTH] in outlines or file.name.endswith((".py", ".yaml")):
            continue
        outline = outline_c if is_ours(file.name, reading) else outline_foreign
        blocks = (outline_list if is_build_file(file.name, reading) else outline)(content(file))
        for block in blocks or ():
            if id(block) not in seen:
                seen[id(block)] = (numbers.setdefault(block, len(numbers)), block)
        if blocks is not None:
            outlines[file.blob[:_KEY_LENGTH]] = [seen[id(block)][0] for block in blocks]
    compressor = zstandard.ZstdCompressor(level=16, write_checksum=True)
    return compressor.compress(msgspec.msgpack.encode((outlines, list(numbers))))
