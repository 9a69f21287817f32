"""A cohort's programmes: distinct sets of genes that rise together, named, and with the artefacts flagged."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from omicslib.attractors import _scales
from omicslib.attractors._kernels import weights_of
from omicslib.attractors._scales import TOP
from omicslib.attractors.iteration import Attractor, Scan, assemble, check_exponent, complete_rows, usable
from omicslib.attractors.matching import known_names, recurring_programmes
from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, InputWarning, a_few, require_count
from omicslib.preprocess.matrix import as_expression
from omicslib.stats.artefacts import artefact_flags

MOST, MOST_FLAGGED = 60, 10  # the second holds only where the list is full
LEAST_STABILITY = 0.5
LEADING = 20  # coherence is that of a programme's first members
RANDOM_SETS, KEPT_SHARE = 200, 1 / 3


@dataclass(frozen=True, eq=False, repr=False)
class Programmes:
    """A cohort's programmes, each under its top gene. The unflagged come first, and within each kind the best.

    Attributes
    ----------
    table
        By top gene: the `name` of a recurring programme that it matches, or ""; its `scale`; `strength`, the tenth
        highest MI; `coherence`, its first members' mean correlation; `stability`, the share of bootstrap samples of
        the patients in which it returns; `flag`, `evidence`, `locus` and `caution`, from `stats.artefact_flags`;
        `seeds`, the number of its members; `merged`, the other starts that ended there; its `exponent`; and its first
        ten `genes`. With a second cohort, also `preserved` and `replicated`.
    attractors
        Each programme's ranking of the genes and its level. The `seeds` are its members.
    left_out
        How many candidates are not listed, by reason.
    """

    table: pd.DataFrame
    attractors: dict[str, Attractor]
    left_out: dict[str, int]
    _genes: pd.Index
    _samples: pd.Index

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        kept = self.unflagged
        return f"Programmes({len(kept)} unflagged: {a_few(kept.attractors, 5)}; {len(self) - len(kept)} flagged)"

    @property
    def unflagged(self) -> "Programmes":
        """The programmes that carry no flag."""
        return self._with(self.table[self.table["flag"] == ""])

    @property
    def biological(self) -> "Programmes":
        """The unflagged programmes, and those of one locus, such as an amplicon."""
        return self._with(self.table[self.table["flag"].isin(["", "one locus"])])

    def _with(self, table: pd.DataFrame) -> "Programmes":
        return replace(self, table=table, attractors={name: self.attractors[name] for name in table.index})

    @property
    def levels(self) -> pd.DataFrame:
        """Programmes x samples: each metagene, on the scale of the expression values."""
        rows = [attractor.metagene.to_numpy() for attractor in self.attractors.values()]
        return pd.DataFrame(rows, self.table.index, self._samples, dtype=float)

    @property
    def mi(self) -> pd.DataFrame:
        """Genes x programmes: every gene's signed MI with each metagene, at the programme's scale."""
        columns = {name: attractor.mi.reindex(self._genes) for name, attractor in self.attractors.items()}
        return pd.DataFrame(columns, self._genes, dtype=float)

    @property
    def weights(self) -> pd.DataFrame:
        """Genes x programmes: each gene's share of each metagene. A column sums to one."""
        weights = self.mi
        for name, attractor in self.attractors.items():
            weights[name] = weights_of(weights[name].to_numpy(), attractor.exponent)
        return weights / weights.sum()

    @property
    def members(self) -> dict[str, pd.Series]:
        """The weights of the genes that belong to each programme, best first and 50 at most: its signature."""
        return {name: (a.mi[a.seeds[:TOP]] / a.mi.iloc[0]) ** a.exponent for name, a in self.attractors.items()}

    def gene_sets(self, top: int = 50) -> dict[str, list[str]]:
        """Each programme's `top` genes, best first. Beyond its `members`, they are only the nearest."""
        require_count("top", top)
        return {name: attractor.top(top) for name, attractor in self.attractors.items()}

    def score(self, expression: pd.DataFrame) -> pd.DataFrame:
        """The programmes' levels in another cohort, with the weights that were found in this one.

        Parameters
        ----------
        expression
            Genes x samples on a log scale, with the genes named as in this cohort.

        Returns
        -------
        Programmes x samples: the weighted mean of the genes that the cohort has. `.attrs["weight"]` gives the share of
        each programme's weight that those hold, and a warning names the programmes that have lost over half. A
        programme that has none of its top 50 genes there has missing values.
        """
        rows = complete_rows(as_expression(expression), self._genes)
        weights = self.weights.loc[rows.index]
        held = weights.sum().where([rows.index.isin(genes).any() for genes in self.gene_sets(TOP).values()], 0)
        if len(lost := held.index[held < 0.5]):
            message = f"the cohort lacks most of the genes, by weight, of {len(lost)} programmes: {a_few(lost, 5)}"
            warnings.warn(message, InputWarning, stacklevel=2)
        means = np.einsum("gp,gs->ps", (weights / held.where(held > 0)).to_numpy(float), rows.to_numpy())
        levels = pd.DataFrame(means, self.table.index, rows.columns)
        levels.attrs["weight"] = held.to_dict()
        return levels


