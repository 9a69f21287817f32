"""The paper's statements on amplicons (notebook 42)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from omicslib import attractors, datasets, preprocess
from omicslib.attractors import Amplicons, Attractor
from omicslib.attractors.localised import FOLLOWS
from omicslib.cache import cached
from omicslib.report import Report

__all__ = ["amplicons"]

BREAST = ("BRCA-GDC", "METABRIC-amplicons")


def amplicons(
    report: Report,
    *,
    toy: Amplicons,
    toy_kinds: pd.DataFrame,
    matrices: Mapping[str, pd.DataFrame],
    places: pd.DataFrame,
    copies: Mapping[str, pd.DataFrame],
    found: Mapping[str, Amplicons],
    listed: pd.DataFrame,
    named: Mapping[str, Mapping[str, Attractor]],
    recurring: pd.DataFrame | None,
) -> None:
    """Judge notebook 42.

    Parameters
    ----------
    report
        The notebook's report.
    toy, toy_kinds
        The search of the simulated chromosome, and its test against copy number.
    matrices, copies, found
        By cohort: expression, copy number and the search.
    places
        The genes' positions.
    listed
        Every cohort's attractors, by cohort and rank, with their `kind` where copy number is known.
    named
        For "HER2" and "8q24.3", each cohort's attractor.
    recurring
        The attractors that the genome-wide cohorts share, strongest first.
    """
    report.explain_metrics(
        attractors="Localised attractors that pass the overlap filter",
        strongest="The fifth highest MI of the strongest of them",
        above_control="Those stronger than any seed among genes in random order",
        gains="Of the 20 strongest, those that follow a gain of copy number",
    )
    if report.checking:
        kinds = toy_kinds.set_index("name")["kind"]
        amplicon = next(each for each in toy.attractors if kinds[each.name] == "gain")
        report.check("The toy's gain is led by its core", set(amplicon.top(7)) == {*range(57, 64)}, equals=True)
        family = kinds[kinds.index.isin(range(15, 22))].tolist()
        report.check("The toy's gene family is found, and is no gain", family == ["other"], equals=True)
        her2 = attractors.find(next(iter(matrices.values())), "ERBB2")
        report.check(
            "ERBB2 and its neighbour GRB7 lead its attractor", set(her2.top(2)) == {"ERBB2", "GRB7"}, equals=True
        )
    if not report.judging:
        return
    published = datasets.published_attractors(places.index, "paper")
    for name, key in {"8q24.3": "chr8", "HER2": "HER2"}.items():
        if named[name]:
            ours = attractors.consensus({c: each.mi for c, each in named[name].items()}, least=2, best=4).head(10)
            table, core = (ours.index.isin(published[name].index[:count]).sum() for count in (10, 6))
            report.claims(of=key, table=table, core=core, top_mi=ours.iloc[0])
    if set(BREAST) <= copies.keys():
        _breast(report, matrices, copies, named, published["HER2"])
    if {"BRCA-GDC", "COADREAD"} <= copies.keys():
        strongest = listed.loc[["BRCA-GDC", "COADREAD"]].groupby("cohort").head(20)
        report.claims(amplified=(strongest["kind"] == "gain").mean())
    if recurring is not None:
        gains = recurring["band"][recurring["gain"] >= 0.5].tolist()
        report.claims(most_prominent=[*gains, "8q24.3"].index("8q24.3") + 1 if gains else None)
    if whole := {name: result.profile for name, result in found.items() if len(result.profile) > 10_000}:
        tip = places.index[places["band"] == "8q24.3"]
        myc = {c: [p["strength"].get("MYC"), p["strength"].reindex(tip).max()] for c, p in whole.items()}
        table = pd.DataFrame(myc, ["MYC", "best at 8q24.3"]).T.dropna().rename_axis("cohort")
        report.table("myc", table, title="The strength of MYC's window, and of the best at the tip of 8q")
        report.claims(myc=(table["MYC"] < table["best at 8q24.3"]).mean())
        arms = pd.DataFrame({c: cached(_arm_strengths)(matrices[c], copies[c], places["band"]) for c in whole})
        arms = arms.fillna(0).assign(mean=lambda t: t.mean(axis=1)).sort_values("mean", ascending=False, kind="stable")
        title = "The strength of each arm's attractor, or 0 if it does not follow a gain or loss of the arm"
        report.table("arms", arms.rename_axis("arm"), show=5, title=title)
        report.claims(arm=arms.index.get_loc("8q") + 1)
    report.claims(her2_ovarian=_ovarian_her2())


def _breast(
    report: Report,
    matrices: Mapping[str, pd.DataFrame],
    copies: Mapping[str, pd.DataFrame],
    named: Mapping[str, Mapping[str, Attractor]],
    table_5: pd.Series,
) -> None:
    # An amplicon that the search did not find counts as no correlation, and as none of its genes.
    r = [
        attractors.against_copy_number([each[c]], copies[c])["r"].iloc[0] if c in each else 0
        for each in named.values()
        for c in BREAST
    ]
    her2 = named["HER2"]
    five = [table_5.index[:5].isin(her2[c].top(5)).sum() if c in her2 else 0 for c in BREAST]
    report.claims(copy_number=min(r), her2_five=min(five))
    if {"BRCA-GDC", "COADREAD"} <= her2.keys():
        report.claims(her2_breast=her2["BRCA-GDC"].strength - her2["COADREAD"].strength)
    if {"ERBB2", "TOP2A"} <= set(matrices["BRCA-GDC"].index):
        report.claims(top2a=attractors.find(matrices["BRCA-GDC"], "ERBB2").mi.index.get_loc("TOP2A") + 1)


def _arm_strengths(expression: pd.DataFrame, copies: pd.DataFrame, bands: pd.Series) -> pd.Series:
    """Iterate over each arm's genes from the one that best follows the arm's copy number, and see if the end does."""
    arms = bands.reindex(expression.index.intersection(copies.index)).str.extract(r"^(\d+[pq])", expand=False)
    strengths = {}
    for arm, genes in arms.groupby(arms).groups.items():
        if len(genes) >= 50:
            dose = copies.loc[genes].mean()
            end = attractors.find(expression.loc[genes], expression.loc[genes].T.corrwith(dose).idxmax())
            strengths[arm] = end.strength if end.metagene.corr(dose) >= FOLLOWS else 0.0
    return pd.Series(strengths)


def _ovarian_her2() -> float:
    from scipy.stats import mannwhitneyu

    level = attractors.find(preprocess.tumours(datasets.cafr_ovarian()), "ERBB2").metagene
    calls = datasets.copy_number("OV").loc["ERBB2"].reindex(level.index)
    amplified, others = level[calls == 2], level[calls < 2]
    return mannwhitneyu(amplified, others, alternative="greater").pvalue if len(amplified) else np.nan
