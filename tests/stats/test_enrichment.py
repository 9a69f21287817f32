import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from omicslib import InputError, stats

BACKGROUND = [f"G{i}" for i in range(200)]


def test_p_is_fishers_and_genes_outside_the_background_do_not_count():
    row = stats.enrichment([*BACKGROUND[:20], "OTHER"], {"set": {*BACKGROUND[12:42], "OTHER"}}, BACKGROUND).loc["set"]
    assert (row["overlap"], row["fold"]) == (8, pytest.approx((8 / 20) / (30 / 200)))
    assert row["p"] == pytest.approx(fisher_exact([[8, 12], [22, 158]], alternative="greater").pvalue)


def test_q_is_corrected_for_the_nine_sets_that_miss():
    table = stats.enrichment(
        BACKGROUND[:5], {f"set {i}": BACKGROUND[10 * i : 10 * i + 10] for i in range(10)}, BACKGROUND
    )
    assert table.at["set 0", "q"] == pytest.approx(10 * table.at["set 0", "p"])
    assert table["q"].iloc[1:].tolist() == [1] * 9


def test_an_empty_query_or_collection_finds_nothing():
    assert stats.enrichment([], {"set": {"G1"}}, BACKGROUND)["p"].tolist() == [1]
    assert stats.enrichment(["G1"], {}, BACKGROUND).empty


@pytest.mark.parametrize(("genes", "members"), [(["7157"], {"G1"}), (["G1"], {"7157"})])
def test_ids_of_another_kind_are_refused_with_examples(genes, members):
    with pytest.raises(InputError, match=r"7157.*G0"):
        stats.enrichment(genes, {"set": members}, BACKGROUND)


def test_two_pairs_of_five_genes_are_the_same_one_time_in_ten():
    assert stats.overlap_p([0, 2], 5, 2, 2) == pytest.approx([1, 0.1])


def test_a_missing_p_is_not_counted_as_a_test():
    assert stats.fdr([0.01, np.nan, 0.5]) == pytest.approx([0.02, np.nan, 0.5], nan_ok=True)


def test_gsea_finds_a_planted_set_with_the_running_sum_of_its_definition(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    scores = pd.Series(rng.normal(size=600).round(1), [f"Gene;{i}" for i in range(600)])
    sets = {f"set {i}": set(rng.choice(scores.index, 20, replace=False)) for i in range(210)} | {"tiny": {"Gene;1"}}
    scores[sorted(sets["set 7"])] = -np.linspace(1.51, 3.01, 20)
    table = stats.gsea(scores, sets)
    ranked = scores.sort_values(ascending=False)
    inside = ranked.index.isin(sets["set 7"])
    running = np.cumsum(np.where(inside, ranked.abs() / ranked[inside].abs().sum(), -1 / (~inside).sum()))
    assert table.index[0] == "set 7" and len(table) == 210 and (table["q"] <= 0.05).sum() == 1
    assert 0.02 < (table["p"].drop("set 7") < 0.05).mean() < 0.09  # the other sets are random
    assert table["es"].iloc[0] == pytest.approx(running.min(), abs=1e-5)
    assert set(table["leading_edge"].iloc[0].split(", ")) == sets["set 7"]
    pd.testing.assert_frame_equal(table, stats.gsea(scores[::-1], sets))
    assert stats.gsea(scores, {"tiny": {"Gene;1"}}).empty
    assert capfd.readouterr() == ("", "") and not list(tmp_path.iterdir())
