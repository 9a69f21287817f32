"""The closing calls of notebooks 40 to 43: their findings and Methods, and the attractor paper's claims."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import scipy
from scipy.special import ndtr, ndtri

from omicslib import attractors, datasets, io, preprocess, stats
from omicslib.attractors import Attractor, Programmes, Scan
from omicslib.attractors.localised import FOLLOWS
from omicslib.cache import cached
from omicslib.datasets import Cohort
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report
from omicslib.stats.signatures import Signatures

HALLMARKS = {"mesenchymal": "EPITHELIAL_MESENCHYMAL", "mitotic": "G2M_CHECKPOINT", "lymphocyte": "ALLOGRAFT_REJECTION"}
TECHNICAL = ["control probes", "filled-in values", "batch", "depth", "file order"]
BREAST = ["BRCA-GDC", "METABRIC-amplicons"]
Tables = Mapping[str, pd.DataFrame]
Rankings = Mapping[str, pd.Series]


# Notebook 40: one cohort's attractors and programmes


def one_cohort(
    report: Report,
    *,
    tumours: Cohort,
    second: Cohort | None,
    x: pd.DataFrame,
    found: Scan | None,
    every: pd.DataFrame,
    main: Mapping[str, Attractor],
    strengths: pd.DataFrame,
    variants: pd.DataFrame,
    captured: pd.Series | None,
    listed: Programmes,
    table: pd.DataFrame,
    unshown: Tables,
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
    _programme_findings(report, tumours, second, table)
    report.metrics(programmes=len(clean), flagged=outcome["flagged"], stability=clean.table["stability"].mean())
    if report.can("The exhaustive scan", found is not None, "`scan` is false") and found is not None:
        ranks = {gene: rank for rank, attractor in enumerate(found, 1) for gene in attractor.seeds}
        report.table("seeds", pd.Series(ranks, name="rank").rename_axis("gene"), 0, "The attractor of each seed")
        report.metrics(attractors=len(found), single=len(found.single), unsettled=len(found.unsettled))
        for name, attractor in main.items():
            report.metrics(of=name, recovered=every[name].head(30).max(), strength=attractor.strength)
        report.methods(
            f"Attractor metagenes (Cheng et al. 2013) were sought from each of {len(x):,} genes in {x.shape[1]:,} "
            f"tumours, with B-spline mutual information (Daub et al. 2004) raised to the power {exponent:g}."
        )
        if report.judging and main.keys() >= HALLMARKS.keys():
            _iteration(report, x, found, every, {name: main[name] for name in HALLMARKS}, seed)
    report.methods(
        f"Co-expression programmes were sought among the {len(listed.mi):,} most variable genes by iterating weighted "
        "means of genes (after Cheng et al. 2013), before and after shrinking the leading principal components. "
        "Candidates that were faint, repeated another, did not beat shuffled genes or were unstable in 20 bootstrap "
        "samples were left out. Those that followed a technical variable, sex, outlying samples or one locus were "
        "flagged. Names come from a model of the programmes that recur in TCGA, and are model-labelled."
        + (" Preranked GSEA (Subramanian et al. 2005) described the first programmes." if "gsea" in unshown else "")
        + (f" Their genes' mean correlation in {second.name} was compared with 200 random sets." if second else "")
    )
    for name in (*HALLMARKS, "ER"):
        report.check(f"One of the first 12 programmes is {name}", name in set(table["resembles"][:12]), equals=True)
    report.check("The ERBB2 amplicon is listed as biology", "ERBB2 amplicon" in set(kept.table["name"]), equals=True)
    if report.judging:
        _other_weights(report, x, strengths, variants, seed)
        report.claims(probes=None if captured is None else (captured.index[:5] == "CA12").sum())


def _programme_findings(report: Report, tumours: Cohort, second: Cohort | None, table: pd.DataFrame) -> None:
    def described(rows: pd.DataFrame) -> str:
        leading = rows["genes"].str.split().str[:3].str.join(", ")
        return "; ".join(f"{row['name'] or row['locus'] or 'unnamed'} ({leading[top]})" for top, row in rows.iterrows())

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


def _iteration(
    report: Report, x: pd.DataFrame, found: Scan, every: pd.DataFrame, three: Mapping[str, Attractor], seed: int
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

    back = np.mean([np.isin(each.top(20), each.seeds) for each in three.values()])
    others = np.mean([len(each.seeds) for each in three.values()]) / len(x)
    report.claims(same_end=Measured(back, control=f"{others:.0%} of all genes lead to any one of them"))
    tops = [each.mi.head(10) for each in three.values()]
    pairs = (attractors.mutual_information(x.loc[top.index], x.loc[top.index]) - 2 * np.eye(len(top)) for top in tops)
    report.claims(above_pairs=sum((top > own.max()).sum() for top, own in zip(tops, pairs, strict=True)))
    shared = every[list(HALLMARKS)].head(30).max()
    report.claims(recovered=Measured(shared.min(), f"{', '.join(map(str, shared))} of the top 50 genes"))
    sets = report.inputs.gene_sets(x.index, "hallmarks")
    q = {word: stats.enrichment(three[name].top(50), sets, x.index)["q"] for name, word in HALLMARKS.items()}
    places = [own.index.str.contains(word).argmax() + 1 for word, own in q.items()]
    worst = max(own.filter(like=word).iloc[0] for word, own in q.items())
    report.claims(hallmarks=Measured(worst, f"q is at most {worst:.0g}; the hallmarks rank {a_few(places)} of 50"))


def _other_weights(report: Report, x: pd.DataFrame, strengths: pd.DataFrame, variants: pd.DataFrame, seed: int) -> None:
    subset = preprocess.filter_genes(x.sample(min(x.shape[1], 200), axis=1, random_state=seed), 1)
    subset = subset.sample(min(len(subset), 300), random_state=seed)
    ends = pd.Series([len(scan) + len(scan.single) for scan in (attractors.scan(subset, a) for a in (1, 2, 3, 5, 10))])
    phrase = f"{', '.join(map(str, ends))} ends at exponents 1, 2, 3, 5 and 10"
    report.claims(exponent_more=Measured(ends.is_monotonic_increasing, phrase))
    report.claims(best_exponent=strengths.idxmax().median())
    same, overlapping = variants["consistency"], variants["overlapping"]
    phrase = (
        f"halves share {same['sigmoid']:.0%} of the top 50 with the sigmoid and {same['power']:.0%} with the power; "
        f"{overlapping['gene set']:g} gene sets overlap another, against {overlapping['power']:g} attractors"
    )
    worse = same["sigmoid"] < same["power"] and overlapping["gene set"] > overlapping["power"]
    report.claims(variants=Measured(worse, phrase))


# Notebook 41: the attractors that recur across cancers


def across_cohorts(
    report: Report,
    *,
    scans: Mapping[str, Scan],
    table: pd.DataFrame,
    groups: Mapping[int, Mapping[str, Attractor]],
    named: Mapping[str, int],
    mi: Mapping[str, Rankings],
    published: Rankings,
    closest: pd.Series,
    er: Attractor | None,
    scores: pd.DataFrame,
    mirna_mi: pd.DataFrame,
    clusters: Mapping[str, Sequence[pd.Series]],
    universal: pd.DataFrame,
    compared: pd.DataFrame,
    unshown: Tables,
) -> None:
    """Save, phrase and judge notebook 41. `mi` is by named group and cohort, and `clusters` are those of k-means."""
    ranking = {name: attractors.consensus(own) for name, own in mi.items()}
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
        led = f"The {name} attractor is in {len(mi[name])} of them, led by {', '.join(ours.index[:3])}"
        report.finding(f"{led}, and has {agreeing[name]} of the paper's 100 genes.")
        report.metrics(of=name, in_table=agreeing[name])
    results = "; ".join(f"{method}, {row.returning:.1f} of {row.signatures:.1f}" for method, row in compared.iterrows())
    report.finding(f"The mean number of a cohort's unflagged signatures that return in another is: {results}.")
    sizes = ", ".join(f"{method} ({size:g} components)" for method, size in compared["components"].dropna().items())
    paragraph = (
        "Attractor metagenes (Cheng et al. 2013) were sought from each of the most variable genes of {where}, with "
        "the exponent {exponent:g}. Up to {strongest} of each were grouped across cohorts by average linkage on their "
        "top {top} genes, down to {least_shared} shared genes, and so were the signatures of k-means, PCA and Ward's "
        "clustering. Programmes were compared with {sizes}, each at the size at which most of its unflagged "
        "components were mutual best matches between cohorts (Hyvärinen 1999; Brunet et al. 2004)."
    )
    report.methods(paragraph.format(where=where, sizes=sizes, **report.parameters))
    report.metrics(groups=len(table), in_all_cohorts=everywhere)
    for method, count in universal["allowing one miss"].items():
        report.metrics(of=str(method), universal=count)
    for method, row in compared.iterrows():
        report.metrics(of=str(method), returning=row["returning"], sets_recovered=row["sets_recovered"])
    report.check("The paper's three attractors match between the halves", len(named), equals=3)
    report.check("Top 50 genes of the ER attractor in Table 6", closest.max(), at_least=25)
    report.check("Programmes that return in the other half", compared.at["programmes", "returning"], at_least=8)
    if not report.judging:
        return

    most = universal["allowing one miss"].drop("attractors")
    phrase = ", ".join(f"{method} finds {count}" for method, count in most.items())
    phrase += f" in four cohorts of five; in all five, the best method finds {universal['in all cohorts'].max()}"
    control = "attractors find {1} in four cohorts of five, and {0} in all five".format(*universal.loc["attractors"])
    report.claims(baselines=Measured(most.max(), phrase, control))
    report.claims(permutations=attractors.chance_of_sharing(2, [35] * 6, [11395] * 6, 11395))
    for name, count in agreeing.items():
        tops = [[groups[named[name]][c].top(50), *(each.index[:50] for each in clusters[c])] for c in mi[name]]
        shared = [[published[name].index.isin(genes).sum() for genes in lists] for lists in tops]
        ours, theirs = np.mean([(first, max(others)) for first, *others in shared], axis=0)
        control = f"in the average cohort our top 50 has {ours:.0f}, and the closest k-means cluster {theirs:.0f}"
        phrase = f"{count} of the {published[name].index.isin(ranking[name].index).sum()} that we can rank"
        report.claims(of=name, table=Measured(count, f"{phrase} are in our top 100", control))
    if len(named) == 3:
        _the_three(report, table.loc[list(named.values())], ranking, published)
        _single_genes(report, mi["mesenchymal"], ranking, unshown["earlier"], mirna_mi)
    if er is not None:
        _breast(report, closest, published["ER"].index[:8].isin(er.top(20)).sum(), scores)
        report.claims(oncotype=unshown["oncotype"]["agrees"].mean())


def _the_three(report: Report, rows: pd.DataFrame, ranking: Rankings, published: Rankings) -> None:
    two = rows.set_index("paper").loc[["mesenchymal", "mitotic"]]
    report.claims(cohorts=Measured(rows["cohorts"].min(), f"in {a_few(rows['cohorts'])} of five"), p=two["p"].max())
    report.claims(shared=Measured((two["shared"] >= [8, 13]).all(), "{} and {} genes".format(*two["shared"])))
    gap = max(abs(ours.iloc[0] - published[name].iloc[0]) for name, ours in ranking.items())
    report.claims(top_mi=Measured(gap, ", ".join(f"{ours.iloc[0]:.3f}" for ours in ranking.values())))
    report.claims(above_half=(ranking["mitotic"] > 0.5).sum(), three_first=(rows.index <= 3).sum())


def _single_genes(
    report: Report, mesenchymal: Rankings, ranking: Rankings, earlier: pd.DataFrame, mirna_mi: pd.DataFrame
) -> None:
    counts = earlier["in our top 100"][["mesenchymal", "mitotic"]]
    report.claims(earlier=Measured(np.allclose(counts, [52, 31], rtol=0.25), "{} and {} genes".format(*counts)))
    if "GBM" in mesenchymal:
        first = ranking["mesenchymal"].filter(regex=r"^(SNAI|TWIST|ZEB)[12]$").idxmax()
        collagen = mesenchymal["GBM"].get("COL11A1", np.nan)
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


# Notebook 42: amplicons


def amplicons(
    report: Report,
    *,
    toy_kinds: pd.DataFrame,
    matrices: Tables,
    copies: Tables,
    places: pd.DataFrame,
    listed: pd.DataFrame,
    named: Mapping[str, Mapping[str, Attractor]],
    beside: Tables,
    myc: pd.DataFrame,
    recurring: pd.DataFrame,
    control: pd.Series,
    window: int,
) -> None:
    """Save, phrase and judge notebook 42. `named` has each cohort's attractor for "HER2" and for "8q24.3"."""
    _locus_findings(report, listed, control, next(iter(matrices.values())).shape[1], window)
    report.table("toy_kinds", toy_kinds, 0, "The toy's attractors against its copy number", simulated=True)
    for name, table in beside.items():
        report.table(f"{name.replace('8q24.3', 'chr8')}_beside_table_5", table, 0, f"The whole {name} consensus")
    if report.checking:
        kinds, her2 = toy_kinds.set_index("name")["kind"], attractors.find(next(iter(matrices.values())), "ERBB2")
        report.check("The kind of the toy's amplicon", " ".join(kinds.filter(range(57, 64))), equals="gain")
        report.check("The kind of the toy's gene family", " ".join(kinds.filter(range(15, 22))), equals="other")
        report.check("The genes that lead ERBB2's attractor", " ".join(sorted(her2.top(2))), equals="ERBB2 GRB7")
    if not report.judging:
        return
    report.claims(myc=(myc["MYC"] < myc["best at 8q24.3"]).mean())
    if {*BREAST, "COADREAD"} <= named["HER2"].keys() and set(BREAST) <= named["8q24.3"].keys():
        strongest = listed.loc[["BRCA-GDC", "COADREAD"]].groupby("cohort").head(20)
        report.claims(amplified=(strongest["kind"] == "gain").mean())
        r = [attractors.against_copy_number([of[c]], copies[c])["r"][1] for of in named.values() for c in BREAST]
        others = f"the median local attractor in TCGA's breast tumours: r = {listed.loc[BREAST[0], 'r'].median():.2f}"
        report.claims(copy_number=Measured(min(r), f"both follow it, at r = {min(r):.2f} to {max(r):.2f}", others))
        _table_5(report, beside, named["HER2"], matrices["BRCA-GDC"])
    if len(recurring) and len(myc):
        arms = pd.DataFrame({c: cached(_arm_strengths)(matrices[c], copies[c], places["band"]) for c in myc.index})
        arms = arms.fillna(0).assign(mean=lambda t: t.mean(axis=1)).sort_values("mean", ascending=False, kind="stable")
        report.table("arms", arms.rename_axis("arm"), 0, "Each arm's strength, or 0 if it follows no gain or loss")
        band = [*recurring["band"][recurring["gain"] >= 0.5], "8q24.3"].index("8q24.3") + 1
        arm = arms.index.get_loc("8q") + 1
        phrase = f"8q24.3 ranks {band} among the recurring gains; 8q ranks {arm} of {len(arms)} arms"
        report.claims(most_prominent=Measured(max(band, arm), phrase))


