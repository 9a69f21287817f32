"""Notebooks 14 and 15: the genes that a cancer rewires most, and those that all cancers rewire least."""

import numpy as np
import pandas as pd

from omicslib import datasets, fusion, graphlets, stats
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report
from omicslib.report.claims import Criterion, declared

__all__ = ["NUDT8_AS_PRINTED", "pan_cancer", "rewired_genes"]

Tables = dict[str, pd.DataFrame]

_IN_ALL_FOUR = ["ECT2L", "HLA-DQA2"]
_NAMED = {"breast": "CD300LD", "prostate": "NPIPA8", "lung": "H6PD", "colorectal": "PNMA6A"}
_OF_CANCER = "cancer|carcinoma|cell cycle|mitotic|DNA replication|repair|apoptosis|p53"
_CANDIDATE = "NUDT8"
_ITS_CANCERS = ["lung", "liver", "pancreatic", "head and neck", "stomach", "renal", "cervical", "ovarian"]
NUDT8_AS_PRINTED = pd.Series([0.0412, 0.0269, 0.0311, 0.00236, 0.047, 0.00037, 0.00726, 0.0269], _ITS_CANCERS)
_OWN = " Each factor was scaled to length one, and genes with no edge were left out."
_COUNTED = "Enrichment in known drivers was tested by the hypergeometric test, and against degree-matched genes."
_DRIVERS = {
    "driver_fold": "Known drivers in the published long list, as a multiple of their share in all genes",
    "driver_fold_matched": "The same, as a multiple of their share in degree-matched genes",
}


def rewired_genes(
    report: Report,
    *,
    tissues: dict[str, datasets.Tissue],
    published: dict[str, pd.Series],
    partners: Tables,
    measured: dict[str, tuple[datasets.Groups, fusion.GroupComparison, int]],
    unshown: dict[str, tuple[str, pd.DataFrame | None]],
    table_1: pd.DataFrame,
    stability: pd.DataFrame,
    mocks: pd.DataFrame,
    k: int,
    iterations: int,
    starts: int,
) -> None:
    """Notebook 14. `unshown` holds the tables to save, each with its title, or None where a step was left out."""
    first, tissue = next(iter(tissues.items()))
    tables = {name: table for name, (_, table) in unshown.items() if table is not None}
    for name, table in tables.items():
        report.table(name, table, 0, unshown[name][0])
    for name, (pair, found, shuffles) in measured.items():
        report.table(f"measured_rewiring_{name}", found.table, 0, f"Rewiring in {name}: {pair}")
        report.finding(
            f"In {pair}, {_passing(found.tests)} genes of {name} change their co-expression{_led(found.tests)}."
        )
        report.methods(
            f"In {name}, rewiring between {pair} was scored by the change in each gene's correlations with fused "
            f"co-expression clusters. It was tested against {shuffles:,} permutations, pooled over the genes, in which "
            f"{found.design}."
        )
    for name, table in partners.items():
        changes = f"{_passing(table)} genes change their partners more than a random turnover of genes explains"
        report.finding(f"In {tissues[name]}, {changes}{_led(table)}.")
        both = fusion.edge_changes(*tissues[name].states.values()).join(published[name].rename("graphlet_distance"))
        both = table.drop(columns=["degree", "gained", "lost"]).join(both, how="right")
        title = f"The partner score and the graphlet distance in {name}"
        report.table(f"rewiring_{name}", both.sort_values("score", ascending=False), 0, title)
    if len(leaders := published[first][published[first] > 0].index):
        report.finding(f"The paper's ranking, which has no test, is led by {a_few(leaders[:5], 5)} in {tissue}.")
    report.methods(
        f"The networks ({', '.join(tissue.generic)}) were cut to the genes expressed in each cancer and in its "
        f"control, and fused into {k} clusters (Malod-Dognin et al. 2019).{_OWN * (tissue.origin == 'own')} The genes "
        f"of both states ({len(published[first]):,} in {tissue}) were ranked by graphlet distance (Pržulj 2007), and "
        f"by the change in their partners' places over {starts} random starts. The latter was tested against random "
        "turnover of the expressed genes (Besag and Clifford 1991), with the false discovery rate controlled "
        "(Benjamini and Hochberg 1995)."
    )
    if "best_cutoffs" in tables:
        report.methods(
            "Survival was tested by log-rank at each gene's best cutoff, with the search allowed for by permutation."
        )
    report.metrics(passing=(partners[first]["q"] <= 0.05).sum())
    report.metrics(shared_graphlets=stability["shared"].iloc[0], shared_partners=stability["shared"].iloc[1])
    report.explain_metrics(
        passing="Genes of the first tissue whose partner score has q at most 0.05",
        shared_graphlets="Genes of the long list that two single starts share, by graphlet distance",
        shared_partners="Genes of the long list that two single starts share, by partner score",
        planted_by_graphlets="Share of the planted genes that are among twice as many leaders by graphlet distance",
        planted_by_partners="Share of the planted genes that are among twice as many leaders by partner score",
        **_DRIVERS,
    )
    if "drivers_by_network" in tables:
        _drivers(report, tables, first)
    if report.judging and tissue.cited is not None:
        _shortlists(report, published, table_1, tables)
        degree = pd.DataFrame({name: table["degree"] for name, table in partners.items()}).mean(axis=1)
        degree = degree.reindex(pd.DataFrame(published).index, fill_value=0)
        report.claims(literature=_cited(table_1.index.unique("gene"), tissue.cited, degree))
        icells = [tissue.fuse(state, k, iterations, start="paper").network() for state in tissue.states.values()]
        again = fusion.graphlet_rewiring([graphlets.orbit_counts(icell) for icell in icells])
        report.claims(deterministic=fusion.agreement(published[first], again)["shared"])
    if tissue.truth is not None:
        planted = partners[first]["degree"][tissue.truth["rewired"]].sort_values().index
        report.metrics(planted_by_graphlets=planted.isin(published[first].index[: 2 * len(planted)]).mean())
        report.metrics(planted_by_partners=planted.isin(partners[first].index[: 2 * len(planted)]).mean())
    if report.checking:
        thirds = np.array_split((partners[first]["q"][planted] <= 0.05).to_numpy(), 3)
        for third, called in zip(("low", "middle", "high"), thirds, strict=True):
            report.check(f"Planted genes of {third} degree pass the partner score's test", called.mean(), at_least=0.75)
        false_calls = mocks.loc["Partners", "genes with q ≤ 0.05"].drop("cancer")
        report.check("Mock cancers give next to no call", false_calls.median(), at_most=1)
        report.check("Two starts agree on the partner score", stability["spearman"].iloc[1], at_least=0.9)
        prognostic = tables["validation"]["p"][first, "cohort, corrected", "partners"]
        report.check("The planted prognostic genes show in the shortlist", prognostic, at_most=0.05)


