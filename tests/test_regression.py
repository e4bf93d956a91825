"""Every rule over upstream's recorded history, against the defects that are known to be in it.

defects.json and more-defects.json are model-labelled, from Mesa's log and its sources at both commits.
"""

import json
from functools import cache
from pathlib import Path

import pytest
from msgspec.structs import replace

from nir_replay.api import Project
from nir_replay.model import Snapshot
from nir_replay.replay.engine import Engine
from nir_replay.replay.rules import RULES
from nir_replay.replay.rules.binding_matches_nothing import unmatched

NIR = Project()
RELEASES = {**NIR.names.releases(), "latest": NIR.version("latest").commit}


def load(name):
    return json.loads((Path(__file__).parent / "data" / name).read_text(encoding="utf-8"))


def subject_of(case):
    return ".".join(filter(None, (case["entity"], case["member"])))


DEFECTS = load("defects.json") + load("more-defects.json")
ERRORS = [each for each in DEFECTS if each["kind"] != "padding-in-serialized-struct"]


@cache
def replayed():
    """The engine after the last step, and the findings that stood at each release."""
    positions = {NIR.recorded_position(commit) for commit in RELEASES.values()}
    engine, standing = Engine(Snapshot(), NIR.profile.checks), {}
    for position, step in enumerate(NIR.recorded.steps()):
        engine.advance(step)
        if position in positions:
            standing[position] = engine.standing
    return engine, standing


@cache
def checked_afresh(release):
    return Engine(NIR.snapshot(release), NIR.profile.checks)


def stands_at(release, introduced, fixed):
    place = NIR.names.place
    return place(introduced) <= place(RELEASES[release]) and not (fixed and place(fixed) <= place(RELEASES[release]))


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("rule", [rule.id for rule in RULES if rule.kinds])
def test_a_release_breaks_a_rule_only_by_its_known_defects(rule, release):
    known = [each for each in ERRORS if each["kind"] == rule and stands_at(release, each["introduced"], each["fixed"])]
    standing = [each for each in replayed()[1][NIR.recorded_position(RELEASES[release])] if each.rule == rule]
    errors = [each for each in standing if each.severity == "error"]
    assert sorted(each.introduced for each in errors) == sorted(each["introduced"] for each in known)

    afresh = checked_afresh(release)
    assert [replace(each, introduced=None) for each in standing] == [f for f in afresh.standing if f.rule == rule]
    assert not afresh.undecided


@pytest.mark.parametrize("case", DEFECTS, ids=lambda case: f"{subject_of(case)}-{case['introduced'][:7]}")
def test_a_defect_is_found_from_its_commit_to_its_fix(case):
    wanted = (case["kind"], subject_of(case), case["introduced"])
    (found,) = [each for each in replayed()[0].findings if (each.rule, each.subject, each.introduced) == wanted]
    if case in ERRORS:
        assert (found.severity, found.fixed) == ("error", case["fixed"])
    else:
        assert found.severity == "warning"
    assert (found.targets == ("x86_64-pc-windows-msvc",)) == (case["abis"] == ["msvc"])


def test_there_is_no_other_error():
    found = [(f.rule, f.subject, f.introduced) for f in replayed()[0].findings if f.severity == "error"]
    assert sorted(found) == sorted((each["kind"], subject_of(each), each["introduced"]) for each in ERRORS)


@pytest.mark.parametrize("case", load("not-defects.json"), ids=lambda case: f"{subject_of(case)}-{case['rule']}")
def test_what_only_looks_like_a_defect_is_no_error(case):
    subjects = {f"{case['entity']}.{member}" for member in case["member"].split(", ")}
    after = Engine(NIR.snapshot(case["since"]), NIR.profile.checks).findings
    alike = [each for each in (*after, *replayed()[0].findings) if each.subject in subjects]
    assert not [each for each in alike if each.rule == case["rule"] and each.severity == "error"]


def test_only_the_stretch_that_does_not_compile_is_undecided():
    (undecided,) = replayed()[0].undecided
    assert (undecided.first[:11], undecided.until[:11]) == ("6a353479a75", "b8cbad624b8")


def test_each_built_in_binding_applies_at_some_version():
    assert unmatched(NIR.profile.checks, replayed()[0].matched) == []
