"""From the names in a diff's header to paths within the tree."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ...model.errors import NirReplayError
from . import limits
from .text import excerpt, printable, to_bytes, to_text
from .values import Patch

_QUOTED = r'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7][0-7])*+"'
_QUOTED_NAME = re.compile(_QUOTED)
_QUOTED_PAIR = re.compile(rf'({_QUOTED}|[^"]+) ({_QUOTED}|[^"]+)')
_DRIVE = re.compile(r"[A-Za-z]:")
_DEEPEST_VENDORED_COPY = 16


def unquote(name: str) -> str:
    """Undo git's C-style quoting. Git quotes every backslash, so a bare one is Windows' separator."""
    limits.require_within(len(name), limits.MAX_PATH_LENGTH, "characters in a path", "mend the file header")
    if not _QUOTED_NAME.fullmatch(name):
        return name.replace("\\", "/")
    return to_text(codecs.decode(to_bytes(name[1:-1]), "unicode_escape").encode("latin-1"))


def git_header_names(names: str) -> tuple[str, str]:
    """Split what follows `diff --git`, where a space may also be part of a name."""
    limits.require_within(len(names) // 2, limits.MAX_PATH_LENGTH, "characters in a path", "mend the header")
    middle = len(names) // 2
    if '"' in names and (pair := _QUOTED_PAIR.fullmatch(names)):
        old, new = pair.groups()
    elif names[middle : middle + 1] == " ":
        old, new = names[:middle], names[middle + 1 :]
    else:
        old, _, new = names.partition(" ")
    return unquote(old), unquote(new)


def path_of_both(old_name: str, new_name: str) -> str:
    """The one file that two names stand for: `a/x` and `b/x`, `old/x` and `new/x`, `x.orig` and `x`."""
    old, new = _components(old_name), _components(new_name)
    # As in patch(1), the shorter name is the file's own and the longer one a backup's.
    old[-1] = new[-1] = min(new[-1], old[-1], key=len)
    shared = 0
    while shared < min(len(old), len(new)) and old[-1 - shared] == new[-1 - shared]:
        shared += 1
    inside = [name for name in (new, old) if not _leaves_tree("/".join(name))]
    is_unrelated_copy = shared == 1 and (len(inside) == 1 or 1 < len(new) != len(old))
    return "/".join(inside[0] if inside and is_unrelated_copy else new[-shared:])


def checked(path: str) -> str:
    """The path in its normal form, if it names a file within the tree."""
    normal = "/".join(_components(path))
    if _leaves_tree(normal):
        raise NirReplayError(f"the path {excerpt(path)} leaves the tree; make the diff from the tree's root")
    if not normal or "\0" in normal:
        raise NirReplayError(f"a file header names no file ({excerpt(path)}); make the diff again")
    return normal


def _components(path: str) -> list[str]:
    root = [""] if path.startswith("/") else []
    return [*root, *(part for part in path.split("/") if part not in ("", "."))] or [""]


def _leaves_tree(path: str) -> bool:
    path = path.replace("\\", "/")
    return path.startswith("/") or ".." in path.split("/") or _DRIVE.match(path) is not None


def relocate(patch: Patch, exists: Callable[[str], bool]) -> Patch:
    """Drop the leading folders that keep the most of the patch's files from being found."""
    old_paths = {file.old_path: exists(file.old_path) for file in patch.files if file.old_path}
    found_without: Counter[str] = Counter()
    real_folders: set[str] = set()
    for path, is_found in old_paths.items():
        folders = path.split("/", _DEEPEST_VENDORED_COPY)[:-1]
        prefixes = ["/".join(folders[: count + 1]) + "/" for count in range(len(folders))]
        if is_found:
            real_folders.update(prefixes)
        else:
            found_without.update(prefix for prefix in prefixes if exists(path.removeprefix(prefix)))
    candidates = [prefix for prefix in found_without if prefix not in real_folders]
    if not candidates:
        return patch
    dropped = min(candidates, key=lambda prefix: (-found_without[prefix], len(prefix)))

    def moved(path: str | None) -> str | None:
        return path and checked(path.removeprefix(dropped))

    files = tuple(replace(f, old_path=moved(f.old_path), new_path=moved(f.new_path)) for f in patch.files)
    note = printable(f"{dropped} was dropped from the paths")
    return replace(patch, files=files, notes=(*patch.notes, note))
