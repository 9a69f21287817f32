"""Notebook 40: the paper's statements on the iteration, and what one cohort's programmes show."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicslib import attractors, io, preprocess, stats
from omicslib.attractors import Attractor, Programmes, Scan
from omicslib.errors import a_few, counted
from omicslib.preprocess import Cohort
from omicslib.report import Measured, Report

__all__ = ["one_cohort"]

HALLMARKS = {
    "mesenchymal": "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION",
    "mitotic": "HALLMARK_G2M_CHECKPOINT",
    "lymphocyte": "HALLMARK_ALLOGRAFT_REJECTION",
}
TECHNICAL = ["control probes", "filled-in values", "batch", "depth", "file order"]


def one_cohort(
    report: Report,
    *,
    tumours: Cohort,
    second: Cohort | None,
    x: pd.DataFrame,
    found: Scan | Sequence[Attractor],
    every: pd.DataFrame,
    main: Mapping[str, Attractor],
    strengths: pd.DataFrame,
    variants: pd.DataFrame,
    captured: pd.Series | None,
    listed: Programmes,
    table: pd.DataFrame,
    unshown: Mapping[str, pd.DataFrame],
    exponent: float,
    seed: int,
) -> None:
    """Save, phrase and judge notebook 40. `x` is the matrix of the paper's steps, and `found` its scan, if any."""
    clean, kept = listed.unflagged, listed.biological
    io.write_gene_sets({name: list(own.index) for name, own in kept.members.items()}, report.path("programmes.gmt"))
    report.table("weights", kept.mi.rename_axis("gene"), 0, "Every gene's MI with each programme that is no artefact")
    private = tumours.name.upper().startswith("METABRIC")
    report.table("levels", listed.levels.T.rename_axis("sample"), 0, "Each programme's level", shareable=not private)
    outcome = {"listed": len(clean), "flagged": len(listed) - len(clean), **listed.left_out}
    report.table("sifting", pd.Series(outcome, name="attractors").rename_axis("outcome"), 0, "The search's candidates")
    for name, frame in unshown.items():
        report.table(name, frame, 0)
    _findings(report, tumours, second, table)
    report.metrics(programmes=len(clean), flagged=outcome["flagged"], stability=clean.table["stability"].mean())
    report.explain_metrics(
        programmes="Stable programmes without a flag",
        flagged="Programmes that are flagged as one locus, or as possible artefacts",
        stability="The mean share of bootstrap samples in which a programme returns",
        attractors="Distinct attractors of the scan",
        single="Seeds that stay a single gene",
        unsettled="Seeds that never settle",
        recovered="The most top 50 genes that one of the 30 strongest attractors has in the paper's table",
        strength="The tenth highest MI of the attractor that resembles the paper's table",
    )
    if report.can("The exhaustive scan", isinstance(found, Scan), "`scan` is false") and isinstance(found, Scan):
        ranks = {gene: rank for rank, attractor in enumerate(found, 1) for gene in attractor.seeds}
        report.table("seeds", pd.Series(ranks, name="rank").rename_axis("gene"), 0, "The attractor of each seed")
        report.metrics(attractors=len(found), single=len(found.single), unsettled=len(found.unsettled))
        for name, attractor in main.items():
            report.metrics(of=name, recovered=every[name].head(30).max(), strength=attractor.strength)
        report.methods(
            f"Attractor metagenes (Cheng et al. 2013) were sought from each of {len(x):,} genes in {x.shape[1]:,} "
            f"tumours, with B-spline mutual information (Daub et al. 2004) raised to the power {exponent:g}."
        )
        if report.judging and len(main) >= 3:
            _claims(report, x, found, every, main, seed)
    report.methods(
        f"Co-expression programmes were sought among the {len(listed.mi):,} most variable "
        f"genes in {tumours.expression.shape[1]:,} tumours, by iterating weighted means of "
        "genes (after Cheng et al. 2013) from the tightest groups, before and after shrinking the leading principal "
        "components. Candidates that were faint, repeated another, did not beat shuffled genes or were unstable in 20 "
        "bootstrap samples were left out. Those that followed a technical variable, sex, outlying samples or one locus "
        "were flagged. Names come from a model of the programmes that recur in TCGA, and are model-labelled."
        + (" Preranked GSEA (Subramanian et al. 2005) described the first programmes." if "gsea" in unshown else "")
        + (f" Their genes' mean correlation in {second.name} was compared with 200 random sets." if second else "")
    )
    for name in (*HALLMARKS, "ER"):
        report.check(f"One of the first 12 programmes is {name}", name in set(table["resembles"][:12]), equals=True)
    report.check("The ERBB2 amplicon is listed as biology", "ERBB2 amplicon" in set(kept.table["name"]), equals=True)
    if report.judging:
        _other_weights(report, x, strengths, variants, seed)
        report.claims(probes=None if captured is None else (captured.index[:5] == "CA12").sum())


