"""Reading history from repositories of each kind, and keeping it in the cache."""

import os
import sqlite3
import subprocess
import sys
import tarfile
import threading

import pytest

from nir_replay.api import Project
from nir_replay.history import cache, indexing

PROFILE = {"nir-replay.toml": 'headers = ["include/*.h"]\n'}
HISTORY = [
    {**PROFILE, "include/a.h": '#include "../deps/t.h"\nstruct s { t a; };\n', "deps/t.h": "typedef int t;\n"},
    {"README": "not read\n"},
    {"deps/t.h": "typedef double t;\n"},
    {"include/a.h": None, "include/größe b.h": '#include "../deps/t.h"\nstruct s { t a; };\n'},
    {"include/größe b.h": '#include "../deps/t.h"\nstruct s { t a, b; };\n'},
]
EXPECTED = [("record-added", 0), ("member-changed", 2), ("member-added", 4)]


def fill(repo):
    return [repo.commit(files) for files in HISTORY]


@pytest.fixture
def commits(repo):
    return fill(repo)


def logged(cli, location, commits, *more):
    changes = cli("log", "s", "--repo", location, "--format", "json", *more).json()["changes"]
    return [(change["kind"], commits.index(change["commit"])) for change in changes]


def index(cli, repo, *more):
    return cli("index", "--repo", repo.path, "--format", "json", *more).json()


@pytest.mark.parametrize("kind", ["plain", "subfolder", "bare", "linked", "url", "partial", "git folder"])
def test_each_kind_of_repository_gives_the_same_history(cli, repo, commits, tmp_path, kind):
    repo.git("config", "uploadpack.allowFilter", "true")
    other = tmp_path / "other"
    making = {
        "bare": ("clone", "--bare", repo.path, other),
        "linked": ("worktree", "add", other),
        "partial": ("clone", "--bare", "--filter=blob:none", repo.path.as_uri(), other),
    }
    if kind in making:
        repo.git(*making[kind])
    places = {
        "plain": repo.path,
        "subfolder": repo.path / "deps",
        "url": repo.path.as_uri(),
        "git folder": repo.path / ".git",
    }
    assert logged(cli, places.get(kind, other), commits) == EXPECTED


def test_a_sha256_repository_is_read(cli, make_repo):
    repo = make_repo("wide", "--object-format=sha256")
    assert logged(cli, repo.path, fill(repo)) == EXPECTED


def test_unusual_git_settings_change_nothing(cli, repo, commits):
    settings = {"color.ui": "always", "diff.renames": "copies", "log.showRoot": "false", "core.quotePath": "true",
                "format.pretty": "raw", "diff.relative": "true", "log.follow": "true", "core.abbrev": "5",
                "i18n.logOutputEncoding": "UTF-16", "log.decorate": "full", "color.diff": "always"}  # fmt: skip
    for key, value in settings.items():
        repo.git("config", key, value)
    assert logged(cli, repo.path / "deps", commits) == EXPECTED


def test_a_url_is_kept_without_blobs_and_follows_its_origin(cli, repo, commits):
    repo.git("config", "uploadpack.allowFilter", "true")
    assert logged(cli, repo.path.as_uri(), commits) == EXPECTED
    (clone,) = (cache.cache_folder() / "clones").iterdir()
    missing = repo.git("-C", clone, "rev-list", "--objects", "--missing=print", "HEAD")
    assert "?" + repo.git("rev-parse", "HEAD:README") in missing
    commits.append(repo.commit({"include/größe b.h": "\n"}))
    assert logged(cli, repo.path.as_uri(), commits)[-1] == ("record-removed", 5)


def test_a_shallow_clone_says_what_to_fetch_and_spoils_no_cache(cli, repo, commits, tmp_path):
    shallow = tmp_path / "shallow"
    repo.git("clone", "--depth=2", repo.path.as_uri(), shallow)
    assert cli("check", "HEAD", "--repo", shallow).status == 0
    for arguments in (("check", "HEAD^"), ("check", "HEAD~3..HEAD"), ("log", "s")):
        result = cli(*arguments, "--repo", shallow)
        assert (result.status, "--deepen" in result.err) == (2, True)
    assert logged(cli, repo.path, commits) == EXPECTED


def test_a_merge_is_one_step_on_the_first_parent_line(cli, repo, commits):
    repo.git("checkout", "-b", "side")
    repo.commit({"deps/t.h": "typedef char t;\n"})
    repo.git("checkout", "main")
    repo.commit({"README": "more\n"})
    repo.git("merge", "--no-edit", "side")
    assert logged(cli, repo.path, [*commits, repo.git("rev-parse", "HEAD")])[-1] == ("member-changed", 5)


def test_two_branches_are_compared_through_their_last_shared_commit(repo, commits):
    repo.git("checkout", "-b", "side", commits[3])
    side = repo.commit({"include/c.h": "int f(void);\n"})
    legs = Project(repo.path).span("main", "side").legs
    assert [(leg.commit, leg.is_backwards) for leg in legs] == [(commits[4], True), (side, False)]


def test_an_archive_is_a_version(repo, commits, tmp_path):
    with tarfile.open(tmp_path / "v1.tar.gz", "w:gz") as archive:
        for folder in ("include", "deps"):
            archive.add(repo.path / folder, f"v1/{folder}")
    project = Project(repo.path)
    assert project.snapshot(str(tmp_path / "v1.tar.gz")) == project.snapshot("HEAD")


@pytest.mark.parametrize("revision", ["HEAD --output=x", "HEAD:README", "nothing", "a b\n"])
def test_a_bad_revision_is_an_error(cli, repo, commits, revision):
    result = cli("show", "--repo", repo.path, revision, "s")
    assert (result.status, "unknown version" in result.err) == (2, True)


