"""The findings of notebook 42, and the paper's statements on amplicons."""

from collections.abc import Mapping

import pandas as pd

from omicslib import attractors, datasets, preprocess
from omicslib.attractors import Amplicons, Attractor
from omicslib.attractors.localised import FOLLOWS
from omicslib.cache import cached
from omicslib.errors import a_few, counted
from omicslib.report import Measured, Report

__all__ = ["amplicons"]

BREAST = ["BRCA-GDC", "METABRIC-amplicons"]
Tables = Mapping[str, pd.DataFrame]
Named = Mapping[str, Mapping[str, Attractor]]  # for "HER2" and "8q24.3", each cohort's attractor


def amplicons(
    report: Report,
    *,
    toy_found: Amplicons,
    toy_kinds: pd.DataFrame,
    matrices: Tables,
    copies: Tables,
    places: pd.DataFrame,
    listed: pd.DataFrame,
    named: Named,
    beside: Tables,
    myc: pd.DataFrame,
    recurring: pd.DataFrame,
    control: pd.Series,
    window: int,
) -> None:
    """Phrase and save what notebook 42 found, and judge it."""
    _findings(report, listed, control, len(matrices[next(iter(matrices))].columns), window)
    report.table("toy_kinds", toy_kinds, 0, "The toy's attractors against its copy number", simulated=True)
    for name, table in beside.items():
        report.table(f"{name.replace('8q24.3', 'chr8')}_beside_table_5", table, 0, f"The whole {name} consensus")
    if report.checking:
        kinds, her2 = toy_kinds.set_index("name")["kind"], attractors.find(next(iter(matrices.values())), "ERBB2")
        core = next(each for each in toy_found.attractors if kinds[each.name] == "gain").top(7)
        report.check("The toy's gain is led by its core", set(core) == {*range(57, 64)}, equals=True)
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


def _findings(report: Report, listed: pd.DataFrame, control: pd.Series, tumours: int, window: int) -> None:
    report.table("localised_attractors", listed, 0, "The localised attractors of every cohort")
    report.explain_metrics(
        attractors="Localised attractors that pass the overlap filter",
        strongest="The fifth highest MI of the strongest of them",
        above_control="Those stronger than any seed among genes in random order",
        gains="Of the 20 strongest, those that follow a gain of copy number",
    )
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
    from scipy.stats import mannwhitneyu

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
    p = mannwhitneyu(level[calls == 2], level[calls < 2], alternative="greater").pvalue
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
