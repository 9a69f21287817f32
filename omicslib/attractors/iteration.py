"""The paper's method: mutual information, the attractor that one seed gene leads to, and the scan from every gene."""

import warnings
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from omicslib.attractors import _kernels
from omicslib.attractors._kernels import SINGLE_LEAD, Binned, binned, iterate, standardised, weights_of
from omicslib.attractors._search import SINGLE, approach, distinct, lead_of, settle, space_of
from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, InputWarning, a_few, require_count
from omicslib.preprocess.matrix import as_expression
from omicslib.stats.signatures import complete

MAX_GENES, MAX_VALUES, MAX_EXPONENT = 70_000, 200_000_000, 100
MIN_SAMPLES = 6  # one for each bin
TOLERANCE = 1e-7
MAX_ROUNDS = 2000
_BLOCK = 256  # a block's product is large enough for BLAS, and is read back from the cache
_MAX_PAIRS = 2 * MAX_VALUES
_SAME = 0.9999  # correlation of two settled metagenes that are one attractor
_FLICKER = 1e-3  # a gene whose correlation hovers at zero switches its weight on and off, and leaves steps below this


def mutual_information(expression: pd.DataFrame, metagenes: pd.DataFrame | pd.Series) -> pd.DataFrame:
    r"""The association of each gene (rows) with each metagene (columns), from -1 to 1.

    Each vector is scaled by its range, and each sample is spread over six bins by quadratic B-splines (Daub et al.
    2004). With entropies :math:`H` of those bins, :math:`I(x, y) = H(x) + H(y) - H(x, y)`. The result is
    :math:`I(x, y) / \max(I(x, x), I(y, y))` with the sign of the Pearson correlation (Cheng et al. 2013, Methods).

    Parameters
    ----------
    expression
        Genes x samples on a log scale, with no gaps.
    metagenes
        A metagene in each row, over the same samples in any order. A Series is one metagene.

    Returns
    -------
    Genes x metagenes, at most 400 million pairs. The values are float32, good to about 1e-5.

    Examples
    --------
    >>> x = pd.DataFrame([[1, 2, 3, 4, 5, 6], [6, 5, 4, 3, 2, 1]], index=["up", "down"])
    >>> mutual_information(x, x.loc[["up"]]).round(3)
           up
    up    1.0
    down -1.0
    """
    expression = usable(expression)
    metagenes = metagenes.to_frame().T if isinstance(metagenes, pd.Series) else metagenes
    targets, samples = numbers(metagenes, "metagenes"), expression.columns
    order = metagenes.columns.get_indexer(samples)
    if (order < 0).any():
        raise InputError(f"metagenes lack samples {a_few(samples[order < 0])}; they have {a_few(metagenes.columns)}")
    targets = targets[:, order]
    if (faulty := ~np.isfinite(targets).all(axis=1) | (targets == targets[:, :1]).all(axis=1)).any():
        raise InputError(f"metagenes must vary and have no missing values: {a_few(metagenes.index[faulty])}")
    if len(expression) * len(targets) > _MAX_PAIRS:
        raise InputError(f"{len(expression):,} genes x {len(targets):,} metagenes is over {_MAX_PAIRS:,} pairs")
    values, starts = expression.to_numpy(), range(0, len(targets), _BLOCK)
    parts = ((first, targets[first : first + _BLOCK]) for first in starts)
    blocks = [(first, _kernels.left_factor(binned(part, np.float32)), standardised(part)) for first, part in parts]
    result = np.empty((len(targets), len(values)), np.float32)

    def fill(start: int) -> None:
        rows = slice(start, start + _BLOCK)
        right, centred = _kernels.right_factor(binned(values[rows], np.float32)), standardised(values[rows])
        for first, left, centred_targets in blocks:
            # In float64: a correlation near zero can go with a sizeable MI, whose sign rounding must not decide.
            sign = (centred_targets @ centred.T).astype(np.float32)
            np.copysign(_kernels.information(left, right), sign, out=result[first : first + _BLOCK, rows])

    thread_map(fill, range(0, len(values), _BLOCK))
    return pd.DataFrame(result.T, expression.index, metagenes.index, copy=False)


@dataclass(frozen=True, eq=False, repr=False)
class Attractor:
    """A metagene that reproduces itself: the mean of the genes, weighted by a power of their MI with it.

    Attributes
    ----------
    mi
        Every gene's MI with the metagene, highest first.
    metagene
        Its level by sample, on the scale of the expression values.
    strength
        The tenth highest MI (the fifth for an amplicon), or the lowest if there are fewer genes.
    exponent
        The power of MI that makes a weight.
    seeds
        The genes that were found to lead here.
    """

    mi: pd.Series
    metagene: pd.Series
    strength: float
    exponent: float
    seeds: pd.Index

    @property
    def name(self) -> Hashable:
        """The top gene."""
        return self.mi.index[0]

    @property
    def single(self) -> bool:
        """Whether this is one gene alone: the top gene leads the second by more than 0.5."""
        return len(self.mi) < 2 or bool(self.mi.iloc[0] - self.mi.iloc[1] > SINGLE_LEAD)

    def top(self, count: int = 50) -> list[str]:
        """The genes of highest MI, in order."""
        return list(self.mi.index[:count])

    def __repr__(self) -> str:
        return f"Attractor({a_few(self.mi.index, 5)}; strength {self.strength:.3f})"


