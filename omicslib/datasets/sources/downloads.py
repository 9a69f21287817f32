"""The pinned public files of `data/manifest.tsv`, downloaded once and checked on every use."""

import csv
import gc
import os
import time
import warnings
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

from filelock import FileLock

from omicslib.base.folders import bundled, data_folder
from omicslib.base.parallel import progress
from omicslib.base.results import checksum
from omicslib.cache import cached
from omicslib.errors import InputError

__all__ = ["SETS", "fetch", "fetch_sets", "read_r"]

HOST = "https://raw.githubusercontent.com"
_LONGEST_WAIT = 60  # seconds; for a longer one the user is told when to come back
_RATE_LIMIT_LASTS = 1800  # seconds, at GitHub, whose answer does not always say so

_MANIFEST = bundled("data/manifest.tsv").read_text(encoding="utf-8").splitlines()
FILES = {row["path"]: row for row in csv.DictReader(_MANIFEST, delimiter="\t")}
SETS = tuple(dict.fromkeys(path.split("/")[0] for path in FILES))
_ON_REQUEST = ("tcga-mc3", "mutsig", "hard-cohorts")  # for tests and benchmarks; no notebook uses them
# The parameter whose file takes the place of a set. For the other sets it is the choice of data as a whole.
_STANDS_IN = {"signalling": "network", "mirtarbase": "mirna_targets", "icell": "layers"}
_STANDS_IN |= dict.fromkeys(["go-2016", "kegg-2016", "msigdb-7.0", "reactome-2016"], "gene_sets")
_STANDS_IN |= dict.fromkeys(["cancermine", "intogen-2014", "intogen-2020"], "known_genes")


class _Failed(Exception):
    """Why a download failed and, if the server is busy, when to come back."""


def fetch(path: str) -> Path:
    """The local copy of a file in the manifest. One that is absent or has the wrong checksum is downloaded first."""
    if path not in FILES:
        raise InputError(f"{path}: the manifest has no such file")
    entry, local = FILES[path], data_folder() / path
    if _is_whole(local, entry):
        return local
    mirror = os.environ.get("OMICSLIB_MIRROR", "").rstrip("/")  # a proxy of GitHub, or a copy of the data folder
    pinned = "/".join([mirror or HOST, entry["repository"], entry["commit"], entry["source_path"]])
    for address in [pinned, f"{mirror}/{path}"] if mirror else [pinned]:
        try:
            local.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(lock := local.with_name(f".{local.name}.lock")):  # notebooks that run at once share a file
                if not _is_whole(local, entry):
                    _download(address, local.with_name(f".{local.name}.partial"), entry).replace(local)
            lock.unlink(missing_ok=True)
            return local
        except OSError as error:
            raise InputError(f"{local}: cannot be written ({error}); OMICSLIB_DATA names the data folder") from error
        except _Failed as error:
            cause, *when = error.args
            if when:  # the server has the file, so another address on it is no use
                break
    parameter = _STANDS_IN.get(path.split("/")[0])
    raise InputError(
        f"{path}: could not be downloaded from {address} ({cause}). Try again{''.join(when)}: what has arrived is "
        f"kept. Or set OMICSLIB_MIRROR to another address, or save the file as {local} (OMICSLIB_DATA names the folder)"
        ". To run without it, " + (f"give your own `{parameter}`" if parameter else 'set `data` to "example"')
    )


def _is_whole(file: Path, entry: dict[str, str]) -> bool:
    return file.is_file() and checksum(file) == entry["sha256"]


def _download(address: str, partial: Path, entry: dict[str, str]) -> Path:
    """Complete a partial file. Only the tries that bring nothing new are counted."""
    import requests

    def arrived() -> int:
        return partial.stat().st_size if partial.exists() else 0

    size, before = int(entry["bytes"]), arrived()
    most, tries, closed = before, 0, requests.exceptions.ChunkedEncodingError
    while (start := arrived()) < size:
        # A range counts the bytes that are sent, so the rest of a file must not come compressed.
        headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"} if start else {}
        try:
            with requests.get(address, headers=headers, stream=True, timeout=30) as response:
                response.raise_for_status()
                start *= response.status_code == 206  # a server may ignore the range, and send the whole file
                bar = progress(label=address.rpartition("/")[2], total=size, initial=start, unit="B", unit_scale=True)
                with partial.open("ab" if start else "wb") as file, bar:
                    for chunk in takewhile(lambda _: file.tell() <= size, response.iter_content(1 << 14)):
                        bar.update(file.write(chunk))
            if "Content-Length" in response.headers or arrived() >= size:
                break
            raise closed  # the connection closed early, and nothing else says so
        except requests.RequestException as error:
            if arrived() <= most:
                time.sleep(_wait(error, tries, most > before or isinstance(error, closed)))
            most, tries = max(most, arrived()), 0 if arrived() > most else tries + 1
    if _is_whole(partial, entry):
        return partial
    partial.unlink(missing_ok=True)
    if before:  # the part from an earlier call may have been the damaged one
        return _download(address, partial, entry)
    raise _Failed("its checksum is wrong")


def _wait(error: Any, tries: int, cut: bool) -> float:
    """The seconds until the next try after an error of `requests`: 1, 2, 4 and so on, or those the server names."""
    from urllib3.util import Retry

    if (response := error.response) is None:
        if tries >= (3 if cut else 1):
            raise _Failed("the transfer was cut" if cut else f"no connection: {type(error).__name__}", "")
        return 2**tries * cut
    cause, named = f"HTTP {response.status_code} {response.reason}", 0.0
    with suppress(Exception):  # there may be no such header, or it holds neither seconds nor a date
        named = Retry().parse_retry_after(response.headers["Retry-After"])
    if response.status_code not in (429, 500, 502, 503, 504) and not named:
        raise _Failed(cause)
    if tries < 6 and named <= _LONGEST_WAIT:
        return named or 2**tries
    wait = named or _RATE_LIMIT_LASTS * (response.status_code == 429)
    clock = time.strftime("%H:%M", time.localtime(time.time() + wait))
    raise _Failed(cause, f" in {max(1, round(wait / 60))} minutes, at {clock}" if wait else "")


def fetch_sets(names: Iterable[str] = ()) -> list[Path]:
    """Every file of the named sets, which are listed in `SETS`; of all that the notebooks use if none is named."""
    wanted = [one_of(name, SETS, "data set named") for name in names] or set(SETS) - set(_ON_REQUEST)
    return [fetch(path) for path in progress([path for path in FILES if path.split("/")[0] in wanted], "files")]


def one_of(name: object, known: Iterable[Any], what: str) -> Any:
    """The one of the `known` names that is meant, whatever the letter case."""
    names = {str(each).lower(): each for each in known}
    if str(name).lower() not in names:
        raise InputError(f"there is no {what} {name} here; there are {', '.join(map(str, names.values()))}")
    return names[str(name).lower()]


def read_r(path: str) -> Any:
    """An R file of the manifest as `rdata` converts it: a dict of objects for `.rda` and `.RData`, else the object."""
    return cached(_parse_r)(fetch(path))


def _parse_r(file: Path) -> Any:
    import rdata

    # R classes that rdata does not know, such as data.table, arrive as their base types, which is what we want.
    with warnings.catch_warnings(action="ignore", category=UserWarning), ExitStack() as afterwards:
        # rdata makes an object of every cell, and searching millions of them for garbage takes a fifth of its time.
        afterwards.callback(gc.enable)
        gc.disable()
        return rdata.conversion.convert(rdata.parser.parse_file(file, extension=""))
