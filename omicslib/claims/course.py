"""The closing calls of the notebooks that go with no one paper (00, 01, 50 and 90), and 01's `cohort.yaml`."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import pandas as pd
import yaml

from omicslib import preprocess
from omicslib.datasets import Cohort, Inputs
from omicslib.errors import a_few, counted
from omicslib.papers import PAPERS
from omicslib.report import Report, tally
from omicslib.settings import COLUMN_SETTINGS, SETTINGS
from omicslib.stats import LogRank, Shortlists


def start_here(
    report: Report, *, tumours: Cohort, variable: pd.DataFrame, strong: dict[str, int], hub: str, test: LogRank | None
) -> None:
    """Notebook 00: how many genes move together, and whether the best-connected one goes with survival."""
    report.table("strong_pairs", pd.Series(strong, name="pairs"), 0, "Pairs of genes with |r| of 0.5 or more")
    report.finding(
        f"Among the {len(variable):,} most variable genes of {tumours.name}, {strong['as measured']:,} pairs correlate "
        f"at 0.5 or more in either direction. After shuffling, {strong['shuffled']:,} do."
    )
    report.methods(
        f"The {len(variable):,} most variable genes of {variable.shape[1]:,} tumours were compared by Pearson's "
        "correlation, with each gene's values permuted as the control."
    )
    if test:
        report.finding(
            f"{hub} is the best-connected gene. Patients above its median have {test.hazard_ratio:.2f} times the "
            f"hazard of the others ({tumours.endpoint}; log-rank p = {test.p:.2g})."
        )
        report.methods(f"Patients above and below the median of {hub} were compared by the log-rank test.")
    report.check("Pairs that correlate at 0.5 after shuffling", strong["shuffled"], equals=0)
    report.metrics(strong_pairs=strong["as measured"], strong_pairs_shuffled=strong["shuffled"])
    report.metrics(survival_p=test and test.p)
    report.explain_metrics(
        strong_pairs="Pairs of genes whose correlation is 0.5 or more, in either direction",
        strong_pairs_shuffled="The same after shuffling each gene's values among the tumours",
        survival_p="Log-rank p for the tumours above and below the median of the most connected gene",
    )


def compare_methods(
    report: Report,
    *,
    name: str,
    lists: Shortlists,
    methods: Collection[str],
    drivers: pd.DataFrame | None,
    needed: pd.DataFrame | None,
    survival: pd.DataFrame | None,
    top: int,
    splits: int,
    draws: int,
) -> None:
    """Notebook 50: each method's list beside the others and the baselines."""
    example = report.inputs.source == "example"
    report.table("overlap", lists.overlap(), 0, "The genes that two lists share, and the number expected by chance")
    listed = Counter(gene for method in methods for gene in lists.genes[method])
    leaders = "; ".join(f"{gene} for {method}" for method in methods for gene in lists.genes[method][:1])
    cohort = "the example (real breast tumours, and simulated data for iCell and NetICS)" if example else name
    report.finding(f"In {cohort}, the first gene is {leaders}.")
    shared = sorted(gene for gene, count in listed.items() if count > 1)
    in_several = f"{len(shared)} are in more than one" + (f" ({a_few(shared, 5)})" if shared else "")
    report.finding(f"Of the {len(listed)} genes in their lists of up to {top}, {in_several}.")
    report.methods(f"The first {top} genes of each ranking ({'; '.join(methods)}) were compared with simple baselines.")
    if drivers is not None and len(drivers):
        made_up = example and "known_genes" not in report.inputs.files
        kind = "planted in the simulated data" if made_up else "known"
        report.table("drivers", drivers, 0, "Known drivers in each list", simulated=made_up)
        counts = "; ".join(f"{ranking} ({hits})" for ranking, hits in drivers["hits"].nlargest(3).items())
        report.finding(f"These lists hold the most drivers that are {kind}: {counts}.")
        among = "among each method's own candidates, and among degree-matched ones"
        report.methods(f"Drivers were counted by the hypergeometric test {among}.")
    if needed is not None:
        report.table("dependency", needed, 0, "Dependencies in each list")
        report.methods("Dependencies were those of Project Score (Behan et al. 2019), and were tested in the same way.")
    if survival is not None:
        report.table("survival", survival, 0, "Each list's mean log-rank z in held-out patients")
        better = survival.index[survival["p"] <= 0.05]
        level = "at an uncorrected p ≤ 0.05" + (f": {'; '.join(better)}" if len(better) else "")
        report.finding(f"{len(better)} of {len(survival)} lists predict the outcome better than random genes, {level}.")
        report.methods(
            f"Each list's log-rank z in held-out patients was averaged over {splits} splits, and compared with that of "
            f"{draws} random lists (Venet et al. 2011)."
        )
    report.metrics(distinct_genes=len(listed))
    report.explain_metrics(distinct_genes="Different genes in all the methods' lists together")
    measures = {"drivers": (drivers, "hits"), "dependencies": (needed, "hits"), "survival_z": (survival, "z")}
    for measure, (table, column) in measures.items():
        if table is not None:
            report.metrics(measure, **table[column].to_dict())
            meaning = "drivers or dependencies in it, or its mean log-rank z in held-out patients"
            report.explain_metrics(**{ranking: f"The list '{ranking}': the {meaning}" for ranking in table.index})
    if report.checking and drivers is not None:
        report.check("NetICS finds planted drivers beyond degree: p", drivers["p_matched"]["NetICS"], below=0.05)
        lead = drivers["hits"]["NetICS"] - drivers["hits"]["degree, NetICS's network"]
        report.check("Planted drivers in NetICS's list, less those among the best-connected genes", lead, above=0)


def scorecard(
    report: Report, *, toy: pd.DataFrame, scored: pd.DataFrame, main: pd.DataFrame, covered: pd.DataFrame, results: str
) -> None:
    """Notebook 90: the verdicts by paper and by kind."""
    report.table("central", main, 0, "The central claims, judged on the papers' data")
    by_weight = pd.concat({weight: tally(rows) for weight, rows in scored.groupby("weight")}, names=["weight"])
    report.table("tally", by_weight, 0, "The number of claims with each verdict")
    report.table("coverage", covered, 0, "The claims that cite each figure and table")
    kinds = {verdict: scored["verdict"] == verdict for verdict in ("inconclusive", "not testable")}
    for paper in PAPERS:
        kinds[f"differs {paper.name}"] = (scored["verdict"] == "differs") & (scored["method"] == paper.title)
    for kind, rows in kinds.items():
        report.table(kind.replace(" ", "_"), scored[rows].reset_index(drop=True), 0, f"Claims: {kind}")
    origin = f"In {results}" if results else "On the papers' data"
    report.finding(f"{origin}, {(main['verdict'] == 'reproduced').sum()} of {len(main)} central claims are reproduced.")
    for method, counts in tally(main).iterrows():
        report.finding(f"{method}: {', '.join(f'{count} {verdict}' for verdict, count in counts.items() if count)}.")
    report.methods(
        f"No data were analysed afresh: {len(scored)} claims and controls were read from the notebooks' results. Each "
        f"claim of the papers ({'; '.join(paper.citation for paper in PAPERS)}) had been held to a stated criterion, "
        "on public copies of their data or on stand-ins."
    )
    report.check("Results that are reproduced in the toy", (toy["verdict"] == "reproduced").sum(), equals=1)
    for verdict, count in tally(scored).sum().items():
        name = str(verdict).replace(" ", "_")
        report.metrics("", **{name: count})
        report.explain_metrics(**{name: f"Claims whose verdict is “{verdict}”"})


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
