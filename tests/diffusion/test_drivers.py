import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from omicslib import InputError, diffusion
from omicslib.base.folders import bundled
from omicslib.diffusion import drivers, passengers
from tests.diffusion.controls import as_calls, calls, random_hits

GENES = pd.Index([f"gene {i:04}" for i in range(3000)])


@pytest.fixture(scope="module")
def rates():
    return pd.read_csv(bundled("data/models/passenger_rates.tsv.xz"), sep="\t", index_col=0)["rate"]


def as_a_maf_lists(hits):
    return hits[hits.any(axis=1)]


def test_the_fit_recovers_slope_dispersion_and_the_share_of_genes_sequenced():
    rng = np.random.default_rng(0)
    x = rng.normal(size=8000)
    counts = stats.nbinom(5, 5 / (5 + np.exp(1.5 + 0.7 * x))).rvs(random_state=rng) * (rng.random(8000) < 0.6)
    fit = passengers.fit_counts(counts.astype(float), x[:, None], np.ones(1))
    assert (fit.slopes[0], fit.dispersion[0], fit.assayed.mean()) == pytest.approx((0.7, 0.2, 0.6), abs=0.03)


def test_fitted_passenger_rates_follow_the_length_and_chromatin_that_made_the_silent_mutations():
    rng = np.random.default_rng(0)
    covariates = pd.DataFrame({"length": rng.lognormal(6, 0.8, 3000).round(), "PC1": rng.normal(size=3000)}, GENES)
    truth = covariates["length"] * np.exp(0.4 * covariates["PC1"]) / 400
    silent = pd.DataFrame(rng.poisson(np.outer(truth, [1, 2, 3])), GENES)
    fitted = diffusion.fit_passenger_rates(silent, covariates)["rate"]
    np.testing.assert_allclose(fitted, truth / truth.median(), rtol=0.25)


def test_long_human_genes_are_passengers_by_default_and_a_short_one_as_often_mutated_is_not(rates):
    hits = random_hits(rates.index, 150, 100, np.random.default_rng(0), rates / rates.sum())
    hits.loc["VHL"] = hits.loc["TTN"]
    result = diffusion.recurrence(as_a_maf_lists(hits))
    assert calls(result) == ["VHL"]
    assert result.loc["TTN", "expected"] == pytest.approx(
        150 * (1 - np.exp(-100 * rates["TTN"] / rates.sum())), rel=0.2
    )


@pytest.mark.slow
def test_old_symbols_have_their_genes_rate(rates):
    hits = as_a_maf_lists(random_hits(rates.index, 100, 100, np.random.default_rng(0), rates / rates.sum()))
    today, old = (diffusion.recurrence(table) for table in (hits, hits.rename({"KMT2D": "MLL2", "KMT2C": "MLL3"})))
    np.testing.assert_allclose(old["expected"][["MLL2", "MLL3"]], today["expected"][["KMT2D", "KMT2C"]], rtol=1e-3)


def test_a_background_tells_a_short_driver_from_long_passengers():
    rng = np.random.default_rng(0)
    length = pd.Series(rng.lognormal(0, 1, 3000), GENES)
    hits = random_hits(GENES, 200, 40, rng, length / length.sum())
    hits.loc[length.idxmin(), :19] = True
    blind, told = diffusion.recurrence(hits), diffusion.recurrence(hits, length)
    assert calls(told) == [length.idxmin()]
    assert calls(blind) == []  # with no lengths, any gene may be as long as TTN
    assert blind.index[0] != length.idxmin()
    assert "of unknown length" in blind.attrs["notes"][0]
    for wrong in (length * 0, length.add_prefix("x"), length * np.nan, list(length)):
        with pytest.raises(InputError, match="background"):
            diffusion.recurrence(hits, wrong)


def test_a_gene_with_as_many_silent_mutations_is_no_driver():
    rng = np.random.default_rng(0)
    hits, silent = random_hits(GENES, 100, 30, rng), random_hits(GENES, 100, 10, rng)
    hits.iloc[:2, :30] = silent.iloc[0, :10] = True
    assert sorted(calls(diffusion.recurrence(hits))) == list(GENES[:2])
    assert calls(diffusion.recurrence(hits, silent=silent)) == [GENES[1]]
    assert calls(diffusion.recurrence(hits, silent=silent.sum(axis=1))) == [GENES[1]]


@pytest.mark.parametrize(("samples", "each"), [(30, 1), (300, 3)])
@pytest.mark.parametrize("given", [False, True])
@pytest.mark.slow
def test_a_panel_is_judged_within_itself(rates, samples, each, given):
    rng = np.random.default_rng(samples)
    panel = pd.Index(rng.choice(rates.index, 30, replace=False))
    hits = random_hits(panel, samples, each, rng)
    result = diffusion.recurrence(as_a_maf_lists(hits), panel=panel if given else None)
    assert calls(result) == []
    assert "judged among themselves" in " ".join(result.attrs["notes"])
    hits.iloc[0] = np.arange(samples) < 0.7 * samples
    assert calls(diffusion.recurrence(hits, panel=panel if given else None)) == [panel[0]]


def test_a_sparse_exome_is_not_taken_for_a_panel(rates):
    hits = random_hits(rates.index, 40, 10, np.random.default_rng(0), rates / rates.sum())
    hits.loc["VHL", :11] = True
    result = diffusion.recurrence(as_a_maf_lists(hits))
    assert calls(result) == ["VHL"]
    assert not any("panel" in note for note in result.attrs["notes"])


@pytest.mark.slow
def test_q_corrects_for_the_genes_that_a_maf_does_not_list(rates):
    for genes, weights in ((rates.index, rates / rates.sum()), (pd.Index([f"fish {i}" for i in range(20000)]), None)):
        assert (
            calls(diffusion.recurrence(as_a_maf_lists(random_hits(genes, 20, 9, np.random.default_rng(0), weights))))
            == []
        )


