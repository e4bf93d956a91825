"""The three laws, on random headers."""

import shutil

import pytest
from hypothesis import given, settings
from strategies import PRELUDE, header_versions

from nir_replay.api import Project
from nir_replay.api.verify import verify
from nir_replay.history.reader import Reader
from nir_replay.history.tree import MemoryTree
from nir_replay.model import StepConflictError, diff
from nir_replay.model.reading import Reading


@given(header_versions(most=2))
@settings(max_examples=40)
def test_a_diff_leads_from_one_snapshot_to_the_other_and_back(read_c, texts):
    a, b = map(read_c, texts)
    step = diff(a, b)
    assert not a.unread
    assert step.apply(a) == b
    assert step.inverse().apply(b) == a
    assert diff(a, a).edits == diff(a, a).changes == ()


@given(header_versions(most=5))
@settings(max_examples=40)
def test_reading_on_from_the_last_version_equals_reading_afresh(read_c, texts):
    reader = Reader(Reading(headers=("a.h",)))
    for text in texts:
        reader.read(MemoryTree({"a.h": f"{PRELUDE}{text}\n".encode()}))
        assert reader.snapshot == read_c(text)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@given(texts=header_versions(most=2))
@settings(max_examples=15)
def test_our_numbers_are_a_compilers(tmp_path_factory, compiler, texts):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    header = tmp_path_factory.mktemp("law") / "a.h"
    header.write_text(f"{PRELUDE}{texts[-1]}\n")
    verified = verify(Project(), str(header), compiler)
    assert not verified.undecided
    assert [proof.differences for proof in verified.proofs if proof.compared] == [()] * len(verified.proofs)


def test_a_step_on_the_wrong_state_names_what_differs(read_c):
    step = diff(read_c("struct w { unsigned _pad:8; };"), read_c("struct w { unsigned _pad:7; };"))
    with pytest.raises(
        StepConflictError, match=r"record w: .*'_pad', 'unsigned int', 8.*found.*'_pad', 'unsigned int', 9"
    ):
        step.apply(read_c("struct w { unsigned _pad:9; };"))
