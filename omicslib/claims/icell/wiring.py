"""Notebooks 12 and 13: the wiring of an iCell, and its functional map."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from omicslib import graphlets
from omicslib.datasets import Tissue
from omicslib.errors import a_few, counted
from omicslib.fusion import FunctionalMap
from omicslib.network import Network
from omicslib.report import Measured, Report

__all__ = ["functional_map", "topology"]

FUSED = "The layers were fused into an iCell (Malod-Dognin et al. 2019) with {k} clusters and {iterations} rounds. "


def topology(
    report: Report,
    *,
    icell: Network,
    every_fit: pd.DataFrame,
    pooled: pd.DataFrame,
    nearest: pd.DataFrame,
    apart: pd.DataFrame,
    alone: str,
) -> None:
    """Notebook 12. `icell` and `apart` are the first tissue's, and `alone` names its iCell of one layer."""
    first = nearest.index[0]
    fits, unfused = every_fit.loc[first], apart["iCell, cancer"][alone]
    own, subject = fits.loc["iCell, cancer"], "the simulated tissue" if report.simulated else first
    rate, away = fits["false_rejections"].mean(), nearest.iloc[:, 1:].min(axis=1)
    report.table("model_fits", fits, 0, "The distance from each network to each model, and two tests of fit")
    report.table(
        "model_fits_by_tissue", every_fit.drop(columns=["p", "false_rejections"]), 0, "The same in each tissue"
    )
    report.table("distances", apart.rename_axis("network"), 0, "GCD-11 between the networks")
    report.can(
        "The yardstick of cancer against control", "iCell, control" in apart, "needs `control_genes` or `normals`"
    )
    report.metrics(false_rejections=rate, models_not_rejected=(fits["p"] > 0.05).sum())
    report.metrics(of="distance", **own["distance"])
    report.explain_metrics(
        false_rejections="Share of a model's own networks that the Mann-Whitney test rejects; 0.05 would be right",
        models_not_rejected="Pairs of a network and a model that the exact test does not reject at 0.05",
        **{model: f"Mean GCD-11 from the cancer's iCell to networks of the model {model}" for model in own.index},
    )
    report.finding(
        f"The cancer iCell of {subject} is wired unlike {(own['p'] <= 0.05).sum()} of "
        f"the 7 random models; {own['distance'].idxmin()} comes closest. Its graphlet distance is {away[first]:.1f} "
        f"from the nearest measured network, and {unfused:.1f} from the {alone}, in which nothing is integrated."
    )
    given = report.parameters
    others = f", and {given['few_replicates']} in {a_few(nearest.index[1:], 9)}" * (len(nearest) > 1)
    report.methods(
        f"{FUSED.format(**given)}Networks were compared by the graphlet correlation distance over 11 orbits (Yaveroğlu "
        f"et al. 2014), with each other and with random networks from seven models: {given['replicates']} of each in "
        f"{first}{others}. In {first}, a model's fit was tested by the rank of the real network's mean distance."
    )
    if report.checking:
        o = graphlets.orbit_counts(icell)
        identities = [
            2 * (o.o2 + o.o3) == o.o0 * (o.o0 - 1),
            o.o1 * (o.o0 - 1) == o.o5 + 2 * o.o8 + o.o10 + 2 * o.o12,
            o.o2 * (o.o0 - 2) == 3 * o.o7 + 2 * o.o11 + o.o13,
            o.o3 * (o.o0 - 2) == o.o11 + 2 * o.o13 + 3 * o.o14,
        ]
        report.check("Identities between orbits that hold for every gene", np.all(identities, axis=1).sum(), equals=4)
        report.check("Planted modules are not ER wiring (p)", fits["p"]["union, cancer", "ER"], at_most=0.05)
    if not report.judging:
        return
    icells, mine = (table.query("network.str.startswith('iCell')") for table in (every_fit, fits))
    fitting, ratios = (icells["p_mann_whitney"] > 0.05).sum(), away / nearest["control's iCell"]
    farthest = pooled["distance"].unstack().idxmax(axis=1)
    wrong = farthest[(farthest == "ER") == farthest.index.str.startswith("GI")]
    touching = (fits["gap"] <= 0).sum()
    report.claims(
        models_fitting_icells=Measured(
            fitting,
            f"{fitting} models fit any of {len(icells) // 7} iCells",
            f"its test rejects {rate:.0%} of true models; by an exact test, {(mine['p'] > 0.05).sum()} fit in {first}",
        ),
        apart_from_layers=Measured(
            ratios.min(),
            f"{ratios.min():.0f} to {ratios.max():.0f} times as far from them as from its control's iCell",
            f"the {alone} is {unfused:.1f} from the real one, and the nearest layer {away[first]:.1f}",
        ),
        models_fitting=Measured(
            (fits["p_mann_whitney"] > 0.05).sum(), control=f"{(fits['p'] > 0.05).sum()} by an exact test"
        ),
        overlapping=Measured(
            touching, f"{touching} of {len(fits)} overlap, {(mine['gap'] <= 0).sum()} of them for an iCell"
        ),
        er_farthest=Measured(len(wrong), f"as it says, but for: {'; '.join(wrong.index) or 'none'}"),
        false_rejections=rate,
        emerges_from_integration=unfused / away[first],
    )


