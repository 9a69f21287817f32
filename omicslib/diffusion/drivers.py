"""The gene-level tests: which genes have more, or other, events than passengers would give them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import optimize, special

from omicslib.diffusion import passengers
from omicslib.diffusion._cohort import COPY_NUMBER, Aberrations, by_kind, by_name, events
from omicslib.diffusion.loci import loci
from omicslib.diffusion.passengers import FACTORS, CountModel, embedded_rates, fit_counts, rates_for, upper_tail
from omicslib.errors import InputError, a_few, counted

__all__ = ["recurrence"]

LEVEL = 0.05
MEASURED_ROWS = ("methylation", "mirna")  # kinds whose table lists all that was measured, and that ignore length
LARGEST_PANEL = 1500  # genes
HYPERMUTATED = 500  # mutated genes; a tumour must also be far above the cohort's others
TYPICAL_PROTEIN = 450  # codons
UNKNOWN_RATE = 1.0  # added to the dispersion of a gene that has no rate among genes that have one
SMALLEST_P = 1e-300
# The most severe first. A gene's most severe variant in a tumour stands for it there.
EFFECTS = ["nonsense", "frameshift", "splice", "inframe", "missense", "promoter", "other", "silent"]
TRUNCATING, INDELS = EFFECTS[:3], ["frameshift", "inframe"]
WINDOW = 11  # codons
EXOME = 20_000  # genes
# The columns of a test, with their values for a gene that it did not see.
ABSENT = {"p": 1.0, "q": 1.0, "q_unweighted": 1.0, "kind": "", "observed": 0, "expected": 0.0, "group": ""}
ABSENT |= {"detail": "", "peers": "", "p_count": 1.0, "p_truncating": 1.0, "p_hotspot": 1.0, "assayed": 0.0}


def recurrence(
    aberrant: Aberrations,
    background: pd.Series | pd.DataFrame | None = None,
    *,
    silent: pd.DataFrame | pd.Series | None = None,
    panel: Iterable[Any] | None = None,
    variants: pd.DataFrame | None = None,
    literature: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Test each gene for more, or other, events than passengers would give it, without a network.

    A gene's number of mutated tumours is tested against a negative binomial around its passenger rate. With `variants`,
    so are its share of truncating variants and its tallest hotspot, and Fisher's method combines the three. Copy number
    is tested for peaks of focal amplifications and deep deletions. The arguments are those of `netics`.

    Returns
    -------
    By gene, best first: `score`, which is -log10 `p`, and the columns of `netics` that need no network. `q` is its
    `q_unweighted`. `attrs["notes"]` says what was assumed.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> mutated = pd.DataFrame(rng.random((200, 50)) < 0.02).rename(index="gene {}".format)
    >>> mutated.iloc[7, :20] = True
    >>> recurrence(mutated).query("q <= 0.05").index.tolist()
    ['gene 7']
    """
    options = {"background": background, "silent": silent, "panel": panel, "variants": variants}
    table = gene_tests(by_kind(aberrant), pd.Series(dtype=float), literature, **options)
    table.insert(0, "score", 0 - np.log10(table["p"]))
    return table.drop(columns=["q_unweighted", "assayed"]).sort_values(["score", "observed"], ascending=False)


def gene_tests(kinds: dict[str, pd.DataFrame], degree: pd.Series, literature: Any, **options: Any) -> pd.DataFrame:
    """Each gene's best test over the kinds of event. The rows are those of the tables and of `degree`."""
    genes = by_name(degree.index.append([layer.index for layer in kinds.values()]).unique())
    tests, notes, mutated = [], [], pd.Index([])
    for kind, layer in sorted(kinds.items(), key=lambda item: str(item[0]).lower() == COPY_NUMBER):  # loci come last
        if str(kind).lower() == COPY_NUMBER:
            test, said = loci(layer, degree, literature, mutated), ["Each peak of focal events is one locus."]
            if unplaced := layer.index.nunique() - len(test):
                said.append(f"Its rows were put in genome order, without the {unplaced:,} whose place is not sure.")
        elif not layer.to_numpy().any():
            continue
        else:
            measured = str(kind).lower() in MEASURED_ROWS
            test, said = _rows(layer) if measured else _mutations(layer, degree.index, **options)
            is_maf = kind == "aberration" and any(options[name] is not None for name in ("silent", "variants"))
            test = test.assign(kind="mutation" if is_maf else kind, q_unweighted=q_values(test["p"], test["assayed"]))
            weights = degree_prior(degree.reindex(test.index, fill_value=0), test["assayed"])
            test["q"] = q_values(test["p"] / weights, test["assayed"])
            mutated = mutated if measured else mutated.append(test.index[test["q_unweighted"] <= LEVEL])
        tests.append(test[test.index.isin(genes)].reindex(columns=list(ABSENT)).fillna(ABSENT))
        notes += said if len(kinds) == 1 else [f"{kind}: {note}" for note in said]
    if not tests:
        raise InputError("the aberrations have no event")
    table = _best_kind(pd.concat(tests)).reindex(genes.rename("gene")).fillna(ABSENT).astype({"observed": int})
    table.attrs["notes"] = notes
    return table