def _locus_findings(report: Report, listed: pd.DataFrame, control: pd.Series, tumours: int, window: int) -> None:
    report.table("localised_attractors", listed, 0, "The localised attractors of every cohort")
    for name, rows in listed.groupby("cohort", sort=False):
        gains = {"gains": (rows["kind"].head(20) == "gain").sum()} if rows["r"].notna().any() else {}
        report.metrics(of=name, attractors=len(rows), strongest=rows["strength"].max(), **gains)
    table = listed.loc[first := listed.index[0][0]]
    top, above = table.head(20), (table["strength"] > control.max()).sum()
    bands = top["band"].where(top["band"] != "", "chromosome " + top["chromosome"])
    places = top["name"].astype(str) + " (" + bands + ")"
    report.metrics(of=first, above_control=above)
    report.finding(
        f"The {tumours:,} tumours of {first} have {counted(len(table), 'group')} of co-expressed neighbours, {above:,} "
        f"of them stronger than any among genes in random order. The strongest are led by {', '.join(places[:3])}."
    )
    report.methods(
        f"Localised attractors were sought from every gene that has a position, in windows of {window} genes, keeping "
        "the exponent that gave the highest fifth mutual information (Cheng et al. 2013). As a control, "
        f"{len(control):,} genes of {first} were searched in random order."
    )
    if table["r"].isna().all():
        report.finding("Without copy number, none can be called an amplicon: gene families give the same peaks.")
        return
    gains, losses = (places[top["kind"] == kind] for kind in ("gain", "loss"))
    report.finding(f"Of the first {len(top)}, these follow a gain of DNA: {a_few(gains, 6)}. A loss: {a_few(losses)}.")
    report.methods(f"An attractor was taken to follow its top five genes' copy number if they correlated at {FOLLOWS}.")