def pan_cancer(
    report: Report,
    *,
    tissues: dict[str, datasets.Tissue],
    ranked: pd.DataFrame,
    partners: pd.Series,
    lists: dict[str, pd.Index],
    overall: pd.DataFrame | None,
    rates: pd.DataFrame | None,
    halves: pd.DataFrame | None,
    k: int,
    starts: int,
) -> None:
    """Notebook 15. `ranked` has the genes of all cancers, least rewired first, and `lists` each score's long list."""
    first, size, degree = next(iter(tissues.values())), len(lists["Graphlet distance"]), ranked["degree"]
    edges = {name: {f"{n} edges": net.n_edges for n, net in each.cancer.items()} for name, each in tissues.items()}
    sizes = pd.DataFrame({name: {"genes": len(each.expressed())} | edges[name] for name, each in tissues.items()}).T
    report.table("sizes", sizes.rename_axis("cancer"), 0, "Each cancer's genes and edges")
    report.table("least_rewired", ranked, 0, "The pan-cancer expressed genes, least rewired first")
    report.table("ranking", ranked.join(partners.rename("partner_score")), 0, "Both scores by gene")
    cancers = f"{len(tissues)} simulated cancers" if report.simulated else f"{len(tissues)} cancers ({a_few(tissues)})"
    report.finding(
        f"Of the {len(ranked):,} genes ranked in all {cancers}, {a_few(ranked.index[:5], 5)} are wired most alike. "
        f"Their median degree is {degree.head().median():.0f}, against {degree.median():.0f} for all."
    )
    report.methods(
        f"The networks ({', '.join(first.generic)}) were cut to the genes expressed in each of {len(tissues)} cancers, "
        f"and fused into an iCell with {k} clusters (Malod-Dognin et al. 2019).{_OWN * (first.origin == 'own')} The "
        f"{len(ranked):,} genes in all iCells were ranked by their mean graphlet distance (Pržulj 2007) over all pairs "
        f"of cancers, and by the change in their partners' places over {starts} random starts."
    )
    with_degree = fusion.agreement(ranked["graphlet_distance"], degree)["spearman"]
    report.metrics(expressed=len(ranked), spearman_with_degree=with_degree)
    report.explain_metrics(
        expressed="Genes that are expressed in every cancer",
        spearman_with_degree="Spearman's correlation of the mean graphlet distance with degree",
        halves_shared="Genes of the long list that two halves of the cancers share",
        steady_by_graphlets="Share of the published long list that was planted never to change",
        **_DRIVERS,
    )
    if rates is not None and overall is not None:
        report.table("drivers", rates, 0, f"Known drivers in each list of {size}")
        row, everywhere = rates.loc["Graphlet distance"], overall.iloc[0]
        fold, matched = "{fold:.2f}-fold (p = {p:.2g})".format, "{fold_matched:.2f}-fold (p = {p_matched:.2g})".format
        report.finding(
            f"The {size} least rewired hold {counted(int(row['hits']), 'known driver')}. That is {fold(**row)} against "
            f"all, and {matched(**row)} against genes with as many edges."
        )
        report.methods(_COUNTED)
        report.metrics(driver_fold=row["fold"], driver_fold_matched=row["fold_matched"])
        hubs = f"degree-matched: {matched(**row)}; degree alone gives {rates['fold']['Degree alone']:.1f}-fold"
        report.claims(
            expressed=len(ranked),
            expressed_drivers=Measured(everywhere["p"], fold(**everywhere), f"degree-matched: {matched(**everywhere)}"),
            least_drivers=Measured(row["p"], f"{row['hits']:.0f} drivers, {fold(**row)}", hubs),
            beyond_degree=row["p_matched"],
        )
    if halves is not None:
        report.table("halves", halves, 0, "What two halves of the cancers share")
        shared, chance = halves[["shared", "chance"]].iloc[0]
        report.metrics(halves_shared=shared)
        report.finding(f"Two halves of the cancers share {shared:.0f} of their best {size}; chance gives {chance:.0f}.")
    if report.judging and first.cited is not None:
        report.claims(literature=_cited(ranked.index[:20], first.cited, degree))
        _candidate(report, ranked)
    if first.truth is not None:
        report.metrics(steady_by_graphlets=first.truth["steady"][lists["Graphlet distance"]].mean())
        planted = first.truth["steady"][lists["Partner score"]].mean()
        report.check("The partner score's long list is planted steady genes", planted, at_least=0.9)


