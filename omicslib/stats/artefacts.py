"""Telling co-expression that reflects the measurement, or the genome, from a programme of the tumour."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from omicslib import genome, preprocess
from omicslib.errors import InputError, a_few
from omicslib.preprocess.annotations import are_dates, as_days

__all__ = ["artefact_flags"]

LEADING = 20  # a set is judged by its first genes
EXPLAINED = 0.4  # the share of a level's variance that a cause must explain
NOTABLE = 0.3  # or an annotation that has no role, to be named in a caution
SURE = 1e-4  # and the p-value that it must reach, as a cohort has hundreds of sets
MIN_SAMPLES = 12
_CONTROL = re.compile(
    r"AFFX|ERCC[-_.]?\d{5}|ERCC[-_.]\d|SIRV\d|spike|(pos|neg)_[a-h]\b|(negative|positive)[-_. ]?control"
    r"|(\([-+]\))?(E1A_r60|3xSL)|DarkCorner|GE_BrightCorner|ETG\d\d_|DCP_\d|bio[BCD]\b|(control|ctrl)[-_. ]?(probe|\d)"
    r"|__(no_feature|ambiguous|too_low|not_aligned|alignment)|N_(unmapped|multimapping|noFeature|ambiguous)",
    re.IGNORECASE,
)
_STAT1_CONTROL = re.compile(r"AFFX.HUMISGF3A", re.IGNORECASE)  # measures STAT1, so it joins the interferon programme
_UNNAMED = r"LOC\d|FLJ\d|ENSG\d|(RP\d+|CT[A-D])-\d|A[CLP]\d{6}"  # clones and numbered loci, nearly all non-coding
_IMMUNE_SEGMENT = r"IG[HKL][VDJCGAME]|TR[ABGD][VDJC]"  # their pseudogenes are expressed with the lymphocytes


def artefact_flags(
    expression: pd.DataFrame,
    gene_sets: Mapping[str, Iterable[str]],
    levels: pd.DataFrame | None = None,
    samples: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Flag the sets of co-expressed genes that have a duller explanation than a programme of the tumour.

    Parameters
    ----------
    expression
        Genes x samples on a log scale, with all the genes that were measured and the samples in the file's order.
    gene_sets
        The genes of each set, best first. The first 20 that the matrix has are examined.
    levels
        Sets x samples: how high each set is in each sample. By default, the mean of its genes.
    samples
        Annotations by sample. Each is held against every level. A technical one, or sex, flags a set that it explains;
        any other can account for a level that follows the file's order.

    Returns
    -------
    By set: `flag`, the first of these that applies or else ""; `evidence`, a sentence for each that applies;
    `artefact`, true for every flag but the last; the `locus`, such as 17q12; and a `caution`, one for the whole table,
    in the rows whose level is explained by an annotation that has no role.

    - "control probes": 3 of the first 10 genes are spike-ins or an array's controls.
    - "sex": 3 of the first 10 are XIST or on the Y chromosome, or annotated sex explains 40% of the level's variance.
    - "filled-in values": in a tenth of the samples or more, the genes vary under 0.3 times as much as their noise in
      the others.
    - "outlying samples": at most 5% of the samples (or 3) hold half of the level's variance, and without them the
      genes' correlation halves; or they hold 80% of it.
    - "batch", "depth": a technical annotation explains 40% of the variance at p < 0.0001. Depth is also measured from
      the matrix, as the shift that most genes share and as the number of genes detected; these must explain 64%.
    - "file order": a stretch of the file, or the neighbouring samples, explain 40%, and no annotation that could be
      biology does nearly as well.
    - "non-coding": a quarter or more of the first genes are pseudogenes or non-coding RNAs, and that is more than the
      matrix's share at p < 0.01.
    - "assay floor": in 95% of the samples the genes stay under four times their median, and among the matrix's
      lowest quarter of genes, or within twofold of its lowest tenth.
    - "one locus": most of the first genes lie within 10 Mb, or on one chromosome arm. That is biology, such as an
      amplicon, and it accounts for outlying samples and for low values, which then give no flag.

    Notes
    -----
    A flag is a reason to look, not a proof: a few outlying samples may be a rare subtype. Sex, locus and "non-coding"
    need human symbols, Entrez ids or Ensembl ids. With fewer than 12 samples only the genes' names are examined.

    Examples
    --------
    >>> noise = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 30)), ["RPS4Y1", "DDX3Y", "KDM5D"])
    >>> artefact_flags(noise, {"first": noise.index})["flag"].tolist()
    ['sex']
    """
    expression = preprocess.as_expression(expression)
    if expression.index.has_duplicates:
        expression = expression[~expression.index.duplicated()]
    members = {}
    for name, genes in gene_sets.items():
        ordered = sorted(genes) if isinstance(genes, set | frozenset) else list(dict.fromkeys(genes))
        members[name] = [gene for gene in ordered if gene in expression.index]
        if not members[name]:
            raise InputError(f"the matrix has none of the genes of {name} ({a_few(ordered)})")
    heights, annotations = _levels(expression, members, levels), _aligned(samples, expression.columns)
    rows = _judged(expression, members, heights, annotations) if members else []
    table = pd.DataFrame(rows, pd.Index(list(members)), ["flag", "evidence", "locus", "caution"], dtype=str)
    return table.assign(artefact=~table["flag"].isin(["", "one locus"]))