def _table_5(report: Report, beside: Tables, her2: Mapping[str, Attractor], breast: pd.DataFrame) -> None:
    def compared(name: str) -> tuple[bool, bool, str]:
        top = beside[name].head(10)
        shared, mi = top["ours"].isin(top["paper"]).sum(), top["our MI"].iloc[0]
        return shared >= 7, abs(mi - top["paper's MI"].iloc[0]) <= 0.1, f"{shared} of the ten; top MI {mi:.2f}"

    *met, phrase = compared("8q24.3")
    core = beside["8q24.3"]["ours"].head(10).isin(beside["8q24.3"]["paper"].head(6)).sum()
    report.claims(chr8=Measured(sum(met) + int(core >= 5), f"{phrase}; {core} of the six core genes"))
    *met, phrase = compared("HER2")
    five = min(beside["HER2"]["paper"].head(5).isin(her2[c].top(5)).sum() for c in BREAST)
    top2a = attractors.find(breast, "ERBB2").mi.index.get_loc("TOP2A") + 1
    phrase += f"; {five} of the five lead in the worse breast cohort; TOP2A ranks {top2a:,}"
    report.claims(HER2=Measured(sum(met) + int(five == 5) + int(top2a <= 50), phrase))

    level = attractors.find(preprocess.tumours(datasets.cafr_ovarian()), "ERBB2").metagene
    calls = datasets.copy_number("OV").loc["ERBB2"].reindex(level.index)
    p = scipy.stats.mannwhitneyu(level[calls == 2], level[calls < 2], alternative="greater").pvalue
    strong, weak = her2["BRCA-GDC"].strength, her2["COADREAD"].strength
    phrase = f"strength {strong:.2f} in the breast and {weak:.2f} in the colon; p = {p:.1g} in the ovary"
    report.claims(her2_cancers=Measured(int(strong > weak) + int(p < 0.05), phrase))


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


