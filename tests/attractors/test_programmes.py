import pickle

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from omicslib import attractors, datasets
from omicslib.attractors import _scales
from omicslib.errors import InputError, InputWarning
from tests.attractors.simulation import cohort, flags_by_planted_set


def named(values):
    return pd.DataFrame(values).rename(index="gene_{}".format)


@pytest.fixture(scope="module")
def planted():
    x, samples, truth = cohort(background=500)
    return x, attractors.programmes(x, samples), truth


def test_every_planted_programme_is_listed_once_and_every_artefact_has_its_flag(planted):
    _, found, truth = planted
    assert flags_by_planted_set(found, truth) == {name: [flag] for name, (_, flag) in truth.items()}
    assert len(found) == len(truth)


def test_the_unflagged_come_first_and_the_largest_leads(planted):
    _, found, truth = planted
    assert (found.table["flag"] != "").is_monotonic_increasing
    assert set(found.gene_sets(top=30)[found.table.index[0]]) < set(truth["large"][0])
    assert list(found.unflagged.levels.index) == list(found.table.index[:4])
    assert pickle.loads(pickle.dumps(found)).table.equals(found.table)


def test_programmes_too_noisy_for_a_single_seed_are_found():
    x, _, truth = cohort(noise=1.1, background=300, artefacts=False)
    assert attractors.find(x, truth["related"][0][0]).single
    assert flags_by_planted_set(attractors.programmes(x), truth)["related"] == [""]


@pytest.mark.parametrize("samples", [8, 15, 40, 150])
@pytest.mark.parametrize("degrees_of_freedom", [3, 1000])
def test_noise_has_no_programme_however_few_the_samples_or_heavy_the_tails(samples, degrees_of_freedom):
    x = named(np.random.default_rng(0).standard_t(degrees_of_freedom, (400, samples)))
    found = attractors.programmes(x)
    assert (len(found), found.gene_sets(), found.levels.shape, found.score(x).shape) == (0, {}, *[(0, samples)] * 2)


def test_a_real_cohort_with_each_gene_shuffled_has_no_programme():
    (breast,) = datasets.Inputs().cohorts().values()
    shuffled = np.random.default_rng(0).permuted(breast.expression.iloc[:, :120].to_numpy(), axis=1)
    assert len(attractors.programmes(pd.DataFrame(shuffled, breast.expression.index))) == 0


def test_scoring_the_same_cohort_gives_the_levels(planted):
    x, found, _ = planted
    pd.testing.assert_frame_equal(found.score(x.iloc[::-1]), found.levels)
    assert found.score(x.iloc[:, :1]).shape == (len(found), 1)


def test_scoring_warns_of_programmes_that_have_lost_their_genes(planted):
    x, found, truth = planted
    first, second = found.table.index[:2]
    with pytest.warns(InputWarning, match=f"lacks most of the genes.*{first}"):
        levels = found.score(x.drop([*found.gene_sets(40)[second], *truth["large"][0]], errors="ignore"))
    assert levels.loc[first].isna().all() and levels.attrs["weight"][first] == 0
    with pytest.raises(InputError, match="none of the metagene's genes"):
        found.score(x.rename(index="other_{}".format))


def test_score_takes_an_attractor_and_warns_when_most_of_it_is_missing(planted):
    x, found, _ = planted
    attractor = found.attractors[found.table.index[0]]
    genes = attractor.mi.index[attractor.mi > 0.5]
    np.testing.assert_allclose(attractors.score(x, attractor), x.loc[genes].mean())
    with pytest.warns(InputWarning, match=f"only 3 of the signature's {len(genes)} genes"):
        attractors.score(x.drop(genes[3:]), attractor)


@pytest.mark.slow
def test_neither_threads_nor_a_given_scan_change_the_result():
    x, samples, _ = cohort(background=400, noise=0.8, samples=100)
    with threadpool_limits(1):
        one = attractors.programmes(x, samples).table
    with threadpool_limits(2):
        two = attractors.programmes(x, samples, scanned=attractors.scan(x)).table
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_the_scan_or_the_annotations_of_another_cohort_are_refused():
    x, samples, _ = cohort(background=20, artefacts=False)
    scanned = attractors.scan(x)
    for other in (x.iloc[1:], x.iloc[:, 1:], x * 2):
        with pytest.raises(InputError, match="another matrix"):
            attractors.programmes(other, scanned=scanned)
    with pytest.raises(InputError, match="`samples` has"):
        attractors.programmes(x, samples.T)


