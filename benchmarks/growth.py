"""Times invented jobs at a usual size and at ten times that, through the command line, the API and pytest.

python benchmarks/growth.py [--uses FOLDER]
"""

import argparse
import difflib
import sys
import tempfile
from pathlib import Path

from jobs import print_table, timed
from measuring import measure

_API = """
import sys
from nir_replay.api import Project
from nir_replay.api.check import check
assert check(Project(profile=sys.argv[2] + "/nir-replay.toml"), sys.argv[1], base=sys.argv[2]).verdict == "pass"
"""


def header(declarations: int, grown: int = 0) -> list[str]:
    """A record, an enum, a macro and two functions, over and over; the first `grown` records have one more flag."""
    lines: list[str] = []
    for at in range(declarations // 5):
        flag = ["   unsigned flag:1;\n", "   unsigned _pad:11;\n"] if at < grown else ["   unsigned _pad:12;\n"]
        lines += [
            f"#define SLOTS_{at} {at % 7 + 1}\n",
            f"enum kind{at} {{ K{at}_A, K{at}_B }};\n",
            "typedef struct {\n",
        ]
        lines += ["   unsigned low:20;\n", *flag, f"   int slots[SLOTS_{at}];\n", f"}} thing{at};\n"]
        lines += [f"int use{at}(thing{at} *t);\n", f"void drop{at}(enum kind{at} k);\n", "\n"]
    return lines


def write_tree(folder: Path, lines: list[str]) -> Path:
    folder.mkdir()
    (folder / "a.h").write_text("".join(lines))
    (folder / "nir-replay.toml").write_text('headers = ["a.h"]\n')
    return folder


def write_series(path: Path, declarations: int, count: int) -> Path:
    with path.open("w") as mbox:
        for at in range(count):
            mbox.write(f"From {at:040x} Mon Sep 17 00:00:00 2001\nSubject: [PATCH {at + 1}/{count}] flag\n\n---\n")
            mbox.writelines(
                difflib.unified_diff(header(declarations, at), header(declarations, at + 1), "a/a.h", "b/a.h")
            )
    return path


def other_interfaces(series: Path, base: Path) -> list[list[str]]:
    plugin = ["-m", "pytest", "-q", f"--nir-check={series}", f"--nir-base={base}", str(base)]
    rows: list[list[str]] = []
    for name, arguments in (("API", ["-c", _API, str(series), str(base)]), ("pytest", plugin)):
        cost = measure([sys.executable, *arguments], base)
        if cost.status:
            raise SystemExit(f"{name} failed on {series.name}")
        rows.append([f"  the same, through {name}", f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{cost.peak_mib:.0f}"])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--uses", type=Path, metavar="FOLDER", help="a large folder of NIR code, for diff --uses")
    options = parser.parse_args()
    rows: list[list[str]] = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for declarations, patches in ((1_500, 1), (15_000, 1), (2_500, 50), (2_500, 500)):
            base = scratch / f"{declarations}-declarations"
            base = base if base.exists() else write_tree(base, header(declarations))
            series = write_series(scratch / f"{patches}-patches", declarations, patches)
            rows += [timed(f"check {series} --base {base}", 1), *other_interfaces(series, base)]
            if patches == 1:
                changed = write_tree(scratch / f"{declarations}-changed", header(declarations, declarations))
                rows.append(timed(f"diff {base} {changed}", 1, ["--profile", str(base / "nir-replay.toml")]))
    if options.uses:
        rows.append(timed(f"diff 23.1 24.0 --uses {options.uses}", 1))
    print_table(rows)


if __name__ == "__main__":
    main()