def find(expression: pd.DataFrame, gene: str, exponent: float = 5) -> Attractor:
    r"""Iterate from one seed gene until no gene's MI changes by 1e-7, in float64 and with no shortcut.

    The first metagene is the seed. The next is :math:`\sum_i w_i g_i / \sum_i w_i` over all genes :math:`g_i`, with
    :math:`w_i = \max(\mathrm{MI}(g_i, m), 0)^a`, where :math:`m` is the present one and :math:`a` is `exponent`
    (Cheng et al. 2013, Methods). A seed that has not settled after 2,000 rounds gives its last state and a warning.

    Parameters
    ----------
    expression
        Genes x samples on a log scale, with no gaps.
    gene
        The seed.
    exponent
        The power of MI that makes a weight, from 0 to 100.

    Returns
    -------
    The attractor. Its `single` says whether the seed has stayed a single gene.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = pd.DataFrame(rng.normal(size=(6, 200)), index=list("ABCDEF"))
    >>> x.iloc[:3] += 4 * rng.normal(size=200)
    >>> sorted(find(x, "C").top(3))
    ['A', 'B', 'C']
    """
    expression, exponent = usable(expression), check_exponent(exponent)
    genes, rows, metagene, mi = _start(expression, gene)
    change = iterate(genes, rows, metagene, exponent, TOLERANCE, MAX_ROUNDS, mi)
    if change >= TOLERANCE:
        message = f"the iteration from {gene} has not settled after {MAX_ROUNDS:,} rounds: MI moves by {change:.1g}"
        warnings.warn(message, InputWarning, stacklevel=2)
    return assemble(expression, mi, exponent, pd.Index([gene]))


def trajectory(expression: pd.DataFrame, gene: str, exponent: float = 5, rounds: int = 40) -> pd.DataFrame:
    """Genes x rounds: each gene's MI with the metagene after 0, 1, ... `rounds` rounds of `find`."""
    expression, exponent = usable(expression), check_exponent(exponent)
    require_count("rounds", rounds, 0, MAX_ROUNDS)
    genes, rows, metagene, mi = _start(expression, gene)
    history = []
    for _ in range(rounds + 1):
        iterate(genes, rows, metagene, exponent, 0.0, 1, mi)
        history.append(mi.copy())
    return pd.DataFrame(np.transpose(history), expression.index).rename_axis(columns="round")


def _start(expression: pd.DataFrame, gene: str) -> tuple[Binned, np.ndarray, np.ndarray, np.ndarray]:
    if gene not in expression.index:
        raise InputError(f"the seed {gene!r} is not among the genes that vary, such as {a_few(expression.index)}")
    genes = binned(expression.to_numpy(), np.float64)
    metagene = genes.position[expression.index.get_loc(gene)].copy()
    return genes, np.arange(len(expression)), metagene, np.zeros(len(expression))


def assemble(expression: pd.DataFrame, mi: np.ndarray, exponent: float, seeds: pd.Index, nth: int = 10) -> Attractor:
    """The attractor whose MI with the rows of `expression` is `mi`."""
    order, weights = np.argsort(-mi, kind="stable"), weights_of(mi, exponent)
    metagene = np.einsum("g,gs->s", weights / weights.sum(), expression.to_numpy())
    ranked = pd.Series(mi[order], expression.index[order], name="mi")
    level = pd.Series(metagene, expression.columns, name=ranked.index[0])
    return Attractor(ranked, level, float(ranked.head(nth).iloc[-1]), exponent, seeds)


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Sequence[Attractor]):
    """A sequence of the distinct `attractors`, strongest first. Other seeds end as a `single` gene, or `unsettled`."""

    attractors: tuple[Attractor, ...]
    single: pd.Index
    unsettled: pd.Index

    def __getitem__(self, index: int | slice) -> Any:
        return self.attractors[index]

    def __len__(self) -> int:
        return len(self.attractors)

    def __repr__(self) -> str:
        return f"Scan({len(self)} attractors; {len(self.single)} single genes, {len(self.unsettled)} unsettled seeds)"

    def table(self, genes: int = 10) -> pd.DataFrame:
        """A row for each attractor, by rank: its top gene as `name`, `strength`, the number of `seeds`, top `genes`."""
        rows = [(a.name, a.strength, len(a.seeds), " ".join(map(str, a.top(genes)))) for a in self]
        table = pd.DataFrame(rows, pd.RangeIndex(1, len(self) + 1, name="rank"), ["name", "strength", "seeds", "genes"])
        return table.astype({"strength": float, "seeds": int})