def test_a_name_that_is_both_a_folder_and_a_revision_is_not_guessed_at(cli, repo, commits, monkeypatch):
    repo.git("branch", "deps")
    monkeypatch.chdir(repo.path)
    assert "write ./deps or deps^0" in cli("show", "deps", "s", "--repo", ".").err
    assert cli("show", "deps^0", "s", "--repo", ".").status == 0


def test_only_new_commits_are_read(cli, repo, commits):
    assert index(cli, repo) == {"commits_read": 4, "steps": 3}
    assert index(cli, repo) == {"commits_read": 0, "steps": 3}
    repo.commit({"include/c.h": "int f(void);\n"})
    assert index(cli, repo) == {"commits_read": 1, "steps": 4}
    assert index(cli, repo, "--fresh")["commits_read"] == 5


def test_an_interrupted_index_resumes(cli, repo, commits, monkeypatch):
    monkeypatch.setattr(indexing, "_LARGEST_SEGMENT", 3)
    store = cache.StepCache.store

    def store_and_stop(self, digests):
        store(self, digests)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(cache.StepCache, "store", store_and_stop)
        stopped = cli("index", "--repo", repo.path, "--jobs", "1")
    assert (stopped.status, stopped.err) == (130, "")
    assert index(cli, repo) == {"commits_read": 2, "steps": 3}
    assert logged(cli, repo.path, commits) == EXPECTED


def swap_rows(path):
    with sqlite3.connect(path) as database:
        database.execute("UPDATE steps SET (seal, payload) = (SELECT seal, payload FROM steps LIMIT 1)")
    database.close()


@pytest.mark.parametrize(
    "damage", [swap_rows, lambda path: path.write_bytes(b"junk" * 999), lambda path: os.truncate(path, 5000)]
)
def test_a_damaged_cache_is_not_believed_and_heals(cli, repo, commits, damage):
    index(cli, repo)
    damage(next(cache.cache_folder().glob("*.sqlite")))
    assert logged(cli, repo.path, commits) == EXPECTED
    assert index(cli, repo)["commits_read"] == 0


def test_another_profile_or_reader_does_not_share_the_cache(cli, repo, commits, monkeypatch):
    index(cli, repo)
    assert index(cli, repo, "--target", "i686-linux-gnu")["commits_read"] == 4
    monkeypatch.setattr(cache, "_reader_version", lambda: b"another")
    assert index(cli, repo)["commits_read"] == 4


def test_a_cache_that_cannot_be_written_stops_nothing(cli, repo, commits, tmp_path, monkeypatch):
    (tmp_path / "home").write_text("a file, so that even root cannot make a folder in it")
    monkeypatch.setenv("NIR_REPLAY_CACHE", str(tmp_path / "home" / "cache"))
    assert logged(cli, repo.path, commits) == EXPECTED
    assert "cannot be written" in cli("index", "--repo", repo.path).err


def start_index(repo, prelude=""):
    code = f"{prelude}\nfrom nir_replay.commands.main import main\nraise SystemExit(main())"
    return subprocess.Popen([sys.executable, "-c", code, "index", "--repo", repo.path], stdout=subprocess.DEVNULL)


def test_a_full_disk_leaves_a_cache_that_works(cli, repo, commits):
    pytest.importorskip("resource")
    assert start_index(repo, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))").wait() == 0
    assert index(cli, repo)["commits_read"] == 4
    assert logged(cli, repo.path, commits) == EXPECTED


def test_a_kill_in_the_middle_of_a_write_leaves_a_cache_that_works(cli, repo, commits):
    die_before_commit = """
import os
from nir_replay.history.cache import StepCache
use = StepCache._use
StepCache._use = lambda self, action: use(self, lambda database: (action(database), os._exit(9)))
"""
    assert start_index(repo, die_before_commit).wait() == 9
    assert index(cli, repo)["commits_read"] == 4
    assert logged(cli, repo.path, commits) == EXPECTED


def test_two_runs_at_once_share_the_cache(cli, repo, commits):
    assert [run.wait() for run in [start_index(repo), start_index(repo)]] == [0, 0]
    assert index(cli, repo)["commits_read"] == 0
    assert logged(cli, repo.path, commits) == EXPECTED


def test_a_run_waits_for_another_that_is_writing(cli, repo, commits, monkeypatch):
    store = cache.StepCache.store

    def store_while_locked(self, digests):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        other = sqlite3.connect(self.path, check_same_thread=False)
        other.execute("BEGIN EXCLUSIVE")
        threading.Timer(0.3, other.close).start()
        return store(self, digests)

    monkeypatch.setattr(cache.StepCache, "store", store_while_locked)
    assert index(cli, repo)["commits_read"] == 4
    assert index(cli, repo)["commits_read"] == 0


@pytest.mark.parametrize("commits", ["24.0..main", "main..24.0"])
def test_a_range_with_a_release_that_the_clone_lacks_says_so(cli, make_repo, commits):
    imported = make_repo()
    imported.commit({"src/compiler/nir/nir.h": "struct nir_toy { int a; };\n"})
    result = cli("check", commits, "--repo", imported.path)
    assert result.status == 2
    assert "the clone does not have 24.0" in result.err


def test_a_range_up_to_an_import_holds_only_the_imports_commits(cli, make_repo, mesa_repo):
    imported = make_repo()
    objects = imported.git("-C", mesa_repo, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    imported.write({".git/objects/info/alternates": objects + "\n"})
    root = imported.git("commit-tree", "-m", "import", "bc8a5c07522^^{tree}")
    tip = imported.git("commit-tree", "-m", "a flag", "-p", root, "bc8a5c07522^{tree}")
    assert cli("replay", f"20.2..{tip}", "--repo", imported.path, "--format", "json").json()["steps"] == 1
