"""The Methods paragraph of a run."""

import platform
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Any

from omicslib.base.folders import bundled

_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "pandas": "pandas", "numba": "Numba"}


def references() -> dict[str, str]:
    """The bibliography, docs/references.md, by label, such as "Venet et al. 2011"."""
    text = bundled("docs/references.md").read_text(encoding="utf-8")
    entries = re.findall(r"^- <a id=\"[\w-]+\"></a>\*\*(.+?)\.\*\* (.+?)$(?!\n  )", text, flags=re.M | re.S)
    return {label: " ".join(entry.replace("*", "").split()) for label, entry in entries}


def compose(
    source: str, analysis: Sequence[str], notes: Sequence[tuple[str, str]], parameters: Mapping[str, Any]
) -> dict[str, Any]:
    """The paragraph's `text`, the `details` that go in a table below it, and the `references` that the two cite."""
    software = ", ".join(f"{label} {version(name)}" for name, label in _LIBRARIES.items())
    closing = f"It was run with omicslib {version('omicslib')} on Python {platform.python_version()} ({software})."
    text = " ".join([f"The analysis used {source}.", *analysis, closing])
    # The hints about settings, which stand in brackets, are for the notebook's user and not for a paper's reader.
    details = [[what, re.sub(r" \([^()]*`[^()]*\)", "", note)] for what, note in notes]
    if parameters:
        details.append(["Parameters", ", ".join(f"{name} = {value}" for name, value in parameters.items()) + "."])
    bare = re.sub(r"[()]", "", " ".join([text, *(note for _, note in details)]))  # "Venet et al. (2011)" cites it too
    cited = [f"{label}. {entry}" for label, entry in references().items() if label in bare]
    return {"text": text, "details": details, "references": cited}


def as_text(methods: Mapping[str, Any]) -> str:
    width = max((len(what) for what, _ in methods["details"]), default=0)
    table = "\n".join(f"{what:{width}}  {text}" for what, text in methods["details"])
    return "\n\n".join(filter(None, [methods["text"], table, *methods["references"]])) + "\n"