# Notebook 43: stage, grade and survival


def attractor_prognosis(
    report: Report,
    *,
    toy_hazards: pd.DataFrame,
    loaded: Mapping[str, Cohort],
    tested: Signatures,
    described: pd.DataFrame,
    steps: pd.DataFrame,
    subgroups: pd.DataFrame,
    by_cohort: pd.DataFrame,
    ranked: pd.DataFrame | None,
    hazards: pd.DataFrame | None,
    false_alarms: float,
    again: pd.DataFrame | None,
    years: float,
) -> None:
    """Phrase and save what notebook 43 found, and judge it. `loaded` ends with the second cohort, if there is one."""
    first, cohort = next(iter(loaded.items()))
    levels = {c: attractors.signature_levels(x.expression, tested) for c, x in loaded.items()}
    covered = {c: attractors.coverage(x.expression.index, tested) for c, x in loaded.items()}
    scored, by_patient = pd.concat(covered, names=["cohort"]), pd.concat(levels, names=["cohort", "patient"])
    report.table("levels", by_patient, 0, "Each signature's level by patient", shareable=False)  # METABRIC's terms
    for name, table, title in [
        ("genes_scored", scored, "How much of each signature each cohort measures"),
        ("subgroups", subgroups, "High against low levels, in the paper's subgroups"),
        ("hazards_by_cohort", by_cohort, "Cox models of the paper's metagenes in every cohort"),
        ("prognostic_genes", ranked, f"The genes of {first} by concordance with {cohort.endpoint}"),
    ]:
        if table is not None and len(table):
            report.table(name, table, 0, title)
    report.metrics(genes_scored=scored.query("scored")["measured"].sum())
    report.methods(f"The level of each of {counted(levels[first].shape[1], 'signature')} was its genes' weighted mean.")
    for text in filter(None, described["caution"].unique()):
        report.caution(text)
    if len(described):
        report.methods("Programmes were sought as attractor metagenes (Cheng et al. 2013), without the outcomes.")
    for name in [first] if again is None else [first, list(loaded)[-1]]:
        if len(thin := scored.loc[name].query("scored and share < 0.5")):
            counts = a_few((f"{row.Index} ({row.measured} of {row.genes} genes)" for row in thin.itertuples()), 8)
            report.caution(f"{name} lacks most of these signatures, so their levels are rough: {counts}.")
    if hazards is None:
        report.finding(f"{first} has too few recorded events to test survival, so its signatures were only scored.")
    else:
        _prognosis(report, cohort, hazards, false_alarms, years)
        _validation(report, list(loaded.values())[-1], hazards, again)
    if report.checking and hazards is not None:
        alone, adjusted = (toy_hazards.loc["echo", model] for model in ("alone", "adjusted"))
        highest = levels[first]["mitotic"].groupby(cohort.samples["pam50"]).median().idxmax()
        her2 = any("ERBB2" in genes.index for genes in tested.values() if isinstance(genes, pd.Series))
        report.check("The toy's echo of grade looks harmful alone", alone["low"], above=1.2)
        report.check("Its hazard ratio with grade held fixed", adjusted["hazard_ratio"], paper=1, within=0.3)
        report.check("Share of shuffled tests with p < 0.05", false_alarms, paper=0.05, within=0.02)
        report.check("The subtype with the highest mitotic level", highest, equals="Basal")
        report.check("The ERBB2 amplicon is among the programmes tested", her2, equals=True)
    everywhere = {"METABRIC", "GSE2034", "VDX", "NKI", "BRCA", "COADREAD", "GBM", "LUAD", "OV"} <= loaded.keys()
    if report.judging and everywhere and first == "METABRIC" and hazards is not None and ranked is not None:
        _stage_and_grade(report, steps, loaded, tested)
        _curves(report, subgroups, hazards)
        theirs, top = ranked["table_4"], ranked["mitotic"].head(100).sum()
        gap, place = (ranked["concordance"] - theirs).abs().mean(), theirs.argmax()
        phrase = f"{top} of {ranked['mitotic'].sum()} mitotic genes in the top 100; {theirs.idxmax()} ranks {place + 1}"
        met = int(top >= 0.75 * ranked["mitotic"].sum()) + int(place == 0) + int(gap <= 0.02)
        report.claims(table_4=Measured(met, f"{phrase}; indices within {gap:.3f}"))
        others = by_cohort.loc[[(name, "mitotic", "alone") for name in ("COADREAD", "GBM", "LUAD")]]
        gbm = stats.cox(levels["GBM"][["mesenchymal"]], datasets.clinical("GBM", "PFI"))
        report.claims(mitotic_everywhere=(_harmful(others) < 0.025).sum(), recurrence=_harmful(gbm).iloc[0])


