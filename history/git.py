"""A git repository, which is only ever read: its objects, never its index or refs."""

import os
import posixpath
import subprocess
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..model.errors import NirReplayError
from .tree import MAX_FILE_BYTES, FolderTree, Tree, check_file_size, is_inside

os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
import git

_LINK = "link:"
_MAX_LINK_DEPTH = 8
# The user's settings must not change what git prints, run programs or swap objects.
_SETTINGS = (
    "log.showSignature=false",
    "log.follow=false",
    "log.diffMerges=first-parent",
    "diff.relative=false",
    "diff.orderFile=" + os.devnull,
    "core.fsmonitor=false",
    "color.ui=false",
    "i18n.logOutputEncoding=UTF-8",
)


class Commit(NamedTuple):
    hash: str
    date: str
    files: tuple[tuple[str, str | None], ...] = ()
    """Each changed path with its new entry in a `GitTree`; None if it is deleted."""


def _entry(mode: str, blob: str) -> str | None:
    return _LINK + blob if mode == "120000" else blob if mode.startswith("100") else None


def _date(timestamp: str) -> str:
    return datetime.fromtimestamp(int(timestamp), UTC).date().isoformat()


def _connect(path: Path) -> Any:
    connection: Any = git.Git(path)
    connection.set_persistent_git_options(c=list(_SETTINGS), no_replace_objects=True)
    connection.update_environment(GIT_OPTIONAL_LOCKS="0", GIT_LITERAL_PATHSPECS="1", GIT_TERMINAL_PROMPT="0")
    return connection


def run_git(path: Path, command: str, *arguments: str, **options: Any) -> str:
    try:
        return getattr(_connect(path), command)(*arguments, **options)
    except git.GitCommandNotFound:
        raise NirReplayError("git is not installed, or not on the PATH") from None
    except git.GitCommandError as error:
        reason = str(error.stderr).strip().removeprefix("stderr: '").removesuffix("'")
        raise NirReplayError(f"git {command} failed in {path}: {reason}") from None


