"""Writes a site into a folder, and touches no file there that an earlier run did not write."""

import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from ...model import NirReplayError

MANIFEST = ".nir-replay-site"
_HEADING = "# The files that nir-replay wrote here, which it may replace.\n"
_LINE = re.compile(r"^([0-9a-f]{64})  ((?:\w+/)?\w[\w.-]*)$", re.MULTILINE)


def write_site(folder: Path, files: Mapping[str, bytes]) -> None:
    """Nothing is written if anything is in the way. A file that was edited since is no longer ours."""
    known = _read_manifest(folder)
    ours = {path for digest, path in known if _digest_of(folder, path) == digest}
    for path in files:
        place = folder / path
        is_blocked = place.parent != folder and (place.parent.is_symlink() or place.parent.is_file())
        if is_blocked or (path not in ours and (place.exists() or place.is_symlink())):
            raise _in_the_way(place.parent if is_blocked else place)
    written = {(sha256(content).hexdigest(), path) for path, content in files.items()}
    folder.mkdir(parents=True, exist_ok=True)
    # Listing both first lets the next run finish one that was interrupted.
    _write_manifest(folder, known | written | {(sha256().hexdigest(), path) for path in files})
    for path, content in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content)
    for path in ours.difference(files):
        (folder / path).unlink()
    _write_manifest(folder, written)


def _in_the_way(path: Path) -> NirReplayError:
    return NirReplayError(f"{path} is in the way, and is not as nir-replay wrote it; move it, or name another folder")


def _digest_of(folder: Path, path: str) -> str | None:
    place = folder / path
    is_linked = place.is_symlink() or (place.parent != folder and place.parent.is_symlink())
    return sha256(place.read_bytes()).hexdigest() if place.is_file() and not is_linked else None


def _read_manifest(folder: Path) -> set[tuple[str, str]]:
    manifest = folder / MANIFEST
    if folder.exists() and not folder.is_dir():
        raise NirReplayError(f"{folder} is a file; name a folder")
    if not manifest.exists() and not manifest.is_symlink():
        return set()
    text = manifest.read_text(encoding="utf-8", errors="replace") if _digest_of(folder, MANIFEST) else ""
    if not text.startswith(_HEADING):
        raise _in_the_way(manifest)
    return set(_LINE.findall(text))


def _write_manifest(folder: Path, entries: set[tuple[str, str]]) -> None:
    lines = sorted(f"{digest}  {path}\n" for digest, path in entries)
    (folder / MANIFEST).write_text(_HEADING + "".join(lines), encoding="utf-8")