def _adjusted(rows: pd.DataFrame) -> str:
    return f"adjusted for {names}" if (names := rows["for"].iloc[0]) else "with no adjustment for any covariate"


def _prognosis(report: Report, cohort: Cohort, hazards: pd.DataFrame, false_alarms: float, years: float) -> None:
    rows = attractors.main_model(hazards)
    found, best = rows[rows["q"] <= 0.05], rows.iloc[0]
    names = rows.index.to_series().astype(str) + (" (" + rows["name"] + ")").where(rows["name"] != "", "")
    distinct = found[found["same_as"] == ""]
    report.metrics(signatures=len(rows), adjusted_discoveries=len(found), shuffled_hits=false_alarms)
    report.finding(
        f"In {cohort.name} ({best['patients']:,} patients, {best['deaths']:,} events), {len(found)} of {len(rows)} "
        f"signatures predict {cohort.endpoint} at q ≤ 0.05, {_adjusted(rows)}. The best is {names.iloc[0]}, with a "
        f"hazard ratio of {best['hazard_ratio']:.2f} per standard deviation (95% interval {best['low']:.2f} to "
        f"{best['high']:.2f}; q = {best['q']:.2g})."
    )
    if len(found):
        sides = names[distinct.index].groupby(np.where(distinct["hazard_ratio"] > 1, "worse", "better"))
        text = " ".join(f"Patients fare {side} with a high level of {a_few(each, 8)}." for side, each in sides)
        repeats = f" The same signals come again as {a_few(found.index.drop(distinct.index), 8)}."
        report.finding(text + repeats * (len(found) > len(distinct)))
    if len(beyond := hazards.query("model == 'beyond proliferation' and metagene in @distinct.index")):
        report.finding(f"These hold beyond proliferation: {a_few(beyond.query('q <= 0.05').index.unique(0), 8)}.")
    report.methods(
        f"Each level was related to {cohort.endpoint} in {best['patients']:,} patients, censored at {years:g} years, "
        f"by Cox regression (Cox 1972), {_adjusted(rows)}, with control of the false discovery rate (Benjamini and "
        "Hochberg 1995). Proportional hazards were tested against the rank of time (Grambsch and Therneau 1994)."
    )
    if count := report.parameters["random_sets"]:
        report.metrics(beyond_random=(found["random_p"] <= 0.05).sum())
        report.methods(f"Each was compared with {count:,} random signatures of the same weights (Venet et al. 2011).")
        if len(found):
            report.finding(f"These beat random genes: {a_few(distinct.index[distinct['random_p'] <= 0.05], 8)}.")
    for text, which in {
        "These programmes are flagged as likely artefacts: {}.": rows.index[~rows["flag"].isin(["", "one locus"])],
        "A model has no estimate for {}: name fewer covariates in `adjust`.": hazards.query("p != p").index.unique(0),
        "The hazard ratio changes over time for {}: read `early` and `late`.": rows.index[rows["ph_q"] <= 0.05],
    }.items():
        if len(which):
            report.caution(text.format(a_few(which, 8)))
    if false_alarms > 0.08:
        report.caution(f"The p-values are too small: {false_alarms:.0%} are below 0.05 by chance. Adjust for less.")


