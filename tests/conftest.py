"""Fixtures that all tests share."""

import json
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from nir_replay.api import Project
from nir_replay.commands.main import main
from nir_replay.history.indexing import read_snapshot
from nir_replay.history.tree import MemoryTree
from nir_replay.model.reading import Reading

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NIR_REPLAY_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COLUMNS", "120")


@pytest.fixture(scope="session")
def nir():
    """Upstream NIR, as recorded."""
    return Project()


@pytest.fixture(scope="session")
def mesa_repo():
    if not os.environ.get("MESA_REPO"):
        pytest.skip("needs a clone of Mesa; set MESA_REPO")
    return os.environ["MESA_REPO"]


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs Mesa's own text in ../shared, which the project does not hold")
    return folder


@pytest.fixture(scope="session")
def read_c():
    """The snapshot of one header's text."""

    def read(source, **keys):
        text = "#include <stdbool.h>\n#include <stdint.h>\n" + source + "\n"
        return read_snapshot(Reading(headers=("a.h",), **keys), MemoryTree({"a.h": text.encode()}))

    return read


@pytest.fixture
def cli(capsys):
    """Runs a command in this process; the result has `status`, `out`, `err` and `json()`."""

    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err, json=lambda: json.loads(out))

    return run


class Repo:
    """A small invented git repository."""

    def __init__(self, path, *options):
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main", *options)

    def git(self, *arguments):
        command = [
            "git",
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            *map(str, arguments),
        ]
        return subprocess.run(command, cwd=self.path, check=True, capture_output=True, text=True).stdout.strip()

    def write(self, files):
        for name, text in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                file.unlink()
            else:
                file.write_text(text, encoding="utf-8")

    def commit(self, files, message="change"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--no-gpg-sign", "--message", message)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def make_repo(tmp_path):
    return lambda name="repo", *options: Repo(tmp_path / name, *options)


@pytest.fixture
def repo(make_repo):
    """An invented library whose profile reads include/*.h. It has no commit yet."""
    made = make_repo()
    made.write({"nir-replay.toml": 'headers = ["include/*.h"]\n'})
    return made
