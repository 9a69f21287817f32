"""Spreading blocks of work over the cores, with a progress bar."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

THREAD_LIMITS = ("VECLIB_MAXIMUM_THREADS", *(f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")))
_WORKER = threading.local()


def progress(items: Iterable[Any] | None = None, label: str = "", **options: Any) -> Any:
    """A tqdm bar that appears after two seconds and removes itself. Setting `TQDM_DISABLE` turns it off."""
    from tqdm.auto import tqdm

    return tqdm(items, desc=label, delay=2, leave=False, disable=bool(os.environ.get("TQDM_DISABLE")), **options)


def thread_map(function: Callable[[Item], Result], items: Iterable[Item], label: str = "") -> list[Result]:
    """`[function(item) for item in items]` on as many threads as BLAS may use, with BLAS itself held to one.

    `OMP_NUM_THREADS` and `threadpoolctl` therefore set the number of threads. Each item is computed by one thread,
    so results do not depend on that number, and a call inside another runs in its caller's thread. The function
    gains only while it releases the GIL: in NumPy, in SciPy, or in a numba kernel with `nogil=True`.
    """
    import numpy  # noqa: F401  (loads BLAS, which the controller must find)

    work = list(items)
    blas = ThreadpoolController().select(user_api="blas")
    # threadpoolctl does not see every BLAS, such as Apple's; then the environment alone sets the limit.
    threads = min((library["num_threads"] for library in blas.info()), default=allowed_threads())
    threads = 1 if getattr(_WORKER, "busy", False) else threads

    def work_on(item: Item) -> Result:
        _WORKER.busy = True
        return function(item)

    with blas.limit(limits=1):
        pool = ThreadPoolExecutor(threads)  # which starts no thread until it is given work
        try:
            results = pool.map(work_on, work) if min(threads, len(work)) > 1 else map(function, work)
            return list(progress(results, label, total=len(work)) if label else results)
        finally:
            pool.shutdown(cancel_futures=True)


def cores() -> int:
    """The cores that this process may use, which under a batch system are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def allowed_threads() -> int:
    """The lowest limit on threads that the environment sets, or else the number of cores."""
    limits = [os.environ.get(name, "") for name in THREAD_LIMITS]
    return min((int(text) for text in limits if text.isdecimal() and int(text)), default=cores())