def _validation(report: Report, second: Cohort, hazards: pd.DataFrame, again: pd.DataFrame | None) -> None:
    if again is None:
        if (attractors.main_model(hazards)["q"] <= 0.05).any():
            report.finding("No second cohort has tested them.")
        return
    verdicts, there = attractors.validated(hazards, again), attractors.main_model(again)
    held, confirmed = (verdicts["result"].str.fullmatch(text) for text in ("confirmed.*", "confirmed"))
    report.metrics(confirmed=confirmed.sum())
    if not (tried := verdicts["second_q"].count()):
        report.finding(f"There was no discovery that {second.name} could test.")
        return
    doubt = " One cohort has no covariates, so these may only echo stage or grade." * int(held.sum() > confirmed.sum())
    report.finding(
        f"In {second.name} ({there['deaths'].iloc[0]:,} events; {second.endpoint}), {_adjusted(there)}, {held.sum()} "
        f"of {counted(tried, 'distinct signal')} held: {a_few(verdicts.index[held], 8)}.{doubt}"
    )
    report.methods(f"Each distinct discovery was tested one-sided in {second.name}, {_adjusted(there)}.")


def _harmful(tests: pd.DataFrame) -> pd.Series:
    """The one-sided p for a hazard ratio above 1."""
    return (tests["p"] / 2).where(tests["hazard_ratio"] > 1, 1 - tests["p"] / 2)


