"""A disk cache for slow steps, keyed by their arguments and their code. Deleting it never changes a result."""

import functools
import hashlib
import inspect
import os
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

from filelock import FileLock

from omicslib.base.fingerprint import fingerprint
from omicslib.base.folders import cache_folder

__all__ = ["cached"]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Wrap a function so that its results are kept on disk: `cached(fusion.fuse)(layers, k=50)`.

    The key covers the arguments (a `Path` by its content) and the versions of the numerical dependencies. For a
    function of the library it also covers every module that the function's module imports, directly or not, and the
    embedded files that they read, the manifest of public data among them. For a function of your own it covers the
    code, and the variables and other functions that the code names. Give a file as a `Path`: a file that is only named
    by a string can change unnoticed.

    Processes that want the same result wait for the first to compute it. A damaged entry is computed again. If the
    cache is full or read-only, the result is computed and not kept.

    Parameters
    ----------
    function
        A function whose result depends on nothing but its arguments, and can be pickled.

    Returns
    -------
    A function that takes the same arguments.
    """

    @functools.wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        bound = inspect.signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        name = "".join(filter(str.isidentifier, getattr(function, "__name__", "function")))
        entry = cache_folder() / f"{name}-{fingerprint((function, bound.arguments))[:32]}.pickle"
        with ExitStack() as stack:
            with suppress(OSError):
                entry.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(entry.with_suffix(".lock")))
            if (payload := _read(entry)) is None:
                payload = pickle.dumps(function(*args, **kwargs), protocol=5)
                _write(entry, payload)
        # The first call gets what a later one will, down to the memory layout, which can steer floating-point sums.
        return pickle.loads(payload)

    return lookup


def _read(entry: Path) -> bytes | None:
    with suppress(OSError):
        stored = entry.read_bytes()
        if hashlib.sha256(payload := stored[32:]).digest() == stored[:32]:
            return payload
    return None


def _write(entry: Path, payload: bytes) -> None:
    partial = entry.with_suffix(f".{os.getpid()}.partial")
    try:
        partial.write_bytes(hashlib.sha256(payload).digest() + payload)
        partial.replace(entry)
    except OSError:
        with suppress(OSError):
            partial.unlink()
