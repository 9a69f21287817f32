"""What a gene's variants say beyond their number: too many truncate the protein, or too many fall in one place."""

from typing import Any

import numpy as np
import pandas as pd
import scipy
from scipy import optimize, special

from omicslib.diffusion._cohort import events
from omicslib.diffusion.passengers import DRIVERS, PANEL_DRIVERS
from omicslib.errors import InputError, a_few

# The most severe first. A gene's most severe variant in a tumour stands for it there.
EFFECTS = ["nonsense", "frameshift", "splice", "inframe", "missense", "promoter", "other", "silent"]
TRUNCATING, INDELS = EFFECTS[:3], ["frameshift", "inframe"]
WINDOW = 11  # codons
EXOME = 20_000  # genes


def behind_calls(variants: Any, layer: pd.DataFrame, genes: pd.Index) -> tuple[pd.DataFrame, pd.DataFrame]:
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
    return own.assign(counts=_counts(own, silent)), silent


def _counts(variants: pd.DataFrame, silent: pd.DataFrame) -> pd.Series:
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


def truncating_test(variants: pd.DataFrame, tested: float) -> pd.DataFrame:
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

    start, outliers = np.array([-2.0, 4.0]), min(DRIVERS / tested, PANEL_DRIVERS)
    shape = shapes(optimize.minimize(loss, start, bounds=[(-6, 4), (0, 6)]).x)
    pairs["p"] = _beyond(k, n, *shape) - scipy.stats.betabinom.pmf(k, n, *shape) / 2
    return table.join(pairs.set_index(["k", "n"])["p"], on=["k", "n"]).assign(what="truncate the protein")


def hotspot_test(variants: pd.DataFrame, silent: pd.DataFrame, length: pd.Series, ordinary: pd.Index) -> pd.DataFrame:
    """By gene with a pile: `k` variants lie from codon `first` to `last`, and `p` is the chance of that anywhere in it.

    Some codons mutate faster than others, as at CpG, under UV light, or in APOBEC's hairpins. How much oftener than
    chance they recur is measured in the `ordinary` genes, which have no excess of variants.
    """
    placed = variants[variants.eval("effect == 'missense' or effect == 'inframe' and counts")].dropna(subset="codon")
    piles, sizes = placed.groupby(["gene", "codon"]).size(), placed.groupby("gene").size()
    # Pairs of variants at one codon, against the pairs that an even spread would give.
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
