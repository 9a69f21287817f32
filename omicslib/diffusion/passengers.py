"""Each gene's rate of passenger mutations: the embedded model, and the regression that adapts it to a cohort."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from omicslib import genome
from omicslib.base.folders import bundled
from omicslib.errors import InputError, a_few

__all__ = ["fit_passenger_rates"]

FACTORS = ["chromatin", "own"]
SHRINKAGE = 100  # mutations' worth of trust in the wider group
DRIVERS, DRIVER_FOLD = 60, 8.0  # how many genes the fit expects far above their mean, and how far
MOST_DRIVERS, PANEL_DRIVERS = 0.05, 0.15  # shares of the genes


@cache
def embedded_rates() -> pd.DataFrame:
    path = bundled("data/models/passenger_rates.tsv.xz")
    return pd.read_csv(path, sep="\t", index_col=0, keep_default_na=False, na_values={"length": [""]})


def fit_passenger_rates(silent: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Fit each gene's passenger rate to `silent`, its tumours with a synonymous mutation, as genes x cohorts.

    A negative binomial regression on `covariates`, the protein's `length` and the chromatin, predicts the count, and
    the gene's own count moves that prediction (Martincorena et al. 2017). The result has `rate`, 1 for the median
    gene; its factors `chromatin` and `own`; `uncertainty`, its squared coefficient of variation; and `length`.
    """
    genes = covariates.index.union(silent.index[silent.sum(axis=1) > 1]).rename("gene")
    silent, table = silent.reindex(genes, fill_value=0).astype(float), covariates.reindex(genes)
    counts = silent.sum(axis=1).to_numpy()
    length = np.log(table.pop("length"))
    others = ((table - table.mean()) / table.std()).fillna(0).to_numpy()
    measured = length.notna().to_numpy()
    predictors = np.column_stack([(length - length.mean()).fillna(0), ~measured, others])
    # A gene of unknown length may be of any length, so its own count has the say.
    fit = fit_counts(counts, predictors, np.zeros(predictors.shape[1]), extra=np.where(measured, 0, 0.7))
    own = (1 / fit.dispersion + counts) / (1 / fit.dispersion + fit.mean)
    rate = fit.mean * own
    columns = {"rate": rate / np.median(rate), "chromatin": np.exp(others @ fit.slopes[2:]), "own": own}
    between = _between_cohorts(silent, np.log(np.column_stack([rate, columns["chromatin"]])), np.sum(others**2, axis=1))
    columns["uncertainty"] = 1 / (1 / fit.dispersion + counts) + between
    return pd.DataFrame(columns, genes).assign(length=covariates["length"].astype("Int64"))


def _between_cohorts(silent: pd.DataFrame, predictors: np.ndarray, oddness: np.ndarray) -> pd.Series:
    """Each gene's dispersion from cohort to cohort. It is large where reads map badly, as among near copies."""
    centred = predictors - predictors.mean(axis=0)
    fitted = silent.apply(lambda counts: fit_counts(counts.to_numpy(), centred, np.array([1.0, 0.0])).mean)
    total, share = silent.sum(axis=1), fitted.div(fitted.sum(axis=1), axis=0)
    expected = share.mul(total, axis=0)
    # A squared Pearson residual exceeds its null mean by about dispersion x expected. Small cells are mostly noise.
    weight = expected.clip(upper=1)
    excess = (weight * ((silent - expected) ** 2 / expected - (1 - share))).sum(axis=1)
    size = (weight * expected * (1 - share)).sum(axis=1)
    # One gene has too few mutations to tell, so its estimate is shrunk to its family's, and that to the estimate for
    # genes whose chromatin is as unusual.
    alike = (pd.Series(oddness, silent.index).rank(pct=True) ** 4 * 10).round()  # finest among the oddest
    family = silent.index.str.extract(r"^([A-Z]{1,4})", expand=False).fillna("")
    estimate = pd.Series(0.0, silent.index)
    for group in (alike, family, silent.index):
        pooled = excess.groupby(group).transform("sum"), size.groupby(group).transform("sum")
        estimate = ((pooled[0] + SHRINKAGE * estimate) / (pooled[1] + SHRINKAGE)).clip(lower=0)
    return estimate


def rates_for(
    background: pd.Series | pd.DataFrame | None, mutated: pd.Index, others: Iterable[Any]
) -> pd.DataFrame | None:
    """The rates under the names of a cohort's `mutated` genes, or of `others`; None if few of the mutated have one."""
    rates = embedded_rates() if background is None else _checked(background)
    names = mutated.append(pd.Index(list(others))).unique()
    strangers = names[~names.isin(rates.index)]
    if len(strangers):
        found = {} if genome.are_row_numbers(names) else genome.human_genes().symbols(strangers)
        found = {name: gene for name, gene in found.items() if gene in rates.index}
        renamed = rates.loc[list(found.values())].set_axis(list(found))
        rates = pd.concat([rates.drop(list(set(found.values()).difference(names))), renamed])
    if background is None:
        return rates if mutated.isin(rates.index).mean() >= 0.5 else None
    if not mutated.isin(rates.index).any():
        raise InputError(f"no gene of the background ({a_few(background.index)}) is aberrant ({a_few(mutated)})")
    return rates