def test_a_list_is_labelled_only_by_a_clear_overlap():
    genes = [f"g{i}" for i in range(1000)]
    lists = {"clear": genes[:10], "weak": [*genes[:2], *genes[500:508]]}
    table = attractors.best_sets(lists, {"first": genes[:20], "last": genes[-20:]}, genes)
    assert table[["label", "set", "overlap"]].to_numpy().tolist() == [["first", "first", 10], ["", "first", 2]]
    assert attractors.best_sets(lists, {}, genes)["label"].tolist() == ["", ""]


def test_levels_are_correlated_with_numbers_and_with_each_value_of_a_text():
    levels = pd.DataFrame([np.arange(30.0)], ["rising"])
    samples = pd.DataFrame({"age": -np.arange(30), "kind": np.repeat(["a", "b", "c"], 10), "id": map(str, range(30))})
    rho = attractors.against_annotations(levels, samples.iloc[::-1]).set_index("annotation")["rho"]
    edge = np.corrcoef(np.arange(30), np.arange(30) >= 20)[0, 1]
    assert rho.to_dict() == pytest.approx({"age": -1, "kind: a": -edge, "kind: b": 0, "kind: c": edge})


@pytest.mark.parametrize("method", attractors.FACTORISATIONS)
def test_a_factorisation_separates_planted_programmes(method):
    x, _, truth = cohort(background=200, artefacts=False)
    tops = [set(each.index[:10]) for each in attractors.rival_signatures(x, method, count=6)]
    assert [name for name, (genes, _) in truth.items() if not any(top <= set(genes) for top in tops)] == []


def test_methods_are_compared_by_what_returns_and_by_the_sets_recovered():
    genes = [f"g{i}" for i in range(1000)]

    def ranked(start):
        return pd.Series(1.0, genes[start : start + 10])

    signatures = {"some": {"a": [ranked(0), ranked(100)], "b": [ranked(4)]}, "none": {"a": [], "b": []}}
    table = attractors.compare_methods(signatures, {"a": genes, "b": genes}, {"set": genes[100:110]}, top=10, least=5)
    assert table.loc["some"].tolist() == pytest.approx([1.5, 1, 2 / 3, 0.5])
    assert table.loc["none", ["signatures", "sets_recovered"]].tolist() == [0, 0]


@pytest.mark.slow
def test_the_earlier_signatures_overlap_the_papers_tables_at_least_as_it_says(paper_data):
    cin70, invasiveness = datasets.cin70(), datasets.invasiveness_signature()
    published = datasets.published_attractors([*cin70, *invasiveness], "paper")
    assert (len(cin70), len(invasiveness)) == (70, 64)
    assert published["mitotic"].index.isin(cin70).sum() >= 31
    assert published["mesenchymal"].index.isin(invasiveness).sum() >= 52
    assert published["mesenchymal"].index[:19].isin(invasiveness).all()


def test_genes_that_mirror_a_programme_are_not_a_second_one():
    rng = np.random.default_rng(0)
    loadings = np.repeat([1, -1, 0], [40, 20, 200])[:, None]
    found = attractors.programmes(named(loadings * rng.normal(size=150) + rng.normal(0, 0.5, (260, 150))))
    assert len(found) == 1 and (found.mi.iloc[40:60] < -0.3).all(axis=None)


def test_a_small_programme_that_rides_on_a_broad_one_is_found():
    rng = np.random.default_rng(0)
    broad, own = rng.normal(size=(2, 250))
    small = broad + 0.6 * own + rng.normal(0, 0.6, (12, 250))
    x = named(np.vstack([small, broad + rng.normal(0, 0.4, (300, 250)), rng.normal(size=(700, 250))]))
    assert not set(attractors.find(x, "gene_0").top(12)) & set(x.index[:12]) - {"gene_0"}
    found = attractors.programmes(x)
    assert found.table["scale"].tolist() == ["broad", "fine"]
    assert set(found.members[found.table.index[1]].index) == set(x.index[:12])