def _judged(
    expression: pd.DataFrame, members: dict[str, list[str]], levels: np.ndarray, annotations: list[pd.Series]
) -> list[tuple[str, str, str, str]]:
    """Each set's flag, evidence, locus and caution. What all the sets have in common is worked out once."""
    matrix, enough = expression.to_numpy(dtype=float), levels.shape[1] >= MIN_SAMPLES
    step = 1 + len(matrix) // 2000  # so many genes describe the matrix well enough
    background, others = _complete(matrix[::step]), expression.index[::step]
    names = {*others, *(gene for genes in members.values() for gene in genes[:LEADING])}
    known = {} if genome.are_row_numbers(expression.index) else _known_genes(names)
    usual = float(np.mean([not known[gene].coding for gene in others if gene in known] or [False]))
    shares = [(preprocess.kind_of(column), column.name, _explained(levels, column)) for column in annotations]
    depths, floor = _measured_depths(background, levels), _floor(background)
    orders, rows = _file_orders(levels) if enough else [], []
    suspects: dict[str, str] = {}
    for i, (name, genes) in enumerate(members.items()):
        leading, level = genes[:LEADING], levels[i]
        locus, nearness = _one_locus(leading, known)
        explaining = sorted(((share[i], kind, str(column)) for kind, column, share in shares), reverse=True)
        found = {"control probes": _control_probes(leading), "sex": _sex_genes(leading, known)}
        values, varies = _complete(matrix[expression.index.get_indexer(leading)]), enough and np.ptp(level) > 0
        if varies:
            found["sex"] = found["sex"] or _follows(explaining, "sex")
            found["filled-in values"] = _filled_in(values)
            found["outlying samples"] = _outlying(values, level, expression.columns)
            found["batch"] = _follows(explaining, "batch")
            found["depth"] = _follows(explaining, "depth") or depths[i]
            ordered, where = orders[i]
            biology = [share for share, kind, _ in explaining if kind in ("biology", "outcome", "")]
            found["file order"] = "" if max(biology, default=-1) >= 0.75 * ordered else where  # unless sorted by that
        found["non-coding"] = _non_coding(leading, known, usual)
        found["assay floor"] = _at_floor(values, floor) if varies else ""
        found["one locus"] = nearness
        excused = ("outlying samples", "assay floor") if locus else ()  # as an amplicon of a few tumours is both
        flag = next((flag for flag, evidence in found.items() if evidence and flag not in excused), "")
        unknown = [(column, share) for share, kind, column in explaining if not kind and share >= NOTABLE]
        hints = [f"The annotation {column}, which has no role, explains {share:.0%}." for column, share in unknown]
        suspects = {column: f"{column} ({share:.0%} of {name})" for column, share in unknown} | suspects
        rows.append((flag, " ".join(filter(None, [*found.values(), *hints[:3]])), locus, bool(unknown)))
    caution = (
        f"Annotations that have no role explain much of the variance of some genes: {a_few(suspects.values(), 10)}. "
        "Name each in the setting `technical_columns`, to have such genes flagged, or in `biological_columns`."
    )
    return [(flag, evidence, locus, caution * suspect) for flag, evidence, locus, suspect in rows]