def _stage_and_grade(report: Report, steps: pd.DataFrame, loaded: Mapping[str, Cohort], tested: Signatures) -> None:
    for by, name, cohorts in [("stage", "mesenchymal", ["COADREAD", "OV"]), ("grade", "mitotic", ["NKI", "VDX"])]:
        rows, shares = steps.xs((by, name), level=(1, 2)).loc[cohorts], []
        for c, row in rows.iterrows():
            genes, late = loaded[c].expression, loaded[c].samples[by].dropna().astype(float) >= row["step"]
            size = genes.index.isin(tested[name]).sum()
            random = pd.DataFrame([genes.sample(size, random_state=i).mean() for i in range(200)]).T.loc[late.index]
            auc = scipy.stats.mannwhitneyu(random[late], random[~late]).statistic / (row["below"] * row["reached"])
            shares.append(f"{(auc >= row['auc']).mean():.0%} in {c}")
        pairs = " and ".join(f"{auc:.0%} of pairs in {c}" for c, auc in rows["auc"].items())
        control = f"random gene sets that do as well: {', '.join(shares)}"
        report.claims(
            "", **{f"{by}_associated": Measured(rows["auc"].min(), f"higher past the step in {pairs}", control)}
        )
    # Of TCGA's graded cohorts only OV is loaded, and only the example of the authors' package has its mitotic genes.
    ovarian, counts = preprocess.tumours(datasets.cafr_ovarian()), steps["in_top_100"].droplevel("metagene")
    risen = attractors.fold_changes(ovarian, datasets.clinical("OV")["grade"], 2).index[:100]
    graded = risen.isin(datasets.published_attractors(ovarian.index, "paper")["mitotic"].index).sum()
    colon, ovary, breast = counts["COADREAD", "stage"], counts["OV", "stage"], counts["NKI", "grade"]
    report.claims(
        stage_genes=Measured(min(colon / 37, ovary / 42), f"{colon} in the colon and {ovary} in the ovary"),
        grade_genes=Measured(min(breast / 40, graded / 38), f"{breast} in the breast and {graded} in the ovary"),
    )


