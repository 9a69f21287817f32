"""The checks and metrics of the notebooks that follow no paper: 00 and 90."""

from collections.abc import Mapping

import pandas as pd

from omicslib.network import Network
from omicslib.report import Report, tally

__all__ = ["scorecard", "start_here"]


def start_here(report: Report, *, triangle: Network, strong: Mapping[str, int], survival_p: float | None) -> None:
    """Notebook 00: the toy's network, and the strongly correlated pairs before and after shuffling."""
    report.check("The toy's network is a triangle", triangle.n_edges, equals=3)
    report.check("Shuffling leaves no strongly correlated pair", strong["shuffled"], equals=0)
    report.metrics(strong_pairs=strong["as measured"], strong_pairs_shuffled=strong["shuffled"], survival_p=survival_p)
    report.explain_metrics(
        strong_pairs="Pairs of genes whose correlation is 0.5 or more, in either direction",
        strong_pairs_shuffled="The same after shuffling each gene's values among the tumours",
        survival_p="Log-rank p for the tumours above and below the median of the most connected gene",
    )


def scorecard(report: Report, *, toy: pd.DataFrame, scored: pd.DataFrame) -> None:
    """Notebook 90: the toy's verdicts, and the number of claims with each verdict."""
    report.check("Results that pass in the toy", (toy["verdict"] == "reproduced").sum(), equals=2)
    for verdict, count in tally(scored).sum().items():
        name = str(verdict).replace(" ", "_")
        report.metrics("", **{name: count})
        report.explain_metrics(**{name: f"Claims whose verdict is “{verdict}”"})
