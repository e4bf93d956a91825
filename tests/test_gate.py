"""`check` on work trees, ranges and patches with sources, and its waivers, invariants and alerts."""

import io
import re
from pathlib import Path

import pytest

FORMS = Path(__file__).parent / "data" / "patch-forms"
MSVC = "x86_64-pc-windows-msvc"
FOR_CPLUSPLUS = '#ifdef __cplusplus\nextern "C" {\n#endif\n'
PROFILE = 'headers = ["include/*.h"]\n'


def word(middle="", pad=12):
    members = f"   unsigned low:20;\n{middle}   unsigned _pad:{pad};\n"
    return {"include/word.h": f"{FOR_CPLUSPLUS}/* a word */\ntypedef struct {{\n{members}}} word;\n"}


GOOD, BAD = word("   unsigned flag:1;\n", 11), word("   unsigned flag:1;\n", 12)


def waiver(rule, subject, more=""):
    return f'[[waivers]]\nrule = "{rule}"\nsubject = "{subject}"\nreason = "on purpose"\n{more}'


def errors(result):
    return [each for each in result.json()["findings"] if each["severity"] == "error"]


@pytest.fixture
def check(cli, repo, monkeypatch):
    repo.commit(word())
    monkeypatch.chdir(repo.path / "include")
    return lambda *arguments: cli("check", *arguments, "--format", "json")


def test_the_work_tree_is_checked_against_head_and_left_alone(cli, check, repo):
    repo.write(GOOD)
    before = {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}
    assert [change["subject"] for change in check().json()["steps"][0]["changes"]] == ["word.flag"]
    assert {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()} == before
    repo.write(BAD)
    result = cli("check")
    assert result.status == 1
    assert re.search(r"^include/word\.h:[89]: error: .*33", result.out, re.MULTILINE)


def test_a_file_that_a_sparse_checkout_leaves_out_is_not_removed(check, repo):
    repo.git("update-index", "--skip-worktree", "include/word.h")
    (repo.path / "include" / "word.h").unlink()
    assert check().json()["steps"][0]["changes"] == []


def test_staged_looks_at_the_index_alone(check, repo):
    repo.write(BAD)
    assert check("--staged").status == 0
    repo.git("add", "--all")
    repo.write(word())
    assert (check("--staged").status, check().status) == (1, 0)


def test_each_commit_of_a_range_is_checked_on_its_own(check, repo):
    commits = [repo.commit(BAD), repo.commit({"README": "x"}), repo.commit(GOOD)]
    result = check("HEAD~3..HEAD")
    assert [(step["commit"], step["verdict"]) for step in result.json()["steps"]] == [
        *zip(commits, ["fail", "pass", "pass"], strict=True)
    ]
    assert (result.status, check("HEAD").status, check("HEAD~2").status) == (1, 0, 1)


def test_what_was_wrong_before_does_not_fail(check, repo):
    repo.commit(BAD)
    repo.write({"include/more.h": "int more(void);\n"})
    assert check().json()["verdict"] == "pass"


def test_a_branch_is_not_blamed_for_what_its_target_did(check, repo):
    repo.git("checkout", "-b", "topic")
    repo.commit({"include/more.h": "int more(void);\n"})
    repo.git("checkout", "main")
    repo.commit(BAD)
    assert check("main..topic").status == 0
    repo.git("checkout", "topic")
    repo.git("merge", "--no-edit", "main")
    assert check("main..topic").status == 0


def test_what_cannot_be_read_is_undecided(check, repo):
    repo.write(word("   mystery m;\n"))
    result = check()
    assert (result.status, result.json()["verdict"]) == (3, "undecided")


def test_nothing_to_read_is_no_pass(check, repo):
    repo.commit({"nir-replay.toml": 'headers = ["nowhere/*.h"]\n'})
    assert (check().status, check("HEAD").status) == (2, 2)


def test_a_waiver_covers_one_finding_until_it_expires(check, repo):
    repo.write(BAD)
    found = errors(check())
    waivers = "".join(waiver(each["rule"], each["subject"], "expires = 2999-01-01\n") for each in found)
    repo.write({"nir-replay.toml": PROFILE + waivers + waiver(found[0]["rule"], "other")})
    result = check()
    assert (result.status, [each["subject"] for each in result.json()["unused_waivers"]]) == (0, ["other"])
    repo.write({"nir-replay.toml": PROFILE + waivers.replace("2999", "2001")})
    assert check().status == 1
    assert "expired on 2001-01-01" in check().json()["notes"][0]