@pytest.mark.parametrize("samples", [30, 150])
def test_one_extreme_sample_ties_no_genes_together(samples):
    x = named(np.random.default_rng(0).normal(size=(400, samples)))
    x.iloc[:60, 0] += 30
    assert x.iloc[:60].T.corr().min(axis=None) > 0.7
    assert len(attractors.programmes(x)) == 0


def test_a_weak_programme_does_not_come_to_rest_on_one_of_its_genes():
    rng = np.random.default_rng(0)
    x = named(rng.normal(size=(500, 600)))
    x.iloc[:10] += 0.7 * rng.normal(size=600)  # a correlation of a third
    found = attractors.programmes(x)
    assert len(found) == 1 and found.weights.max(axis=None) < 0.25


def test_the_members_of_a_small_programme_are_its_own_genes_and_no_more(planted):
    _, found, truth = planted
    members = [set(weights.index) for weights in found.members.values()]
    assert all(set(truth[name][0]) in members for name in ("small", "twopeaked", "sex", "amplicon"))


def test_an_amplicon_is_biology_and_has_its_name(planted):
    _, found, _ = planted
    assert found.biological.table[["name", "flag", "locus"]].iloc[4:].to_numpy().tolist() == [
        ["ERBB2 amplicon", "one locus", "17q12"]
    ]


@pytest.mark.parametrize("genes", [["CPA3", "MS4A2", "TPSAB1", "HDC", "KIT"], ["1359", "2206", "7177", "3067", "3815"]])
def test_a_known_programme_takes_its_name_and_comes_before_a_stronger_one(genes):
    x, _, truth = cohort(background=300, artefacts=False)
    x = x.drop(truth["small"][0][5:]).rename(index=dict(zip(truth["small"][0], genes, strict=False)))
    assert attractors.programmes(x).table["name"].tolist() == ["mast cells", "", "", ""]


def test_a_known_programme_is_kept_in_place_of_a_mixture_that_overlaps_it():
    rng = np.random.default_rng(0)
    strong = np.repeat(rng.normal(size=(8, 300)), 25, axis=0) + rng.normal(0, 0.3, (200, 300))
    shared, own, other = rng.normal(size=(3, 300))
    collagens = shared + 0.8 * own + rng.normal(0, 0.6, (12, 300))
    stroma = shared + 0.8 * other + rng.normal(0, 0.5, (30, 300))
    x = named(np.vstack([collagens, stroma, strong, rng.normal(size=(500, 300))]))
    genes = datasets.published_attractors()["mesenchymal"].index[:12]
    found = attractors.programmes(x.rename(index=dict(zip(x.index, genes, strict=False))))
    assert found.table["name"].iloc[0] == "fibroblasts and collagen" and found.table.index[0] in genes


def test_a_programme_that_collapses_in_a_second_cohort_does_not_lead():
    (x, _, truth), (second, *_) = (cohort(seed, background=600, artefacts=False) for seed in (0, 1))
    second.loc[truth["large"][0]] = np.random.default_rng(0).normal(size=(120, 200))
    second = second.drop(truth["small"][0]) + np.random.default_rng(1).normal(0, 0.7, 200)  # all genes correlate
    table = attractors.programmes(x, validation=second).table.rename(index=lambda gene: gene.split("_")[0])
    assert list(table.index[2:]) == ["small", "large"]
    assert table["replicated"].tolist() == [True, True, pd.NA, False]
    # Signal 1, noise 0.25 and shift 0.49 give r = 0.86, where random genes have about 0.34.
    assert table["preserved"].iloc[[0, 1, 3]].tolist() == pytest.approx([0.78, 0.78, 0], abs=0.1)
    with pytest.raises(InputError, match="`validation` has genes such as other_"):
        attractors.programmes(x, validation=second.rename(index="other_{}".format))


