"""A user's cohort is analysed rightly or refused, whatever depth, strays, repeats and batches its file has."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from omicslib import InputError, cliques, preprocess
from omicslib.datasets import Inputs
from omicslib.datasets.sources import example


def read(folder, files, **options):
    for name, table in files.items():
        table.rename_axis("gene" if name in ("expression", "normals") else "sample").to_csv(
            folder / f"{name}.tsv", sep="\t"
        )
    inputs = Inputs(**{name: folder / f"{name}.tsv" for name in files}, **options)
    return inputs.cohorts()["expression"], inputs.log


def edges(matrix, threshold=0.9):
    return set(cliques.coexpression_network(matrix, threshold).edges().itertuples(index=False, name=None))


def logs(genes=200, samples=50, seed=0):
    """Independent genes, but for the first ten, which form a module."""
    rng = np.random.default_rng(seed)
    values = rng.normal(0, 0.5, (genes, samples))
    values[:10] = 0.2 * values[:10] + rng.normal(size=samples)
    means = np.random.default_rng(0).uniform(7, 13, (genes, 1))
    return pd.DataFrame(values + means).rename(index="g{:03}".format).add_prefix("s")


MODULE = {(f"g{i:03}", f"g{j:03}") for i in range(10) for j in range(i + 1, 10)}
COUNTS = np.exp2(logs()).round()
DEPTH = np.exp2(np.random.default_rng(1).normal(0, 2, 50))


@pytest.fixture(scope="module")
def breast():
    return example.breast_extract()[0].iloc[:, :120]


@pytest.mark.slow
@settings(max_examples=12)
@given(
    st.lists(st.floats(0.1, 20), min_size=50, max_size=50) | st.just([1] * 50),
    st.booleans(),
    st.sampled_from(["none", "size", "share", "words"]),
    st.lists(st.integers(0, 49), max_size=5),
)
def test_depth_annotations_and_repeats_leave_the_network_as_it_is(tmp_path_factory, factors, whole, column, repeats):
    rng, table = np.random.default_rng(2), (COUNTS * factors).round(0 if whole else 6)
    further = {"size": rng.integers(500, 90_000, 200), "share": rng.random(200).round(3), "words": "protein coding"}
    table = table.assign(**{f"again{i}": table.iloc[:, j] for i, j in enumerate(repeats)})
    table = table.assign(**{column: further[column]} if column != "none" else {})
    found = read(tmp_path_factory.mktemp("cohort"), {"expression": table})[0].expression
    assert (list(found), edges(found)) == (list(COUNTS), MODULE)


def test_logged_counts_are_corrected_for_depth_too(tmp_path):
    counts = (COUNTS * DEPTH / 4).round()
    assert len(edges(np.log2(counts + 1))) > 5000
    assert edges(read(tmp_path, {"expression": np.log2(counts + 1).round(4)})[0].expression, 0.8) == MODULE


@pytest.mark.parametrize("separator", ["-", "."])
def test_full_barcodes_give_the_plate_as_a_batch_unless_a_sheet_does(tmp_path, separator):
    plates = ["A00Z", "1107"] * 25
    names = [f"TCGA-AA-{i:04}-01A-11R-{plate}-07".replace("-", separator) for i, plate in enumerate(plates)]
    table = (logs() + np.outer(np.resize([2, -2], 200), np.resize([2, 0], 50))).set_axis(names, axis=1)
    found, log = read(tmp_path, {"expression": table})
    assert found.samples["plate"].tolist() == plates
    assert "set `batch` to plate" in " ".join(log.cautions)
    assert edges(read(tmp_path, {"expression": table}, batch="plate")[0].expression, 0.8) == MODULE
    sheet = pd.DataFrame({"Plate": ["one"] * 25 + ["two"] * 25}, names)
    known = read(tmp_path, {"expression": table, "samples": sheet})[0].samples
    assert known.filter(regex="(?i)plate").squeeze().tolist() == sheet["Plate"].tolist()


def test_size_factors_are_those_of_pydeseq2():
    from pydeseq2.preprocessing import deseq2_norm

    counts = (COUNTS * DEPTH).round()
    theirs = np.asarray(deseq2_norm(counts.T)[1])
    np.testing.assert_allclose(preprocess.size_factors(counts), theirs / np.exp(np.log(theirs).mean()))


def test_tumours_and_normals_of_different_depths_are_put_on_one_scale(tmp_path):
    normals = (np.exp2(logs(seed=3)) * 8).round().add_prefix("n")
    found = read(tmp_path, {"expression": COUNTS, "normals": normals})[0]
    assert abs((found.expression.mean(axis=1) - found.normals.mean(axis=1)).median()) < 0.05


@pytest.mark.parametrize("normals", [np.exp2(logs(seed=3)).round(), logs(seed=3) * np.log(2), logs(seed=3) - 4])
def test_normals_in_other_units_are_refused(tmp_path, normals):
    with pytest.raises(InputError, match="same units"):
        read(tmp_path, {"expression": logs(), "normals": normals.add_prefix("n")})


@pytest.mark.parametrize("name", ["gene_length_bp", "span"])
def test_a_stray_column_is_left_out_by_name(tmp_path, breast, name):
    found, log = read(tmp_path, {"expression": breast.assign(**{name: np.arange(1500) * 37 + 900})})
    pd.testing.assert_frame_equal(found.expression, breast, check_names=False)
    assert any(name in text for _, text in log.notes)


def test_one_wild_cell_does_not_change_the_scale(tmp_path, breast):
    table = breast.copy()
    table.iloc[3, 5] = 999
    found, log = read(tmp_path, {"expression": table})
    assert (found.expression != breast).sum().sum() == 1 and found.expression.iloc[3, 5] < 20
    assert f"999 for {table.index[3]} in {table.columns[5]}" in log.cautions[0]


@pytest.mark.slow
@pytest.mark.parametrize("noise", [0, 0.5])
def test_four_replicates_of_fifty_patients_count_as_fifty(tmp_path, breast, noise):
    rng, first = np.random.default_rng(0), breast.iloc[:, :50]
    table = pd.concat(
        [first + rng.normal(0, noise, first.shape) for _ in range(4)], axis=1, ignore_index=True
    ).add_prefix("s")
    assert list(read(tmp_path, {"expression": table})[0].expression) == [f"s{i}" for i in range(50)]
    assert read(tmp_path, {"expression": table}, duplicates="keep")[0].expression.shape[1] == 200


@pytest.mark.slow
def test_the_real_example_has_no_duplicate_and_raises_no_concern(tmp_path):
    found, log = read(tmp_path, {"expression": (breast := example.breast_extract()[0])})
    assert (found.expression.shape, log.cautions) == (breast.shape, [])


@pytest.mark.slow
@pytest.mark.parametrize("stretch", [0, 0.2])
def test_a_batch_is_named_and_its_correction_restores_the_edges(tmp_path, stretch):
    rng, breast = np.random.default_rng(0), example.breast_extract()[0]
    second, table = rng.random(769) < 0.5, breast.copy()
    table.loc[:, second] = table.loc[:, second] * np.exp(rng.normal(0, stretch, (1500, 1))) + rng.normal(
        0, 1.5, (1500, 1)
    )
    files = {"expression": table, "samples": pd.DataFrame({"Plate": np.where(second, "B", "A")}, breast.columns)}
    found, log = read(tmp_path, files)
    assert len(edges(found.expression)) < 0.7 * len(edges(breast)) and "set `batch` to Plate" in log.cautions[0]
    assert len(edges(read(tmp_path, files, batch="plate")[0].expression)) == pytest.approx(len(edges(breast)), rel=0.1)
    with pytest.raises(InputError, match="did you mean Plate"):
        read(tmp_path, files, batch="plates")


def test_a_batch_is_found_however_its_sheet_was_typed(tmp_path, name="Sequencing centre"):
    table = logs() + np.outer(np.random.default_rng(0).normal(0, 1, 200), np.arange(50) % 2)
    ids = [f"S {i}" if i % 2 else f"s{i}" for i in range(50)]
    sheet = pd.DataFrame({name: np.resize(["No. A", "No. B", "no. a", "NO.  B"], 50)}, ids)
    found, log = read(tmp_path, {"expression": table, "samples": sheet})
    assert list(found.samples[name]) == ["No. A", "No. B"] * 25
    assert f"set `batch` to {name}" in log.cautions[-1]
    assert ("expression.tsv", "samples.tsv has a row for 50 of the 50 samples") in log.notes


def test_samples_that_the_sheet_lacks_are_named(tmp_path):
    sheet = pd.DataFrame({"plate": ["A", "B"] * 20}, logs().columns[:40])
    caution = read(tmp_path, {"expression": logs(), "samples": sheet})[1].cautions[0]
    assert "40 of the 50 samples" in caution and "s40, s41" in caution


def test_a_separator_between_digits_tells_two_names_apart():
    assert preprocess.match_patients(["P1-11", "BC_7"], ["P11-1", "bc7"]) == {"BC_7": "bc7"}


@pytest.mark.parametrize("name", ["Average tumour", "mean_expr", "rowMeans", "Median"])
def test_a_column_of_averages_is_no_tumour(tmp_path, name):
    table = logs().assign(**{name: logs().mean(axis=1)})
    assert list(read(tmp_path, {"expression": table})[0].expression) == list(logs())


def test_a_sheet_decides_sample_types_and_patients(tmp_path):
    sheet = pd.DataFrame({"who": np.arange(50) // 2, "what": ["x", "y"] * 25}, logs().columns)
    options = {"patient_column": "who", "sample_type_column": "what", "normal_code": "x"}
    found = read(tmp_path, {"expression": logs(), "samples": sheet}, **options)[0]
    assert list(found.expression) == [f"s{i}" for i in range(1, 50, 2)]
    np.testing.assert_allclose(found.normals["s7"], logs()["s6"])
    with pytest.raises(InputError, match="`patient_column` is whom"):
        read(tmp_path, {"expression": logs(), "samples": sheet}, patient_column="whom")


def test_targets_barcodes_and_suffixes_tell_normals():
    names = ["TARGET-50-PAJLKC-01A", "TARGET-50-PAJLKC-11A", "P1_T", "P1_N", "P2_T", "P2_N", "P3_T"]
    assert preprocess.annotate(names)["sample_type"].tolist() == ["tumour", "normal"] * 3 + ["tumour"]


def test_row_numbers_are_refused_as_genes(tmp_path):
    with pytest.raises(InputError, match=r"row numbers.*`gene_ids`"):
        read(tmp_path, {"expression": logs().reset_index(drop=True)})


def test_probes_are_mapped_and_unknown_names_are_reported(tmp_path, breast):
    table = breast.iloc[:200, :40].set_axis([f"{i}_at" for i in range(200)])
    assert "`probes` maps them" in read(tmp_path, {"expression": table})[1].cautions[0]
    pd.Series(breast.index[:200], table.index).to_csv(tmp_path / "map.csv", header=False)
    assert list(read(tmp_path, {"expression": table}, probes=tmp_path / "map.csv")[0].expression.index) == list(
        breast.index[:200]
    )


def test_the_zero_filter_refuses_sparse_data():
    sparse = logs().where(np.random.default_rng(0).random((200, 50)) < 0.3, 0)
    with pytest.raises(InputError, match=r"only 0 of 200 genes.*sparse.*`max_zeros`"):
        preprocess.filter_genes(sparse)


def test_methods_take_an_anndata_and_refuse_counts_and_patients_in_rows(breast):
    with pytest.raises(InputError, match="raw counts"):
        preprocess.as_expression(COUNTS)
    with pytest.raises(InputError, match="samples in its rows"):
        preprocess.as_expression(breast.T.reset_index(drop=True))
    annotated = pytest.importorskip("anndata").AnnData(breast.T)
    pd.testing.assert_frame_equal(preprocess.as_expression(annotated), breast, check_names=False)


def test_a_large_cohort_is_read_once_for_all_notebooks_until_a_file_or_setting_changes(tmp_path, monkeypatch):
    files = {"expression": logs(), "samples": pd.DataFrame({"qc": ["fail"] + ["pass"] * 49}, logs().columns)}
    (expected, log), made, make = read(tmp_path, files), [], preprocess.make_cohort
    monkeypatch.setattr("omicslib.datasets.inputs.LARGE", 0)
    monkeypatch.setattr(preprocess, "make_cohort", lambda *given: made.append(1) or make(*given))
    for found, again in (read(tmp_path, files), read(tmp_path, files)):
        pd.testing.assert_frame_equal(found.expression, expected.expression)
        assert (again.notes, again.cautions, len(made)) == (log.notes, log.cautions, 1)
    assert read(tmp_path, files, exclude_column="none")[0].expression.shape[1] == 50
    assert "s1" not in read(tmp_path, files | {"samples": files["samples"].shift(fill_value="pass")})[0].expression


def test_large_matrices_as_stored_are_read_once_and_with_their_own_settings(tmp_path, monkeypatch):
    logs().to_csv(path := tmp_path / "protein.tsv", sep="\t")
    first, second, third = (Inputs(protein=path) for _ in range(3))
    expected = first.tumours_and_normals("protein")[0]
    monkeypatch.setattr("omicslib.datasets.inputs.LARGE", 0)
    second.tumours_and_normals("protein")
    with pytest.raises(InputError, match="`duplicates` is some"):
        Inputs(protein=path, **{"protein.duplicates": "some"}).tumours_and_normals("protein")
    monkeypatch.setattr("omicslib.datasets.files.Files.read", lambda *_: pytest.fail("the file was read again"))
    pd.testing.assert_frame_equal(third.tumours_and_normals("protein")[0], expected)
    assert (third.notes, third.files.guesses) == (first.notes, first.files.guesses)


def test_a_misspelt_input_is_refused():
    with pytest.raises(InputError, match="did you mean expression"):
        Inputs(expresion="")


@pytest.mark.slow
def test_the_real_gdc_counts_given_by_their_listing(paper_data):
    folder = paper_data / "tcga-brca-counts"
    (found,) = Inputs(expression=folder / "transcriptome_list.tsv").cohorts().values()
    assert (found.expression.shape[1], found.normals.shape[1]) == (143, 40)
    assert len(set(found.expression) & set(found.normals)) == 10
    fold = found.expression.mean(axis=1) - found.normals.mean(axis=1)
    assert fold["MKI67"] > 2 and fold["ADIPOQ"] < -2 and abs(fold[found.expression.min(axis=1) > 5].median()) < 0.1


@pytest.mark.slow
def test_the_real_metabric_tables(paper_data, tmp_path):
    paths = {
        "clinical": paper_data / "metabric/data_clinical_patient.csv",
        "samples": paper_data / "metabric/data_clinical_sample.csv",
    }
    patients, samples = (pd.read_csv(path, index_col=0).iloc[:50] for path in paths.values())
    found = read(tmp_path, {"expression": logs().set_axis(patients.index, axis=1)}, **paths)[0].clinical
    patients = patients.dropna(subset="OS_MONTHS")
    assert found["event"].tolist() == (patients["OS_STATUS"] == "1:DECEASED").tolist()
    assert found["er"].sum() >= (patients["ER_IHC"] == "Positve").sum() > 30
    np.testing.assert_array_equal(found[["grade", "size"]], samples[["GRADE", "TUMOR_SIZE"]].reindex(found.index))
