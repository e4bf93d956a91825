"""The timeline: its files, its care for the folder, and its pages in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from urllib.parse import urlsplit

import pytest

from nir_replay.api import NirReplayError, Project
from nir_replay.api.site import site
from nir_replay.reports.site.folder import MANIFEST, write_site

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
SUBJECT = "</script><img src=x onerror=document.title='owned'> | `x`"
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH to run the pages")


@pytest.fixture(scope="module")
def timeline(nir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site(nir, folder)
    return folder


@pytest.fixture
def browse(tmp_path):
    """Opens a page from disk, runs a function's body there once it has loaded, and gives what that returns."""

    def run(page, fragment, script):
        probe = page.with_name("probe.html")
        runner = (
            "<script>addEventListener('load', () => setTimeout(() => { const $ = (s) => document.querySelector(s),"
            "texts = (s) => [...document.querySelectorAll(s)].map((e) => e.textContent);"
            f"document.body.textContent = JSON.stringify((() => {{ {script} }})()); }}, 200));</script>"
        )
        probe.write_text(page.read_text(encoding="utf-8") + runner, encoding="utf-8")
        flags = [*_FLAGS.split(), *["--no-sandbox"] * (os.name == "posix" and os.geteuid() == 0)]
        command = [CHROMIUM, *flags, f"--user-data-dir={tmp_path / 'browser'}", "--enable-logging=stderr"]
        done = subprocess.run(
            [*command, "--virtual-time-budget=2000", "--dump-dom", f"{probe.as_uri()}#{fragment}"],
            capture_output=True,
            text=True,
            timeout=120,
        )
        probe.unlink()
        assert "CONSOLE" not in done.stderr
        return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout, re.DOTALL)[1]))

    return run


def test_each_release_has_a_page_and_no_link_is_dead_or_loads_from_the_network(nir, timeline):
    assert {page.stem for page in (timeline / "releases").iterdir()} == {*nir.names.releases(), "latest"}
    for page in timeline.rglob("*.html"):
        for tag, address in set(re.findall(r'<(\w+)[^>]* (?:href|src)="([^"#]*)', page.read_text(encoding="utf-8"))):
            if urlsplit(address).scheme:
                assert tag == "a" or address == "data:,"
            else:
                assert (page.parent / address).exists()


def test_the_first_page_holds_verdicts_findings_and_headroom_without_a_script(timeline):
    page = (timeline / "index.html").read_text(encoding="utf-8")
    assert "e7a7d9ea2e2" in page
    assert re.search(r'href="releases/24\.0\.html">24\.0</a>.*?incompatible', page, re.DOTALL)
    assert re.search(r"of 512 left<code>nir_op in packed_instr\.alu\.op", page)
    assert re.search(r"Pad bits</strong> 0 of 32 left<code>nir_io_semantics", page)
    assert re.search(r"<code>packed_instr\.tex\.op</code>.*\n.*<i class=\"error\" style=\"left:[\d.]+%;width:", page)


@needs_browser
def test_search_works_from_the_keyboard_and_leads_to_the_release(timeline, browse):
    script = """
        dispatchEvent(new KeyboardEvent('keydown', {key: '/'}));
        const box = document.activeElement;
        box.value = 'NIR_SSA_DEF';
        box.dispatchEvent(new Event('input'));
        box.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter'}));
        const paper = () => getComputedStyle(document.body).backgroundColor, before = paper();
        $('#theme').click();
        return [box.id, $('#results li li').textContent, $('#results li li a:last-child').getAttribute('href'),
                document.activeElement.getAttribute('href'), paper() !== before];
    """
    assert browse(timeline / "index.html", "", script) == [
        "search",
        "2023-08-12 09d31922dee renamed to nir_def in 23.3",
        "releases/23.3.html#q=nir_ssa_def",
        "record.html#name=nir_ssa_def",
        True,
    ]


