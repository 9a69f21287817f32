import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, preprocess


def test_a_gene_is_kept_with_exactly_the_allowed_share_of_zeros():
    table = pd.DataFrame([np.arange(10), [0, 0, *range(8, 0, -1)]], index=["one zero", "two zeros"])
    assert preprocess.filter_genes(table, 0.1).index.tolist() == ["one zero"]


def test_ties_in_variance_go_by_name_not_by_row_order():
    table = pd.DataFrame([[0, 1], [0, 1], [0, 5]], index=["B", "A", "C"])
    assert preprocess.most_variable(table, 2).index.tolist() == ["A", "C"]


def test_a_gap_takes_the_mean_of_the_ten_nearest_genes():
    near = [[5 + i / 100, 6, i] for i in range(10)]
    filled = preprocess.impute(pd.DataFrame([[5, 6, np.nan], *near, *[[50, 60, 1000]] * 5]))
    assert filled.iat[0, 2] == pytest.approx(4.5)


def test_large_and_negative_values_are_not_guessed_at():
    with pytest.raises(InputError, match="scale"):
        preprocess.to_log(pd.DataFrame([[-3.0, 900.0]]))


@pytest.mark.parametrize("share", [0.05, 0.6])
def test_imputation_gives_scikit_learns_values(share):
    from sklearn.impute import KNNImputer

    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(2, 14, (300, 1)) + rng.normal(size=(300, 12)))
    table = table.mask(rng.random(table.shape) < share).dropna(how="all")
    table.iloc[:-8, 0] = np.nan  # a sample with fewer donors than neighbours
    table = table.dropna(how="all")
    np.testing.assert_allclose(preprocess.impute(table), KNNImputer(n_neighbors=10).fit_transform(table))


def test_a_batch_of_two_does_not_come_out_as_mirror_images():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 30)))
    corrected = preprocess.correct_batches(noise, pd.Series(["two"] * 2 + ["rest"] * 28))
    assert corrected[0].corr(corrected[1]) > -0.7  # subtracting their plain mean gives -1


def test_groups_that_are_kept_lose_none_of_their_difference():
    rng, treated = np.random.default_rng(0), np.arange(40) < 20
    batch = pd.Series(np.where(np.arange(40) % 20 < 3, ~treated, treated))  # mostly, a batch is one group
    table = pd.DataFrame(rng.normal(size=(500, 40)) + 2 * treated + np.outer(rng.normal(size=500), batch))
    corrected = preprocess.correct_batches(table, batch, keep=pd.Series(treated))
    assert (corrected.loc[:, treated].mean(axis=None) - corrected.loc[:, ~treated].mean(axis=None)) == pytest.approx(
        2, abs=0.1
    )


@pytest.mark.parametrize(("row", "scale"), [([3.5, 12.1], "log"), ([3.5, 1200.1], "linear"), ([0, 12], "counts")])
def test_the_scale_is_judged_by_the_values(row, scale):
    assert preprocess.scale_of(pd.DataFrame([row])) == scale