class Repository:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise NirReplayError(f"{path} is no directory; --repo takes a git repository or its URL")
        self.path = path.resolve()
        is_bare, git_dir = self.run("rev-parse", "--is-bare-repository", "--absolute-git-dir").splitlines()
        has_work_tree = is_bare != "true" and not self.path.is_relative_to(git_dir)
        self.work_tree = Path(self.run("rev-parse", "--show-toplevel")) if has_work_tree else None
        self.path = self.work_tree or Path(git_dir)
        self._objects: Any = None
        self._fetched: set[str] = set()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_objects": None}

    def run(self, command: str, *arguments: str, **options: Any) -> str:
        return run_git(self.path, command, *arguments, **options)

    def resolve(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        arguments = ("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
        found = self.run("rev-parse", *arguments, with_exceptions=False)
        return found if found.isalnum() else None

    def parent(self, commit: str) -> str | None:
        """The first parent; None for a root. One that a shallow clone lacks is an error."""
        parent = self.resolve(commit + "^")
        if not parent and not self.is_root(commit):
            raise NirReplayError(
                f"the parent of {commit[:11]} is not in this shallow clone\n"
                "  fetch more history: git fetch --deepen=100, or git fetch --unshallow"
            )
        return parent

    def is_root(self, commit: str) -> bool:
        """Whether history really begins here, and was not just cut off."""
        return "\nparent " not in self.run("cat-file", "commit", commit).partition("\n\n")[0]

    def commit(self, revision: str) -> Commit:
        commit, timestamp = self.run("log", "-1", "--format=%H %ct", revision, "--").split()
        return Commit(commit, _date(timestamp))

    def line(self, tip: str, stop: str | None = None, limit: int | None = None) -> list[Commit]:
        """The first-parent line up to `tip`, oldest first, without what `stop` reaches."""
        arguments = ["--first-parent", "--timestamp", tip, *([f"^{stop}"] if stop else [])]
        rows = self.run("rev-list", *([f"--max-count={limit}"] if limit else []), *arguments, "--").splitlines()
        return [Commit(row.partition(" ")[2], _date(row.partition(" ")[0])) for row in reversed(rows)]

    def last_shared(self, first: str, second: str) -> str | None:
        """The newest commit that is on the first-parent lines of both."""
        while first != second:
            # Each side goes back to the newest commit of its own line that the other side reaches.
            older = [self.line(tip, stop)[:1] for tip, stop in ((first, second), (second, first))]
            parents = [
                self.resolve(line[0].hash + "^") if line else tip
                for line, tip in zip(older, (first, second), strict=True)
            ]
            if parents[0] is None or parents[1] is None:
                return None
            first, second = parents[0], parents[1]
        return first

    def changes(self, tip: str, stop: str | None, folders: Sequence[str]) -> list[Commit]:
        """The commits of `line` that touch these folders, each with what it changes there."""
        output = self.run(
            "log", "--first-parent", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-notes",
            "--format=%x01%H %ct", tip, *([f"^{stop}"] if stop else []), "--", *folders,
        )  # fmt: skip
        commits: list[tuple[str, list[tuple[str, str | None]]]] = []
        fields = iter(output.split("\0"))
        for field in fields:
            if field.lstrip("\n").startswith("\1"):
                commits.append((field.strip("\1\n"), []))
            elif field.strip():
                _, mode, _, blob, _ = field.split()
                commits[-1][1].append((next(fields), _entry(mode, blob)))
        return [Commit(head.split()[0], _date(head.split()[1]), tuple(files)) for head, files in reversed(commits)]

    def describe(self, commits: Iterable[str]) -> dict[str, tuple[str, str]]:
        """The subject and the author of each of these commits that the clone has."""
        wanted = list(commits)
        described: dict[str, tuple[str, str]] = {}
        for start in range(0, len(wanted), 500):
            batch = wanted[start : start + 500]
            output = self.run("log", "--no-walk", "--ignore-missing", "-z", "--format=%H%n%an%n%s", *batch, "--")
            rows = (row.split("\n", 2) for row in output.split("\0") if row)
            described |= {commit: (subject, author) for commit, author, subject in rows}
        return described

    def tree(self, commit: str, folders: Sequence[str] = ()) -> "GitTree":
        rows = self.run("ls-tree", "-r", "-z", "--full-tree", commit, "--", *folders).split("\0")
        fields = ((*row.partition("\t")[0].split(), row.partition("\t")[2]) for row in rows if row)
        return GitTree(self, {path: entry for mode, _, blob, path in fields if (entry := _entry(mode, blob))})

    def checked_out(self, folders: Sequence[str]) -> Tree:
        """The work tree as it is on disk, without the files that git ignores."""
        if self.work_tree is None:
            raise NirReplayError(f"{self.path} has no work tree; name a range or a patch to check")
        rows = self.run("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--", *folders)
        states = {row[2:]: row[0] for row in rows.split("\0") if row}
        present = {path for path in states if os.path.lexists(f"{self.work_tree}/{path}")}
        disk = FolderTree(self.work_tree, folders, present)
        left_out = {path for path, state in states.items() if state == "S"} - present
        return _SparseTree(disk, self.staged(folders), left_out) if left_out else disk

    def staged(self, folders: Sequence[str]) -> "GitTree":
        """What the next commit would hold."""
        rows = [row.partition("\t") for row in self.run("ls-files", "-z", "--stage", "--", *folders).split("\0") if row]
        if conflict := next((path for head, _, path in rows if not head.endswith(" 0")), None):
            raise NirReplayError(f"{conflict} has a merge conflict; resolve it first")
        return GitTree(self, {path: entry for head, _, path in rows if (entry := _entry(*head.split()[:2]))})

    def last_holding(self, blob: str, path: str) -> str | None:
        """The newest commit before HEAD at which a file had this content."""
        found = self.run("rev-parse", "--verify", "--quiet", f"{blob}^{{blob}}", with_exceptions=False)
        search = ("-1", "--first-parent", "--format=%H", "--no-patch", f"--find-object={found}", "HEAD", "--", path)
        replacing = found and self.run("log", *search, with_exceptions=False)
        return self.resolve(replacing + "^") if replacing else None

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        return not self.run("rev-list", "--max-count=1", ancestor, f"^{commit}", "--")

    def blob(self, blob: str, path: str) -> bytes:
        # GitPython's own reader of this stream refuses the ids of a SHA-256 repository.
        if self._objects is None:
            self._objects = _connect(self.path).cat_file("--batch", as_process=True, istream=subprocess.PIPE)
        self._objects.stdin.write(f"{blob}\n".encode())
        self._objects.stdin.flush()
        *_, size = self._objects.stdout.readline().split() or [b""]
        if not size.isdigit() or int(size) > MAX_FILE_BYTES:
            self._objects = None
            check_file_size(path, int(size) if size.isdigit() else 0)
            raise NirReplayError(f"{self.path} lacks the content of {path} (blob {blob[:11]})")
        return self._objects.stdout.read(int(size) + 1)[:-1]

    @cached_property
    def _promisor(self) -> str:
        rows = self.run("config", "--get-regexp", r"^remote\..*\.promisor$", with_exceptions=False).splitlines()
        return next((row[len("remote.") : row.rindex(".promisor")] for row in rows if row.endswith("true")), "")

    def fetch_blobs(self, blobs: Iterable[str]) -> None:
        """In a partial clone, ask for these in one batch; git would fetch once for each."""
        wanted = sorted(set(blobs) - self._fetched) if self._promisor else []
        self._fetched.update(wanted)
        for start in range(0, len(wanted), 500):
            # As git's own lazy fetch does it: objects only, no refs.
            self.run(
                "fetch", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none",
                "--no-auto-gc", "--", self._promisor, *wanted[start : start + 500],
                env={"GIT_CONFIG_PARAMETERS": "'fetch.negotiationAlgorithm=noop'"}, with_exceptions=False,
            )  # fmt: skip


class GitTree(Tree):
    """A commit's files. A symbolic link stands for its target, if that is a file of the tree."""

    def __init__(self, repository: Repository, entries: dict[str, str]) -> None:
        self._repository = repository
        self.entries = entries
        self.has_links = False
        """Whether a link was followed, so that a change to any path may matter."""

    @property
    def paths(self) -> Collection[str]:
        return self.entries.keys()

    def blob(self, path: str) -> str | None:
        for _ in range(_MAX_LINK_DEPTH):
            entry = self.entries.get(path)
            if entry is None or not entry.startswith(_LINK):
                return entry
            self.has_links = True
            target = os.fsdecode(self._repository.blob(entry.removeprefix(_LINK), path))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
            if not is_inside(path):
                break
        return None

    def advance(self, commit: Commit) -> None:
        """Become the tree of the next commit."""
        for path, entry in commit.files:
            if entry is None:
                self.entries.pop(path, None)
            else:
                self.entries[path] = entry

    def read(self, path: str) -> bytes | None:
        blob = self.blob(path)
        return None if blob is None else self._repository.blob(blob, path)

    def prefetch(self, paths: Iterable[str]) -> None:
        self._repository.fetch_blobs(self.entries[p].removeprefix(_LINK) for p in paths if p in self.entries)


class _SparseTree(Tree):
    """A file that a sparse checkout leaves off the disk is not deleted: it is as the index has it."""

    def __init__(self, disk: Tree, index: Tree, left_out: set[str]) -> None:
        self._disk, self._index, self._left_out = disk, index, left_out
        self._paths = left_out.union(disk.paths)

    @property
    def paths(self) -> Collection[str]:
        return self._paths

    def read(self, path: str) -> bytes | None:
        return (self._index if path in self._left_out else self._disk).read(path)