def programmes(
    expression: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    seed: int = 0,
    *,
    exponent: float = 5,
    scanned: Scan | None = None,
    validation: pd.DataFrame | None = None,
) -> Programmes:
    """Find a cohort's distinct co-expression programmes, name the known ones, and flag those that look like artefacts.

    Parameters
    ----------
    expression
        Genes x samples on a log scale, with no gaps and the samples in the order of the file.
    samples
        Annotations by sample, such as batch, sex and subtype, for `stats.artefact_flags`.
    seed
        Of the shuffled genes, the bootstrap and the random gene sets.
    exponent
        How sharp the programmes are. At twice the paper's 5, each metagene has half as many effective genes.
    scanned
        A `scan` of this matrix, whose exponent is then the one that counts. None is needed.
    validation
        A second cohort's matrix, with the genes named alike. It has no part in the search. `preserved` is the mean
        correlation there of a programme's first 20 members, less that of random genes, over one less that. It is
        `replicated` if it beats 99% of random sets and keeps a third of its `coherence`. Both are missing where the
        cohort has under three of those genes.

    Returns
    -------
    At most 60 programmes. Those that are replicated or named come first, and those that collapse in `validation` last.

    Notes
    -----
    This search is ours. It keeps the iteration of Cheng et al. (2013), and changes its starts and its weights.

    1. Each gene's highest and lowest value are moved to the next, so that one sample cannot tie genes together.
    2. The starts are the tightest groups of a gene and its nearest neighbours.
    3. MI is computed from the correlation, as for Gaussian variables. Its power is set in each round so that the
       effective number of genes stays fixed. A gene's MI is with the metagene of the other genes.
    4. The broad scale does this with 20 effective genes. The fine scale first shrinks the 30 leading principal
       components, which would swallow the small programmes, and uses 5. Levels are always those of the given values.
    5. An end is left out if its first five genes are hardly closer to each other than to the nearest shuffled gene, or
       correlate below 0.25; if it repeats a stronger or a known one; or if it is unflagged and returns in under half
       of 20 bootstrap samples.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> x = pd.DataFrame(rng.normal(size=(200, 150))).rename(index="gene_{}".format)
    >>> x.iloc[:20] += 3 * rng.normal(size=150)
    >>> programmes(x).table[["seeds", "stability", "flag"]].to_numpy().tolist()
    [[20, 1.0, '']]
    """
    expression, exponent = usable(expression), check_exponent(exponent)
    require_count("seed", seed, 0)
    if samples is not None and not isinstance(samples, pd.DataFrame):
        raise InputError(f"`samples` must be a DataFrame with a row for each sample, not a {type(samples).__name__}")
    if scanned is not None and _of_this_matrix(scanned, expression):
        exponent = scanned[0].exponent
    second = None if validation is None else _second_cohort(validation, expression.index)
    sizes = {scale: size * 5 / max(exponent, 1) for scale, size in _scales.SIZES.items()}
    rng = np.random.default_rng(seed)
    # Through `thread_map`, which holds BLAS to one thread: its rounding must not depend on their number.
    (found,) = thread_map(lambda rng: _listed(expression, samples, sizes, rng), [rng])

    table = found.table
    if second is not None:
        table = table.join(thread_map(lambda rng: _preserved(found, second, rng), [rng])[0])
    replicated = table.get("replicated", pd.Series(index=table.index, dtype="boolean"))
    keys = pd.DataFrame({"artefact": ~table["flag"].isin(["", "one locus"]), "flagged": table["flag"] != ""})
    keys["doubt"] = replicated.map({True: 0, False: 2}).fillna((table["name"] == "") * 1)
    keys["unnamed"] = table["name"] == ""
    # Of the named, the broad ones keep their order, and the small ones follow, from the commonest down.
    keys["rarity"] = pd.Index(list(recurring_programmes())).get_indexer(table["name"].where(table["scale"] == "fine"))
    return found._with(table.loc[keys.sort_values(list(keys)).index])


