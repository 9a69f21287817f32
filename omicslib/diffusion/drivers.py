"""The gene-level test: which genes have more events than passengers would give them. It needs no network."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from omicslib.diffusion import _copy_number
from omicslib.diffusion._cohort import COPY_NUMBER, Aberrations, by_kind, by_name, events
from omicslib.diffusion._counts import CountModel, fit_counts, p_values
from omicslib.diffusion.passengers import FACTORS, rates_for
from omicslib.errors import InputError, a_few

MEASURED_ROWS = ("methylation", "mirna")  # kinds whose table lists all that was measured, and that ignore length
LARGEST_PANEL = 1500
UNKNOWN_RATE = 1.0  # added to the dispersion of a gene that has no rate among genes that have one
SMALLEST_P = 1e-300


def recurrence(
    aberrant: Aberrations,
    background: pd.Series | pd.DataFrame | None = None,
    *,
    silent: pd.DataFrame | pd.Series | None = None,
    panel: Iterable[Any] | None = None,
) -> pd.DataFrame:
    """Test each gene for more events than passengers would give it, without a network.

    Parameters
    ----------
    aberrant, background, silent, panel
        As for `netics`.

    Returns
    -------
    By gene, best first: `score`, which is -log10 `p`; `q`; the `kind` of event with the lowest p; the tumours with such
    an event, `observed` and `expected`; and `group`, the gene that stands for this one's copy-number locus.
    `attrs["notes"]` says what was assumed.

    Notes
    -----
    A gene's number of mutated tumours is tested against a negative binomial. Its mean follows the gene's passenger
    rate, with a slope and a dispersion that are fitted to the cohort. Copy number is tested against each tumour's
    genome rotated at random, with a run of gained or lost genes as one event.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> mutated = pd.DataFrame(rng.random((200, 50)) < 0.02).rename(index="gene {}".format)
    >>> mutated.iloc[7, :20] = True
    >>> recurrence(mutated).query("q <= 0.05").index.tolist()
    ['gene 7']
    """
    table = gene_tests(by_kind(aberrant), pd.Series(dtype=float), background, silent, panel)
    table.insert(0, "score", 0 - np.log10(table["p"]))
    table.insert(2, "q", q_values(table["p"], table.pop("assayed") > 0.5))
    return table.sort_values(["score", "observed"], ascending=False, kind="stable")


def gene_tests(
    kinds: dict[str, pd.DataFrame], degree: pd.Series, background: Any, silent: Any, panel: Iterable[Any] | None
) -> pd.DataFrame:
    """Each gene's best test over the kinds of event. The rows are those of the tables and of `degree`."""
    genes = by_name(degree.index.append([layer.index for layer in kinds.values()]).unique())
    tests, notes = [], []
    for kind, layer in kinds.items():
        if str(kind).lower() == COPY_NUMBER:
            tests.append(_copy_number.loci(layer, degree))
            notes.append("Copy number was tested against rotated genomes, and one gene stands for each locus.")
            if unplaced := layer.index.nunique() - len(tests[-1]):
                notes.append(f"Its rows were put in genome order, without the {unplaced:,} whose place is not sure.")
        elif layer.to_numpy().any():
            measured = str(kind).lower() in MEASURED_ROWS
            test, said = _rows(layer) if measured else _mutations(layer, degree.index, background, silent, panel)
            tests.append(
                test.assign(kind="mutation" if kind == "aberration" and silent is not None else kind, group="")
            )
            notes += said if len(kinds) == 1 else [f"{kind}: {note}" for note in said]
    if not tests:
        raise InputError("the aberrations have no event")
    stacked = pd.concat(tests)
    by_gene = stacked.groupby(level=0, sort=False)
    best = stacked.sort_values(["p", "observed"], ascending=[True, False], kind="stable")
    best = best[~best.index.duplicated()]
    tried = (stacked["assayed"] > 0.5).groupby(level=0, sort=False).sum().clip(lower=1)
    best = best.assign(p=(best["p"] * tried).clip(SMALLEST_P, 1), assayed=by_gene["assayed"].max())
    loci = stacked.loc[stacked["group"] != "", "group"]
    best["group"] = loci.reindex(best.index, fill_value="").where(best["p"] > 0.01, best["group"])
    absent = {"p": 1.0, "kind": "", "observed": 0, "expected": 0.0, "group": "", "assayed": 0.0}
    table = best.reindex(genes.rename("gene"))[list(absent)].fillna(absent).astype({"observed": int})
    table.attrs["notes"] = notes
    return table


def q_values(p: pd.Series, tested: pd.Series) -> pd.Series:
    """Benjamini and Hochberg's q among the genes that could have had a small p; 1 for the others."""
    from scipy.stats import false_discovery_control

    q = pd.Series(1.0, p.index)
    q[tested] = false_discovery_control(p[tested])
    return q


