import errno
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from omicslib import Network, cache
from omicslib.base import fingerprint as _fingerprint


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("OMICSLIB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def doubled(folder):
    """A cached stand-in for a library function, which counts its calls."""

    def double(value, factor=2):
        double.calls += 1
        return (value.read_text() if hasattr(value, "read_text") else value) * factor

    double.calls, double.__module__, double.__qualname__ = 0, "omicslib.network", "double"
    return cache.cached(double)


def test_a_result_is_computed_once_however_the_call_is_spelled(doubled):
    assert [doubled(4), doubled(4, 2), doubled(value=4, factor=2), doubled(4, 3)] == [8, 8, 8, 12]
    assert doubled.__wrapped__.calls == 2


def test_callers_at_the_same_moment_share_one_computation(doubled):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(doubled, [5] * 8)) == [10] * 8
    assert doubled.__wrapped__.calls == 1


def test_a_file_is_keyed_by_its_content(doubled, tmp_path):
    file = tmp_path / "input"
    for text in ("a", "b"):
        file.write_text(text)
        assert doubled(file) == text + text


@pytest.mark.parametrize(
    "damage", [lambda stored: stored[:-3], lambda stored: b"", lambda s: s.replace(b"abab", b"abXb")]
)
def test_a_damaged_entry_is_computed_again(doubled, folder, damage):
    doubled("ab")
    (entry,) = folder.glob("*.pickle")
    entry.write_bytes(damage(entry.read_bytes()))
    assert doubled("ab") == "abab"


def test_inputs_that_differ_anywhere_have_different_keys():
    table = pd.DataFrame([[1.0, 2.0], [3.0, 4.0]], index=["A", "B"], columns=["s", "t"])
    edges = [("A", "B"), ("B", "A")]
    values = [
        table,
        table.T,
        table + 1e-12,
        table.rename({"A": "C"}),
        table.rename(columns={"s": "u"}),
        table.astype(int),
    ]
    values += [Network.from_edges(edges), Network.from_edges(edges, True), 1, 1.0, True, "1", [[1], 2], [[1, 2]]]
    assert len({cache.fingerprint(value) for value in values}) == len(values)


def test_keys_are_the_same_in_another_process():
    code = "from omicslib.cache import fingerprint; print(fingerprint({'x': set('ABCDEFGH')}))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True)
    assert printed.strip() == cache.fingerprint({"x": set("ABCDEFGH")})


def test_the_key_follows_the_code_that_a_module_imports_and_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(_fingerprint, "_PACKAGE", tmp_path)
    sources = {"method": "from omicslib.kernel import step", "kernel": "step = 1", "unrelated": ""}

    def key(**changes):
        for name, source in (sources | changes).items():
            (tmp_path / f"{name}.py").write_text(source)
        return _fingerprint._library_key.__wrapped__("omicslib.method", whole=False)

    assert key() == key(unrelated="x = 1") != key(kernel="step = 2")


def test_a_loader_that_fetches_for_itself_is_keyed_by_the_manifest(tmp_path, monkeypatch):
    monkeypatch.setattr(_fingerprint, "bundled", tmp_path.joinpath)
    (tmp_path / "data").mkdir()
    keys = set()
    for pin in ("a", "b"):
        (tmp_path / "data/manifest.tsv").write_text(pin)
        keys.add(_fingerprint._library_key.__wrapped__("omicslib.datasets.sources.tcga", whole=False))
    assert len(keys) == 2


def test_a_students_function_is_keyed_by_its_code_and_by_what_it_names(folder):
    def run(body="helper(x) + offset", helper="np.sum(x)", offset=1):
        notebook = {"__name__": "__main__", "offset": offset}
        exec(f"import numpy as np\ndef helper(x): return {helper}\ndef mine(x): return {body}", notebook)
        return cache.cached(notebook["mine"])([1, 2])

    assert [run(), run(), run(offset=2), run(helper="np.max(x)"), run(body="helper(x) * 10")] == [4, 4, 5, 3, 30]
    assert len(list(folder.glob("*.pickle"))) == 4


def test_a_cache_that_cannot_be_written_changes_no_result(doubled, folder, monkeypatch):
    folder.write_text("a file, where the folder should be")
    assert doubled(4) == 8
    folder.unlink()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert (doubled(4), list(folder.glob("*.pickle"))) == (8, [])


def test_kernels_load_from_a_read_only_install_with_no_home(tmp_path):
    """A file stands where each `__pycache__` would be, since permissions do not bind root."""
    package = shutil.copytree(
        Path(cache.__file__).parent, tmp_path / "omicslib", ignore=shutil.ignore_patterns("__pycache__")
    )
    for inner in [package, *filter(Path.is_dir, list(package.rglob("*")))]:
        (inner / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "OMICSLIB_CACHE"], str(package / "__pycache__"))
    environment = os.environ | nowhere | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    subprocess.run(
        [sys.executable, "-c", "import omicslib.graphlets._kernels"], cwd=tmp_path, env=environment, check=True
    )
