"""What result folders have in common: their format, their records, and the care not to lose a user's edits."""

import hashlib
import json
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from omicslib.errors import InputError

FORMAT = 3
FIGURE_FORMATS = ("png", "svg", "pdf")


def read(path: Path, *keys: str) -> dict[str, Any] | None:
    """One of our JSON records, known by its format number and these keys; None if the file is anything else."""
    try:
        content = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        return None
    if content["format"] > FORMAT:
        raise InputError(f"{path} has format {content['format']}, from a newer omicslib: upgrade, or use another --out")
    return content if all(key in content for key in keys) else None


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def edited(folder: Path, checksums: Mapping[str, str]) -> list[Path]:
    """Those of a run's files that are no longer as it wrote them."""
    return [path for name, sha in checksums.items() if (path := folder / name).is_file() and checksum(path) != sha]


def spare_name(path: Path, is_taken: Callable[[Path], bool] = Path.exists) -> Path:
    """A name for a user's file that is in a run's way: `genes.edited.tsv` for `genes.tsv`, or `genes.edited-2.tsv`."""
    names = (path.with_stem(f"{path.stem}.edited" + (f"-{i}" if i > 1 else "")) for i in count(1))
    return next(name for name in names if not is_taken(name))


def set_aside(path: Path) -> None:
    """Give a user's file another name, if there is one at this path."""
    if path.exists():
        path.rename(spare_name(path))


def figure_formats(text: str) -> list[str]:
    """The formats in a text such as "png,svg"."""
    formats = [name.strip(" .").lower() for name in text.split(",") if name.strip()]
    if unknown := [name for name in formats if name not in FIGURE_FORMATS]:
        raise InputError(f"figures can be {', '.join(FIGURE_FORMATS)}, not {unknown[0]}")
    return formats
