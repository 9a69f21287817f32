"""Puts the notebooks and the data that they need into the wheel, where `omicslib.base.folders.bundled` finds them."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = (
    "notebooks/[0-9][0-9]_*.ipynb",
    "grids/*.yaml",
    "docs/**/*.md",
    "data/README.md",
    "data/manifest.tsv",
    "data/claims/*.toml",
    "data/example/**/*",
    "data/models/*",
    "data/results/*/claims.tsv",
)


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # keeps using the repository's own files
            return
        root = Path(self.root)
        for path in sorted(path for pattern in BUNDLED for path in root.glob(pattern) if path.is_file()):
            build_data["force_include"][str(path)] = f"omicslib/_bundled/{path.relative_to(root).as_posix()}"