def _listed(
    expression: pd.DataFrame, samples: pd.DataFrame | None, sizes: dict[str, float], rng: np.random.Generator
) -> Programmes:
    """The search's best programmes, with their table."""

    def names_of(candidates: list[_scales.Candidate]) -> list[str]:
        return known_names([expression.index[end.members] for end in candidates], expression.index)

    genes, sketches = _scales.spaces(expression.to_numpy())
    candidates, left_out = _scales.search(genes, sketches, sizes, names_of, rng)
    ends = {expression.index[end.mi.argmax()]: end for end in candidates}
    found = {}
    for name, end in ends.items():
        power = round(_scales.exponent_for(end.mi[None], sizes[end.scale]).item(), 1)
        found[name] = assemble(expression, end.mi.astype(float), power, expression.index[end.members])
    index = pd.Index(list(found), name="programme")
    whole = Programmes(pd.DataFrame(index=index), found, left_out, expression.index, expression.columns)
    members = {name: attractor.seeds for name, attractor in found.items()}
    flags = artefact_flags(expression, members, whole.levels, samples).drop(columns="artefact")

    def coherence(scale: str, count: int) -> pd.Series:
        means = [_scales.mean_correlation(genes[scale][end.members[:count]]) for end in ends.values()]
        return pd.Series(means, index, float)

    columns = {
        "name": pd.Series(names_of(list(ends.values())), index, str),
        "scale": pd.Series([end.scale for end in ends.values()], index, str),
        "strength": np.array([attractor.strength for attractor in found.values()], float),
        "coherence": coherence("broad", LEADING),
        "stability": np.nan,
        **flags,
        "seeds": np.array([len(own) for own in members.values()], int),
        "merged": np.array([end.merged for end in ends.values()], int),
        "exponent": np.array([attractor.exponent for attractor in found.values()], float),
        "genes": pd.Series([" ".join(map(str, own[:10])) for own in members.values()], index, str),
    }
    table = pd.DataFrame(columns, index)
    # Where places are short, the known programmes come first; and among the flagged, then the tightest.
    flagged = (coherence("fine", _scales.CORE) + (table["name"] != ""))[table["flag"] != ""]
    waiting = table["name"][table["flag"] == ""].eq("").sort_values(kind="stable").index
    kept = list(flagged.nlargest(max(MOST - len(waiting), MOST_FLAGGED)).index)
    count = expression.shape[1]
    draws = rng.multinomial(count, np.full(count, 1 / count), _scales.RESAMPLES).astype(np.float32)
    for name in [*kept, *waiting]:
        if len(kept) == MOST and name in waiting:
            break
        scale, rows = ends[name].scale, ends[name].near[:40]
        table.at[name, "stability"] = _scales.stability(genes[scale][rows], genes["broad"][rows], sizes[scale], draws)
        if name in waiting and table.at[name, "stability"] >= LEAST_STABILITY:
            kept.append(name)
    tried = table["stability"].count()
    left_out |= {"unstable": int(tried - len(kept)), "beyond the best 60": int(len(table) - tried)}
    return whole._with(table[index.isin(kept)])


def _second_cohort(validation: pd.DataFrame, genes: pd.Index) -> pd.DataFrame:
    """The genes of the first cohort in the second, as rows whose products are correlations."""
    validation = as_expression(validation)
    if validation.index.isin(genes).sum() < 3:
        raise InputError(f"`validation` has genes such as {a_few(validation.index)}, and the cohort {a_few(genes)}")
    validation = usable(validation[validation.index.isin(genes)])
    return pd.DataFrame(_scales.tamed(validation.to_numpy()), validation.index)


def _preserved(found: Programmes, second: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """How well each programme's members hold together in the second cohort, against as many random genes."""
    table = pd.DataFrame({"preserved": np.nan, "replicated": pd.Series(index=found.table.index, dtype="boolean")})
    unit, size = second.to_numpy(), min(LEADING, len(second))
    drawn = unit[np.array([rng.choice(len(unit), size, replace=False) for _ in range(RANDOM_SETS)])]
    random = [_scales.mean_correlation(drawn[:, :count]) for count in range(size + 1)]
    for name, attractor in found.attractors.items():
        if len(own := attractor.seeds[:LEADING].intersection(second.index)) >= 3:
            together, chance = _scales.mean_correlation(second.loc[own].to_numpy()), random[len(own)]
            preserved = (together - chance.mean()) / max(1 - chance.mean(), 1e-6)
            holds = together > np.quantile(chance, 0.99) and preserved > KEPT_SHARE * found.table["coherence"][name]
            table.loc[name] = [float(preserved), bool(holds)]
    return table


def _of_this_matrix(found: Scan, expression: pd.DataFrame) -> Scan:
    if not isinstance(found, Scan):
        raise InputError(f"`scanned` must be the result of `scan`, not a {type(found).__name__}")
    genes = found.single.append([found.unsettled, *(attractor.seeds for attractor in found)])
    same = len(genes) == len(expression) and genes.isin(expression.index).all()
    if same and found:
        weights = weights_of(found[0].mi[expression.index].to_numpy(), found[0].exponent)
        level = weights @ expression.to_numpy() / weights.sum()
        same = found[0].metagene.index.equals(expression.columns) and np.allclose(level, found[0].metagene)
    if not same:
        raise InputError("`scanned` is the scan of another matrix: its genes, samples or values differ")
    return found
