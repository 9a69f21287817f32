"""Rewiring between two groups of samples: calibration, power, designs and refusals."""

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata, spearmanr, ttest_ind, ttest_rel, zscore
from threadpoolctl import threadpool_limits

from omicslib import InputError, Network, fusion
from omicslib.fusion.two_groups import Design
from tests.benchmarks.bench_two_groups import simulated, subtypes

BEFORE = np.arange(300) % 6
AFTER = np.where(np.arange(300) < 18, (BEFORE + 1) % 6, BEFORE)
MOVERS = [f"g{i}" for i in range(18)]


def between(first, second, **options):
    return fusion.rewiring_between(first, second, **{"shuffles": 200} | options)


def is_calibrated(tables):
    share, calls = np.mean([(t["p"] <= 0.05).mean() for t in tables]), sum((t["q"] <= 0.05).sum() for t in tables)
    return 0.03 <= share <= 0.07 and calls <= len(tables)


@pytest.fixture(scope="module")
def planted():
    rng = np.random.default_rng(0)
    return simulated(AFTER, 50, "a", rng), simulated(BEFORE, 50, "b", rng)


@pytest.fixture(scope="module")
def found(planted):
    return fusion.compare_groups(*planted, shuffles=200)


def test_genes_that_change_module_are_found_at_50_samples_a_group(found):
    called = found.table["q"] <= 0.05
    assert called[MOVERS].sum() >= 16 and called.drop(MOVERS).sum() <= 4
    assert found.table["score"].is_monotonic_decreasing


def test_a_mover_joins_its_new_module_and_leaves_its_old_one(found):
    for move, modules in {"joins": AFTER, "leaves": BEFORE}.items():
        leaders = found.table.loc[MOVERS, move].str.extract(r"g(\d+)", expand=False).astype(int)
        assert (BEFORE[leaders] == modules[:18]).sum() >= 16
    assert (found.table.drop(MOVERS)["joins"] == "").mean() > 0.6


def test_a_cluster_is_named_after_the_set_that_it_is_enriched_in(found):
    sets = {f"module {m}": {f"g{i}" for i in np.flatnonzero(m == BEFORE)} for m in range(6)}
    assert found.named(sets).table.loc["g0", "joins"].startswith("module 1 (g")
    assert found.named({"elsewhere": {"x"}}).names.equals(found.names)


def test_the_change_is_its_formula(planted, found):
    genes = found.table.index
    weights = found.members.pivot(columns="cluster", values="weight").reindex(genes).fillna(0).to_numpy().T
    a, b = (
        np.array([[np.corrcoef(z[g], w @ z - w[g] * z[g])[0, 1] for w in weights] for g in range(40)])
        for z in (zscore(rankdata(group.loc[genes], axis=1), axis=1) for group in planted)
    )
    share = (weights > 0).sum(axis=1) / (weights > 0).sum()
    expected = ((np.arctanh(a) - np.arctanh(b)) ** 2 * (a * a + b * b)) @ share
    np.testing.assert_allclose(found.table["change"][:40], expected, rtol=1e-3)


def test_neighbours_and_the_baseline_are_spearmans_correlations(planted, found):
    first, second = (pd.DataFrame(spearmanr(group.T).statistic, group.index, group.index) for group in planted)
    partners = found.neighbourhood("g0", 5)
    assert set(partners.index) == {*first["g0"].nlargest(6).index, *second["g0"].nlargest(6).index} - {"g0"}
    np.testing.assert_allclose(partners["second"], second["g0"][partners.index], atol=1e-5)
    z = (np.arctanh(first["g0"].drop("g0")) - np.arctanh(second["g0"].drop("g0"))) / np.sqrt(2 * 1.06 / 47)
    assert fusion.differential_correlation(*planted)["g0"] == pytest.approx(z.abs().mean(), rel=1e-4)


def test_level_and_spread_change_only_the_fold(planted, found):
    moved = between(3 * planted[0] + 2, planted[1])
    pd.testing.assert_frame_equal(moved.drop(columns="log2_fold"), found.table.drop(columns="log2_fold"))
    assert moved["log2_fold"].mean() == pytest.approx(2, abs=0.4)


def test_threads_gene_order_and_anndata_have_no_effect(planted, found):
    with threadpool_limits(2):
        table = between(anndata.AnnData(planted[0].T), planted[1][::-1])
    pd.testing.assert_frame_equal(table, found.table, check_index_type=False)


@pytest.mark.parametrize("sizes", [(60, 60), (25, 200)])
@pytest.mark.slow
def test_random_splits_of_real_tumours_are_calibrated_despite_shifts_in_level(sizes):
    rng, luminal, tables = np.random.default_rng(0), subtypes()[1], []
    for seed in range(3):
        drawn = luminal[rng.permutation(luminal.columns)[: sum(sizes)]]
        first = drawn.iloc[:, : sizes[0]] + seed * rng.normal(size=(len(drawn), 1))
        tables.append(between(first, drawn.iloc[:, sizes[0] :], seed=seed))
    assert is_calibrated(tables)


@pytest.mark.slow
def test_halves_of_basal_and_luminal_a_tumours_agree():
    one, other = (between(*(group.iloc[:, half::2] for group in subtypes())) for half in (0, 1))
    assert len(one.index[:200].intersection(other.index[:200])) >= 100
    assert (other["p"][one["q"] <= 0.05] <= 0.05).mean() >= 0.5


