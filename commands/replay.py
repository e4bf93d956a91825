"""`nir-replay replay`"""

import argparse

from ..api.replay import replay
from ..reports.data import dumps
from ..reports.replay import replay_data, replay_lines
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay replay
  nir-replay replay 23.1..24.0 --all
  nir-replay replay --repo mesa
  nir-replay replay include/packet.h"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("range", nargs="?", default="latest", metavar="A..B", help="default: the whole history")
    parser.add_argument("--all", action="store_true", help="list every finding in full, warnings and notes too")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    replayed = replay(open_project(options), options.range)
    if options.format == "json":
        print(dumps(replay_data(replayed)))
    else:
        print("\n".join(replay_lines(replayed, everything=options.all)))
    return Status.UNDECIDED if replayed.ends_undecided else Status.HOLDS
