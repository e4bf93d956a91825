"""`nir-replay diff`"""

import argparse

from ..api.diff import diff
from ..reports.diff import markdown, text
from ..reports.diff.data import diff_data, dumps_by_line
from ..reports.diff.document import document
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay diff 23.1 24.0 --format markdown
  nir-replay diff 24.0 latest --breaking --kind pass
  nir-replay diff 23.1 24.0 --uses src/my_backend
  nir-replay diff --repo mesa upstream my-branch --format html > report.html"""


def add_versions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="A", help="a release, a commit, a date, latest, a directory or a header")
    parser.add_argument("new", metavar="B", help="likewise; it may be the older of the two")
    parser.add_argument(
        "--uses",
        nargs="+",
        action="extend",
        default=[],
        metavar="PATH",
        help="your C or C++ files, folders or patches, written for A",
    )


def configure(parser: argparse.ArgumentParser) -> None:
    add_versions(parser)
    parser.add_argument(
        "--name",
        action="append",
        default=[],
        metavar="PATTERN",
        help="only these names, with * for any text; repeatable",
    )
    parser.add_argument("--kind", action="append", default=[], help="such as pass, removed or member-added; repeatable")
    parser.add_argument("--breaking", action="store_true", help="only what breaks source, layout or serialized data")
    add_common(parser, "markdown", "html")


def run(options: argparse.Namespace) -> int:
    filters = {"names": options.name, "kinds": options.kind, "breaking": options.breaking, "uses": options.uses}
    comparison = diff(open_project(options), options.old, options.new, **filters)
    if options.format == "json":
        print(dumps_by_line(diff_data(comparison)))
    elif options.format == "html":
        from ..reports.diff import html

        print(html.render(comparison))
    else:
        print((markdown if options.format == "markdown" else text).render(document(comparison)))
    return Status.UNDECIDED if comparison.unread else Status.HOLDS