def functional_map(
    report: Report,
    *,
    case: Tissue,
    ring_map: FunctionalMap,
    icell: Network,
    places: pd.DataFrame,
    neighbours: pd.Series,
    found: Mapping[str, Sequence[FunctionalMap]],
    tests: pd.DataFrame,
    recurrence: Mapping[str, np.ndarray],
    compared: pd.DataFrame,
    homes: pd.DataFrame | None,
) -> None:
    """Notebook 13. `found` has each collection's map on each layout, and `homes` the known yeast processes' domains."""
    genes = places.round(3).assign(**{name: maps[0].genes for name, maps in found.items()})
    report.table("genes", genes, 0, "Each gene's place on the first layout, and its domain (0 for none)")
    report.metrics(edges=icell.n_edges, neighbours=neighbours.mean())
    report.explain_metrics(
        edges="Edges in the iCell",
        neighbours="Mean number of genes in a neighbourhood, on the first layout",
        domains="Mean number of domains over the layouts",
        by_chance="Mean number of domains when the genes' names are shuffled",
        p="Largest permutation p of the number of domains, over the layouts",
    )
    report.methods((FUSED + "It was laid out {layouts} times by spring embedding.").format(**report.parameters))
    report.can("The check on yeast", homes is not None, 'needs the downloaded data (data="paper")')
    report.can("Stability over layouts", recurrence, "needs gene sets and at least two layouts")
    subject = f"The iCell of {'the simulated tissue' if report.simulated else case.name}"
    if not report.can("Domains and their tests", found, "needs `gene_sets` that name the network's genes"):
        report.finding(f"{subject} was laid out, but no gene set names its {len(genes):,} genes, so it has no domains.")
        return
    report.table("permutations", tests, 0, "The permutation test on each layout")
    report.table("rivals", compared, 0, "What SAFE finds in each network")
    for name, (shown, *_) in found.items():
        rows = tests[tests["collection"] == name]
        report.metrics(name, domains=rows["domains"].mean(), by_chance=rows["shuffled mean"].mean(), p=rows["p"].max())
        report.table(f"domains_{name}", shown.domains, 0, f"The domains, the largest first ({name})")
        if name in recurrence:
            again = shown.domains.assign(share_of_other_layouts=recurrence[name])
            report.table(f"recurrence_{name}", again, 0, f"How often each domain comes back ({name})")
    main = next(iter(found))
    domains, rows = found[main][0].domains, tests[tests["collection"] == main]
    covered = compared.groupby("network")["Genes in a domain"].first()  # in the first collection
    fused, union = covered["iCell"], covered["union of the layers"]
    coverage = f"domains cover {fused:,} genes, and those of its layers' plain union {union:,}"
    steady = domains["name"][recurrence[main] == 1] if main in recurrence else None
    report.finding(
        f"{subject} has {counted(len(domains), 'functional domain')} ({a_few(domains['name'])}), where shuffled gene "
        f"names give {rows['shuffled mean'].mean():.1f} (p at most {rows['p'].max():.2g}). Its {coverage}."
        + ("" if steady is None else f" Of its domains, {len(steady)} come back in every drawing.")
    )
    report.methods(
        "Functional domains were found by SAFE (Baryshnikova 2016), and their number on each layout was tested against "
        f"{report.parameters['shuffles']} permutations of the genes' names."
    )
    if report.judging:
        result = f"{tests['domains'].min()} to {tests['domains'].max()} domains, each map at p ≤ {tests['p'].max():.2g}"
        report.claims(domains=Measured(tests["p"].max(), result, f"the iCell's Reactome {coverage}"))
        report.claims(yeast_processes=None if homes is None else homes["published layout"].count())
    if report.checking and case.truth is not None:
        domain = found["sets"][0].genes
        modules = pd.crosstab(domain[domain > 0], case.truth["module"])
        purity = modules.max(axis=1).sum() / (domain > 0).sum() if modules.size else 0
        report.check("Share of coloured genes that are in their domain's main planted module", purity, at_least=0.7)
        report.check("The planted domains beat shuffled names on every layout (p)", tests["p"].max(), at_most=0.05)
        report.check("The ring has its two domains", len(ring_map.domains), equals=2)