def _levels(expression: pd.DataFrame, members: dict[str, list[str]], given: pd.DataFrame | None) -> np.ndarray:
    if given is None:
        return np.array([_complete(expression.loc[genes].to_numpy(float)).mean(axis=0) for genes in members.values()])
    absent = [*(name for name in members if name not in given.index), *expression.columns.difference(given.columns)]
    if absent:
        raise InputError(f"`levels` must be sets x samples, but it lacks {a_few(absent)}")
    given = given if given.columns.equals(expression.columns) else given[expression.columns]
    return _complete(given.loc[list(members)].to_numpy(float))


def _complete(values: np.ndarray) -> np.ndarray:
    if not (gaps := np.isnan(values)).any():
        return values
    return np.where(gaps, pd.DataFrame(values).median(axis=1).fillna(0).to_numpy()[:, None], values)


def _aligned(samples: pd.DataFrame | None, names: pd.Index) -> list[pd.Series]:
    """The annotations in the order of the matrix, without any that only counts the samples."""
    if samples is None or samples.empty:
        return []
    if not samples.index.isin(names).any():
        raise InputError(f"`samples` has {a_few(samples.index)} in its rows, and the matrix has {a_few(names)}")
    columns = [column for _, column in samples[~samples.index.duplicated()].reindex(names).items()]
    return [c for c in columns if not (c.dtype.kind in "iuf" and (np.diff(c.astype(float)) == 1).mean() > 0.7)]


# What their names show


class _Gene(NamedTuple):
    symbol: str = ""
    chromosome: str = ""
    start: float = np.nan
    band: str = ""
    coding: bool = False


def _known_genes(names: set[Any]) -> dict[Any, _Gene]:
    ids = genome.human_genes()
    entrez = ids.entrez(names)
    table = ids.table.loc[list(entrez.values())].fillna({"chromosome": "", "band": ""})
    table["coding"] = table["type"].isin(["protein-coding", "other"]) | table["symbol"].str.match(_IMMUNE_SEGMENT)
    rows = zip(entrez, map(_Gene._make, table[list(_Gene._fields)].to_numpy()), strict=True)
    # Made-up names such as G1, G2 and G3 happen to be aliases of neighbours on chromosome 6.
    sure = {n: gene for n, gene in rows if gene.symbol == n or not re.fullmatch(r"[A-Za-z]{1,2}[-_]?\d+", str(n))}
    return sure | {name: _Gene() for name in names if name not in entrez and re.match(_UNNAMED, str(name))}


def _control_probes(genes: list[str]) -> str:
    first = [str(gene) for gene in genes[:10]]
    controls = [gene for gene in first if _CONTROL.match(gene)]
    counted = controls if 2 * len(controls) > len(first) else [c for c in controls if not _STAT1_CONTROL.match(c)]
    if len(counted) < min(3, len(first) / 2):
        return ""
    return f"{len(controls)} of the first {len(first)} are control probes ({a_few(controls)})."


