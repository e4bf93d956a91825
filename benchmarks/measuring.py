"""Measures a command together with every process that it starts. Linux only."""

import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

NIR_REPLAY = str(Path(sys.executable).parent / "nir-replay")
_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    wall: float
    cpu: float
    peak_mib: float
    """Of the largest single process."""
    status: int
    output: bytes


def measure(command: Sequence[str], folder: Path | None = None, environment: Mapping[str, str] | None = None) -> Cost:
    # Helpers that outlive their parent, such as git and the sandbox, come to us and are counted too.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env={**os.environ, **(environment or {})}, stdout=subprocess.PIPE, process_group=0
    )
    assert process.stdout
    with process.stdout:
        output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    wall, usages = time.perf_counter() - start, [usage]
    process.returncode = os.waitstatus_to_exitcode(status)
    while True:
        try:
            usages.append(os.wait4(-process.pid, 0)[2])
        except ChildProcessError:
            break
    cpu = sum(each.ru_utime + each.ru_stime for each in usages)
    return Cost(wall, cpu, max(each.ru_maxrss for each in usages) / 1024, process.returncode, output)
