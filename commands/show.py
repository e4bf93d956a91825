"""`nir-replay show`"""

import argparse

from ..api.lookup import show
from ..reports.data import dumps
from ..reports.show import found_data, found_lines
from ..reports.text import printable
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay show 24.0 nir_io_semantics
  nir-replay show bc8a5c07522^ store_output nir_variable_data.mode
  nir-replay show 2019-06-01 'nir_lower_*_options' --target i686-linux-gnu"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION")
    parser.add_argument("names", metavar="NAME", nargs="+", help="any declared name, RECORD.MEMBER, or a pattern")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    shown = show(open_project(options), options.version, *options.names)
    if options.format == "json":
        undecided = [{"subject": each.name, "reason": each.reason} for each in shown.unread]
        entities = [found_data(each) for each in shown.found]
        print(dumps({"version": shown.version.as_json(), "entities": entities, "undecided": undecided}))
    else:
        blocks = ["\n".join(found_lines(each)) for each in shown.found]
        blocks += [printable(f"undecided: {each.name}: {each.reason}") for each in shown.unread]
        print(f"at {printable(shown.version.title)}", *blocks, sep="\n\n")
    return Status.UNDECIDED if shown.unread else Status.HOLDS