def _findings(report: Report, tumours: Cohort, second: Cohort | None, table: pd.DataFrame) -> None:
    def described(rows: pd.DataFrame) -> str:
        labels = rows["name"].where(rows["name"] != "", rows["locus"]).replace("", "unnamed")
        return "; ".join(
            f"{label} ({', '.join(own.split()[:3])})" for label, own in zip(labels, rows["genes"], strict=True)
        )

    if (count := tumours.expression.shape[1]) < 200:
        report.caution(f"The cohort has {count} tumours. The method's authors ask for 200; expect fewer programmes.")
    clean, loci = table[table["flag"] == ""], table[table["flag"] == "one locus"]
    subject = f"The {count:,} tumours of {tumours.name}"
    if clean.empty:
        report.finding(f"{subject} have no programme that is stable and unflagged.")
    else:
        report.finding(
            f"{subject} have {counted(len(clean), 'programme')} of genes that rise together, "
            f"{(clean['name'] != '').sum()} of them known from other cohorts. The first: {described(clean[:6])}."
        )
    if alike := [f"{name} ({gene})" for gene, name in table["resembles"].items() if name]:
        report.finding(f"Of the paper's attractors, these are among them: {', '.join(alike)}.")
    if len(loci):
        report.finding(f"Neighbours in the genome rise together, as in an amplicon or a cluster: {described(loci)}.")
    if second is not None:
        tested = clean["replicated"].dropna().astype(bool)
        lost = f" These do not, and are listed last: {a_few(tested.index[~tested], 10)}." * (not tested.all())
        report.finding(f"In {second.name}, {tested.sum()} of the {len(tested)} that it measures hold together.{lost}")
    if len(artefacts := table.drop([*clean.index, *loci.index])):
        kinds = ", ".join(f"{gene} ({flag})" for gene, flag in artefacts["flag"].items())
        report.finding(f"These sets of genes may be artefacts, and are set aside: {kinds}.")
    for gene, row in table[table["flag"].isin(TECHNICAL)].head(1).iterrows():
        report.caution(f"The genes that rise with {gene} are flagged for {row['flag']}. {row['evidence']}")
    for text in filter(None, table["caution"].unique()):
        report.caution(text)


def _claims(
    report: Report, x: pd.DataFrame, found: Scan, every: pd.DataFrame, main: Mapping[str, Attractor], seed: int
) -> None:
    starts = [np.random.default_rng(seed).choice(attractor.seeds) for attractor in found[:10]]
    paths = (attractors.trajectory(x, start, found[0].exponent, rounds=30).abs() for start in starts)
    rounds = np.median([1 + (path.diff(axis=1).abs().max() >= 1e-4).sum() for path in paths])
    phrase = f"a median of {rounds:g} rounds; {len(found.unsettled)} of {len(x):,} seeds never settle"
    report.claims(settles=Measured(rounds <= 20 and not len(found.unsettled), phrase))
    phrase = f"{len(found)} attractors, {(every['seeds'] >= 5).sum()} of them with five seeds or more"
    report.claims(count=Measured(50 <= len(found) <= 150 and every["seeds"].median() >= 5, phrase))
    chromosome = report.inputs.positions(x.index)["chromosome"]
    report.claims(localised=sum(chromosome.reindex(each.top(10)).value_counts().max() >= 7 for each in found[:30]))

    three, sets = (
        {name: main[name] for name in HALLMARKS if name in main},
        report.inputs.gene_sets(x.index, "hallmarks"),
    )
    back = np.mean([np.isin(each.top(20), each.seeds) for each in three.values()])
    others = np.mean([len(each.seeds) for each in three.values()]) / len(x)
    report.claims(same_end=Measured(back, control=f"{others:.0%} of all genes lead to any one of them"))
    tops = [each.mi.head(10) for each in three.values()]
    pairs = (attractors.mutual_information(x.loc[top.index], x.loc[top.index]) - 2 * np.eye(len(top)) for top in tops)
    report.claims(above_pairs=sum((top > own.max()).sum() for top, own in zip(tops, pairs, strict=True)))
    shared = every[list(HALLMARKS)].head(30).max()
    report.claims(recovered=Measured(shared.min(), f"{', '.join(map(str, shared))} of the top 50 genes"))
    terms = [stats.enrichment(each.top(50), sets, x.index) for each in three.values()]
    places = [own.index.get_loc(HALLMARKS[name]) + 1 for name, own in zip(three, terms, strict=True)]
    worst = max(own.at[HALLMARKS[name], "q"] for name, own in zip(three, terms, strict=True))
    report.claims(hallmarks=Measured(worst, f"q is at most {worst:.0g}; the hallmarks rank {a_few(places)} of 50"))


def _other_weights(report: Report, x: pd.DataFrame, strengths: pd.DataFrame, variants: pd.DataFrame, seed: int) -> None:
    subset = preprocess.filter_genes(x.sample(min(x.shape[1], 200), axis=1, random_state=seed), 1)
    subset = subset.sample(min(len(subset), 300), random_state=seed)
    ends = pd.Series([len(scan) + len(scan.single) for scan in (attractors.scan(subset, a) for a in (1, 2, 3, 5, 10))])
    phrase = f"{', '.join(map(str, ends))} ends at exponents 1, 2, 3, 5 and 10"
    report.claims(
        best_exponent=strengths.idxmax().median(), exponent_more=Measured(ends.is_monotonic_increasing, phrase)
    )
    same, overlapping = variants["consistency"], variants["overlapping"]
    phrase = (
        f"halves share {same['sigmoid']:.0%} of the top 50 with the sigmoid and {same['power']:.0%} with the power; "
        f"{overlapping['gene set']:g} gene sets overlap another, against {overlapping['power']:g} attractors"
    )
    worse = same["sigmoid"] < same["power"] and overlapping["gene set"] > overlapping["power"]
    report.claims(variants=Measured(worse, phrase))
