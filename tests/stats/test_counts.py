import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, stats

pytestmark = pytest.mark.slow  # pydeseq2 takes seconds to load and to fit


@pytest.fixture(scope="module")
def counts():
    """150 genes in 220 samples of one negative binomial population, at different depths."""
    rng = np.random.default_rng(0)
    mean, size = np.exp(rng.normal(5.5, 1, (150, 1))) * rng.uniform(0.5, 2, 220), 1 / rng.uniform(0.1, 0.4, (150, 1))
    return pd.DataFrame(rng.negative_binomial(size, size / (size + mean))).rename(index=str, columns=str)


@pytest.fixture(scope="module")
def model(counts):
    return stats.count_model(counts.iloc[:, :20])


@pytest.mark.filterwarnings("ignore")
def test_one_fit_gives_the_wald_test_of_a_full_deseq2_run(counts, model):
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    table = counts.iloc[:, :21].copy()
    table.iloc[:10, 20] *= 6
    groups = pd.DataFrame({"condition": ["normal"] * 20 + ["tumour"]}, table.columns)
    full = DeseqDataSet(counts=table.T, metadata=groups, refit_cooks=False, quiet=True, n_cpus=1)
    full.deseq2()
    test = DeseqStats(full, contrast=["condition", "tumour", "normal"], quiet=True, n_cpus=1)
    test.run_wald_test()
    ours = model.test(table[["20"]], wald=True)["20"]
    np.testing.assert_allclose(np.log(ours), np.log(test.p_values), rtol=0.1, atol=0.1)
    assert ours.min() < 1e-4


def test_further_normals_keep_the_error_rate_that_walds_test_exceeds(counts, model):
    default, wald = (model.test(counts.iloc[:, 20:], wald=wald).to_numpy() for wald in (False, True))
    assert 0.03 < (default <= 0.05).mean() < 0.06
    assert (default <= 0.001).mean() < 0.002 < (wald <= 0.001).mean()


def test_a_lost_or_raised_gene_is_found_at_any_depth(counts, model):
    tumour = counts["20"] * 5
    tumour.iloc[:2] = 0, tumour.iloc[1] * 30
    assert stats.significant(model.test(tumour.to_frame()))["20"].loc[lambda hit: hit].index.tolist() == ["0", "1"]


def test_anndata_gives_the_p_values_of_its_frame(counts, model):
    from anndata import AnnData

    normals, tumours = AnnData(counts.iloc[:, :20].T), AnnData(counts.iloc[:, 20:23].T)
    np.testing.assert_allclose(stats.count_model(normals).test(tumours), model.test(counts.iloc[:, 20:23]))


def test_logarithms_gaps_and_strangers_are_refused(counts, model):
    for logged in (np.log2(counts + 1), counts - 100):
        for step in (stats.count_model, model.test):
            with pytest.raises(InputError, match="look like logarithms"):
                step(logged)
    with pytest.raises(InputError, match="a count in every cell"):
        model.test(counts.where(counts > 20))
    with pytest.raises(InputError, match=r"\(x0, .*\(0, "):
        model.test(counts.add_prefix("x", axis=0))
    with pytest.raises(InputError, match="no reads in empty"):
        model.test(counts.assign(empty=0))