def test_a_change_to_the_profile_is_said_first(cli, check, repo, tmp_path):
    assert "ATTENTION" not in cli("check").out
    repo.write({"nir-replay.toml": PROFILE + waiver("some-rule", "word")})
    said = "ATTENTION: this change alters the profile"
    assert cli("check").out.startswith(said)
    assert "adds a waiver for some-rule on word" in cli("check").out
    repo.commit({})
    assert cli("check", "HEAD^..HEAD").out.startswith(said)
    (tmp_path / "x.patch").write_text(repo.git("show") + "\n")
    assert "alters the profile" in cli("check", tmp_path / "x.patch", "--repo", repo.path).out.splitlines()[0]


@pytest.mark.parametrize(
    ("expression", "status", "targets"),
    [
        ("sizeof(word) == 4", 0, []),
        ("WORDS(word) == 1 && sizeof(struct more) == sizeof(void *)", 1, [[MSVC]]),
        ("sizeof(nothing) == 4", 3, []),
    ],
)
def test_the_users_invariants_are_evaluated_on_each_target(check, repo, expression, status, targets):
    more = "#define WORDS(type) (sizeof(type) / 4)\nstruct more {{ {} m; }};\n".format
    repo.commit(
        {"nir-replay.toml": f'{PROFILE}[[invariants]]\nexpression = "{expression}"\n', "include/more.h": more("char *")}
    )
    repo.write({"include/more.h": more("long")})
    result = check()
    assert (result.status, [each["targets"] for each in errors(result)]) == (status, targets)


def test_an_invariant_holds_only_within_its_versions(cli, tmp_path):
    profile = tmp_path / "p.toml"
    text = '[[invariants]]\nexpression = "NIR_INTRINSIC_MAX_CONST_INDEX == 4"\nsince = "20.0"\n'
    profile.write_text(text)
    result = cli("check", "502abfce7f5", "--profile", profile, "--format", "json")
    assert [each["rule"] for each in errors(result)] == ["user-invariant"]
    profile.write_text(text + 'until = "502abfce7f5"\n')
    assert cli("check", "502abfce7f5", "--profile", profile).status == 0


@pytest.mark.parametrize(("contract", "status"), [("source", 0), ("layout", 1)])
def test_deny_fails_on_a_break_of_that_contract(check, repo, contract, status):
    repo.write(
        {"include/word.h": word(pad=11)["include/word.h"].replace("struct {\n", "struct {\n   unsigned first:1;\n")}
    )
    assert (check().status, check("--deny", contract).status) == (0, status)


def test_a_patch_finds_its_base_in_the_clone(cli, check, repo, monkeypatch):
    repo.commit(BAD)
    patch = repo.git("format-patch", "--stdout", "-1") + "\n"
    repo.commit(word(pad=12) | {"include/word.h": "int other;\n"})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(patch.encode())))
    assert check("-", "--repo", repo.path).status == 1


def check_form(cli, form):
    return cli("check", form, "--base", FORMS / "base", "--profile", FORMS / "toy.toml", "--format", "json")


@pytest.mark.parametrize("form", sorted(FORMS.glob("*.patch")), ids=lambda path: path.stem)
def test_every_accepted_form_gives_the_change(cli, form):
    result = check_form(cli, form)
    subjects = [change["subject"] for step in result.json()["steps"] for change in step["changes"]]
    assert "toy_word.mirrored" in subjects
    # Its first part makes the word 33 bits.
    assert result.status == (1 if "zero-context-insert" in form.name else 0)


@pytest.mark.parametrize("form", sorted(FORMS.glob("bad/*.patch")), ids=lambda path: path.stem)
def test_every_bad_form_is_refused(cli, form):
    result = check_form(cli, form)
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("error: ")
    assert "a fault" not in result.err


def test_a_patch_to_a_vendored_copy_finds_its_files(cli, tmp_path):
    text = (FORMS / "01-git-diff.patch").read_text().replace("/include/", "/thirdparty/toys/include/")
    (tmp_path / "vendored.patch").write_text(text)
    assert (
        check_form(cli, tmp_path / "vendored.patch").json()["steps"][0]["changes"][0]["subject"] == "toy_word.mirrored"
    )
