"""Notebook 41: the paper's statements on attractors that recur across cancers."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicslib import attractors
from omicslib.attractors import Attractor, Scan
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report

__all__ = ["across_cohorts"]


def across_cohorts(
    report: Report,
    *,
    scans: Mapping[str, Scan],
    table: pd.DataFrame,
    groups: Mapping[int, Mapping[str, Attractor]],
    named: Mapping[str, int],
    mi: Mapping[str, Mapping[str, pd.Series]],
    published: Mapping[str, pd.Series],
    closest: pd.Series,
    er: Attractor | None,
    scores: pd.DataFrame,
    oncotype: pd.DataFrame,
    earlier: pd.DataFrame,
    mirna_mi: pd.DataFrame,
    clusters: Mapping[str, Sequence[pd.Series]],
    universal: pd.DataFrame,
    compared: pd.DataFrame,
    unshown: Mapping[str, pd.DataFrame],
    exponent: float,
    strongest: int,
    top: int,
    least_shared: int,
) -> None:
    """Save, phrase and judge notebook 41. `mi` is by named group and cohort, and `clusters` are those of k-means."""
    ranking = {name: attractors.consensus(by_cohort) for name, by_cohort in mi.items()}
    agreeing = {name: ours.index[:100].isin(published[name].index).sum() for name, ours in ranking.items()}
    every = pd.concat({name: scan.table() for name, scan in scans.items()}, names=["cohort"])
    report.table("attractors", every, 0, "Every attractor of every cohort")
    if groups:
        each = {group: attractors.consensus({name: a.mi for name, a in own.items()}) for group, own in groups.items()}
        report.table("consensus", pd.concat(each, names=["group"]), 0, "Each group's genes by their mean MI")
    for name, frame in unshown.items():
        if len(frame):
            report.table(name, frame, 0)

    where, everywhere = a_few(scans, 10), (table["cohorts"] == len(scans)).sum()
    report.finding(f"In {where}, {counted(len(table), 'attractor')} recur in two cohorts or more, {everywhere} in all.")
    for name, ours in ranking.items():
        report.finding(
            f"The {name} attractor is in {len(mi[name])} of them, led by {', '.join(ours.index[:3])}, and has "
            f"{agreeing[name]} of the paper's 100 genes."
        )
    results = "; ".join(f"{method}, {row.returning:.1f} of {row.signatures:.1f}" for method, row in compared.iterrows())
    report.finding(f"So many of a cohort's unflagged signatures return in another, on average: {results}.")
    sizes = ", ".join(f"{method} ({size:g} components)" for method, size in compared["components"].dropna().items())
    report.methods(
        f"Attractor metagenes (Cheng et al. 2013) were sought from each of the most variable genes of {where}, with "
        f"the exponent {exponent:g}. Up to {strongest} of each were grouped across cohorts by average linkage on their "
        f"top {top} genes, down to {least_shared} shared genes, and so were the signatures of k-means, PCA and Ward's "
        f"clustering. Programmes were compared with {sizes}, each at the size at which most of its unflagged "
        "components were mutual best matches between cohorts (Hyvärinen 1999; Brunet et al. 2004)."
    )
    report.metrics(groups=len(table), in_all_cohorts=everywhere)
    for name, count in agreeing.items():
        report.metrics(of=name, in_table=count)
    for method, count in universal["allowing one miss"].items():
        report.metrics(of=str(method), universal=count)
    for method, row in compared.iterrows():
        report.metrics(of=str(method), returning=row["returning"], sets_recovered=row["sets_recovered"])
    report.explain_metrics(
        groups="Groups of attractors that match between cohorts",
        in_all_cohorts="Those that span all the cohorts",
        in_table="Of the consensus's top 100 genes, those in the paper's table",
        universal="Groups that share two genes and span all cohorts, or all but one of four or more",
        returning="Unflagged signatures of a cohort that have a mutual best match in another, on average",
        sets_recovered="Gene sets that a cohort's signatures recover, on average",
    )
    report.check("The paper's three attractors match between the halves", len(named), equals=3)
    report.check("Top 50 genes of the ER attractor in Table 6", closest.max(), at_least=25)
    report.check("Programmes that return in the other half", compared.at["programmes", "returning"], at_least=8)
    if not report.judging:
        return

    most, own = universal["allowing one miss"].drop("attractors"), universal.at["attractors", "allowing one miss"]
    phrase = ", ".join(f"{method} finds {count}" for method, count in most.items())
    phrase += f" in four cohorts of five; at most {universal['in all cohorts'].max()} spans all five"
    report.claims(baselines=Measured(most.max(), phrase, f"attractors, by the same rule, find {own}"))
    report.claims(permutations=attractors.chance_of_sharing(2, [35] * 6, [11395] * 6, 11395))
    for name, count in agreeing.items():
        tops = [[groups[named[name]][c].top(50), *(each.index[:50] for each in clusters[c])] for c in mi[name]]
        shared = [[published[name].index.isin(genes).sum() for genes in lists] for lists in tops]
        ours, theirs = np.mean([(first, max(others)) for first, *others in shared], axis=0)
        control = f"in one cohort the attractor's top 50 has {ours:.0f} of them, and a k-means cluster {theirs:.0f}"
        report.claims(of=name, table=Measured(count, control=control))
    if len(named) == 3:
        _the_three(report, table.loc[list(named.values())].set_axis(list(named)), ranking, published)
        report.claims(three_first=sum(group <= 3 for group in named.values()))
        _single_genes(report, mi, ranking, earlier, mirna_mi)
    if er is not None:
        _breast(report, closest, published["ER"].index[:8].isin(er.top(20)).sum(), scores)
        report.claims(oncotype=oncotype["agrees"].mean())


def _the_three(
    report: Report, rows: pd.DataFrame, ranking: Mapping[str, pd.Series], published: Mapping[str, pd.Series]
) -> None:
    two = rows.loc[["mesenchymal", "mitotic"]]
    report.claims(cohorts=Measured(rows["cohorts"].min(), f"in {a_few(rows['cohorts'])} of five"), p=two["p"].max())
    report.claims(shared=Measured((two["shared"] >= [8, 13]).all(), "{} and {} genes".format(*two["shared"])))
    gap = max(abs(ours.iloc[0] - published[name].iloc[0]) for name, ours in ranking.items())
    report.claims(top_mi=Measured(gap, ", ".join(f"{ours.iloc[0]:.3f}" for ours in ranking.values())))
    report.claims(above_half=(ranking["mitotic"] > 0.5).sum())


def _single_genes(
    report: Report,
    mi: Mapping[str, Mapping[str, pd.Series]],
    ranking: Mapping[str, pd.Series],
    earlier: pd.DataFrame,
    mirna_mi: pd.DataFrame,
) -> None:
    counts = earlier["in our top 100"][["mesenchymal", "mitotic"]]
    report.claims(earlier=Measured(np.allclose(counts, [52, 31], rtol=0.25), "{} and {} genes".format(*counts)))
    if "GBM" in mi["mesenchymal"]:
        first = ranking["mesenchymal"].filter(regex=r"^(SNAI|TWIST|ZEB)[12]$").idxmax()
        collagen = mi["mesenchymal"]["GBM"].get("COL11A1", np.nan)
        phrase = f"{first} is first; COL11A1 has an MI of {collagen:.2f}"
        report.claims(mesenchymal_genes=Measured(first == "SNAI2" and collagen < 0.2, phrase))
    ranks = ranking["mitotic"].rank(ascending=False).reindex(["FOXM1", "MYBL2"])
    factors = ranking["mitotic"].filter(regex=r"^E2F\d$").index[:2]
    phrase = "ranks {:.0f} and {:.0f}; {} and {}".format(*ranks, *factors)
    report.claims(mitotic_genes=Measured(ranks.max() <= 100 and set(factors) == {"E2F7", "E2F8"}, phrase))
    if {"mesenchymal", "lymphocyte"} <= set(mirna_mi):
        found = mirna_mi["mesenchymal"].nlargest(5).index.str.extract("mir-(214|199a|199b)", expand=False).nunique()
        rank = mirna_mi["lymphocyte"].rank(ascending=False).filter(like="mir-142").min()
        phrase = f"{found} of the three are in the top five; miR-142 ranks {rank:.0f}"
        report.claims(mirnas=Measured(found == 3 and rank <= 5, phrase))


def _breast(report: Report, closest: pd.Series, core: int, scores: pd.DataFrame) -> None:
    phrase = f"{closest.max()} of the 50; {core} of the core in our top 20"
    report.claims(er_table=Measured(closest.max() >= 30 and core >= 7, phrase), er_elsewhere=(closest >= 10).sum() - 1)
    own = scores.loc[closest.idxmax()]
    known = own[own["status"] != "Unknown"]
    fast, negative = known["mitotic"] > own["mitotic"].mean(), known["status"] == "ER-negative"
    one, other = fast[negative].mean(), negative[fast].mean()
    phrase = f"{one:.0%} of ER-negative tumours are above the mitotic mean; {other:.0%} of those above are ER-negative"
    report.claims(er_and_mitosis=Measured(one >= 0.8 and other <= 0.6, phrase))