@needs_browser
def test_a_release_page_opens_filtered(timeline, browse):
    script = "return texts('.changes > li:not([hidden]) > div:first-child');"
    (line,) = browse(timeline / "releases" / "20.3.html", "q=nir_lower_ubo_vec4", script)
    assert line.strip().startswith("nir_lower_ubo_vec4: pass added")


@needs_browser
def test_a_record_is_drawn_through_time_on_every_target(timeline, browse):
    script = """
        const places = () => [...document.querySelectorAll('#targets [title*=per_view]')].map((e) => e.title);
        const then = [$('#caption').textContent, places()];
        $('#version').value = $('#version').max;
        $('#version').dispatchEvent(new Event('input'));
        return [...then, places()];
    """
    assert browse(timeline / "record.html", "name=nir_io_semantics&commit=bc8a5c07522", script) == [
        "2020-09-29 bc8a5c07522: adds per_view; changes _pad",
        ["unsigned int per_view:1: bits 24 to 24"] * 5,
        ["unsigned int per_view:1: bits 25 to 25"] * 5,
    ]


@pytest.fixture
def small_site(repo, tmp_path):
    repo.commit({"include/a.h": "struct constructor { unsigned a:1, _pad:31; };"})
    repo.commit({"include/a.h": "struct constructor { unsigned a:1, b:1, _pad:30; };"}, SUBJECT)
    site(Project(repo.path), tmp_path / "site")
    return tmp_path / "site"


def test_any_repository_gets_a_timeline_in_which_subjects_stay_text(small_site):
    assert html.escape(SUBJECT[:20]) in (small_site / "releases" / "latest.html").read_text(encoding="utf-8")
    assert not any("<img" in file.read_text(encoding="utf-8") for file in small_site.rglob("*.*"))


@needs_browser
def test_scripts_keep_subjects_as_text_too(small_site, browse):
    caption, images = browse(
        small_site / "record.html", "name=constructor", "return [$('#caption').textContent, texts('img')];"
    )
    assert (SUBJECT in caption, images) == (True, [])


def test_a_history_of_one_commit_has_a_first_page(cli, repo, tmp_path):
    repo.commit({"include/a.h": "int f(void);"})
    assert cli("site", tmp_path / "site", "--repo", repo.path).status == 0
    assert "only one version" in (tmp_path / "site" / "index.html").read_text(encoding="utf-8")


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and each.name != MANIFEST)
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in files}


def test_a_second_run_replaces_and_removes_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    write_site(tmp_path, {"index.html": b"1", "releases/1.html": b"1", "releases/2.html": b"2"})
    (tmp_path / "releases" / "mine.html").write_bytes(b"mine")
    (tmp_path / "releases" / "2.html").write_bytes(b"edited")
    write_site(tmp_path, {"index.html": b"new"})
    expected = {"notes.txt": b"mine", "index.html": b"new", "releases/mine.html": b"mine", "releases/2.html": b"edited"}
    assert contents(tmp_path) == expected


@pytest.mark.parametrize("theirs", ["index.html", "assets", "assets/page.js", MANIFEST])
def test_nothing_is_written_when_a_file_is_in_the_way(tmp_path, theirs):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_bytes(b"theirs")
    with pytest.raises(NirReplayError, match="in the way"):
        write_site(tmp_path, {"record.html": b"1", "index.html": b"1", "assets/page.js": b"1"})
    assert [each.read_bytes() for each in tmp_path.rglob("*") if each.is_file()] == [b"theirs"]


def test_neither_a_link_nor_the_manifest_leads_out_of_the_folder(tmp_path):
    folder, outside = tmp_path / "site", tmp_path / "outside"
    write_site(folder, {"assets/a.js": b"1"})
    (folder / "assets").rename(outside)
    (folder / "assets").symlink_to(outside)
    with pytest.raises(NirReplayError, match="in the way"):
        write_site(folder, {"assets/a.js": b"2"})
    manifest = (folder / MANIFEST).read_text()
    (folder / MANIFEST).write_text(manifest + manifest.replace("assets/", "../outside/"))
    write_site(folder, {"index.html": b"2"})
    assert contents(outside) == {"a.js": b"1"}
