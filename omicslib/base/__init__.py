"""What every layer stands on: folders, threads, checksums, records, and the portals' names for their columns."""

import pkgutil
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def submodules(package: str, **names: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`, which import on first use so that the command line starts quickly."""
    module = sys.modules[package]
    modules = [found.name for found in pkgutil.iter_modules(module.__path__) if not found.name.startswith("_")]

    def get(name: str) -> Any:
        if name in names:
            return getattr(import_module(f"{package}.{names[name]}"), name)
        if name in modules:
            return import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get, lambda: sorted({*modules, *names, *getattr(module, "__all__", ())})
