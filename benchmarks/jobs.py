"""Times each command as a whole process, from an empty cache.

    python benchmarks/jobs.py [--repo PATH] [--profile FILE] [--runs 5] [JOB...]

A JOB is a command line without `nir-replay`. With none, a set of questions about NIR is timed.
"""

import argparse
import shlex
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring import NIR_REPLAY, measure
from tabulate import tabulate

from nir_replay.api import Project

_QUESTIONS = (
    "replay",
    "show 10.5 nir_instr",
    "show latest shader_info",
    "log nir_io_semantics",
    "log shader_info",
    "log nir_intrinsic_op",
    "decode latest 0x2000081",
    "run 21.0 per_view nir_lower_io",
    "diff 23.1 24.0",
    "diff 10.5 latest",
    "compat 10.5 latest",
    f"window {Path(__file__).parent.parent / 'docs/examples/count_views.c'}",
    "site {scratch}/site",
)


def timed(job: str, runs: int, more: Sequence[str] = ()) -> list[str]:
    """A table row: the job, its median wall and CPU seconds, and its peak memory."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [NIR_REPLAY, *shlex.split(job.replace("{scratch}", scratch)), *more]
        costs = [measure(command, environment={"NIR_REPLAY_CACHE": f"{scratch}/{run}"}) for run in range(runs)]
    if any(cost.status not in (0, 1) for cost in costs):
        raise SystemExit(f"{job} gave no verdict")
    wall, cpu = (statistics.median(each) for each in zip(*((cost.wall, cost.cpu) for cost in costs), strict=True))
    label = " ".join(Path(word).name for word in shlex.split(job))
    return [label, f"{wall:.2f}", f"{cpu:.2f}", f"{max(cost.peak_mib for cost in costs):.0f}"]


def print_table(rows: Sequence[Sequence[str]]) -> None:
    print(tabulate(rows, ["Job", "Wall s", "CPU s", "Peak MiB"], "github", disable_numparse=True))


def gate_jobs(project: Project, scratch: Path) -> Iterator[str]:
    """The newest step that changed a member, as a patch; and the last 50 commits that are read, as a range."""
    clone, entries = project.clone(), project.history().entries
    commit = next(entry.commit for entry in reversed(entries) if any("member" in kind for kind in entry.kinds))
    patch = scratch / "one.patch"
    patch.write_text(clone.run("show", commit) + "\n", encoding="utf-8", errors="surrogateescape")
    yield from [f"check {patch}"] if project.is_recorded else []
    yield f"check {patch} --repo {clone.path}"
    yield f"check {entries[-min(51, len(entries))].commit[:11]}..{entries[-1].commit[:11]} --repo {clone.path}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB")
    parser.add_argument("--repo", help="adds jobs for the gate")
    parser.add_argument("--profile")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    project = Project(options.repo, options.profile)
    with tempfile.TemporaryDirectory() as scratch:
        jobs = options.jobs or [
            *(_QUESTIONS if project.is_recorded else ()),
            *(gate_jobs(project, Path(scratch)) if options.repo else ()),
        ]
        print_table(
            [timed(job, options.runs, ["--profile", options.profile] if options.profile else []) for job in jobs]
        )


if __name__ == "__main__":
    main()
