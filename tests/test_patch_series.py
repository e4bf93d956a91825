"""Mail, logs, files and folders: which patches count, and in what order."""

import io
import sys
from email.message import EmailMessage

import pytest

from nir_replay.history.patches import read_patch_inputs, read_patches
from nir_replay.model.errors import NirReplayError


def diff(name="x", index=""):
    index = index and f"index {index} 100644\n"
    return f"diff --git a/{name} b/{name}\n{index}--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n"


def mail(subject, body=None):
    body = diff(subject.split()[-1]) if body is None else body
    envelope = f"From {'1' * 40} Mon Sep 17 00:00:00 2001"
    return f"{envelope}\nFrom: Pia <pia@example.org>\nSubject: {subject}\n\n{body}\n"


def commit(title, body, day=5):
    date = f"Tue Mar {day} 10:00:00 2024 +0000"
    return f"commit {title * 40}\nAuthor: Pia <pia@example.org>\nDate:   {date}\n\n    {title}\n\n{body}\n"


def titles(series):
    return " ".join(patch.title for patch in series.patches)


def read(*texts):
    return read_patches("".join(texts).encode(), "input")


def save(folder, texts):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [str(folder / name) for name in texts]


@pytest.mark.parametrize(
    ("subjects", "expected"),
    [
        (["[PATCH 2/3] b"], "b"),
        (["[toy-dev] [RFC PATCH 02/02] b", "[toy-dev] [RFC PATCH 01/02] a"], "a b"),
        (["[PATCH 1/2] a", "[PATCH 2/2] b", "[PATCH 2/2] d", "[PATCH 1/2] c"], "a b c d"),
        (["[PATCH 1/2] a", "[PATCH 2/2] b", "[PATCH RESEND 2/2] b"], "a b"),
        (["[PATCH 1/2] a", "[PATCH 2/2] b", "[PATCHv2 1/2] better a"], "better a b"),
        (["[PATCH 1/2] a", "[PATCH 2/2] b", "[PATCH v2] a"], "a b"),
        (["[PATCH v3] third a", "[PATCH] a", "[PATCH v2] second a"], "third a"),
        (["[PATCH] a", "[PATCH v2] unrelated"], "a unrelated"),
        (["[PATCH] a", "Re: [PATCH] a"], "a"),
        (["Re: [PATCH 2/3] a"], "a"),
        (["[PATCH] [util] a"], "[util] a"),
        (["=?UTF-8?q?=5BPATCH=5D_gr=C3=B6=C3=9Fe?= a"], "größe a"),
        (["[PATCH] =?no-such-charset?q?b?= a"], "=?no-such-charset?q?b?= a"),
        (["[PATCH] \x1b]0;b\x07 a"], "?]0;b? a"),
    ],
)
def test_mailbox(subjects, expected):
    assert titles(read(*map(mail, subjects))) == expected


@pytest.mark.parametrize(
    ("mails", "cause"),
    [
        ([mail("[PATCH 1/3] a"), mail("[PATCH 2/3] b")], "patch 3/3 is missing"),
        ([mail("[PATCH 0/2] all", ""), mail("[PATCH 2/2] b")], "patch 1/2 is missing"),
        ([mail("[PATCH 0/2] all", "")], "cover letter"),
        ([mail("[PATCH 1/2] a"), mail("[PATCH 2/2] b", "It ends he")], "input#2: no diff found"),
        ([mail("Re: [PATCH] a", "> diff --git a/x b/x")], "quoted"),
        ([commit("a", "")], "a commit without its diff"),
        ([commit("a", diff("x")), commit("a", diff("y"))], "listed twice"),
    ],
)
def test_incomplete_series_is_refused(mails, cause):
    with pytest.raises(NirReplayError, match=cause):
        read(*mails)


def test_broken_diff_in_a_skipped_mail_does_no_harm():
    assert titles(read(mail("[PATCH] a"), mail("Re: [PATCH] a", diff().removesuffix("+new\n")))) == "a"


@pytest.mark.parametrize(
    ("commits", "expected"),
    [
        ([commit("b", diff("y")), commit("a", diff("x"))], "a b"),
        ([commit("a", diff("x"), day=5), commit("b", diff("y"), day=6)], "a b"),
        ([commit("a", diff(index="1111..2222"), day=6), commit("b", diff(index="2222..3333"))], "a b"),
        ([commit("b", diff(index="2222..3333")), commit("a", diff(index="1111..2222"), day=6)], "a b"),
        (["$ git log -p\n", commit("c", ""), commit("b", diff("y")), commit("a", diff("x"))], "a b"),
        (["2222222 (HEAD -> main) b\n", diff("y"), "1111111 a\n", diff("x")], "a b"),
    ],
)
def test_log_is_put_oldest_first(commits, expected):
    assert titles(read(*commits)) == expected


