"""`nir-replay verify`"""

import argparse
from collections.abc import Iterator

from ..api.verify import Verified, verify
from ..reports.data import dumps
from ..reports.text import counted, printable
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay verify 24.0 --repo mesa
  nir-replay verify mesa-25.1.0/ --cc clang"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION")
    parser.add_argument("--cc", metavar="COMMAND", help="the compiler; default: $CC, else gcc, else clang")
    add_common(parser)


def _lines(verified: Verified) -> Iterator[str]:
    yield f"{verified.version.title}, by {verified.compiler}"
    for proof in verified.proofs:
        libc = "" if proof.has_system_libc else " (with our stand-in for libc)"
        yield f"  {proof.target}: {counted(proof.compared, 'value')} compared, {len(proof.differences)} differ{libc}"
        yield from (f"    {subject}: we say {ours}, it says {theirs}" for subject, ours, theirs in proof.differences)
    yield from (f"  undecided: {each.subject}: {each.reason}" for each in verified.undecided)
    if verified.skipped:
        yield f"  not compared, as this compiler does not know them: {', '.join(verified.skipped)}"


def run(options: argparse.Namespace) -> int:
    verified = verify(open_project(options), options.version, options.cc)
    differences = [each._asdict() | {"target": proof.target} for proof in verified.proofs for each in proof.differences]
    if options.format == "json":
        data = {
            "version": verified.version.as_json(),
            "compiler": verified.compiler,
            "compared": {proof.target: proof.compared for proof in verified.proofs},
            "differences": differences,
            "skipped": verified.skipped,
            "undecided": verified.undecided,
        }
        print(dumps(data))
    else:
        print(*map(printable, _lines(verified)), sep="\n")
    is_short = verified.undecided or (options.target and verified.skipped)
    return Status.BROKEN if differences else Status.UNDECIDED if is_short else Status.HOLDS
