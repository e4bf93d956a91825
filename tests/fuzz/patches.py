"""Fuzz the patch reader: any exception but NirReplayError is a bug.

pip install atheris
python tests/fuzz/patches.py -max_total_time=600 -timeout=10 "$(mktemp -d)" tests/data/patch-forms
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["nir_replay", "unidiff", "email"]):
    import nir_replay.history.patches.mail  # noqa: F401 (otherwise imported late, without instruments)
    from nir_replay.history.patches import apply_patch, read_patches, relocate
    from nir_replay.model.errors import NirReplayError

BASE = (Path(__file__).parents[1] / "data/patch-forms/base/include/toy.h").read_bytes()


def read_and_apply(data):
    tree = {"include/toy.h": BASE}
    try:
        series = read_patches(data, "fuzz")
        shown = [*series.notes]
        for patch in series.patches:
            patch = relocate(patch, lambda path: tree.get(path) is not None)
            applied = apply_patch(patch, tree.get)
            tree.update(applied.files)
            shown += [patch.title, patch.author, patch.commit, *patch.notes, *applied.notes]
    except NirReplayError as error:
        shown = [str(error)]
    assert all(text.isprintable() for text in shown)


if __name__ == "__main__":
    atheris.Setup(sys.argv, read_and_apply)
    atheris.Fuzz()