def test_commit_quoted_in_a_message_starts_no_patch():
    (patch,) = read(mail("[PATCH] revert", commit("a", "") + "---\n" + diff())).patches
    assert (patch.title, patch.commit) == ("revert", "1" * 40)


def test_joined_pages_are_separate_patches():
    pages = (f"From: Pia <pia@example.org>\nSubject: {name}\n\n---\n\n{diff(name)}" for name in "ab")
    assert titles(read(*pages)) == "a b"


def test_second_description_does_not_hide_the_first_diff():
    (patch,) = read(*(f"Change {name}.\n---\n 1 file changed\n\n{diff(name)}" for name in "xy")).patches
    assert [file.path for file in patch.files] == ["x", "y"]


def test_joined_diffs_part_where_a_file_comes_again():
    series = read(diff("x"), diff("y"), diff("x"))
    assert [[file.path for file in patch.files] for patch in series.patches] == [["x", "y"], ["x"]]


@pytest.mark.parametrize("encoding", ["7bit", "base64", "quoted-printable"])
@pytest.mark.parametrize(
    ("attachment", "title"), [(diff(), "look"), (mail("[PATCH] x"), "x"), (f"Subject: x\n\n{diff()}", "x")]
)
def test_attachment(attachment, title, encoding):
    message = EmailMessage()
    message["Subject"] = "look"
    message.set_content("See the attachment.")
    message.add_alternative(f"<pre>\n{diff('html')}</pre>", subtype="html")
    message.add_attachment(attachment, subtype="x-patch", cte=encoding)
    (patch,) = read_patches(bytes(message), "input").patches
    assert (patch.title, [file.path for file in patch.files]) == (title, ["x"])


def test_flowed_mail():
    body = "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n  kept\n-old\n+a long \nline\n"
    (patch,) = read("Subject: x\nContent-Type: text/plain; format=flowed\n\n", body).patches
    assert patch.files[0].hunks[0].lines == ((" ", "kept"), ("-", "old"), ("+", "a long line"))


def test_author_in_the_body_outranks_the_sender():
    assert read(mail("[PATCH] x", "From: Ola <ola@example.org>\n\n" + diff())).patches[0].author == "Ola"


def test_consecutive_parts_in_files_form_a_series(tmp_path):
    series = read_patch_inputs(save(tmp_path, {"c": mail("[PATCH 3/4] c"), "b": mail("[PATCH 2/4] b")}))
    assert titles(series) == "b c"
    assert "only patches 2 to 3 of a series of 4" in series.notes[0]


def test_gap_between_files_is_refused(tmp_path):
    with pytest.raises(NirReplayError, match="patch 2/3 is missing"):
        read_patch_inputs(save(tmp_path, {"a": mail("[PATCH 1/3] a"), "c": mail("[PATCH 3/3] c")}))


def test_version_does_not_replace_another_files_patch(tmp_path):
    files = save(tmp_path, {"a": mail("[PATCH] one x"), "b": mail("[PATCH v2] other x")})
    assert titles(read_patch_inputs(files)) == "one x other x"


def test_folder_is_sorted_naturally(tmp_path):
    texts = {
        "10.patch": mail("b"),
        "9.patch": mail("a"),
        "0.patch": mail("[PATCH 0/2] all", ""),
        "README": "Hi",
    }
    save(tmp_path, texts)
    assert titles(read_patch_inputs([str(tmp_path)])) == "a b"


def test_quilt_series_outranks_names_and_numbers(tmp_path):
    series = "# ours\nz.patch -p1\n\na.patch # upstream\n"
    texts = {"a.patch": mail("[PATCH 1/9] a"), "z.patch": mail("[PATCH 7/9] z"), "off.patch": mail("off")}
    save(tmp_path, texts | {"series": series})
    assert titles(read_patch_inputs([str(tmp_path)])) == "z a"


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ({}, "holds no patch"),
        ({"series": "../a.patch"}, "leaves the tree"),
        ({"series": "a.patch -R"}, "in reverse"),
        ({"series": "gone.patch"}, "gone.patch: cannot be read"),
        ({"a.patch": diff(), "b.patch": "Prose."}, "b.patch: no diff found"),
    ],
)
def test_bad_folder(tmp_path, texts, cause):
    save(tmp_path, texts)
    with pytest.raises(NirReplayError, match=cause):
        read_patch_inputs([str(tmp_path)])


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(diff().encode())))
    assert [patch.origin for patch in read_patch_inputs(["-"]).patches] == ["standard input"]