def test_fibroblasts_do_not_resemble_the_lymphocytes_that_rise_with_them():
    rng, published = np.random.default_rng(0), datasets.published_attractors()
    stroma, own = rng.normal(size=(2, 300))
    genes = published["mesenchymal"].index[:40].append(published["lymphocyte"].index[:20])
    values = np.vstack([stroma + rng.normal(0, 0.2, (40, 300)), stroma + 0.6 * own + rng.normal(0, 0.3, (20, 300))])
    fibroblasts = attractors.find(pd.DataFrame(values, genes), "COL5A2")
    assert fibroblasts.mi[genes[40:]].mean() > 0.3
    likeness = attractors.likeness([fibroblasts], published).iloc[0]
    assert likeness["mesenchymal"] > 0.7 and likeness["lymphocyte"] == 0


def test_a_long_list_is_cut_to_sixty_and_keeps_its_artefact():
    rng = np.random.default_rng(0)
    x = named(np.repeat(rng.normal(size=(70, 300)), 8, axis=0) + rng.normal(0, 0.4, (560, 300)))
    found = attractors.programmes(x.rename(index={f"gene_{i}": f"AFFX-{i}" for i in range(8)}))
    assert (len(found), len(found.unflagged), found.left_out["beyond the best 60"]) == (60, 59, 10)


def test_a_programme_that_hangs_on_one_patient_returns_only_when_that_patient_is_drawn():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 100))
    values[20:] += 3 * rng.normal(size=100)  # a rival, into which the start falls without that patient
    values[:20] += 0.5 * values[20:].mean(axis=0)
    values[:20, 0] += 60
    draws = rng.multinomial(100, np.full(100, 0.01), 40)
    unit = _scales.standardised(values)
    assert _scales.stability(unit, unit, 8, draws) == pytest.approx((draws[:, 0] > 0).mean(), abs=0.1)


def test_the_gaussian_mi_is_on_the_papers_scale(plain):
    rng, r = np.random.default_rng(0), np.array([0.3, 0.5, 0.7, 0.9, -0.8])
    signal = rng.normal(size=500)
    rows = np.repeat(r, 20)[:, None] * signal + np.repeat(np.sqrt(1 - r**2), 20)[:, None] * rng.normal(size=(100, 500))
    np.testing.assert_allclose(_scales.gaussian_mi(r), plain.mi(rows, signal).reshape(5, 20).mean(axis=1), atol=0.05)


def test_the_example_has_the_papers_attractors_near_the_top():
    (breast,) = datasets.Inputs().cohorts().values()
    found = attractors.programmes(breast.expression, breast.samples)
    likeness = attractors.likeness(found.attractors.values(), datasets.published_attractors(breast.expression.index))
    assert (likeness.head(12)[["mesenchymal", "mitotic", "lymphocyte", "ER"]].max() > 0.4).all()


def test_a_signature_that_is_listed_twice_returns_once():
    twice = [pd.Series(1.0, range(10)), pd.Series(1.0, range(1, 11))]
    table = attractors.compare_methods({"m": {"a": twice, "b": twice[:1]}}, {"a": [], "b": []}, {}, top=10, least=5)
    assert table.at["m", "returning"] == 1


def test_other_methods_pass_through_the_same_flags(planted):
    x, _, truth = planted
    rankings = [pd.Series(1.0, truth[name][0]) for name in ("sex", "large", "order")]
    assert [each.index[0] for each in attractors.unflagged_signatures(x, rankings)] == ["large_0"]


@pytest.mark.parametrize("variant", ["sigmoid", "gene set"])
def test_a_variant_ends_where_the_plain_iteration_does(variant, synthetic, plain):
    rows, metagene = synthetic.to_numpy(), synthetic.loc["G000"].to_numpy()
    for _ in range(25):
        mi = plain.mi(rows, metagene)
        sigmoid = (mi > 0) / (1 + np.exp(10 - 20 * mi))
        metagene = sigmoid @ rows if variant == "sigmoid" else rows[np.argsort(-mi)[:50]].mean(axis=0)
    weights = attractors.sigmoid_weights if variant == "sigmoid" else attractors.gene_set_weights
    np.testing.assert_allclose(attractors.find_variant(synthetic, ["G000"], weights)["G000"].abs(), abs(mi), atol=1e-3)
