"""Each output format of the gate, with text that tries to be markup, and the pytest plugin."""

import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

NASTY = "<script>|`x` \x1b[31m ]]> %0A"
HEADER = "typedef struct {{\n   unsigned low:20;\n   unsigned _pad:{};\n}} word;\n".format


@pytest.fixture
def output(cli, repo):
    repo.commit({"include/a,b.h": HEADER(12)})
    repo.commit({"include/a,b.h": HEADER(13)}, NASTY)
    repo.commit({"include/c.h": "mystery m;\n"})

    def run(name):
        result = cli("check", "HEAD~2..HEAD", "--repo", repo.path, "--format", name)
        assert result.status == 1
        assert "\x1b" not in result.out
        return result.out

    return run


def test_junit_has_a_case_for_each_step(output):
    (suite,) = ElementTree.fromstring(output("junit").encode())
    cases = suite.findall("testcase")
    assert [case[0].tag for case in cases] == ["failure", "error"]
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "1")
    assert "<script>|`x`" in cases[0].get("name")


def test_sarif_names_a_known_rule_and_a_place(output):
    (run,) = json.loads(output("sarif"))["runs"]
    assert {each["ruleId"] for each in run["results"]} <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "include/a%2Cb.h"


def test_gitlab_entries_have_what_gitlab_requires(output):
    entries = json.loads(output("gitlab"))
    assert {tuple(sorted(each)) for each in entries} == {
        ("check_name", "description", "fingerprint", "location", "severity")
    }
    assert (entries[0]["location"]["path"], entries[0]["severity"]) == ("include/a,b.h", "major")


def test_github_properties_are_escaped(output):
    assert re.match(r"::error file=include/a%2Cb\.h,line=\d,title=[\w-]+::", output("github"))


def test_a_subject_stays_text_in_markdown_and_on_a_terminal(output):
    assert r"&lt;script&gt;\|\`x\`" in output("markdown")
    assert r"\x1b[31m" in output("text")


def test_the_plugin_makes_a_test_of_each_step_and_offers_the_history(output, repo, tmp_path):
    (tmp_path / "test_mine.py").write_text("def test_history(nir_history):\n    assert len(nir_history) == 3\n")
    options = ["--nir-check=HEAD~2..HEAD", f"--nir-repo={repo.path}", "test_mine.py"]
    done = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True)
    assert "2 failed, 1 passed" in done.stdout
    assert "33" in done.stdout