def _sex_genes(genes: list[str], known: dict[Any, _Gene]) -> str:
    first = {name: known.get(name, _Gene()) for name in genes[:10]}
    linked = [name for name, gene in first.items() if gene.chromosome == "Y" or gene.symbol in ("XIST", "TSIX")]
    if len(linked) < min(3, len(first) / 2):
        return ""
    return f"{len(linked)} of the first {len(first)} genes are XIST or on the Y chromosome ({a_few(linked)})."


def _one_locus(genes: list[str], known: dict[Any, _Gene]) -> tuple[str, str]:
    """The band or arm where most of the genes lie, and the evidence. Several probes of one gene are one locus too."""
    for first in (genes[:20], genes[:10], genes[:5]):
        placed = [known[name] for name in first if name in known and known[name].start >= 0]
        if len(placed) < 3:
            continue
        windows = (
            [b for b in placed if b.chromosome == a.chromosome and 0 <= b.start - a.start <= 10e6] for a in placed
        )
        near = max(windows, key=len)
        if len(near) >= max(min(4, len(first)), (0.6 if len(first) > 5 else 0.8) * len(first)):
            band = Counter(gene.band or f"chromosome {gene.chromosome}" for gene in near).most_common(1)[0][0]
            return band, f"{len(near)} of the first {len(first)} genes lie within 10 Mb, at {band}."
        for arm, count in Counter(re.split(r"(?<=[pq])", gene.band)[0] for gene in placed if gene.band).most_common(1):
            if count >= max(7, 0.7 * len(first)):
                return arm, f"{count} of the first {len(first)} genes lie on the chromosome arm {arm}."
    return "", ""


def _non_coding(genes: list[str], known: dict[Any, _Gene], usual: float) -> str:
    """Unspliced RNA, DNA left in the sample and reads that map to several copies of a gene raise these together."""
    typed = [gene for gene in genes if gene in known]
    others = [gene for gene in typed if not known[gene].coding]
    if len(others) < max(3, len(genes) / 4) or special.bdtrc(len(others) - 1, len(typed), usual) >= 0.01:
        return ""
    share = f"{len(others)} of the first {len(genes)} genes"
    return f"{share} are pseudogenes or non-coding ({a_few(others)}), against {usual:.0%} of the matrix."


# What their values show


def _floor(background: np.ndarray) -> float:
    """The level up to which a gene is barely detected. Where all genes have one level, no set stays below it."""
    tenth, quarter, middle = np.quantile(np.median(background, axis=1), [0.1, 0.25, 0.5])
    return min(max(quarter, tenth + 1), middle) if len(background) >= 100 else -np.inf


def _at_floor(values: np.ndarray, floor: float) -> str:
    """Genes that are not expressed share the assay's background, which differs from sample to sample."""
    usual, high = np.median(np.quantile(values, [0.5, 0.95], axis=1), axis=1)
    if high >= min(floor, usual + 2):  # genes that rise fourfold are switched on in some samples, however low they lie
        return ""
    return f"The genes are barely detected: under {high:.1f} in 95% of the samples, where the floor is {floor:.1f}."