def _curves(report: Report, tests: pd.DataFrame, hazards: pd.DataFrame) -> None:
    def combined(name: str, subgroup: str, *cohorts: str, control: str = "", also: str = "") -> Measured:
        """Stouffer's sum of the cohorts' one-sided tests, weighted by their events."""
        rows = tests.xs((name, subgroup), level=(1, 2)).reindex(cohorts)
        z = ndtri(_harmful(rows)) @ np.sqrt(rows["events"] / rows["events"].sum())
        each = ", ".join(f"{row.hazard_ratio:.2f} in {row.Index} (p = {row.p:.1g})" for row in rows.itertuples())
        return Measured(ndtr(-z if subgroup == "ER-negative" else z), f"hazard ratio {each}{also}", control)

    p, row = tests["p"].get, attractors.main_model(hazards).loc["mitotic"]
    control = f"{row['hazard_ratio']:.2f} per SD in METABRIC with the covariates fixed (p = {row['p']:.1g})"
    control += f"; against random genes, p = {row['random_p']:.1g}"
    more = f"; p = {p(('METABRIC-validation', 'mitotic', 'all'), np.nan):.1g} in its other patients"
    rest = f"; p = {p(('METABRIC', 'mesenchymal', 'all'), np.nan):.1g} over all, and "
    rest += f"{p(('GSE2034', 'mesenchymal', 'early'), np.nan):.1g} in GSE2034's node-negative tumours"
    report.claims(
        mitotic_survival=combined("mitotic", "all", "GSE2034", "NKI", "BRCA", control=control),
        figure_3=combined("mitotic", "all", "METABRIC", also=more),
        figure_2=combined("mesenchymal", "early", "METABRIC", also=rest),
        lymphocyte_er=combined("lymphocyte", "ER-negative", "BRCA", "GSE2034"),
        lymphocyte_nodes=combined("lymphocyte", "over five nodes", "BRCA"),
    )
