"""The findings of notebook 43, and the paper's statements on stage, grade and survival."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from omicslib import attractors, datasets, preprocess, stats
from omicslib.datasets import Cohort
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report
from omicslib.stats.signatures import Signatures

__all__ = ["attractor_prognosis"]

Tables = Mapping[str, pd.DataFrame]
_MEANINGS = {
    "genes_scored": "Genes that enter a signature's level, summed over the signatures",
    "signatures": "Signatures tested in the first cohort",
    "adjusted_discoveries": "Those with q at most 0.05, adjusted for the covariates if there are any",
    "beyond_random": "Of those, the ones that beat 95% of random signatures",
    "shuffled_hits": "Share of tests with p below 0.05 when the patients are shuffled; it should be near 0.05",
    "confirmed": "Distinct signals that hold in the second cohort, with covariates held fixed in both",
}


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
    report.explain_metrics(**_MEANINGS)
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
        _curves(report, subgroups, hazards, cohort, years)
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
    from scipy.stats import mannwhitneyu

    for by, name, cohorts in [("stage", "mesenchymal", ["COADREAD", "OV"]), ("grade", "mitotic", ["NKI", "VDX"])]:
        rows, shares = steps.xs((by, name), level=(1, 2)).loc[cohorts], []
        for c, row in rows.iterrows():
            genes, late = loaded[c].expression, loaded[c].samples[by].dropna().astype(float) >= row["step"]
            size = genes.index.isin(tested[name]).sum()
            random = pd.DataFrame([genes.sample(size, random_state=i).mean() for i in range(200)]).T.loc[late.index]
            auc = mannwhitneyu(random[late], random[~late]).statistic / (row["below"] * row["reached"])
            shares.append(f"{(auc >= row['auc']).mean():.0%} in {c}")
        pairs = " and ".join(f"{auc:.0%} of pairs in {c}" for c, auc in rows["auc"].items())
        value = rows["p_tumours"].max() if by == "stage" else rows["auc"].min()
        control = f"random gene sets that do as well: {', '.join(shares)}"
        report.claims("", **{f"{by}_associated": Measured(value, f"higher past the step in {pairs}", control)})
    # Of TCGA's graded cohorts only OV is loaded, and only the example of the authors' package has its mitotic genes.
    ovarian, counts = preprocess.tumours(datasets.cafr_ovarian()), steps["in_top_100"].droplevel("metagene")
    risen = attractors.fold_changes(ovarian, datasets.clinical("OV")["grade"], 2).index[:100]
    graded = risen.isin(datasets.published_attractors(ovarian.index, "paper")["mitotic"].index).sum()
    colon, ovary, breast = counts["COADREAD", "stage"], counts["OV", "stage"], counts["NKI", "grade"]
    report.claims(
        stage_genes=Measured(min(colon / 37, ovary / 42), f"{colon} in the colon and {ovary} in the ovary"),
        grade_genes=Measured(min(breast / 40, graded / 38), f"{breast} in the breast and {graded} in the ovary"),
    )


def _curves(report: Report, tests: pd.DataFrame, hazards: pd.DataFrame, metabric: Cohort, years: float) -> None:
    def combined(name: str, subgroup: str, *cohorts: str, control: str = "", also: str = "") -> Measured:
        """Stouffer's sum of the cohorts' one-sided tests, weighted by their events."""
        rows = tests.xs((name, subgroup), level=(1, 2)).reindex(cohorts)
        z = ndtri(_harmful(rows)) @ np.sqrt(rows["events"] / rows["events"].sum())
        each = ", ".join(f"{row.hazard_ratio:.2f} in {row.Index} (p = {row.p:.1g})" for row in rows.itertuples())
        return Measured(ndtr(-z if subgroup == "ER-negative" else z), f"hazard ratio {each}{also}", control)

    p, row = tests["p"].get, attractors.main_model(hazards).loc["mitotic"]
    control = f"{row['hazard_ratio']:.2f} per SD in METABRIC with the covariates fixed (p = {row['p']:.1g})"
    control += f"; against random genes, p = {row['random_p']:.1g}"
    genes = datasets.published_attractors(metabric.expression.index, "paper")["mitotic"].index
    level = metabric.expression.filter(genes.intersection(datasets.metabric("validation").index), axis=0).mean()
    later = attractors.followed_for(datasets.metabric_clinical(later=True), years)
    more = f"; p = {stats.logrank(level > level.mean(), later).p:.1g} with later follow-up, and "
    more += f"{p(('METABRIC-validation', 'mitotic', 'all'), np.nan):.1g} in the other patients"
    rest = f"; p = {p(('METABRIC', 'mesenchymal', 'all'), np.nan):.1g} over all, and "
    rest += f"{p(('GSE2034', 'mesenchymal', 'early'), np.nan):.1g} in GSE2034's node-negative tumours"
    report.claims(
        mitotic_survival=combined("mitotic", "all", "GSE2034", "NKI", "BRCA", control=control),
        figure_3=combined("mitotic", "all", "METABRIC", also=more),
        figure_2=combined("mesenchymal", "early", "METABRIC", also=rest),
        lymphocyte_er=combined("lymphocyte", "ER-negative", "BRCA", "GSE2034"),
        lymphocyte_nodes=combined("lymphocyte", "over five nodes", "BRCA"),
    )
