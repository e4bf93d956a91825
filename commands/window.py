"""`nir-replay window`"""

import argparse

from ..api.window import find_windows
from ..reports.data import dumps
from ..reports.window import window_data, window_text
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay window my_pass.c
  nir-replay window src/compiler --repo mesa
  nir-replay window my_pass.c --repo mesa --up-to origin/main"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="C or C++ files, listings, patches or folders")
    parser.add_argument("--up-to", default="latest", metavar="VERSION", help="the last version to judge")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    project = open_project(options)
    result = find_windows(project, options.paths, tip=options.up_to)
    if options.format == "json":
        print(dumps(window_data(result)))
    else:
        edges = (result.nearest, *(edge for window in result.windows for edge in (window.first, window.until)))
        print(window_text(result, project.describe(edge.commit for edge in edges if edge)))
    if not result.windows:
        return Status.BROKEN
    return Status.UNDECIDED if result.obstacle else Status.HOLDS
