"""Runs `index --fresh` beside the pahole and abidiff pipelines, on the same commits, and prints the ratios.

    python benchmarks/peers.py --repo PATH [--profile FILE] [--commits 200] [--header H] START...

Each range is the first N commits after a START that change a file that we read. The peers get every
advantage: one target, one compilation for each commit, and exported and generated files at no cost.
"""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from measuring import NIR_REPLAY, measure
from tabulate import tabulate

from nir_replay.api import Project
from nir_replay.history.c.flatten import define_arguments
from nir_replay.history.c.includes import Includes
from nir_replay.history.nir.builder_headers import headers_for_code
from nir_replay.history.proof.export import search_flags, write_out
from nir_replay.history.reader import Reader


def commits_after(project: Project, start: str, count: int) -> list[str]:
    """The start, and the commits after it."""
    version, history = project.version(start), project.history()
    position = project.locate(version)[1]
    return [version.commit or "", *(entry.commit for entry in history.entries[position + 1 : position + 1 + count])]


def peer_costs(project: Project, commits: list[str], header: str | None, folder: Path) -> tuple[float, float]:
    """The CPU seconds of the pahole and of the abidiff pipeline, for each commit."""
    reading, reader = project.reading, Reader(project.reading)
    flags = [*search_flags(reading), *define_arguments(reading, reading.targets[0]), "-D_GNU_SOURCE", "-w"]
    compile_ = ["gcc", "-g", "-fno-eliminate-unused-debug-types", "-pipe", "-c", "unit.c", "-o", "new.o", *flags]
    pipelines = {
        "pahole": ["sh", "-c", "pahole -a -A new.o > new.txt && { diff old.txt new.txt; mv new.txt old.txt; }"],
        "abidiff": ["abidiff", "--non-reachable-types", "--no-default-suppression", "old.o", "new.o"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in pipelines}
    (folder / "old.txt").touch()
    for commit in commits:
        tree = project.clone().tree(commit, reading.folders)
        reader.read(tree)
        generated = headers_for_code(reader.generated, Includes(tree, reading)) if reader.generated.folder else {}
        includes = write_out(reader, tree, generated, folder)
        # abidiff refuses an object with no symbol.
        (folder / "unit.c").write_text((f'#include "{header}"\n' if header else includes) + "int anchor;\n")
        compiled = measure(compile_, folder)
        if compiled.status:
            print(f"gcc fails at {commit}; the peers' means leave it out", file=sys.stderr)
            continue
        for name, command in pipelines.items() if (folder / "old.o").exists() else ():
            cost = measure(command, folder)
            # abidiff's higher bits only say that something changed.
            if cost.status & (3 if name == "abidiff" else -1):
                raise SystemExit(f"{shlex.join(command)} failed at {commit}")
            seconds[name].append(compiled.cpu + cost.cpu)
        (folder / "new.o").replace(folder / "old.o")
    if not seconds["pahole"]:
        raise SystemExit(f"gcc compiles fewer than two commits from {commits[0]} on")
    return fmean(seconds["pahole"]), fmean(seconds["abidiff"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("starts", nargs="+", metavar="START")
    parser.add_argument("--repo", required=True)
    parser.add_argument("--profile")
    parser.add_argument("--commits", type=int, default=200)
    parser.add_argument("--header", help="the peers compile only this header, not all that we read")
    options = parser.parse_args()
    project = Project(options.repo, options.profile)
    common = ["--repo", options.repo, *(["--profile", options.profile] if options.profile else []), "--format", "json"]
    rows: list[list[str]] = []
    for start in options.starts:
        commits = commits_after(project, start, options.commits)
        with tempfile.TemporaryDirectory() as folder:
            command = [NIR_REPLAY, "index", "--fresh", f"{commits[0]}..{commits[-1]}", *common]
            cost = measure(command, environment={"NIR_REPLAY_CACHE": folder})
            count = json.loads(cost.output)["commits_read"]
            ours, (pahole, abidiff) = cost.cpu / count, peer_costs(project, commits, options.header, Path(folder))
        seconds = (f"{each:.3f}" for each in (ours, pahole, abidiff))
        rows.append([start, str(count), *seconds, f"{ours / pahole:.2f}", f"{ours / abidiff:.2f}"])
    targets = len(project.targets)
    headers = ["After", "Commits", f"Ours, {targets} targets", "pahole, 1", "abidiff, 1", "Ours/pahole", "Ours/abidiff"]
    print("CPU seconds for each commit", tabulate(rows, headers, "github", disable_numparse=True), sep="\n")


if __name__ == "__main__":
    main()