def _filled_in(values: np.ndarray) -> str:
    values = values[np.ptp(values, axis=1) > 0]
    count = values.shape[1]
    least = max(6, count // 10)
    if len(values) < 2:
        return ""
    scaled = values / values.std(axis=1, keepdims=True)
    # A gene's commonest value is the middle of the narrowest range that holds `least` samples.
    ordered = np.sort(scaled, axis=1)
    narrowest = (ordered[:, least - 1 :] - ordered[:, : count - least + 1]).argmin(axis=1)
    away = scaled - ordered[np.arange(len(scaled)), narrowest + least // 2][:, None]
    near = _lower_group(np.log(np.median(np.abs(away), axis=0) + 0.02))
    low = _lower_group(scaled.mean(axis=0))  # if few samples were filled in, they can still stand apart in level
    groups = [group for group in (near, ~near, low, ~low) if least <= group.sum() <= count - 5]
    return next(filter(None, (_constant_in(scaled, group) for group in groups)), "")


def _constant_in(scaled: np.ndarray, quiet: np.ndarray) -> str:
    if np.median(scaled[:, quiet].std(axis=1) / (scaled[:, ~quiet].std(axis=1, ddof=2) + 1e-12)) >= 0.3:
        return ""  # a quick exit: the noise below is less than this spread
    away, count = scaled - np.median(scaled[:, quiet], axis=1, keepdims=True), len(quiet)
    # The noise of the other samples is what their shared pattern leaves. Two peaks of equal width are no fault.
    others = away[:, ~quiet] - away[:, ~quiet].mean(axis=1, keepdims=True)
    left, lengths, right = np.linalg.svd(others, full_matrices=False)
    noise = (others - lengths[0] * np.outer(left[:, 0], right[0])).std(axis=1, ddof=2)
    ratio = np.median(away[:, quiet].std(axis=1) / (noise + 1e-12))
    # Genes that are switched off rest on the floor of the assay too, but they leave it by degrees and not all at once.
    on_floor = np.median((away[:, ~quiet] < -0.1).mean(axis=1)) < 0.02
    abrupt = (np.abs(away[:, ~quiet]) < 0.2).mean() < 0.07 and (np.abs(away[:, quiet]) < 0.2).mean() > 0.98
    if ratio >= 0.3 or (on_floor and not abrupt):
        return ""
    return f"The genes are almost constant in {quiet.sum()} of {count} samples ({ratio:.0%} of their noise elsewhere)."


def _lower_group(values: np.ndarray) -> np.ndarray:
    """The lower of the two groups that leave the least variance within them."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * (len(values) - below))
    return values <= ordered[between.argmax()]


def _outlying(values: np.ndarray, level: np.ndarray, names: pd.Index) -> str:
    away = np.abs(level - np.median(level))
    farthest = np.argsort(-away, kind="stable")[: max(3, len(level) // 20)]
    usual = np.delete(level, farthest).std()
    far = farthest[away[farthest] > 5 * usual]
    if not len(far):
        return ""
    share = 1 - np.delete(level, far).var() * (len(level) - len(far)) / (level.var() * len(level))
    before, after = _mean_correlation(values), _mean_correlation(np.delete(values, far, axis=1))
    if share < 0.8 and not (share >= 0.5 and after < before / 2):
        return ""
    source = f"{share:.0%} of the variance comes from {len(far)} of {len(level)} samples ({a_few(names[far])})"
    return f"{source}; without them the genes' mean correlation is {after:.2f}, and with them {before:.2f}."


def _mean_correlation(values: np.ndarray) -> float:
    values = values[np.ptp(values, axis=1) > 0]
    return float(np.corrcoef(values)[np.triu_indices(len(values), 1)].mean()) if len(values) > 1 else 0.0


# What their level follows


def _explained(levels: np.ndarray, column: pd.Series) -> np.ndarray:
    """The adjusted share of each level's variance that an annotation explains, or 0 if chance could do as well."""
    known = column.notna().to_numpy()
    column, fits = column[known], [np.zeros(len(levels))]
    if (count := len(column)) < MIN_SAMPLES or column.nunique() < 2:
        return fits[0]
    unit, groupings = _unit(levels[:, known]), [pd.factorize(column)[0]] * (column.nunique() <= count / 3)
    numbers = as_days(column)[0] if are_dates(column) else pd.to_numeric(column.astype(str), errors="coerce")
    if numbers.notna().all() and numbers.nunique() > 2:  # they may show a trend, or mark batches that follow none
        numbers = numbers.to_numpy(dtype=float)
        fits.append(_adjusted(_spearman(unit, numbers) ** 2, 1, count))
        groupings.append(pd.factorize((pd.Series(numbers).rank(method="min") - 1) * 10 // count)[0])
    for groups in groupings:
        sums = np.add.reduceat(unit[:, groups.argsort()], np.cumsum(sizes := np.bincount(groups)) - sizes, axis=1)
        fits.append(_adjusted((sums**2 / sizes).sum(axis=1), max(groups.max(), 1), count))
    return np.max(fits, axis=0)


def _unit(rows: np.ndarray) -> np.ndarray:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)


def _spearman(levels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    ranks = _unit(pd.DataFrame(np.vstack([numbers, levels]).T).rank().to_numpy().T)
    return ranks[1:] @ ranks[0]


def _adjusted(shares: np.ndarray, used: int, count: int, tries: int = 1) -> np.ndarray:
    left = count - used - 1
    p = special.fdtrc(used, left, shares / used / (np.maximum(1 - shares, 1e-12) / left))
    return np.where(p * tries < SURE, 1 - (1 - shares) * (count - 1) / left, 0.0)


def _follows(explaining: list[tuple[float, str, str]], wanted: str) -> str:
    found = [(share, name) for share, kind, name in explaining if kind == wanted and share >= EXPLAINED]
    return f"The annotation {found[0][1]} explains {found[0][0]:.0%} of the variance." if found else ""


def _measured_depths(values: np.ndarray, levels: np.ndarray) -> list[str]:
    """For each level, the evidence that it follows what the matrix itself shows of the samples' depth or brightness."""
    depths, found = {}, [""] * len(levels)
    if len(values) < 100 or levels.shape[1] < MIN_SAMPLES:
        return found
    if values.min() == 0 and (values == 0).any(axis=1).mean() > 0.1:
        depths["the number of genes detected"] = np.count_nonzero(values, axis=0)
    # A large programme moves the median a little too. Depth moves nearly every gene, and the same way.
    shift = np.median(values - values.mean(axis=1, keepdims=True), axis=0)
    tenth, middle = np.quantile(_unit(values) @ _unit(shift[None])[0], [0.1, 0.5])
    if tenth > 0 and middle > 0.15:
        depths["the shift that most genes share"] = shift
    for name, depth in depths.items():
        correlations = _spearman(levels, depth)
        for i in np.flatnonzero(_adjusted(correlations**2, 1, len(depth)) >= 0.64):
            found[i] = f"The level follows {name} (Spearman {correlations[i]:.2f})."
    return found


def _file_orders(levels: np.ndarray) -> list[tuple[float, str]]:
    """For each level, the share of its variance that the file's order explains; and the evidence, if it is much."""
    count, ordered = levels.shape[1], np.sort(levels, axis=1)
    unit = _unit(levels.clip(ordered[:, [2]], ordered[:, [-3]]))  # two extreme neighbours are no stretch
    # The stretch of the file that differs most from the rest finds a step, or one batch among others.
    cuts = np.unique(np.linspace(0, count, 251).round().astype(int))
    first, last = np.nonzero((cuts - cuts[:, None] >= 5) & (cuts - cuts[:, None] <= count - 5))
    size = cuts[last] - cuts[first]
    weights, found = count / (size * (count - size)), []
    for row, sums in zip(unit, np.pad(unit.cumsum(axis=1), ((0, 0), (1, 0)))[:, cuts], strict=True):
        best = (shares := (sums[last] - sums[first]) ** 2 * weights).argmax()
        stretch = float(_adjusted(shares[best], 1, count, tries=count))
        # The likeness of neighbours finds drift, and many small batches. Next-door samples may be one patient's.
        alike = np.mean([row[lag:] @ row[:-lag] * count / (count - lag) for lag in (2, 3)])
        alike *= special.ndtr(-alike * np.sqrt(2 * count)) < SURE
        if stretch >= alike - 0.1:
            where = f"Samples {cuts[first[best]] + 1} to {cuts[last[best]]} of the file's {count}"
            evidence = f"{where} differ from the rest, which explains {stretch:.0%} of the variance."
        else:
            evidence = f"Samples that are near each other in the file have like levels (autocorrelation {alike:.2f})."
        found.append((share := max(stretch, alike), evidence if share >= EXPLAINED else ""))
    return found