def _best_kind(tests: pd.DataFrame) -> pd.DataFrame:
    """One row for each gene. One that is a driver by another kind of event is not filed under a neighbour's locus."""
    tests = tests.iloc[np.lexsort((-tests["observed"], tests["p"], tests["q"] > LEVEL))]
    best, others = tests[~tests.index.duplicated()].copy(), tests[tests.index.duplicated()]
    tried = (tests["assayed"] > 0.5).groupby(level=0).sum().clip(lower=1)
    best["p"], best["assayed"] = (best["p"] * tried).clip(SMALLEST_P, 1), tests["assayed"].groupby(level=0).max()
    in_loci = others.loc[others["group"] != "", "group"]
    best.update(in_loci[(best["q"][in_loci.index] > LEVEL) | (in_loci == in_loci.index)])
    for gene, other in others[others["q"] <= LEVEL].iterrows():
        also = f"also called by {other['kind']}, in {counted(int(other['observed']), 'tumour')}"
        best.loc[gene, "detail"] = "; ".join(filter(None, [best.at[gene, "detail"], also]))
        best.loc[gene, "peers"] = best.at[gene, "peers"] or other["peers"]
    return best


def degree_prior(degree: pd.Series, tested: pd.Series) -> pd.Series:
    """Weights that average 1 over the tested genes, half of them dealt by degree (Genovese et al. 2006)."""
    mean = np.average(degree, weights=tested)
    return 0.5 + 0.5 * (degree / mean if mean else degree + 1)


def q_values(p: pd.Series, tested: pd.Series) -> pd.Series:
    """Benjamini and Hochberg's q over all that were sequenced, hit or not: `tested` is each gene's chance of that."""
    ordered = p.sort_values(ascending=False)
    q = ordered * np.maximum(tested.sum() / np.arange(len(p), 0, -1), 1)
    return q.cummin().clip(SMALLEST_P, 1)[p.index]


