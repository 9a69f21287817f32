"""The passenger rates of human genes: as embedded, or fitted again without one cohort."""

import pandas as pd

from omicslib import diffusion
from omicslib.cache import cached
from omicslib.datasets.sources.annotations import todays_symbols
from omicslib.datasets.sources.somatic import MUTATION_COHORTS, mutation_covariates, mutations
from omicslib.errors import InputError

__all__ = ["passenger_rates"]


def passenger_rates(without: str | None = None) -> pd.DataFrame:
    """Fit each human gene's rate of passenger mutations to the synonymous mutations of TCGA's cohorts.

    With every cohort, this is the model that is embedded, and that `diffusion.netics` uses by default.

    Parameters
    ----------
    without
        A cohort to leave out, so that it can be judged by rates that have not seen it.

    Returns
    -------
    The table of `diffusion.fit_passenger_rates`, to give as `background`.
    """
    if without is not None and str(without).upper() not in MUTATION_COHORTS:
        raise InputError(f"the rates are fitted to {', '.join(MUTATION_COHORTS)}, so {without} cannot be left out")
    return cached(_fit)(tuple(code for code in MUTATION_COHORTS if code != str(without).upper()))


def _fit(cohorts: tuple[str, ...]) -> pd.DataFrame:
    silent = pd.concat([mutations(code, 10**6, silent=True).sum(axis=1) for code in cohorts], axis=1).fillna(0)
    return diffusion.fit_passenger_rates(
        silent.groupby(todays_symbols(silent.index)).sum(), cached(mutation_covariates)()
    )
