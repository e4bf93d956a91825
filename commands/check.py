"""`nir-replay check`"""

import argparse

from ..api.check import check
from ..api.surroundings import project_for
from ..replay.denial import CONTRACTS
from ..reports.gate import FORMATS, render
from .options import add_common
from .status import Status

EXAMPLES = """  nir-replay check                              the work tree against HEAD
  nir-replay check origin/main..HEAD            each commit of a branch
  nir-replay check 0001-add-a-flag.patch        a patch, with no clone
  git diff | nir-replay check - --repo .        a patch, read exactly
  nir-replay check series/ --base 24.0 --deny serialized --format junit"""

_STATUSES = {"pass": Status.HOLDS, "fail": Status.BROKEN, "undecided": Status.UNDECIDED}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="PATCH | A..B", help="files, folders, - for standard input, a range or a commit"
    )
    parser.add_argument("--base", metavar="VERSION", help="what the patches apply to; default: found by their blob ids")
    parser.add_argument("--staged", action="store_true", help="check the index, not the work tree")
    parser.add_argument(
        "--deny", action="append", default=[], choices=CONTRACTS, help="also fail on such a break; repeatable"
    )
    add_common(parser, *(name for name in FORMATS if name not in ("text", "json")))


def run(options: argparse.Namespace) -> int:
    project = project_for(options.inputs, options.base, options.repo, options.profile, options.target)
    result = check(project, *options.inputs, base=options.base, deny=options.deny, staged=options.staged)
    print(render(result, options.format))
    return _STATUSES[result.verdict]
