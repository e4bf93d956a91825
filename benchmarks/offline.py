"""How many of upstream's patches are decided with no clone, and whether any differs from the recorded step.

python benchmarks/offline.py --repo mesa [--file nir.h] [--sample 200] [--verbose]
"""

import argparse
import posixpath
import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nir_replay.history.git import Repository
from nir_replay.history.isolation import cores, in_parallel
from nir_replay.history.offline import Draft, find_base
from nir_replay.history.patches import read_patches
from nir_replay.history.profiles import nir_profile
from nir_replay.history.recorded import recorded_ledger
from nir_replay.model import File, History, NirReplayError, Snapshot, Step


class Result(NamedTuple):
    commit: str
    undecided: str
    """Why, or "" if it is decided."""
    differences: list[str]


def positions_touching(history: History, name: str) -> list[int]:
    """The commits that change a file of this name and no Python table. The one that brings NIR has no base."""
    ledger = history.ledger

    def paths(position: int) -> list[str]:
        places = (max(pair) for pair in history.entries[position].edits)
        return [ledger.names[at] for at in places if ledger.kinds[at] == "file"]

    touched = ((position, paths(position)) for position in range(1, len(history)))
    return [
        position
        for position, each in touched
        if name in map(posixpath.basename, each) and not any(path.endswith(".py") for path in each)
    ]


def replay(repository: Repository, positions: Sequence[int]) -> list[Result]:
    history = History(recorded_ledger())
    return [_replay_one(repository, history, position) for position in positions]


def _replay_one(repository: Repository, history: History, position: int) -> Result:
    commit = history.entries[position].commit
    text = repository.run("show", "--first-parent", commit, strip_newline_in_stdout=False)
    try:
        (patch,) = read_patches(text.encode(errors="surrogateescape"), commit[:11]).patches
        found = find_base(patch, history)
        if found is None:
            return Result(commit, "no base", [])
        base = history.snapshot(found)
        outcome = Draft(base, nir_profile().reading).apply(patch)
    except NirReplayError as error:
        return Result(commit, f"refused: {error}", [])
    if outcome.undecided:
        return Result(commit, f"{outcome.undecided[0].subject}: {outcome.undecided[0].reason}", [])
    return Result(commit, "", _differences(base, outcome.snapshot, history.step(position)))


def _differences(base: Snapshot, result: Snapshot, recorded: Step) -> list[str]:
    """Of a file, only whether its code changed can be compared."""
    ours, theirs = (
        {
            edit.key: True if edit.key[0] == "file" else edit
            for edit in edits
            if not isinstance(edit.entity, File) or len({getattr(each, "code_digest", "") for each in edit}) > 1
        }
        for edits in (base.edits_to(result), recorded.edits)
    )
    return [" ".join(key) for key in sorted(ours.keys() | theirs.keys()) if ours.get(key) != theirs.get(key)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repo", type=Path, required=True, help="a clone of Mesa, to take the patches from")
    parser.add_argument("--file", default="nir.h", help="take the commits that change this file")
    parser.add_argument("--sample", type=int, help="take only so many, by a seeded choice")
    parser.add_argument("--jobs", type=int, default=cores())
    parser.add_argument("--verbose", action="store_true", help="list the undecided commits")
    options = parser.parse_args()
    positions = positions_touching(History(recorded_ledger()), options.file)
    if options.sample:
        positions = sorted(random.Random(0).sample(positions, min(options.sample, len(positions))))
    jobs = [(Repository(options.repo), positions[at : at + 50]) for at in range(0, len(positions), 50)]
    results = sorted(result for each in in_parallel(replay, jobs, options.jobs) for result in each)
    reasons = Counter[str]()
    for commit, undecided, differences in results:
        if differences or (undecided and options.verbose):
            print(commit[:11], undecided or f"DIFFERS in {', '.join(differences[:5])}")
        if undecided:
            reasons[re.sub(r"\S*[_.A-Z]\S*", "…", undecided.partition("clone: ")[2] or undecided)[:60]] += 1
    for reason, count in reasons.most_common(10):
        print(f"{count:5}  {reason}")
    decided, differing = len(results) - reasons.total(), sum(bool(result.differences) for result in results)
    print(f"decided: {decided} of {len(results)} ({decided / max(len(results), 1):.1%}); differing: {differing}")
    return int(differing > 0)


if __name__ == "__main__":
    raise SystemExit(main())
