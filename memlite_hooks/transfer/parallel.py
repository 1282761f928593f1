"""Share a large import among the machine's cores. Each helper is an ordinary writer."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from memlite_hooks.base.batches import batched
from memlite_hooks.base.errors import MemliteError

T = TypeVar("T")
Item = TypeVar("Item")
# A helper takes a second or two to start, and about 200 MB.
BYTES_PER_HELPER = 2_000_000
MOST_HELPERS = 4
SHARES_PER_HELPER = 10


def helpers_for(sizes: Sequence[int]) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(MOST_HELPERS, cores or 1, len(sizes), sum(sizes) // BYTES_PER_HELPER)


def run(
    work: Callable[[list[Item]], T], sizes: Mapping[Item, int], helpers: int
) -> Iterator[tuple[T, int]]:
    """Yield each share's result, with its size in bytes. An item is never split."""
    share_bytes = sum(sizes.values()) // (helpers * SHARES_PER_HELPER)
    shares = list(batched(sizes, share_bytes, sizes.__getitem__))
    # The project in the current folder must not shadow a helper's imports.
    os.environ["PYTHONSAFEPATH"] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    pool = ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), _start_helper)
    try:
        for share, result in zip(shares, pool.map(work, shares), strict=True):
            yield result, sum(sizes[item] for item in share)
    except BrokenProcessPool:
        raise MemliteError(
            "A process of the import was killed, perhaps for lack of memory. "
            "Run the import again: it keeps what it has."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_helper() -> None:
    gc.set_threshold(100_000)  # a batch keeps many small objects, and hardly any is in a cycle
    _end_with_parent()


def _end_with_parent() -> None:
    """Make a helper exit when the import is killed, or it would wait for work for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
