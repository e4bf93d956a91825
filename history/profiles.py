"""Loads profiles: the built-in one for NIR, and a user's, which may come from a tree under review."""

import posixpath
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, cast

import msgspec

from ..model.checks import Checks
from ..model.errors import NirReplayError
from ..model.profile import Policy, Profile
from ..model.reading import Reading
from ..model.suggest import did_you_mean

PROFILE_NAME = "nir-replay.toml"
DATA = Path(__file__).parent / "data"
MAX_PROFILE_BYTES = 1 << 20

_SECTIONS = (Reading, Checks, Policy)
_PATH_KEYS = (
    "headers",
    "exclude",
    "serializers",
    "folders",
    "include_dirs",
    "nir_folders",
    "build_files",
    "build_sources",
)
_DEFINE = r"[A-Za-z_]\w*(\([\w, .]*\))?(=[^\n\r]*)?"
_TARGET = r"[a-z0-9_]+(-[A-Za-z0-9_.]+){1,3}"


@cache
def _built_in() -> dict[str, Any]:
    texts = ((DATA / name).read_text(encoding="utf-8") for name in ("nir.toml", "nir-checks.toml"))
    return {key: value for text in texts for key, value in tomllib.loads(text).items()}


@cache
def nir_profile() -> Profile:
    return _convert(_built_in())


def plain_profile() -> Profile:
    """For a single header: the general rules, and no names."""
    return _convert({})


def load_profile(path: Path) -> Profile:
    try:
        with path.open("rb") as file:
            return parse_profile(file.read(MAX_PROFILE_BYTES + 1), str(path))
    except OSError as error:
        raise NirReplayError(f"cannot read the profile {path}: {error.strerror}") from None


def parse_profile(content: bytes, origin: str) -> Profile:
    """A profile extends NIR's unless it names its own `headers`; `extends` says otherwise."""
    try:
        if len(content) > MAX_PROFILE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_PROFILE_BYTES} bytes")
        keys = tomllib.loads(content.decode("utf-8-sig"))
        base = keys.pop("extends", "none" if "headers" in keys else "nir")
        if base not in ("nir", "none"):
            raise ValueError('`extends` is "nir" or "none"')
        own = _convert(keys)
        _check_reading(own.reading)
        if base == "none":
            return _convert({"include_dirs": _include_dirs(own.reading.headers)} | keys)
        return _convert(_extended(_built_in(), keys) | {key: keys[key] for key in ("targets",) if key in keys})
    except UnicodeDecodeError:
        raise NirReplayError(f"{origin} is not UTF-8 text, as TOML must be; save it as UTF-8") from None
    except (ValueError, RecursionError, re.error) as error:
        raise NirReplayError(f"{origin}: {error}") from None


def check_targets(targets: tuple[str, ...]) -> None:
    if bad := next((repr(target) for target in targets if not re.fullmatch(_TARGET, target)), None):
        raise NirReplayError(f"{bad} is no target triple; one looks like x86_64-linux-gnu")


def _convert(keys: dict[str, Any]) -> Profile:
    known = [name for section in _SECTIONS for name in section.__struct_fields__]
    if unknown := next((key for key in keys if key not in known), None):
        raise ValueError(f"unknown key `{unknown}`{did_you_mean(unknown, known)}")
    parts: list[Any] = [
        msgspec.convert({key: keys[key] for key in section.__struct_fields__ if key in keys}, section)
        for section in _SECTIONS
    ]
    return Profile(*parts)


def _extended(base: Any, more: Any) -> Any:
    """Lists grow and tables merge; anything else is replaced."""
    if isinstance(base, dict) and isinstance(more, dict):
        ours, theirs = cast("dict[str, Any]", base), cast("dict[str, Any]", more)
        return ours | {key: _extended(ours.get(key), value) for key, value in theirs.items()}
    if isinstance(base, list) and isinstance(more, list):
        return [*base, *(item for item in cast("list[Any]", more) if item not in base)]
    return more


def _include_dirs(headers: tuple[str, ...]) -> list[str]:
    """The folders that the headers lie in, and those above them."""
    folders: list[str] = []
    for pattern in headers:
        folder = re.split(r"[*?]", posixpath.normpath(pattern))[0]
        while folder := posixpath.dirname(folder):
            folders.append(folder)
    return list(dict.fromkeys((*folders, ".")))


def _check_reading(reading: Reading) -> None:
    """Nothing in a profile may become a compiler option, or name a file outside the tree."""
    from .tree import is_inside

    for key in _PATH_KEYS:
        for path in getattr(reading, key):
            if "\\" in path or not is_inside(path):
                raise ValueError(f"`{key}` names {path!r}; paths stay inside the tree, with / between folders")
    for define in (*reading.defines, *(each for group in reading.target_defines.values() for each in group)):
        if not re.fullmatch(_DEFINE, define):
            raise ValueError(f"{define!r} is no definition; write NAME or NAME=VALUE")
    if not reading.targets:
        raise ValueError("`targets` is empty")
    check_targets(reading.targets)
    re.compile(reading.pass_names)
