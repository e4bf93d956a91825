"""Runs work that involves clang in other processes, so that a crash or a hang is an error of ours."""

import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from ..model.errors import NirReplayError

MAX_PARSE_SECONDS = 60
MAX_MEMORY = 4 << 30

_P = ParamSpec("_P")
_T = TypeVar("_T")
_worker = threading.Event()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def isolated(function: Callable[_P, _T], *arguments: _P.args, **options: _P.kwargs) -> _T:
    """Call a module-level function in a process of its own."""
    if _worker.is_set():
        return function(*arguments, **options)
    with _pool(1) as pool:
        return pool.submit(function, *arguments, **options).result()


def in_parallel(function: Callable[..., _T], jobs: Sequence[tuple[Any, ...]], workers: int = 0) -> Iterator[_T]:
    """The results of one call for each job, as they finish."""
    if jobs:
        with _pool(min(workers or cores(), len(jobs))) as pool:
            for future in as_completed([pool.submit(function, *job) for job in jobs]):
                yield future.result()


@contextmanager
def deadline() -> Generator[None]:
    """In a worker, end the process if the block hangs; nothing else can stop native code."""
    if not _worker.is_set():
        yield
        return
    with open(os.devnull, "w") as nowhere:
        faulthandler.dump_traceback_later(MAX_PARSE_SECONDS, exit=True, file=nowhere)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()


@contextmanager
def _pool(workers: int) -> Generator[ProcessPoolExecutor]:
    # The sandbox's threads do not survive a fork, so a child of a process that has used it would wait for ever.
    may_fork = sys.platform == "linux" and "pydantic_monty" not in sys.modules
    context = multiprocessing.get_context("fork" if may_fork else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, context, initializer=_become_worker)
    try:
        yield pool
    except BrokenProcessPool:
        raise NirReplayError(
            f"clang crashed, ran out of memory or took over {MAX_PARSE_SECONDS} s for one file; nothing was decided"
        ) from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _become_worker() -> None:
    _worker.set()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.disable()
    # clang reports its own crashes at length; the parent says what matters.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, hard))
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