@pytest.mark.slow
def test_the_leaders_of_a_comparison_with_nothing_to_find_do_not_come_back():
    luminal = subtypes()[1].sample(frac=1, axis=1, random_state=0)
    one, other = (between(luminal.iloc[:, half::4], luminal.iloc[:, half + 2 :: 4]) for half in (0, 1))
    assert len(one.index[:200].intersection(other.index[:200])) <= 50  # chance gives 27


def test_pairs_that_resemble_each_other_stay_calibrated():
    rng, tables = np.random.default_rng(0), []
    for _ in range(5):
        patient = 2 * simulated(BEFORE, 40, "p", rng)
        tables.append(between(*(patient + simulated(BEFORE, 40, "p", rng) for _ in range(2))))
    assert is_calibrated(tables)


def test_wiring_that_differs_between_batches_is_not_taken_for_the_groups():
    rng = np.random.default_rng(0)
    odd, usual = simulated(AFTER, 120, "odd", rng) + rng.normal(size=(300, 1)), simulated(BEFORE, 120, "usual", rng)
    first, second = odd.iloc[:, :105].join(usual.iloc[:, :15]), odd.iloc[:, 105:].join(usual.iloc[:, 15:])
    batch = pd.Series({name: name[:3] for name in [*odd, *usual]})
    assert (between(first, second)["q"][MOVERS] <= 0.05).sum() >= 12
    assert (between(first, second, batch=batch)["q"] <= 0.05).sum() <= 1


def test_a_shuffle_keeps_patients_and_batches_together():
    first, second = pd.Index([*"pq", *"abcdefgh"]), pd.Index([*"qp", *"ijklmnor"])
    batch = pd.Series({name: ord(name) % 2 for name in first.union(second)})
    names = first.append(second).to_numpy()
    orders = Design(first, second, batch).shuffles(200, 0)
    assert (orders[0] == np.arange(20)).all() and (np.sort(orders) == np.arange(20)).all()
    assert (names[orders[:, :2]] == ["p", "q"]).all() and set(orders[:, 0]) == {0, 11}
    assert (batch.to_numpy()[batch.index.get_indexer(names)][orders] == batch[names].to_numpy()).all()


def test_few_pairs_in_a_large_group_are_left_out_of_it():
    plan = Design(pd.RangeIndex(100), pd.RangeIndex(20), None)
    assert (list(plan.first), len(plan.second)) == (list(range(20, 100)), 20)
    assert "20 samples of the larger group are left out" in plan.text


def test_given_layers_are_fused_over_the_genes_of_the_matrices(planted):
    binding = Network.from_edges([("g20", "g26"), ("g20", "elsewhere")])
    fused = fusion.compare_groups(*planted, {"PPI": binding}, shuffles=100).fused
    assert (len(fused.S), len(fused.G)) == (2, 300)


def test_equal_groups_give_nothing_and_a_constant_gene_is_left_out(planted):
    group = planted[0].copy()
    group.loc["g5"] = 0.0
    table = between(group, group)
    assert "g5" not in table.index and (table["score"] == 0).all() and (table["p"] == 1).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda a, b: {"first": a.iloc[:, :14]}, "14 samples, too few"),
        (lambda a, b: {"first": a.rename(index=str.upper)}, "share no gene"),
        (lambda a, b: {"first": a.iloc[:19]}, "19 genes vary"),
        (lambda a, b: {"second": b.mask(b > 3)}, "second group has missing"),
        (lambda a, b: {"second": b.assign(kind="x")}, "not numbers: kind"),
        (lambda a, b: {"first": a.rename(index={"g1": "g2"})}, "genes twice: g2"),
        (lambda a, b: {"first": (100 * np.exp(a)).round()}, "raw counts"),
        (lambda a, b: {"shuffles": 10}, "shuffles must be"),
        (lambda a, b: {"layers": [Network.from_edges([("x", "y")])]}, "no edge of the layers"),
        (lambda a, b: {"batch": pd.Series("one", a.columns)}, "50 samples have no `batch`"),
        (lambda a, b: {"batch": (pd.Series(1, a.columns), pd.Series(2, b.columns))}, "cannot be told from `batch`"),
    ],
)
def test_bad_input_names_its_cause(planted, change, cause):
    with pytest.raises(InputError, match=cause):
        fusion.rewiring_between(**dict(zip(("first", "second"), planted, strict=True)) | change(*planted))


def test_differential_expression_is_welchs_statistic_or_the_paired_t_test(planted):
    first, second = 3 * planted[0] + 0.5, planted[1]
    welch = pd.Series(ttest_ind(first, second.iloc[:, :20], axis=1, equal_var=False).statistic, first.index)
    np.testing.assert_allclose(fusion.differential_expression(first, second.iloc[:, :20])["t"][welch.index], welch)
    paired = fusion.differential_expression(first, second.set_axis(first.columns, axis=1))
    np.testing.assert_allclose(paired["p"][first.index], ttest_rel(first, second, axis=1).pvalue)


def test_a_batch_that_holds_most_of_one_group_makes_no_gene_differential():
    rng, late = np.random.default_rng(0), np.repeat([1, 0, 1, 0], [32, 8, 8, 32])
    values = pd.DataFrame(rng.normal(size=(2000, 80)) + rng.normal(size=(2000, 1)) * late)
    values.iloc[:20, :40] += 2
    table = fusion.differential_expression(values.iloc[:, :40], values.iloc[:, 40:], pd.Series(late)).sort_index()
    assert table["log2_fold"][:20].mean() == pytest.approx(2, abs=0.2) and (table["q"][:20] <= 0.05).all()
    assert 0.03 <= (table["p"][20:] <= 0.05).mean() <= 0.07
