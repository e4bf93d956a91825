"""`nir-replay run`"""

import argparse
import sys

from ..api.run import list_passes, run_passes, shader_text
from ..model import NirReplayError
from ..replay.ir.needs import UndecidedError
from ..reports import run as report
from ..reports.data import dumps
from ..reports.text import printable
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay run 21.0
  nir-replay run bc8a5c07522 per_view nir_lower_io --against bc8a5c07522^
  nir-replay run 22.0 sysvals nir_lower_sysvals_to_varyings:frag_coord,front_face
  nir-replay run latest my.nir nir_lower_io --patch narrow.patch --against latest"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION")
    parser.add_argument(
        "shader", nargs="?", metavar="SHADER", help="a file, - or an example's name; with none, list the passes"
    )
    parser.add_argument("passes", nargs="*", metavar="PASS", help="NAME or NAME:OPTION,OPTION; they run in order")
    parser.add_argument("--against", metavar="VERSION", help="show the result at this version too, on the left")
    parser.add_argument(
        "--patch", metavar="FILE", action="append", default=[], help="apply to VERSION first; repeatable"
    )
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    if options.against is not None and options.shader is None:
        raise NirReplayError("--against compares two runs; name a shader after VERSION")
    if len(set(options.target)) > 1:
        raise NirReplayError("a shader is built for one target; pass --target once")
    project = open_project(options)
    version = project.version(options.version)
    if options.patch:
        from ..api.patching import patched_version

        try:
            version = patched_version(project, version, options.patch)
        except NirReplayError as error:
            raise NirReplayError(f"{error}\n  for run, VERSION is the base: here {version.title}") from error
    is_json = options.format == "json"
    if options.shader is None:
        offer = list_passes(project, version)
        data = {"version": version.as_json(), **report.offer_data(offer)}
        print(dumps(data) if is_json else report.offer_text(version.title, offer))
        return Status.UNDECIDED if offer.undecided else Status.HOLDS

    text = shader_text(options.shader)
    versions = [version] if options.against is None else [version, project.version(options.against)]
    try:
        outcomes = [run_passes(project, each, text, options.passes, options.shader) for each in versions]
    except UndecidedError as error:
        print("undecided:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return Status.UNDECIDED
    if is_json:
        own, *other = ({"version": v.as_json(), **report.data(o)} for v, o in zip(versions, outcomes, strict=True))
        print(dumps({**own, "against": other[0] if other else None}))
    else:
        print(report.text(outcomes[0]) if len(outcomes) == 1 else report.side_by_side(outcomes[1], outcomes[0]))
    return Status.BROKEN if outcomes[0].overflows else Status.HOLDS
