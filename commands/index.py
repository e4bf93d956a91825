"""`nir-replay index`"""

import argparse
import sys
from pathlib import Path

from ..api.index import index
from ..reports.data import dumps
from ..reports.text import counted
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay index --repo mesa
  nir-replay index --repo mesa --fresh 23.3..24.0
  nir-replay index --repo mesa --fresh --record history/data e7a7d9ea2e2"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("range", nargs="?", default="latest", metavar="A..B", help="default: up to the clone's HEAD")
    parser.add_argument("--fresh", action="store_true", help="reuse neither the cache nor the recorded history")
    parser.add_argument("--jobs", type=int, default=0, metavar="N", help="default: one for each core")
    parser.add_argument("--record", type=Path, metavar="DIR", help="write the history up to B as the package ships it")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    project = open_project(options)
    indexed = index(project, options.range, fresh=options.fresh, jobs=max(options.jobs, 0), record_in=options.record)
    if not indexed.is_cached:
        print("warning: the cache cannot be written; set NIR_REPLAY_CACHE to a folder that can", file=sys.stderr)
    if options.format == "json":
        print(dumps({"commits_read": indexed.commits_read, "steps": indexed.steps}))
    else:
        print(f"{counted(indexed.commits_read, 'commit')} read; {counted(indexed.steps, 'step')} in the range")
    return Status.HOLDS