def scan(expression: pd.DataFrame, exponent: float = 5) -> Scan:
    """Start the iteration of `find` from every gene, and collect the distinct attractors.

    The list is exhaustive, so it holds near-duplicates, weak attractors and artefacts. `programmes` gives a short one.

    Parameters
    ----------
    expression
        Genes x samples on a log scale, with no gaps. Constant genes are left out, with a warning.
    exponent
        The power of MI that makes a weight, from 0 to 100.

    Returns
    -------
    The attractors, strongest first, and the seeds that reach none.

    Notes
    -----
    No seed is skipped. On the way, MI is measured for the heavy genes and for a sample of the light ones, and a seed
    stops once it is on the trail of another that has arrived. Each end is then iterated over all genes, so that its MI
    agrees with `find` to about 1e-4. Under one seed in a hundred, on the edge of a basin, is counted with a
    neighbouring attractor. The result does not depend on the number of threads.

    The limits are 70,000 genes and 200 million values, and at least 6 samples.

    References
    ----------
    Cheng, Ou Yang and Anastassiou (2013), PLoS Computational Biology 9(2), e1002920.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = pd.DataFrame(rng.normal(size=(8, 200)), index=list("ABCDEFGH"))
    >>> x.iloc[:3] += 3 * rng.normal(size=200)
    >>> x.iloc[3:6] += 3 * rng.normal(size=200)
    >>> found = scan(x)
    >>> sorted(list(attractor.seeds) for attractor in found), list(found.single)
    ([['A', 'B', 'C'], ['D', 'E', 'F']], ['G', 'H'])
    """
    expression, exponent = usable(expression), check_exponent(exponent)
    genes, space = expression.index, space_of(expression.to_numpy(), exponent)
    places, fate = approach(space, space.unit)
    points, mi, step = settle(space, places)

    settled, alone = step < _FLICKER, np.array([lead_of(row[None])[0] > SINGLE_LEAD for row in mi], bool)
    listed = np.flatnonzero(settled & ~alone)
    listed = listed[np.argsort(step[listed], kind="stable")]
    leaders, group = distinct(points[listed], _SAME)
    found = [
        assemble(expression, mi[listed[leader]].astype(float), exponent, genes[np.isin(fate, listed[group == number])])
        for number, leader in enumerate(leaders)
    ]
    found.sort(key=lambda attractor: (-attractor.strength, str(attractor.name)))
    single = genes[(fate == SINGLE) | np.isin(fate, np.flatnonzero(settled & alone))]
    return Scan(tuple(found), single, unsettled=genes[np.isin(fate, np.flatnonzero(~settled))])


# What the attractor functions require of their input


def numbers(frame: pd.DataFrame, what: str) -> np.ndarray:
    """A frame's values as floats, given that its labels are unique and its size is within the limits."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{what} must be a DataFrame with a sample in each column, not a {type(frame).__name__}")
    if len(frame) > MAX_GENES or frame.size > MAX_VALUES:
        limits = f"{MAX_GENES:,} rows and {MAX_VALUES:,} values"
        raise InputError(f"{what} is {len(frame):,} x {frame.shape[1]:,}, and the limit is {limits}")
    for labels in (frame.index, frame.columns):
        if labels.has_duplicates:
            raise InputError(f"{what} has repeated names: {a_few(labels[labels.duplicated()].unique())}")
    try:
        return np.ascontiguousarray(frame.to_numpy(dtype=float, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} holds something other than numbers ({error})") from error


def usable(expression: pd.DataFrame) -> pd.DataFrame:
    """The genes that vary, as floats. Constant and wholly missing genes are left out, with a warning."""
    expression = as_expression(expression)
    values = numbers(expression, "expression")
    if values.shape[1] < MIN_SAMPLES:
        raise InputError(f"expression has {values.shape[1]} samples, and six bins need at least {MIN_SAMPLES}")
    empty = np.isnan(values).all(axis=1)
    gaps = expression.index[~np.isfinite(values).all(axis=1) & ~empty]
    if len(gaps):
        raise InputError(f"expression has missing or infinite values in {a_few(gaps)}: see preprocess.impute")
    keep = np.ptp(values, axis=1) > 0
    if not keep.any():
        raise InputError("expression has no gene that varies between samples")
    if not keep.all():
        message = f"left out {(~keep).sum()} constant or wholly missing genes: {a_few(expression.index[~keep])}"
        warnings.warn(message, InputWarning, stacklevel=3)
        values = values[keep]
    return pd.DataFrame(values, expression.index[keep], expression.columns, copy=False)


def complete_rows(expression: pd.DataFrame, wanted: Collection[str]) -> pd.DataFrame:
    """The `wanted` genes that a cohort measures, as floats, given that there are some and that they have no gaps."""
    rows = expression[expression.index.isin(wanted)].dropna(how="all")
    if rows.empty:
        raise InputError(f"none of the metagene's genes ({a_few(wanted)}) is in the cohort ({a_few(expression.index)})")
    return complete(pd.DataFrame(numbers(rows, "expression"), rows.index, rows.columns, copy=False))


def check_exponent(exponent: float) -> float:
    if not isinstance(exponent, Real) or not 0 <= float(exponent) <= MAX_EXPONENT:
        raise InputError(f"exponent must be a number from 0 to {MAX_EXPONENT}, not {exponent!r}")
    return float(exponent)