def test_a_panel_of_long_genes_is_given_its_true_size(rates):
    rng = np.random.default_rng(0)
    panel = rates.sample(400, weights=rates.clip(upper=5), random_state=rng)
    hits = random_hits(panel.index, 100, 10, rng, panel / panel.sum())
    hits.iloc[:25] |= rng.random((25, 100)) < 0.25
    result = diffusion.recurrence(as_a_maf_lists(hits))
    assert 350 <= int(re.search(r"about (\d+) genes", " ".join(result.attrs["notes"]))[1]) <= 460
    assert len(set(calls(result)) - set(panel.index[:25])) <= 2 < 15 <= len(calls(result))


@pytest.fixture(scope="module")
def passenger_variants():
    """Sixty simulated exomes with no driver. A quarter of the variants are silent, and a tenth truncate."""
    rng, genes = np.random.default_rng(0), passengers.embedded_rates().dropna(subset="length")
    hit = genes.sample(4000, weights="rate", replace=True, random_state=rng)
    effects = rng.choice(["missense", "silent", "nonsense", "frameshift"], len(hit), p=[0.65, 0.25, 0.06, 0.04])
    columns = {"gene": hit.index, "sample": rng.integers(60, size=len(hit)), "effect": effects}
    return pd.DataFrame(columns | {"codon": rng.integers(1, hit["length"].to_numpy(dtype=int) + 1)})


def planted(variants, *more):
    """The result with more variants, each given as gene, samples, effect and codons."""
    tables = [pd.DataFrame(dict(zip(variants, columns, strict=True))) for columns in more]
    variants = pd.concat([variants[~variants["gene"].isin([table["gene"][0] for table in tables])], *tables])
    return diffusion.recurrence(as_calls(variants), variants=variants)


def test_passenger_variants_give_no_call_and_no_excess_of_small_p(passenger_variants):
    result = planted(passenger_variants)
    assert calls(result) == []
    assert (result["p"] < 0.001).sum() <= 20  # of 20,000 genes


@pytest.mark.parametrize(
    ("effect", "codons", "detail"),
    [
        ("missense", 61, "4 of its 4 variants are at codon 61"),
        ("missense", [500, 502, 503, 507], "4 of its 4 variants are in codons 500 to 507"),
        ("nonsense", [10, 300, 500, 700], "4 of its 4 variants truncate the protein"),
    ],
)
def test_four_variants_are_enough_if_they_truncate_or_cluster(passenger_variants, effect, codons, detail):
    spread = ("CTNNB1", range(4), "missense", [10, 300, 500, 700])
    result = planted(passenger_variants, ("RB1", range(4), effect, codons), spread)
    assert calls(result) == ["RB1"]
    assert result.loc["RB1", "detail"] == detail


def test_the_beta_binomial_tail_is_scipys_where_that_is_exact():
    k, n = np.array([0, 2, 5, 7]), np.array([3, 9, 5, 30])
    np.testing.assert_allclose(drivers._beyond(k, n, 2.0, 9.0), stats.betabinom.sf(k - 1, n, 2.0, 9.0))


@pytest.mark.parametrize(
    "gene", ["UNC80", "NOVEL1", "HRAS"]
)  # no known length; no rate; a length that is far too short
@pytest.mark.slow
def test_a_long_protein_is_no_driver_whatever_length_we_have_for_it(passenger_variants, gene):
    assert calls(planted(passenger_variants, (gene, range(7), "missense", range(500, 7500, 1000)))) == []


@pytest.mark.slow
def test_indels_of_tumours_without_mismatch_repair_make_no_driver(passenger_variants):
    genes = passenger_variants["gene"].unique()
    slips = [(gene, range(i % 4, 12, 1 if i < 3 else 4), "frameshift", 30) for i, gene in enumerate(genes[:150])]
    assert calls(planted(passenger_variants, *slips, ("RB1", range(20, 25), "frameshift", range(5, 500, 100)))) == [
        "RB1"
    ]


@pytest.mark.slow
def test_sites_that_recur_as_often_as_silent_ones_make_no_driver(passenger_variants):
    genes = passenger_variants["gene"].unique()
    errors = [(gene, range(i, i + 6), "missense" if i % 3 else "silent", 40) for i, gene in enumerate(genes[:45])]
    assert calls(planted(passenger_variants, *errors, ("KRAS", range(25), "missense", 12))) == ["KRAS"]


@pytest.mark.slow
def test_hypermutated_tumours_are_left_out_and_named(rates):
    hits = random_hits(rates.index, 40, 30, np.random.default_rng(0), rates / rates.sum())
    loud = hits.assign(POLE=np.arange(len(hits)) % 4 == 0)
    result = diffusion.recurrence(loud)
    pd.testing.assert_frame_equal(result, diffusion.recurrence(hits))
    assert "1 hypermutated tumour" in result.attrs["notes"][0]


@pytest.mark.slow
def test_variants_count_only_where_the_calls_have_them_and_in_any_order(passenger_variants):
    half = passenger_variants.query("sample < 30")
    results = [diffusion.recurrence(as_calls(half), variants=rows) for rows in (half, passenger_variants[::-1])]
    pd.testing.assert_frame_equal(*results)


@pytest.mark.parametrize(
    "options", [{"panel": "TP53"}, {"panel": ["absent"]}, {"silent": [1, 2]}, {"variants": pd.DataFrame({"gene": []})}]
)
def test_a_wrong_panel_silent_counts_or_variants_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        diffusion.recurrence(random_hits(GENES[:50], 10, 3, np.random.default_rng(0)), **options)
