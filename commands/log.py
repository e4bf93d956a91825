"""`nir-replay log`"""

import argparse

from ..api.lookup import log
from ..reports.data import change_data, dumps
from ..reports.log import log_lines
from ..reports.text import counted, printable
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay log nir_io_semantics
  nir-replay log nir_variable_data.mode
  nir-replay log nir_def --repo mesa"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME[.MEMBER]", help="by any name that it has had")
    parser.add_argument("--until", default="latest", metavar="VERSION", help="default: latest")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    project = open_project(options)
    logged = log(project, options.name, options.until)
    if options.format == "json":
        changes = [
            change_data(change) | {"date": event.date, "pad_bits": event.pad_bits}
            for event in logged.events
            for change in event.changes
        ]
        print(dumps({"name": logged.name, "until": logged.tip.as_json(), "changes": changes}))
    else:
        described = project.describe(event.commit for event in logged.events)
        ending = printable(f"{counted(len(logged.changes), 'change')}, up to {logged.tip.title}")
        print(*log_lines(logged.events, described, len(project.targets)), ending, sep="\n")
    return Status.HOLDS