def _passing(table: pd.DataFrame) -> str:
    return f"{(table['q'] <= 0.05).sum():,} of {len(table):,}"


def _led(table: pd.DataFrame) -> str:
    called = table.index[table["q"] <= 0.05]
    return " (q ≤ 0.05)" + f", led by {a_few(called[:5], 5)}" * bool(len(called))


def _count(p: pd.Series, what: str = "cancers") -> str:
    return f"{(p <= 0.05).sum()} of {len(p)} {what.removesuffix('s') if len(p) == 1 else what}"


def _tally(p: pd.Series, control: str = "") -> Measured:
    return Measured((p <= 0.05).sum(), _count(p), control)


def _cited(genes: pd.Index, cited: pd.Series, degree: pd.Series) -> Measured:
    row = stats.hit_rates({"listed": genes}, cited, degree).iloc[0]
    control = "{like_degree:.0%} of degree-matched genes are too (p = {p_matched:.2g})".format(**row)
    return Measured(row["p"], "{hits:.0f} of {tested:.0f} are in CancerMine (p = {p:.2g})".format(**row), control)


def _drivers(report: Report, tables: Tables, first: str) -> None:
    by_set, by_network = tables["gene_set_drivers"], tables["drivers_by_network"]
    icell, alone = by_network.xs("iCell", level="list"), by_network.filter(like=" alone", axis=0)
    for name, row in icell.iterrows():
        report.metrics(of=str(name), driver_fold=row["fold"], driver_fold_matched=row["fold_matched"])
    report.finding(
        f"Its long list is enriched in known drivers in {_count(icell['p'])}, and in {_count(icell['p_matched'])} "
        "against genes with as many edges."
    )
    report.methods(_COUNTED)
    if not report.judging:
        return
    mock = tables["drivers_without_cancer"].filter(like="Graphlets: mock", axis=0)["p"]
    each = ", ".join(f"{name} {p:.2g}" for name, p in icell["p"].items())
    control = (
        f"{_count(icell['p_matched'])} against degree-matched genes; {_count(mock, f'mock {first} cancers')} pass too"
    )
    which = ", ".join(alone[alone["p"] <= 0.05].index.unique("list")) or "none"
    matched = f"{_count(alone['p_matched'], 'networks')} against degree-matched genes"
    up, down = ((by_set[p] <= 0.05).groupby("list").sum() for p in ("p", "p_depleted"))
    switched, everywhere = by_set.filter(like="cancer-", axis=0)["fold"] < 1, list(up.index[up == len(icell)])
    holds = everywhere == ["always expressed"] and down["always silenced"] == len(icell) and switched.mean() > 0.5
    sets = (
        f"enriched in all: {a_few(everywhere)}; always silenced depleted in {down['always silenced']} of {len(icell)}"
    )
    report.claims(
        drivers_in_all=Measured((icell["p"] <= 0.05).sum(), f"{_count(icell['p'])} (p: {each})", control),
        layers_enriched=Measured((alone["p"] <= 0.05).sum(), f"{_count(alone['p'], 'networks')}: {which}", matched),
        beyond_degree=_tally(icell["p_matched"]),
        gene_sets=Measured(bool(holds), f"{sets}; switched sets in {switched.sum()} of {len(switched)}"),
    )
    pathways = tables["pathways"]
    of_cancer = pathways[pathways.index.get_level_values("set").str.contains(_OF_CANCER, case=False)]
    report.claims(pathways=_tally(of_cancer["q"].groupby("tissue").min()))
    report.claims(estrogen=pathways["p"].get(("breast", "kegg", "Estrogen signaling pathway")))


