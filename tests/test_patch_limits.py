"""Each limit lets its own size through and refuses more; hostile text costs linear time."""

import base64
import subprocess
import sys
import time
import zlib
from contextlib import suppress

import pytest

from nir_replay.history.patches import apply_patch, limits, read_patch_inputs, read_patches
from nir_replay.model.errors import NirReplayError


def creation(name="x", lines=1):
    return f"--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,{lines} @@\n" + "+a\n" * lines


def mailbox(count):
    envelope = "From pia Tue Mar  5 12:00:00 2024\n"
    return "".join(f"{envelope}Subject: [PATCH {n + 1}/{count}] x\n\n{creation(n)}" for n in range(count))


def nested_mail(levels):
    opening = "".join(f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(levels))
    return f"Subject: x\n{opening}\n{creation()}"


def mail_of_parts(count):
    parts = "--b\n\nProse.\n" * (count - 1)
    return f"Subject: x\nContent-Type: multipart/mixed; boundary=b\n\n{parts}--b\n\n{creation()}\n--b--\n"


def base64_mail(lines):
    body = base64.b64encode(creation(lines=lines - 3).encode()).decode()
    return f"Subject: x\nContent-Transfer-Encoding: base64\n\n{body}\n"


def binary_file(size):
    data = base64.b85encode(zlib.compress(bytes(size)), pad=True).decode()
    return f"diff --git a/x b/x\nnew file mode 100644\nGIT binary patch\nliteral {size}\nz{data}\n\n"


def displaced_hunk(lines):
    return creation(lines=lines) + "--- a/x\n+++ b/x\n@@ -9999 +9999 @@\n-a\n+b\n"


def replay(text):
    tree = {}
    for patch in read_patches(text.encode(), "input").patches:
        tree |= apply_patch(patch, tree.get).files
    return tree


@pytest.mark.parametrize(
    ("limit", "of_size"),
    [
        ("MAX_INPUT_BYTES", lambda size: creation().ljust(size, "\n")),
        ("MAX_LINES", lambda size: creation(lines=size - 3)),
        ("MAX_LINES", base64_mail),
        ("MAX_PATCHES", mailbox),
        ("MAX_PATCHES", lambda size: creation() + "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+a\n" * (size - 1)),
        ("MAX_FILES", lambda size: "".join(map(creation, range(size)))),
        ("MAX_PATH_LENGTH", lambda size: creation("x" * (size - 2))),
        ("MAX_MIME_NESTING", nested_mail),
        ("MAX_MIME_PARTS", mail_of_parts),
        ("MAX_HEADER_LENGTH", lambda size: f"Subject: {'x' * size}\n\n{creation()}"),
        ("MAX_RESULT_BYTES", binary_file),
        ("MAX_SEARCH_LINES", displaced_hunk),
    ],
)
def test_limit(monkeypatch, limit, of_size):
    monkeypatch.setattr(limits, limit, 60)
    assert replay(of_size(60))
    with pytest.raises(NirReplayError, match="past the limit of 60 "):
        replay(of_size(61))


def test_files_share_the_limit(monkeypatch, tmp_path):
    (tmp_path / "a").write_text(creation())
    monkeypatch.setattr(limits, "MAX_INPUT_BYTES", len(creation()) + 1)
    with pytest.raises(NirReplayError, match="past the limit"):
        read_patch_inputs([str(tmp_path / "a")] * 2)


def test_nesting_is_refused_before_the_stack_runs_out():
    with pytest.raises(NirReplayError, match="MIME levels"):
        replay(nested_mail(5000))


def test_long_mailbox_is_quick():
    start = time.process_time()
    assert len(replay(mailbox(500))) == 500
    assert time.process_time() - start < 2


@pytest.mark.parametrize("start", ["", "Subject: x\n\n", "diff --git ", "--- a/x\n+++ ", creation()])
@pytest.mark.parametrize(
    "piece", ["\n", " ", "a b/", '"', "[-", "From ", "From: x\n", " \n", "a: b\n", "Binary files ", "--- x\n"]
)
def test_repeated_text_is_quick(start, piece):
    began = time.process_time()
    with suppress(NirReplayError):
        replay(start + piece * 30_000)
    assert time.process_time() - began < 2


def test_plain_diff_does_not_import_the_mail_parser():
    program = (
        "import sys; from nir_replay.history.patches import read_patches; "
        f"read_patches({creation().encode()}, 'x'); print('email.feedparser' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
