"""Imports run one way, down this list; modules on one line do not import each other."""

from pathlib import Path

import pytest

import omicslib
from omicslib.base.fingerprint import library_imports
from omicslib.papers import PAPERS

METHODS = {paper.package for paper in PAPERS}
LAYERS = [
    {"__main__"},
    {"cli"},
    {"runner"},
    {"claims"},
    {"plots", "report"},
    {"datasets"},
    METHODS,
    {"graphlets", "stats"},
    {"io"},
    {"preprocess"},
    {"network", "cache", "genome"},
    {"base"},
    {"errors", "papers", "settings"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
PACKAGE = Path(omicslib.__file__).parent
PARTS = sorted(
    {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} - {"__init__"}
)


def imported_by(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    names = {name.split(".")[1] for file in files for name in library_imports(file.read_bytes()) if "." in name}
    return {name for name in names if name in PARTS} - {part}


@pytest.mark.parametrize("part", PARTS)
def test_a_module_imports_only_those_below_it(part):
    assert {name for name in imported_by(part) if DEPTH[name] <= DEPTH[part]} == set()


@pytest.mark.parametrize("method", sorted(METHODS))
def test_methods_read_no_file_but_what_is_embedded(method):
    assert imported_by(method) & {"io", "cache"} == set()
