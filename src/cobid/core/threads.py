"""The one thread pool. Kernels release the GIL, so threads use every core."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import cache
from typing import TypeVar

from cobid.core.arrays import Array
from cobid.core.errors import CobidError

T = TypeVar("T")
R = TypeVar("R")
_PREFIX = "cobid-pool"


def thread_count() -> int:
    """`COBID_THREADS`, or else the cores that this process may use."""
    if chosen := os.environ.get("COBID_THREADS"):
        if not chosen.isdecimal() or int(chosen) < 1:
            raise CobidError(f"COBID_THREADS must be a whole number of at least 1, not {chosen!r}.")
        return int(chosen)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, _process: int) -> ThreadPoolExecutor:
    # A forked child inherits the pool but not its threads, hence one pool per process.
    return ThreadPoolExecutor(threads, thread_name_prefix=_PREFIX)


def thread_map(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield `work(item)` in order, with few items under way, so that memory is bounded and Ctrl-C is quick."""
    threads, items = thread_count(), list(items)
    if threads == 1 or len(items) == 1 or threading.current_thread().name.startswith(_PREFIX):
        yield from map(work, items)
        return
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(_pool(threads, os.getpid()).submit(copy_context().run, work, item))
            if len(pending) > 4 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def side_by_side(work: Callable[[], R], other: Callable[[], object]) -> R:
    """The result of `work`. Do `other` on a thread of its own meanwhile. Both may use the pool."""
    if thread_count() == 1 or threading.current_thread().name.startswith(_PREFIX):
        result = work()
        other()
        return result
    with ThreadPoolExecutor(1) as helper:
        done = helper.submit(copy_context().run, other)
        result = work()
        done.result()
    return result


def spans(total: int, size: int) -> list[tuple[int, int]]:
    """Cut `range(total)` into (start, stop) pieces of at most `size`. There is always at least one."""
    return [(start, min(start + size, total)) for start in range(0, max(total, 1), size)]


def balanced_spans(costs: Array, least: int) -> list[tuple[int, int]]:
    """Cut rows into at most 256 pieces of about equal cost, and of about `least` cost or more."""
    total = costs.cumsum()
    whole = int(total[-1]) if len(total) else 0
    pieces = min(256, whole // least + 1)
    cuts = sorted({0, *total.searchsorted([whole * piece // pieces for piece in range(1, pieces)]).tolist()})
    return list(zip(cuts, [*cuts[1:], len(costs)], strict=True))
