"""The manual's examples run, its profiles load and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from nir_replay.commands.main import COMMANDS
from nir_replay.history.profiles import parse_profile

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```$", re.MULTILINE | re.DOTALL)
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(pattern.findall(page.read_text(encoding="utf-8")), 1)
    ]


@pytest.fixture(autouse=True)
def in_the_root(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize("block", blocks("console"))
def test_a_session_shows_real_output(cli, block):
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *lines = session.rstrip("\n").split("\n")
        program, *arguments = shlex.split(command)
        result = cli(*arguments)
        pattern = "".join(r"(?:.*\n)*?" if line.strip() == "…" else re.escape(line) + r"\n" for line in lines)
        assert program == "nir-replay"
        assert re.fullmatch(pattern, result.out + result.err), result.out + result.err


@pytest.mark.parametrize("block", blocks("python"))
def test_a_python_example_runs(block):
    names = {}
    exec(block, names)
    assert len(names) > 1


@pytest.mark.parametrize("block", blocks("toml"))
def test_a_profile_loads(block):
    assert parse_profile(block.encode(), "example").reading.headers


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / path
        assert target.exists(), path
        if anchor:
            assert re.search(rf"(?im)^#+ {anchor.replace('-', '[ -]')}$", target.read_text(encoding="utf-8")), anchor


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(cli, command):
    assert f"nir-replay {command}" in cli(command, "--help").out.partition("examples:")[2]


def test_version_and_completion(cli):
    assert "ends at latest (e7a7d9ea2e2, 2025-05-14)" in cli("--version").out
    assert "--staged" in cli("--completion", "bash").out
