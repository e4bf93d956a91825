"""`nir-replay site`"""

import argparse
from pathlib import Path

from ..api.site import site
from ..reports.data import dumps
from ..reports.text import counted, printable
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay site timeline
  nir-replay site timeline --repo mesa --until main"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="made if need be; other files in it are left alone")
    parser.add_argument("--until", default="latest", metavar="VERSION", help="where the timeline ends; default: latest")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    paths = site(open_project(options), options.folder, options.until)
    first = str(Path(options.folder, paths[0]))
    if options.format == "json":
        print(dumps({"index": first, "files": paths}))
    else:
        print(f"Wrote {counted(len(paths), 'file')}; open {printable(first)}")
    return Status.HOLDS
