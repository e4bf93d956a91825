"""Imports point one way, and a query loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "model": set(),
    "history": {"model"},
    "replay": {"model"},
    "reports": {"model", "replay"},
    "api": {"model", "history", "replay", "reports"},
}


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_point_one_way(folder):
    imported = {
        (node.module or "").partition(".")[0]
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.level == len(path.relative_to(ROOT).parts)
    }
    assert imported <= MAY_IMPORT[folder]


@pytest.mark.parametrize(
    "query", ["show latest nir_def", "log nir_def", "decode latest 1", "compat 24.0 24.1", "run 24.0"]
)
def test_a_query_loads_neither_git_nor_clang(query):
    code = "import sys; from nir_replay.commands.main import main; main(); print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code, *query.split()], capture_output=True, text=True)
    assert done.stdout
    assert {"git", "clang", "pydantic_monty", "jinja2"}.isdisjoint(done.stderr.split())
