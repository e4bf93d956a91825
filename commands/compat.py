"""`nir-replay compat`"""

import argparse

from ..api.diff import diff
from ..model import NirReplayError
from ..replay.compat import CONTRACTS
from ..reports.compat import compat_data, compat_markdown, compat_text
from ..reports.diff.data import dumps_by_line
from .diff import add_versions
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay compat 24.0 24.1
  nir-replay compat 24.0 24.1 --require layout --only shader_info nir_io_semantics
  nir-replay compat 23.1 24.0 --uses src/my_backend
  nir-replay compat old/api.h new/api.h"""
_STATUSES = {"compatible": Status.HOLDS, "incompatible": Status.BROKEN, "undecided": Status.UNDECIDED}


def configure(parser: argparse.ArgumentParser) -> None:
    add_versions(parser)
    parser.add_argument(
        "--require",
        nargs="+",
        action="extend",
        default=[],
        metavar="VERDICT",
        help="those of source, layout and serialized that set the exit status; default: all that apply",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="these records, with all that they contain",
    )
    add_common(parser, "markdown")


def run(options: argparse.Namespace) -> int:
    required = [word for words in options.require for word in words.split(",")]
    if unknown := [word for word in required if word not in CONTRACTS]:
        raise NirReplayError(f"--require takes {', '.join(CONTRACTS)}, not {unknown[0]!r}")
    comparison = diff(open_project(options), options.old, options.new, only=options.only, uses=options.uses)
    if options.format == "json":
        print(dumps_by_line(compat_data(comparison, required)))
    else:
        print((compat_markdown if options.format == "markdown" else compat_text)(comparison))
    return _STATUSES[comparison.compatibility.outcome(required)]
