"""Checksums of values and of code, from which the cache makes its keys."""

import ast
import dataclasses
import dis
import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from types import CodeType, EllipsisType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.base.folders import bundled

_PACKAGE = Path(__file__).parents[1]
_DEPENDENCIES = ("numpy", "scipy", "pandas", "numba", "scikit-learn", "networkx", "rdata", "pydeseq2", "lifelines")


def fingerprint(value: Any) -> str:
    """A SHA-256 of a value's content that is the same in every process.

    >>> fingerprint({"A", "B"}) == fingerprint({"B", "A"}) != fingerprint(["A", "B"])
    True
    """
    digest = hashlib.sha256()
    for piece in _pieces(value, set()):
        digest.update(len(piece).to_bytes(8, "little"))
        digest.update(piece)
    return digest.hexdigest()


def library_imports(source: bytes) -> list[str]:
    """The dotted names that a module's source takes from the library. The library uses absolute imports only.

    >>> library_imports(b"import os; from omicslib import stats")
    ['omicslib', 'omicslib.stats']
    """
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.split(".")[0] == "omicslib"]


def _pieces(value: Any, seen: set[int]) -> Iterator[bytes]:
    yield type(value).__name__.encode()
    if value is None or isinstance(value, str | bytes | int | float | complex | range | EllipsisType | np.generic):
        yield repr(value).encode()
    elif isinstance(value, Path):
        with value.open("rb") as file:
            yield hashlib.file_digest(file, "sha256").digest()
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield repr(value.tolist()).encode() if value.dtype == object else value.tobytes()
    else:
        is_code = callable(value) or isinstance(value, ModuleType | CodeType)
        parts = _code_parts(value, seen) if is_code else _parts(value)
        yield str(len(parts)).encode()
        for part in parts:
            yield from _pieces(part, seen)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, pd.DataFrame):
        return [value.index, value.columns, [str(dtype) for dtype in value.dtypes.unique()], value.to_numpy()]
    if isinstance(value, pd.Series):
        return [value.name, value.index, value.to_numpy()]
    if isinstance(value, pd.Index):
        return [list(value.names), value.to_numpy()]
    if sparse.issparse(value):
        rows = value.tocsr()
        return [rows.shape, rows.indptr.astype(np.int64), rows.indices.astype(np.int64), rows.data]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    if isinstance(value, list | tuple):
        return list(value)
    if dataclasses.is_dataclass(value):
        return [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    if type(value).__name__ == "AnnData":
        return [value.X, value.obs, value.var]
    raise TypeError(f"a value of type {type(value).__name__} cannot be part of a cache key")


def _code_parts(value: Any, seen: set[int]) -> list[Any]:
    """What a function, class or module depends on. `seen` ends the circle of a function that calls itself."""
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, ModuleType):
        home, name = value.__name__, ""
    else:
        value = inspect.unwrap(value)
        home, name = getattr(value, "__module__", None) or "builtins", getattr(value, "__qualname__", repr(value))
    top = home.split(".")[0]
    if top == "omicslib" and "<" not in name:
        return [home, name, _library_key(home, whole=isinstance(value, ModuleType))]
    if top in sys.stdlib_module_names or "site-packages" in (getattr(sys.modules.get(top), "__file__", None) or ""):
        return [home, name, str(getattr(sys.modules[top], "__version__", ""))]
    if id(value) in seen:
        return [name]
    seen.add(id(value))
    if isinstance(value, FunctionType):
        named = {key: value.__globals__[key] for key in _global_names(value.__code__) if key in value.__globals__}
        closed = [cell.cell_contents for cell in value.__closure__ or ()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, closed, named, _versions()]
    if isinstance(value, ModuleType | type):  # of the user's own, by what is in it now
        hidden = re.compile(r"__(?!init|call)\w+__")
        return [getattr(item, "fget", item) for key, item in vars(value).items() if not hidden.fullmatch(key)]
    raise TypeError(f"a value of type {type(value).__name__} cannot be part of a cache key")


def _global_names(code: CodeType) -> list[str]:
    own = [step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    return own + [name for inner in code.co_consts if isinstance(inner, CodeType) for name in _global_names(inner)]


@functools.cache
def _library_key(module: str, whole: bool) -> str:
    """A checksum of a module, of those that it imports, and of the embedded files that they name."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    if whole:  # some packages import their modules only on first use
        files = _PACKAGE.joinpath(*module.split(".")[1:]).rglob("*.py")
        waiting += [".".join(file.relative_to(_PACKAGE.parent).with_suffix("").parts) for file in files]
    while waiting:
        name = waiting.pop()
        base = _PACKAGE.joinpath(*name.split(".")[1:])
        path = base / "__init__.py" if base.is_dir() else base.with_suffix(".py")
        if name not in sources and path.is_file():
            sources[name] = path.read_bytes()
            waiting += library_imports(sources[name])
    named = {name.decode() for source in sources.values() for name in re.findall(rb'bundled\("([^"]+)"\)', source)}
    embedded = [file for name in sorted(named) for file in (bundled(name), *sorted(bundled(name).rglob("*")))]
    return fingerprint([sorted(sources.items()), [file for file in embedded if file.is_file()], _versions()])


@functools.cache
def _versions() -> list[Any]:
    return [*map(version, _DEPENDENCIES), sys.version_info[:2]]