def _rows(layer: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    counts = _counts(layer)
    fit = fit_counts(counts.to_numpy(), np.empty((len(counts), 0)), np.empty(0), 0, layer.shape[1], all_assayed=True)
    return _tested(counts, fit, layer.shape[1]), [
        f"Its {len(counts):,} rows were judged among themselves, at one rate."
    ]


def _mutations(
    layer: pd.DataFrame, network: pd.Index, background: Any, silent: Any, panel: Iterable[Any] | None
) -> tuple[pd.DataFrame, list[str]]:
    counts, notes = _counts(layer), []
    listed = counts.index.append(network).unique()
    if panel is not None:
        listed = _panel(panel, counts)
        if strays := list(counts.index[(counts > 0) & ~counts.index.isin(listed)]):
            notes.append(f"{len(strays):,} mutated genes are not on the panel, and were not tested ({a_few(strays)}).")
        counts = counts[counts.index.isin(listed)]
    mutated = counts.index[counts > 0]
    rates = rates_for(background, mutated, listed)
    # A MAF does not name the genes without a mutation, but they are part of the evidence on the rate.
    genes = by_name(listed if rates is None or panel is not None else listed.append(rates.index).unique())
    counts = counts.reindex(genes, fill_value=0)
    predictors, usual, extra = _predictors(rates, genes)
    if rates is None:
        notes.append(
            "These genes have no passenger rate, so all were given the same; give `background` if they differ."
        )
    else:
        whose = "the embedded model" if background is None else "the background"
        notes.append(f"Passenger rates are those of {whose}, adapted to this cohort.")
        if len(unrated := mutated[~mutated.isin(rates.index)]):
            assumed = "were given the median rate, with a wide margin"
            notes.append(f"{len(unrated):,} mutated genes have no rate, and {assumed} ({a_few(unrated)}).")
    if silent is not None and (own := _silent_counts(silent).reindex(genes, fill_value=0)).any():
        factor = _silent_factor(own.to_numpy(), predictors, usual, extra, panel is not None)
        predictors, usual = np.column_stack([predictors, np.log(factor)]), np.append(usual, 1)
        notes.append(f"The cohort's own {own.sum():,.0f} silent mutations refined the rates.")
    fit = fit_counts(counts.to_numpy(), predictors, usual, extra, layer.shape[1], all_assayed=panel is not None)
    if panel is not None or fit.assayed.sum() <= min(LARGEST_PANEL, len(genes) / 2):
        size = (
            f"{len(genes):,} genes was given"
            if panel is not None
            else f"about {fit.assayed.sum():,.0f} genes was recognised"
        )
        notes.append(f"A panel of {size}, and they were judged among themselves.")
    return _tested(counts, fit, layer.shape[1]).filter(listed, axis=0), notes


def _predictors(rates: pd.DataFrame | None, genes: pd.Index) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The logarithms of the rate and its factors, their slopes if the rates are right, and each gene's uncertainty."""
    if rates is None:
        return np.empty((len(genes), 0)), np.empty(0), np.zeros(len(genes))
    table = rates.reindex(genes)
    logs = np.log(table.filter(["rate", *FACTORS]))
    extra = np.where(table["rate"].isna(), UNKNOWN_RATE, table.get("uncertainty", 0))
    return (logs - logs.median()).fillna(0).to_numpy(), (logs.columns == "rate").astype(float), extra


def _silent_factor(
    counts: np.ndarray, predictors: np.ndarray, usual: np.ndarray, extra: Any, panel: bool
) -> np.ndarray:
    """How much the cohort's own silent counts raise or lower each rate. A clear excess is taken at its face value."""
    fit = fit_counts(counts, predictors, usual, extra, all_assayed=panel)
    shrunk = (1 / fit.dispersion + counts) / (1 / fit.dispersion + fit.mean)
    return np.where((counts > 1) & (p_values(counts, fit, 0) < 1e-4), counts / fit.mean, shrunk)


def _tested(counts: pd.Series, fit: CountModel, tumours: int) -> pd.DataFrame:
    columns = {"p": p_values(counts.to_numpy(), fit, tumours), "observed": counts, "expected": fit.mean * fit.assayed}
    return pd.DataFrame(columns | {"assayed": fit.assayed})


def _counts(layer: pd.DataFrame) -> pd.Series:
    genes = by_name(layer.index.unique())
    return pd.Series(events(layer, genes, layer.columns, "aberrations").sum(axis=1), genes)


def _silent_counts(silent: Any) -> pd.Series:
    if isinstance(silent, pd.DataFrame):
        return _counts(silent)
    if not isinstance(silent, pd.Series) or not (pd.to_numeric(silent, errors="coerce") >= 0).all():
        raise InputError("silent must be a genes x samples table of True and False, or a Series of counts by gene")
    return silent.groupby(level=0).sum().astype(float)


def _panel(panel: Any, counts: pd.Series) -> pd.Index:
    if isinstance(panel, str) or not isinstance(panel, Iterable):
        raise InputError("the panel must be a list of genes")
    genes = pd.Index(list(panel)).unique()
    if not counts[counts.index.isin(genes)].any():
        raise InputError(f"no gene of the panel ({a_few(genes)}) is mutated ({a_few(counts.index[counts > 0])})")
    return genes