def _rows(layer: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    counts = _counts(layer)
    fit = fit_counts(counts.to_numpy(), np.empty((len(counts), 0)), np.empty(0), 0, layer.shape[1], all_assayed=True)
    columns = {"p": upper_tail(counts.to_numpy(), fit.mean, fit.dispersion), "observed": counts, "expected": fit.mean}
    return pd.DataFrame(columns).assign(assayed=1.0), [f"Its {len(counts):,} rows were judged at one rate."]


def _mutations(
    layer: pd.DataFrame, network: pd.Index, background: Any, silent: Any, panel: Any, variants: Any
) -> tuple[pd.DataFrame, list[str]]:
    """The three tests, for every gene that may have been sequenced; and notes on what was assumed."""
    notes: list[str] = []
    never, once, twice = np.bincount(_counts(layer).astype(int), minlength=3)[:3]
    # The genes hit once and twice say how many at least were never hit (Chao's bound). A table may lack those.
    only_hits = not never or (twice >= 30 and never < 0.75 * once**2 / (2 * twice))
    layer = _without_hypermutated(layer, notes)
    observed = _counts(layer)
    listed = observed.index.append(network).unique() if panel is None else _panel(panel, observed)
    if strays := list(observed.index[(observed > 0) & ~observed.index.isin(listed)]):
        notes.append(f"{len(strays):,} mutated genes are not on the panel, and were not tested ({a_few(strays)}).")
    rates = rates_for(background, observed.index[(observed > 0) & observed.index.isin(listed)], listed)
    # A MAF does not name the genes without a mutation, but they were tested too, and are evidence on the rate.
    unnamed = pd.Index([f"unnamed {i}" for i in range((EXOME - len(listed)) * only_hits)])
    genes = by_name(listed if panel is not None else listed.append(unnamed if rates is None else rates.index).unique())
    table = pd.DataFrame({"observed": observed.reindex(genes, fill_value=0)})
    own, synonymous = _behind_calls(variants, layer, genes)
    table["count"] = table["observed"].sub(own["gene"][~own["counts"]].value_counts(), fill_value=0)
    table["silent"] = synonymous["gene"].value_counts() if silent is None else _silent_counts(silent, layer.columns)
    # The highest codon that was hit says how long a protein is at least.
    codons = pd.concat([own, synonymous]).groupby("gene")["codon"]
    table["reached"] = codons.max() * (1 + 1 / codons.nunique()).clip(upper=1.5)
    table = _count_test(table.fillna({"silent": 0}), rates, layer.shape[1], panel is not None, notes)
    if (own["effect"] != "other").any():
        table = _with_variant_tests(table, own, synonymous)
    else:
        notes.append("Only the numbers of mutated tumours were tested; a MAF with effects and codons finds more.")
    return table, notes


def _without_hypermutated(layer: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A few tumours with faulty DNA repair would hold most of a cohort's passengers, and drown its drivers."""
    burden = layer.eq(True).sum()
    low, high = burden.quantile([0.25, 0.75])
    if (over := burden > (limit := max(HYPERMUTATED, high + 3 * (high - low)))).any():
        which = f"{counted(over.sum(), 'hypermutated tumour')} with over {limit:,.0f} mutated genes"
        notes.append(f"The tests for drivers leave out {which} ({a_few(burden.index[over])}).")
    return layer.loc[:, ~over.to_numpy()]


def _count_test(table: pd.DataFrame, rates: Any, tumours: int, given: bool, notes: list[str]) -> pd.DataFrame:
    """Add `p_count`, `expected`, `assayed` and `length` to the genes' counts. `given` says that all were sequenced."""
    counts, (predictors, usual, extra) = table["count"].to_numpy(), _predictors(rates, table.index)
    factor = np.ones(len(table))
    if table["silent"].any():
        # The cohort's own silent counts raise or lower each rate a little. A clear excess is taken at its face value.
        fit = fit_counts(own := table["silent"].to_numpy(), predictors, usual, extra, all_assayed=given)
        clear = (own > 1) & (upper_tail(own, fit.mean, fit.dispersion) < 1e-4)
        factor = np.where(clear, own / fit.mean, (1 / fit.dispersion + own) / (1 / fit.dispersion + fit.mean))
        predictors, usual = np.column_stack([predictors, np.log(factor)]), np.append(usual, 1)
        notes.append(f"The cohort's own {own.sum():,.0f} silent mutations refined the passenger rates.")
    fit = fit_counts(counts, predictors, usual, extra, tumours, given)
    if (size := fit.assayed.sum()) <= LARGEST_PANEL and (given or size <= len(table) / 2):
        if np.count_nonzero(counts) >= 100:  # fewer cannot tell many drivers from a wide null
            fit = fit_counts(counts, predictors, usual, extra, tumours, given, size)
        how = f"{len(table):,} genes was given" if given else f"about {fit.assayed.sum():,.0f} genes was recognised"
        notes.append(f"A panel of {how}, and they were judged among themselves.")
    table = _against_rates(table, fit, rates, tumours, notes)
    masked = (upper_tail(counts, fit.mean / factor, fit.dispersion) < 1e-5) & (table["p_count"] > 1e-3) & (factor > 3)
    if masked.any():
        genes = a_few(table["count"][masked].sort_values(ascending=False).index)
        notes.append(f"{genes} have too many silent variants too, as from local hypermutation or from artefacts.")
    return table


def _against_rates(table: pd.DataFrame, fit: CountModel, rates: Any, tumours: int, notes: list[str]) -> pd.DataFrame:
    """Test the counts, allowing for genes that are longer than their rate assumes, or of unknown length."""
    counts, known = table["count"].to_numpy(), pd.DataFrame(rates).reindex(table.index)
    length = known.reindex(columns=["length"])["length"].astype(float)
    unknown = (length if "length" in known else known.reindex(columns=["rate"])["rate"]).isna()
    longer = (table["reached"] > 1.5 * length) | (unknown & table["reached"].notna())
    length = length.mask(longer | length.isna(), table["reached"].clip(lower=TYPICAL_PROTEIN).fillna(TYPICAL_PROTEIN))
    per_codon = np.median((fit.mean / length)[~longer])
    mean = np.where(longer, np.maximum(fit.mean, 1 / (1 / (per_codon * length) + 1 / tumours)), fit.mean)
    dispersion = np.where(longer, np.maximum(fit.dispersion, 0.5), fit.dispersion)
    # A mid-p counts half of the observed value's own chance. Without it, Fisher's method is weak on small counts.
    p = np.where(counts > 0, (upper_tail(counts, mean, dispersion) + upper_tail(counts + 1, mean, dispersion)) / 2, 1)
    if (blind := (unknown & ~longer & (counts > 0)).to_numpy()).any():
        # Where no gene has a rate, a cohort with enough mutations shows whether they differ as human genes do.
        spread = min(1, 1.5 * np.sqrt(fit.dispersion.min())) if rates is None and fit.mean.mean() > 0.3 else 1
        p[blind] = np.maximum(p[blind], _at_any_rate(table, np.median(fit.mean), spread, tumours)[blind])
        which = f"{counted(blind.sum(), 'mutated gene')} of unknown length ({a_few(table.index[blind])})"
        notes.append(f"The counts of {which} are called only beyond those of the longest genes; see `background`.")
    return table.assign(p=p, p_count=p, expected=mean * fit.assayed, assayed=fit.assayed, length=length)


def _at_any_rate(table: pd.DataFrame, typical: float, spread: float, tumours: int) -> np.ndarray:
    """The chance of each count in a gene as long as any human one, TTN too, as far as its silent count allows that."""
    genes, edges = np.histogram(np.log(embedded_rates()["rate"]), 40)
    means = -tumours * np.expm1(-typical * np.exp(spread * edges[1:]) / tumours)
    pairs, which = np.unique(table[["count", "silent"]].to_numpy(), axis=0, return_inverse=True)
    silent = means * table["silent"].sum() / table["count"].sum()
    weights = special.softmax(special.xlogy(pairs[:, 1:], silent) - silent + np.log(genes + 1e-9), axis=1)
    return np.sum(upper_tail(pairs[:, :1], means, 0.2 * spread) * weights, axis=1)[which.ravel()]


def _with_variant_tests(table: pd.DataFrame, own: pd.DataFrame, silent: pd.DataFrame) -> pd.DataFrame:
    """Combine the count's p with those of the truncating share and of the hotspot, and describe them in `detail`."""
    truncating = _truncating_test(own[own["counts"]], table["assayed"].sum())
    hotspots = _hotspot_test(own, silent, table["length"], table.index[table["p_count"] > 0.001])
    table = table.assign(p_truncating=truncating["p"], p_hotspot=hotspots["p"])
    logs = np.log(table[["p_count", "p_truncating", "p_hotspot"]].clip(lower=SMALLEST_P))
    promoter = own["gene"][own["effect"] == "promoter"].value_counts().to_frame("k").assign(what="are in its promoter")
    seen = pd.concat([truncating.query("p <= @LEVEL"), hotspots.query("p <= @LEVEL"), promoter])
    said = [f"{row.k} of its {table.at[row.Index, 'observed']:.0f} variants {row.what}" for row in seen.itertuples()]
    detail = pd.Series(said, seen.index, object).groupby(level=0).agg("; ".join)
    return table.assign(p=special.chdtrc(2 * logs.count(axis=1), -2 * logs.sum(axis=1)), detail=detail)


def _predictors(rates: pd.DataFrame | None, genes: pd.Index) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The logarithms of the rate and its factors, their slopes if the rates are right, and each gene's uncertainty."""
    if rates is None:
        return np.empty((len(genes), 0)), np.empty(0), np.zeros(len(genes))
    table = rates.reindex(genes)
    logs = np.log(table.filter(["rate", *FACTORS]))
    extra = np.where(table["rate"].isna(), UNKNOWN_RATE, table.get("uncertainty", 0))
    return (logs - logs.median()).fillna(0).to_numpy(), (logs.columns == "rate").astype(float), extra


def _counts(layer: pd.DataFrame) -> pd.Series:
    genes = by_name(layer.index.unique())
    return pd.Series(events(layer, genes, layer.columns, "aberrations").sum(axis=1), genes)


def _silent_counts(silent: Any, samples: pd.Index) -> pd.Series:
    if isinstance(silent, pd.DataFrame):
        return _counts(silent.loc[:, silent.columns.isin(samples)] if silent.columns.isin(samples).any() else silent)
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


def _behind_calls(variants: Any, layer: pd.DataFrame, genes: pd.Index) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The most severe variant behind each call of `layer`, with whether it `counts`; and the tumours' silent ones."""
    variants = pd.DataFrame(columns=["gene", "sample", "effect"]) if variants is None else variants
    if not isinstance(variants, pd.DataFrame) or not {"gene", "sample", "effect"} <= set(variants):
        raise InputError("variants must be a table with the columns gene, sample and effect: see io.read_variants")
    table = variants.reindex(columns=["gene", "sample", "effect", "codon", "site"]).reset_index(drop=True)
    if len(unknown := table["effect"][~table["effect"].isin(EFFECTS)].unique()):
        raise InputError(f"a variant's effect must be one of {', '.join(EFFECTS)}, not {a_few(unknown)}")
    table = table.astype({"gene": object, "sample": object, "site": object}).fillna({"site": ""})
    table["effect"] = pd.Categorical(table["effect"].astype(str), EFFECTS, ordered=True)
    table["codon"] = pd.to_numeric(table["codon"], errors="coerce").astype(float).where(lambda codon: codon > 0)
    table = table[table["gene"].isin(genes) & table["sample"].isin(layer.columns)]
    table = table.sort_values(["effect", "codon", "site"])
    hit = events(layer, genes, layer.columns, "aberrations").astype(bool).toarray()
    called = hit[genes.get_indexer(table["gene"]), layer.columns.get_indexer(table["sample"])]
    silent = table[table["effect"] == "silent"].drop_duplicates(["gene", "sample"])
    own = table[called & (table["effect"] != "silent")].drop_duplicates(["gene", "sample"])
    return own.assign(counts=_may_count(own, silent)), silent


def _may_count(variants: pd.DataFrame, silent: pd.DataFrame) -> pd.Series:
    """False for the variants that recur without selection."""

    def sites(rows: pd.DataFrame) -> Any:
        return rows.groupby(["gene", rows["site"].where(rows["site"] != "", rows["codon"])], sort=False)

    # A tumour without mismatch repair (microsatellite instability) has indels in every gene with a run of one base.
    indel, counts = variants["effect"].isin(INDELS), pd.Series(False, variants.index)
    by_tumour = indel.groupby(variants["sample"])
    indels = variants[indel & ((by_tumour.transform("sum") < 25) | (by_tumour.transform("mean") < 0.1))]
    # Germline variants, sequencing errors and UV light hit one site again and again. The fifth tallest pile of silent
    # variants, less one, is what such a site can do, so a pile of that height counts once. Indels go by their own.
    for own, neutral in ((indels, indels), (variants[~indel], silent)):
        usual = sorted([*sites(neutral).size(), *[2] * 5])[-5] - 1
        counts[own.index] = ~(sites(own).cumcount() % usual > 0)
    return counts


def _truncating_test(variants: pd.DataFrame, tested: float) -> pd.DataFrame:
    """By gene: `k` of its `n` variants truncate. `p` is the mid-p of a beta-binomial that is fitted to the cohort."""
    classed = variants[~variants["effect"].isin(["promoter", "other"])]
    table = classed["effect"].isin(TRUNCATING).groupby(classed["gene"]).agg(k="sum", n="size")
    if not 0 < table["k"].sum() < table["n"].sum():
        return table.iloc[:0].assign(p=1.0, what="")
    pairs = table.value_counts().reset_index(name="genes")
    k, n = pairs["k"].to_numpy(), pairs["n"].to_numpy()

    def shapes(x: np.ndarray) -> tuple[float, float]:  # x: the log odds of truncating, and ln of the two shapes' sum
        return special.expit(x[0]) * np.exp(x[1]), special.expit(-x[0]) * np.exp(x[1])

    def loss(x: np.ndarray) -> float:  # in a suppressor, any share is as likely as another
        chance = (1 - outliers) * scipy.stats.betabinom.pmf(k, n, *shapes(x)) + outliers / (n + 1)
        return np.sum((x - start) ** 2) / 2 - pairs["genes"] @ np.log(chance)

    start, outliers = np.array([-2.0, 4.0]), min(passengers.DRIVERS / tested, passengers.PANEL_DRIVERS)
    shape = shapes(optimize.minimize(loss, start, bounds=[(-6, 4), (0, 6)]).x)
    pairs["p"] = _beyond(k, n, *shape) - scipy.stats.betabinom.pmf(k, n, *shape) / 2
    return table.join(pairs.set_index(["k", "n"])["p"], on=["k", "n"]).assign(what="truncate the protein")


def _hotspot_test(variants: pd.DataFrame, silent: pd.DataFrame, length: pd.Series, ordinary: pd.Index) -> pd.DataFrame:
    """By gene with a pile: `k` variants lie from codon `first` to `last`; `p` is the chance of that anywhere in it."""
    placed = variants[variants.eval("effect == 'missense' or effect == 'inframe' and counts")].dropna(subset="codon")
    piles, sizes = placed.groupby(["gene", "codon"]).size(), placed.groupby("gene").size()
    # Some codons mutate faster than others, as at CpG, under UV light, or in APOBEC's hairpins. How much is measured in
    # the `ordinary` genes, which have no excess of variants: their pairs at one codon, against those of an even spread.
    pairs = (piles * (piles - 1) / 2).groupby("gene").sum().clip(upper=3).reindex(ordinary).sum()
    fold = max(2, (pairs + 2) / ((sizes * (sizes - 1) / 2 / length).reindex(ordinary).sum() + 1))
    tables = []
    for width in (1, WINDOW):
        table = _tallest(placed, width).query("k >= 2")
        n, places = sizes[table.index].to_numpy(), np.maximum(length[table.index].to_numpy() / width, 2)
        alpha = width / (fold - 1)
        # A window can slide, and so has about k chances in each stretch of its own width.
        chances = places * (1 if width == 1 else 2 * table["k"])
        p = chances * _beyond(table["k"].to_numpy(), n, alpha, alpha * (places - 1))
        tables.append(table.assign(p=np.maximum(p, _as_tall(table["k"], silent, len(placed)))))
    table = pd.concat(tables).sort_values("p", kind="stable")
    table = table[~table.index.duplicated()].query("p < 1")
    ends = zip(table["first"], table["last"], strict=True)
    return table.assign(what=[f"are at codon {a}" if a == b else f"are in codons {a} to {b}" for a, b in ends])


def _tallest(variants: pd.DataFrame, width: int) -> pd.DataFrame:
    """Each gene's most variants within `width` codons."""
    number, genes = pd.factorize(variants["gene"])
    place = np.sort(number * 10**6 + variants["codon"].clip(upper=10**6 - 100).to_numpy(dtype=np.int64))
    end = np.searchsorted(place, place + width)
    columns = {"k": end - np.arange(len(place)), "first": place % 10**6, "last": place[end - 1] % 10**6}
    table = pd.DataFrame(columns, genes[place // 10**6]).sort_values("k", ascending=False, kind="stable")
    return table[~table.index.duplicated()]


def _as_tall(piles: pd.Series, silent: pd.DataFrame, changing: int) -> np.ndarray:
    """The share of genes that artefacts and germline variants would give so tall a pile, to judge by silent ones."""
    silent = silent[silent["codon"].notna()]
    others = (_tallest(silent, 1)["k"].to_numpy() >= piles.to_numpy()[:, None]).sum(axis=1)
    return np.where(piles >= 3, others / EXOME * changing / max(len(silent), 1), 0)


def _beyond(k: np.ndarray, n: np.ndarray, a: Any, b: Any) -> np.ndarray:
    """The beta-binomial's chance of at least k. Its terms are summed, since 1 - cdf would round a small one to zero."""
    row = np.repeat(np.arange(len(k)), n - k + 1)
    values = n[row] - (np.arange(len(row)) - np.searchsorted(row, row))
    return np.bincount(row, scipy.stats.betabinom.pmf(values, n[row], a, np.broadcast_to(b, k.shape)[row]), len(k))