def _shortlists(report: Report, published: dict[str, pd.Series], table_1: pd.DataFrame, tables: Tables) -> None:
    ranks = pd.DataFrame(published).rank(ascending=False, method="min").reindex([*_IN_ALL_FOUR, *_NAMED.values()])
    title = "The rank of each gene that the paper's text names; none where it is not expressed in both states"
    report.table("named_genes", ranks.astype("Int64"), 0, title)
    unique, annotated = table_1.index.unique("gene"), set().union(*datasets.gene_sets("go").values())
    report.claims(
        named=sum(gene in _IN_ALL_FOUR or gene == _NAMED.get(name) for name, gene in table_1.index),
        unique=len(unique),
        unannotated=100 * (~unique.isin(annotated)).mean(),
        assay_control=sum(bool(datasets.essential_genes(name).get("KIF11")) for name in published),
    )
    atlas, rng = datasets.atlas_survival(), np.random.default_rng(0)
    prognostic = {name: set(atlas.index[atlas[name] <= 0.05]) for name in published}

    def percent(lists: dict[str, set[str]]) -> float:
        return (
            100
            * len(set().union(*(lists[name] & prognostic[name] for name in lists)))
            / len(set().union(*lists.values()))
        )

    ours, criterion = (
        {name: set(table_1.loc[name].index) for name in published},
        Criterion.of(declared(report.name)["survival"]),
    )
    draws = [
        {name: set(rng.choice(published[name].index, len(ours[name]), False)) for name in ours} for _ in range(1000)
    ]
    random = (
        f"{np.mean([criterion.met(percent(lists)) for lists in draws]):.0%} of random gene lists meet the criterion too"
    )
    rates = tables["validation"].xs("graphlets", level="score").swaplevel().sort_index(level=0, sort_remaining=False)
    survival, essential = rates.loc["HPA's p"], rates.loc["essential"]
    each = ", ".join(f"{name} {hits:.0f}" for name, hits in survival["hits"].items())
    matched = f"{_count(essential['p_matched'])} against degree-matched genes"
    report.claims(
        survival=Measured(percent(ours), f"{percent(ours):.1f}% of genes: {each}", random),
        biomarkers=_tally(survival["p"]),
        essential=_tally(essential["p"], matched),
    )
    p = atlas["breast"]["MRPL3"]
    report.claims(
        MRPL3=Measured(
            p, f"p = {p:.4f}", f"p = {stats.corrected_for_cutoff(p):.2f} with the search for a cutoff allowed for"
        )
    )
    if "differential" in rates.index:
        rows = rates.loc["differential"]
        share, each = (
            100 * rows["hits"].sum() / rows["tested"].sum(),
            ", ".join(f"{n} {r:.0%}" for n, r in rows["rate"].items()),
        )
        report.claims(
            differential=Measured(
                share, f"{share:.0f}% of genes: {each}", f"{rows['others'].mean():.0%} of other genes are too"
            )
        )


def _candidate(report: Report, ranked: pd.DataFrame) -> None:
    atlas = datasets.atlas_survival()
    p, splits = atlas.loc[_CANDIDATE].dropna(), (atlas[atlas.index.isin(ranked.index)] <= 0.05).sum(axis=1)
    same = (p[_ITS_CANCERS] / NUDT8_AS_PRINTED - 1).abs() <= 0.01
    others = "".join(f"; {name} is {p[name]:.3g}, not {NUDT8_AS_PRINTED[name]}" for name in same.index[~same])
    corrected = f"{_count(stats.corrected_for_cutoff(p))} pass with the search for a cutoff allowed for"
    report.claims(_CANDIDATE, cancers=Measured(same.sum(), f"{same.sum()} of 8 as printed{others}", corrected))
    report.claims(_CANDIDATE, unusual=(splits >= (p <= 0.05).sum()).mean())
    if _CANDIDATE in ranked.index:
        rank, edges = list(ranked.index).index(_CANDIDATE) + 1, ranked["degree"][_CANDIDATE]
        control = f"it has {edges:g} edges in the average cancer"
        report.claims(_CANDIDATE, rank=Measured(rank, f"number {rank} of {len(ranked):,}", control))
