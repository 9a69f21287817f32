"""Where the library keeps downloads and cached results, and finds the files that it ships with."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]


def data_folder() -> Path:
    """The downloaded public data: `OMICSLIB_DATA`, or else a folder in the user's cache."""
    return _folder("OMICSLIB_DATA", "data")


def cache_folder() -> Path:
    """Results of slow steps: `OMICSLIB_CACHE`, or else a folder in the user's cache."""
    return _folder("OMICSLIB_CACHE", "cache")


def bundled(path: str) -> Path:
    """A file or folder of the repository, such as `data/example`. A wheel carries these under `_bundled/`."""
    inside = _PACKAGE / "_bundled"
    return (inside if inside.is_dir() else _PACKAGE.parent) / path


def place_kernels() -> None:
    """Give numba, which needs a folder to write to, the cache's or a private one where the package is read-only."""
    if os.environ.get("NUMBA_CACHE_DIR") or _writable(_PACKAGE / "__pycache__"):
        return
    folder = cache_folder() / "numba"
    if not _writable(folder):
        folder = Path(tempfile.mkdtemp(prefix="omicslib-numba-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    if "numba" in sys.modules:  # it has read the environment already
        sys.modules["numba"].core.config.reload_config()


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or user_cache_path("omicslib", appauthor=False) / default).expanduser()
