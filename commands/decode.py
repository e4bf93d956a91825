"""`nir-replay decode`"""

import argparse
import re
from collections.abc import Sequence

from ..api.decode import Content, convert, decode
from ..model import NirReplayError
from ..replay.decoding import DEFAULT_RECORD, parse_word
from ..reports.data import dumps
from ..reports.decode import conversion_data, conversion_lines, decoded_data, decoded_lines
from .options import add_common, open_project
from .status import Status

EXAMPLES = """  nir-replay decode 24.0 0x010000a0
  nir-replay decode 24.0 location=VARYING_SLOT_VAR0 num_slots=1
  nir-replay decode 20.3 0x010000a0 --to latest
  nir-replay decode latest 0x00300021 --as io_xfb"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("version", metavar="VERSION")
    parser.add_argument("items", nargs="+", metavar="WORD", help="32-bit words in hex or decimal, or FIELD=VALUE")
    parser.add_argument(
        "--as", dest="record", default=DEFAULT_RECORD, metavar="NAME", help="a record or an index; default: %(default)s"
    )
    parser.add_argument("--to", metavar="VERSION", help="pack the same fields for another version")
    add_common(parser)


def run(options: argparse.Namespace) -> int:
    project, content = open_project(options), _content(options.items)
    is_json = options.format == "json"
    if options.to is None:
        decoded = decode(project, options.version, content, options.record)
        print(dumps(decoded_data(decoded)) if is_json else "\n".join(decoded_lines(decoded)))
        return Status.UNDECIDED if decoded.doubt else Status.HOLDS
    conversion = convert(project, options.version, options.to, content, options.record)
    print(dumps(conversion_data(conversion)) if is_json else "\n".join(conversion_lines(conversion)))
    if conversion.source.doubt or conversion.result.doubt:
        return Status.UNDECIDED
    return Status.BROKEN if conversion.lost else Status.HOLDS


def _content(arguments: Sequence[str]) -> Content:
    """As typed, or as pasted from C or a debugger: `{ .location = 32, .num_slots = 1 }`."""
    text = re.sub(r" ?([=|]) ?", r"\1", " ".join(" ".join(arguments).split()))
    items = re.findall(r"[^\s,{}]+", text)
    if not any("=" in item for item in items):
        return [parse_word(item) for item in items]
    fields: dict[str, str] = {}
    for item in items:
        name, equals, value = item.removeprefix(".").partition("=")
        if not equals:
            raise NirReplayError(f"{item} stands among fields; give either words or field=value")
        if fields.setdefault(name, value) != value:
            raise NirReplayError(f"{name} is given twice, as {fields[name]} and as {value}")
    return fields
