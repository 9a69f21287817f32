"""The findings of notebook 01, and `cohort.yaml`: the reading of a user's files, for them to correct and reuse."""

from typing import Any

import pandas as pd
import yaml

from omicslib import preprocess
from omicslib.datasets import Cohort, Inputs
from omicslib.errors import a_few, counted
from omicslib.report import Report
from omicslib.settings import COLUMN_SETTINGS, SETTINGS

_HEADING = """\
# How these files were read. Correct any line that is wrong, and give this file to any notebook:
#     omicslib run 40 -f cohort.yaml
# A value is obeyed, and an empty one is guessed. A setting behind # follows from the others; remove the # to change it.
"""


def check_your_cohort(
    report: Report, *, tumours: Cohort, toy: pd.DataFrame, links: pd.DataFrame, shares: pd.Series, table: pd.DataFrame
) -> None:
    """Notebook 01: what shapes the cohort, and what depth does to the toy."""
    report.path("cohort.yaml").write_text(parameter_file(report.inputs, tumours), encoding="utf-8")
    report.table("annotations", links, 0, "The share of each component that each annotation explains")
    name, (genes, count), concerns = tumours.name, tumours.expression.shape, preprocess.concerns(tumours)
    for text in concerns:
        report.caution(f"{name}: {text}")
    found = "The cautions should be read first" if report.inputs.log.cautions else "No check raised a concern"
    report.finding(f"{name} has {count:,} tumours and {genes:,} genes to analyse. {found}.")
    if len(annotated := links["explained"].drop(preprocess.ORDER, level=0, errors="ignore")):
        column, component = annotated.idxmax()
        share = f"{annotated.max():.0%} of {component}, which holds {shares[component]:.0%} of the variance"
        report.finding(f"Of its annotations, {column} follows expression most closely: it explains {share}.")
    outliers, repeats = table.index[table["outlier"]], table["repeats"].count()
    if len(outliers) or repeats:
        report.finding(f"Far from all other samples: {a_few(outliers)}. {counted(repeats, 'near-duplicate')} remain.")
    if report.inputs.files:
        report.finding("cohort.yaml has every guess that was made: correct it, and give it to any notebook with -f.")
    report.methods(
        f"To look for batch effects (Leek et al. 2010), the first {len(shares)} principal components of the "
        f"{min(genes, 2000):,} most variable genes in {count:,} tumours were regressed on each sample annotation and "
        "on the order of the samples. Outliers were sought by each sample's distance from the median profile."
    )
    report.metrics(outliers=len(outliers), concerns=len(concerns))
    report.explain_metrics(outliers="Samples far from all the others", concerns="Checks that raised a concern")
    if report.checking:
        report.check("Toy pairs that correlate at 0.9 as counted (%)", 100 * (toy.iloc[:, 0] >= 0.9).mean(), above=50)
        report.check("Toy pairs that do so after size factors", (toy.iloc[:, 1] >= 0.9).sum(), equals=0)
        report.check("Share of a component that PAM50 subtype explains", annotated["pam50"].max(), above=0.5)


def parameter_file(inputs: Inputs, cohort: Cohort) -> str:
    """A papermill parameter file with which the same files give the same cohort, with every guess written out."""
    paths = {name: inputs.path(name) for name in ("expression", "normals", "clinical", "samples", "probes")}
    settings: dict[str, Any] = dict.fromkeys((*COLUMN_SETTINGS[:2], "normal_code", *COLUMN_SETTINGS[2:]), "")
    if paths["expression"]:
        role = preprocess.reading(cohort.samples)["role"]
        role = role[~role.index.astype(str).str.contains(r"\(column \d+\)$")]  # a repeated name is no one column's
        settings |= {f"{kind}_columns": list(role.index[role == kind]) for kind in ("technical", "biological")}
    for parameter, path in reversed(paths.items()):
        guesses = {"ignore_columns": "", "keep_columns": "", "duplicates": ""} if parameter == "expression" else {}
        for name, value in (guesses | inputs.files.guesses.get(path, {})).items() if path else ():
            hidden, plain = "#" * name.startswith("#"), name.lstrip("#")
            # A setting for one file must not reach a second cohort that is given beside this one.
            if plain not in inputs.files.settings and f"{parameter}.{plain}" not in inputs.files.settings:
                settings[plain if plain in COLUMN_SETTINGS else f"{hidden}{parameter}.{plain}"] = value
    scales = {settings.pop(f"{name}.scale", None) for name in ("expression", "normals")} - {None}
    scale = scales.pop() if len(scales) == 1 and inputs.scale == "auto" else inputs.scale
    lines = [_line(name, str(path.absolute()) if path else "") for name, path in paths.items()]
    lines += [_line("scale", scale, "What the matrix holds: auto, log, counts, linear or normalised")]
    lines += [_line("batch", inputs.batch, "An annotation to correct expression for"), "settings:"]
    for name, value in (settings | inputs.files.settings).items():
        lines.append("  " + _line(name.replace("#", "# "), value, SETTINGS.get(name.rpartition(".")[2], "")))
    return _HEADING + "\n".join(lines) + "\n"


def _line(name: str, value: Any, comment: str = "") -> str:
    """One line of YAML. The value is quoted wherever it would otherwise be read as anything but itself."""
    if isinstance(value, list) and len(value) == 1 and "," not in value[0] and not name.endswith("columns"):
        value = value[0]
    style = '"' if not str(value).isprintable() or "\\" in repr(value) else None
    text = yaml.safe_dump([value], default_style=style, default_flow_style=True, allow_unicode=True, width=10**9)
    return f"{name}: {text.strip()[1:-1]}" + f"  # {comment}" * bool(comment)
