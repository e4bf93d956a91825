"""Runs one of NIR's Python tables where it can touch no file, network or environment."""

import atexit
import re
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic_monty import Monty

MAX_SECONDS = 10
MAX_MEMORY = 256 << 20

# The sandbox has no `globals()` and no base classes, and the oldest tables are Python 2.
_PRELUDE = "xrange = range; _made_globals = {}\n"
# Each pattern begins with a literal, which is many times quicker to search for.
_GLOBALS = re.compile(r"globals\(\)(?<!\wglobals\(\))")
_OBJECT_BASE = re.compile(r"(\nclass \w+)\(object\)")
_INDEX_CALL = re.compile(r"\nindex\(([^()]*)\)[^\n]*")


class TableError(Exception):
    """A table did not run to its end, or gave something that is no table."""


@cache
def _pool() -> "Monty":
    from pydantic_monty import Monty

    pool = Monty(max_processes=2, request_timeout=2 * MAX_SECONDS).__enter__()
    atexit.register(pool.__exit__)
    return pool


def run_table(source: str, result: str) -> Any:
    """The value of the expression `result` once `source` has run."""
    from pydantic_monty import MontyError

    code = _stand_in_for_globals(_OBJECT_BASE.sub(r"\1", _PRELUDE + source)) + f"\n{result}"
    try:
        with _pool().checkout(limits={"max_feed_duration_secs": MAX_SECONDS, "max_memory": MAX_MEMORY}) as box:
            return box.feed_run(code, print_callback=lambda _stream, _text: None)
    except MontyError as error:
        raise TableError(str(error).strip().splitlines()[-1][:200]) from None


def _stand_in_for_globals(source: str) -> str:
    """After each top-level call that names a string, bind the global that the call may have made."""
    source, count = _GLOBALS.subn("_made_globals", source)

    def bind(call: re.Match[str]) -> str:
        names = [name.upper() for name in re.findall(r"""["']([A-Za-z]\w*)["']""", call[1])]
        return call[0] + "".join(f"\nif {name!r} in _made_globals: {name} = _made_globals[{name!r}]" for name in names)

    return _INDEX_CALL.sub(bind, source) if count else source
