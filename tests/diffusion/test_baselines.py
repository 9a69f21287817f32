from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, diffusion


def ranks_of(scores):
    return scores.where(scores > 1e-15, 0).map(lambda score: float(f"{score:.9g}")).rank(ascending=False).tolist()


@pytest.mark.parametrize("bootstrap", [0, 2])
def test_each_method_follows_its_definition_on_the_same_resampled_cohort(network, cohort, dense_heat, bootstrap):
    counts = np.random.default_rng(0).multinomial(40, [1 / 40] * 40, size=2)[bootstrap - 1] if bootstrap else 1
    drawn = np.repeat(np.arange(40), counts)
    aberrant, differential = (table.iloc[:, drawn].set_axis(range(40), axis=1) for table in cohort)
    hit, changed = (table.sum(axis=1).reindex(network.genes, fill_value=0) for table in (aberrant, differential))
    forward = dense_heat(network, hit.to_frame(), 0.3)[0]
    backward = dense_heat(network, changed.to_frame(), 0.3, backward=True)[0]
    rank_sum = diffusion.netics(network, aberrant, differential, 0.3, redraws=0)["rank_sum"][network.genes]

    ranks = diffusion.compare_rankings(network, *cohort, 0.3, bootstraps=2).xs(bootstrap, axis=1, level="bootstrap")
    assert ranks.to_dict("list") == {
        "NetICS": rank_sum.rank().tolist(),
        "Pool1dir": ranks_of(forward),
        "Pool2dir": ranks_of(np.minimum(forward, backward)),
        "Aberration frequency": ranks_of(hit),
        "Differential frequency": ranks_of(changed),
        "Degree": ranks_of(pd.Series(dict(network.to_networkx().degree))),
    }


def test_the_corrected_ranking_is_the_score_of_netics_on_each_resampled_cohort(network, cohort):
    ranks = diffusion.compare_rankings(network, *cohort, bootstraps=1, redraws=8)["NetICS, corrected"]
    drawn = np.repeat(np.arange(40), np.random.default_rng(0).multinomial(40, [1 / 40] * 40))
    resampled = [table.iloc[:, drawn].set_axis(range(40), axis=1) for table in cohort]
    for bootstrap, tables in enumerate([cohort, resampled]):
        score = diffusion.netics(network, *tables, redraws=8)["score"][network.genes]
        assert ranks[bootstrap].tolist() == score.round(9).rank(ascending=False).tolist()


def test_partial_auc_averages_over_every_way_of_breaking_ties():
    def plain(order, n):
        others = [place for place, gene in enumerate(order) if gene.islower()]
        return sum(gene.isupper() for place in others[:n] for gene in order[:place]) / (n * 3)

    ranks = pd.DataFrame({"method": {"A": 1, "x": 2, "B": 3, "C": 3, "y": 3, "z": 3, "w": 7}})
    for n in (1, 2, 4):
        expected = np.mean([plain(["A", "x", *tied, "w"], n) for tied in permutations("BCyz")])
        assert diffusion.partial_auc(ranks, {"A", "B", "C", "ELSEWHERE"}, n)["method"] == pytest.approx(expected)
    with pytest.raises(InputError, match="from 1 to 4"):
        diffusion.partial_auc(ranks, "ABC", 5)
    with pytest.raises(InputError, match=r"\(Q\).*\(A, x"):
        diffusion.partial_auc(ranks, "Q", 1)


def test_stability_is_spearman_between_bootstraps(network, cohort):
    ranks = diffusion.compare_rankings(network, cohort[0], network.genes, bootstraps=3)
    table = diffusion.stability(ranks)
    expected = [ranks["Pool1dir", a].corr(ranks["Pool1dir", b], method="spearman") for a, b in ((1, 2), (1, 3), (2, 3))]
    assert table["Pool1dir"].tolist() == pytest.approx(expected)
    assert "Differential frequency" not in table  # every gene is on the list


def test_pathway_scores_are_of_the_top_genes():
    ranks = pd.DataFrame({"good": [1, 2, 3, 4, 5], "bad": [5, 4, 3, 2, 1]}, list("ABCDE"))
    scores = diffusion.pathway_scores(ranks, {"set": {"A", "B"}}, top=2)
    assert scores.loc["set"].tolist() == pytest.approx([1, 0])  # one of the ten pairs is the set
