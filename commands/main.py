"""The command line: picks the command, and turns failures into messages and exit statuses."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence

from ..model.errors import NirReplayError
from ..reports.text import printable
from .status import Status

COMMANDS = {
    "replay": "apply every step in order, and check every rule at every version",
    "show": "show what a name looked like at a version",
    "log": "list when and how a name changed, across renames",
    "check": "check patches, a range of commits or the work tree: the gate for CI",
    "diff": "report the net change between two versions",
    "compat": "judge whether what was made for one version is good with another",
    "window": "find the versions with which some code compiles",
    "decode": "unpack, pack or convert const_index words",
    "run": "run modelled passes on a shader, as of a version",
    "site": "write the browsable timeline",
    "verify": "have an independent compiler confirm a version's numbers",
    "index": "read a clone's commits into the cache",
}
_EXAMPLES = """examples:
  nir-replay replay
  nir-replay show 24.0 nir_io_semantics
  nir-replay check 0001-my-change.patch
  nir-replay diff 23.1 24.0 --format markdown

exit status: 0 holds; 1 broken or incompatible; 2 bad input or a failure; 3 undecided"""
_FORMATTER = argparse.RawDescriptionHelpFormatter


def build_parser(*, with_options: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "nir-replay",
        description="Replay the history of Mesa's NIR, check its layouts and compare its versions.",
        epilog=_EXAMPLES,
        formatter_class=_FORMATTER,
    )
    parser.add_argument("--version", action="store_true", help="print the version, and where the record ends")
    parser.add_argument("--completion", choices=("bash", "zsh", "tcsh"), help="print a shell completion script")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary)
        if with_options:
            _load(name, subparser)
    return parser


def _load(name: str, parser: argparse.ArgumentParser) -> Callable[[argparse.Namespace], int]:
    """A command's module has `EXAMPLES`, `configure` and `run`."""
    module = importlib.import_module(f".{name}", __package__)
    parser.description = COMMANDS[name][0].upper() + COMMANDS[name][1:] + "."
    parser.epilog = "examples:\n" + module.EXAMPLES
    module.configure(parser)
    return module.run


def _dispatch(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        # Only this command is loaded, and its options may stand between its other arguments.
        parser = argparse.ArgumentParser(f"nir-replay {arguments[0]}", formatter_class=_FORMATTER)
        run = _load(arguments[0], parser)
        return run(parser.parse_intermixed_args(arguments[1:]))
    parser = build_parser(with_options=False)
    options = parser.parse_args(arguments)
    if options.completion:
        import shtab

        print(shtab.complete(build_parser(with_options=True), options.completion))
    elif options.version:
        print(_version())
    else:
        parser.print_help(sys.stderr)
        return Status.ERROR
    return Status.HOLDS


def _version() -> str:
    from importlib.metadata import version

    from ..api import Project

    return f"nir-replay {version('nir-replay')}; the recorded history ends at {Project().version('latest').title}"


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:
        # A run is short and makes few cycles; looking for them would take a third of its time.
        gc.set_threshold(1_000_000, 50, 100)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.PIPE_CLOSED
    except Exception as error:
        if os.environ.get("NIR_REPLAY_DEBUG"):
            raise
        is_expected = isinstance(error, NirReplayError | OSError)
        message = str(error) if is_expected else f"a fault in nir-replay: {error!r}\n  NIR_REPLAY_DEBUG=1 shows where"
        print("error:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
        return Status.ERROR
    return int(status)
