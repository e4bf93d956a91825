"""Fuzz the shader reader, and the passes on all that it accepts: any exception but NirReplayError is a bug.

pip install atheris
python tests/fuzz/shaders.py -max_total_time=600 -timeout=10 "$(mktemp -d)" replay/ir/examples
"""

import contextlib
import random
import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["nir_replay.replay"]):
    from nir_replay.api import NirReplayError, Project
    from nir_replay.api.run import dialect_of, examples, shader_text
    from nir_replay.replay.ir.interpreter import interpret
    from nir_replay.replay.ir.passes import PASSES
    from nir_replay.replay.ir.printer import print_shader
    from nir_replay.replay.ir.reader import read_shader

PROJECT = Project()
DIALECTS = [dialect_of(PROJECT, version) for version in ("97ac3eba58a", "bc8a5c07522", "latest")]
TOKEN = re.compile(rb"(\w+)")
SOURCES = [*map(shader_text, examples()), (Path(__file__).parents[2] / "docs/ir.md").read_bytes()]
WORDS = sorted({word for text in SOURCES for word in TOKEN.findall(text) if not word.isalpha() or len(word) < 12})
LINES = [line for name in examples() for line in shader_text(name).splitlines(keepends=True)]


def mutate(data, max_size, seed):
    """Random bytes rarely get past the first line, so most changes swap a whole word or line."""
    choose, kind = random.Random(seed), seed % 3
    if kind == 0:
        return atheris.Mutate(data, max_size)
    parts, pool = (TOKEN.split(data), WORDS) if kind == 1 else (data.splitlines(keepends=True), LINES)
    at = choose.randrange(len(parts) + 1)
    parts[at : at + choose.randrange(2)] = [choose.choice(choose.choice([pool, parts or pool]))]
    return b"".join(parts)[:max_size]


def read_and_run(data):
    for dialect in DIALECTS:
        try:
            shader = read_shader(data, dialect)
        except NirReplayError:
            continue
        for each in PASSES.values():
            text = print_shader(shader)
            assert print_shader(read_shader(text.encode(), dialect)) == text
            with contextlib.suppress(NirReplayError):
                interpret(shader, hash)
            try:
                each.run(shader, each.options_at(dialect))
            except NirReplayError:
                shader = read_shader(text.encode(), dialect)


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_and_run, custom_mutator=mutate)
    atheris.Fuzz()