def _checked(background: Any) -> pd.DataFrame:
    table = background.to_frame("rate") if isinstance(background, pd.Series) else background
    if not isinstance(table, pd.DataFrame) or "rate" not in table or table.index.has_duplicates:
        raise InputError("background must be a Series with one rate for each gene, or `datasets.passenger_rates()`")
    table = table.filter(["rate", *FACTORS, "uncertainty"]).apply(pd.to_numeric, errors="coerce").astype(float)
    if (bad := ~(np.isfinite(table) & (table > 0)).all(axis=1)).any():
        raise InputError(f"background rates must be above zero, but those of {a_few(table.index[bad])} are not")
    return table.assign(length=background["length"].astype(float)) if "length" in pd.DataFrame(background) else table


class CountModel(NamedTuple):
    mean: np.ndarray
    dispersion: np.ndarray  # the variance is mean + dispersion * mean²
    slopes: np.ndarray
    assayed: np.ndarray  # each gene's chance of having been sequenced, given its count


def upper_tail(counts: np.ndarray, mean: Any, dispersion: Any) -> np.ndarray:
    """The negative binomial's chance of at least these counts."""
    tail = special.betainc(np.maximum(counts, 1), 1 / dispersion, mean / (mean + 1 / dispersion))
    return np.where(counts > 0, tail, 1)


def fit_counts(
    counts: np.ndarray,
    predictors: np.ndarray,
    usual: np.ndarray,
    extra: np.ndarray | float = 0.0,
    most: float = np.inf,
    all_assayed: bool = False,
    panel: float = 0,
) -> CountModel:
    """Maximise the likelihood of a mixture: passengers, a few drivers, and genes that can only have a count of zero.

    The mean is log-linear in `predictors`, and levels off at `most`, the number of tumours. `extra` is added to the
    fitted dispersion. Weak priors hold the slopes near `usual` and the dispersion near 0.1 when there are few genes.

    A `panel`, of about that many genes, is rich in drivers and is no random draw from the genome. So only its mutated
    genes are fitted, given that they were mutated, and each stands for 1 / (its chance of that) genes.
    """
    design, seen = np.column_stack([np.ones(len(counts)), predictors]), counts > 0
    drivers = min(DRIVERS / panel, PANEL_DRIVERS) if panel else min(DRIVERS / len(counts), MOST_DRIVERS)

    def model(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:  # x: ln share assayed, ln dispersion, intercept, slopes
        return 1 / (np.exp(-np.clip(design @ x[2:], -30, 30)) + 1 / most), np.exp(x[1]) + extra + np.zeros(len(counts))

    def mixture(x: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:  # by gene: ln chance, its gradient
        mean, dispersion = model(x)
        passenger = _log_probability(values, mean, 1 / dispersion)
        driver = _log_probability(values, mean * DRIVER_FOLD, np.ones(len(values)))
        total = np.logaddexp(passenger[0] + np.log1p(-drivers), driver[0] + np.log(drivers))
        second = drivers * np.exp(driver[0] - total)  # the chance that it is a driver
        by_mean = ((1 - second) * passenger[1] + second * driver[1]) * (1 - mean / most)
        by_dispersion = -np.exp(x[1]) * (1 - second) * passenger[2] / dispersion**2
        return total, np.column_stack([by_dispersion, design * by_mean[:, None]])

    def likelihood(x: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:  # its logarithm; its gradient; `assayed`
        chance, slope = mixture(x, counts)
        if panel and not all_assayed:
            never, its_slope = (part[seen] for part in mixture(x, 0 * counts))
            unseen = 1 / np.expm1(-never)
            assayed = np.maximum(seen, min(unseen.sum() / max((~seen).sum(), 1), 1))
            return np.sum(chance[seen] + np.log1p(unseen)), np.r_[0, seen @ slope + unseen @ its_slope], assayed
        total = np.logaddexp(chance + x[0], np.where(seen, -np.inf, np.log(-np.expm1(x[0]))))
        assayed = np.exp(chance + x[0] - total)
        return total.sum(), np.r_[assayed.sum() - (1 - assayed).sum() / np.expm1(-x[0]), assayed @ slope], assayed

    def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
        (value, gradient, _), away = likelihood(x), (x - centre) * precision
        return (away @ (x - centre) / 2 - value) / seen.sum(), (away - gradient) / seen.sum()

    centre, precision, nearly_all = np.r_[0, np.log(0.1), 0, usual], np.r_[0, 1, 0, np.full(len(usual), 2.0)], -1e-3
    # Two starts: every gene was sequenced, or only those with an event were.
    shares = [nearly_all] if all_assayed or seen.mean() > 0.8 else [nearly_all, np.log(seen.mean())]
    bounds = [(nearly_all if all_assayed else -15, nearly_all), (-7, 3), *[(-30, 30)] * design.shape[1]]
    level = np.log(np.minimum(counts, 5 * np.median(counts[seen])).mean())
    starts = [np.r_[share, centre[1], level - share, usual] for share in shares[-1 if panel else 0 :]]
    fits = [optimize.minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-11}) for start in starts]
    best = min(fits, key=lambda fit: fit.fun).x
    return CountModel(*model(best), best[3:], np.ones(len(counts)) if all_assayed else likelihood(best)[2])


def _log_probability(counts: np.ndarray, mean: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, ...]:
    """The negative binomial's, less a term in the counts alone, and its derivatives by ln mean and by size."""
    seen, log_share = counts > 0, -np.log1p(mean / size)
    value = size * log_share + counts * np.log(mean / (mean + size))
    by_size = log_share + (mean - counts) / (mean + size)
    k, r = counts[seen], size[seen]
    value[seen] += special.gammaln(k + r) - special.gammaln(r)
    by_size[seen] += special.digamma(k + r) - special.digamma(r)
    return value, size * (counts - mean) / (mean + size), by_size
