"""Each line of inputs/README.md that is about reading."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from omicslib import InputError, io
from omicslib.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*unknown-follow-up")
INPUTS = Path(__file__).parent / "inputs"


def files(folder):
    return [pytest.param(path, id=path.name) for path in sorted((INPUTS / folder).glob("*.*"))]


@pytest.fixture(params=["plain", "gzip"])
def stored(request, file):
    return lambda path: path if request.param == "plain" else file(gzip.compress(path.read_bytes()), path.name + ".gz")


@pytest.fixture
def clean():
    return pd.read_csv(INPUTS / "expression/clean.tsv", sep="\t", index_col=0)


@pytest.mark.parametrize("path", files("expression"))
def test_every_form_of_expression_reads_as_the_clean_one(path, stored, clean):
    assert_frame_equal(io.read_expression(stored(path)), clean, check_exact=True)


@pytest.mark.parametrize("path", files("clinical"))
def test_every_form_of_clinical_table_reads_as_the_clean_one(path, stored):
    expected = pd.read_csv(INPUTS / "clinical/clean.tsv", sep="\t", index_col=0, dtype={"time": float, "event": bool})
    assert_frame_equal(io.read_clinical(stored(path)), expected, atol=0.01)


@pytest.mark.parametrize("path", files("clinical"))
def test_every_clinical_table_gives_the_same_log_rank_p(path):
    from lifelines.statistics import logrank_test

    a, b = (group for _, group in io.read_clinical(path).groupby("group"))
    assert logrank_test(a["time"], b["time"], a["event"], b["event"]).p_value == pytest.approx(0.027460, abs=1e-6)


@pytest.mark.parametrize("path", files("aberrations"))
def test_every_form_of_aberrations_reads_as_the_clean_one(path, stored):
    expected = pd.DataFrame(
        [[False, False, True], [True, False, False], [True, True, False]],
        pd.Index(["CD53", "ESR1", "TP53"], name="gene"),
        ["TCGA-A1-0001", "TCGA-A1-0002", "TCGA-A1-0003"],
    )
    if path.suffix == ".maf":
        expected["TCGA-A1-0004"] = False  # it has only a silent variant
    assert_frame_equal(io.read_aberrations(stored(path)), expected)


@pytest.mark.parametrize("path", files("network"))
def test_every_form_of_network_reads_as_the_clean_one(path, stored):
    edges = io.read_network(stored(path), directed=True, direction="forward").edges()
    assert set(zip(edges["source"], edges["target"], strict=True)) == {
        ("TP53", "ESR1"),
        ("TP53", "HLA-A"),
        ("ESR1", "HLA-A"),
        ("HLA-A", "CD53"),
    }
    assert io.read_network(stored(path)).degree().to_dict() == {"CD53": 1, "ESR1": 2, "HLA-A": 3, "TP53": 2}


def test_gene_sets_have_no_empty_name(stored):
    assert io.read_gene_sets(stored(INPUTS / "gene-sets/sets.gmt")) == {
        "first set": {"TP53", "ESR1", "HLA-A"},
        "second set": {"HLA-A", "CD53"},
    }


def test_firehose_rows_without_a_symbol_are_counted():
    notes = io.read_expression(INPUTS / "expression/firehose.txt").attrs["notes"]
    assert "Genes with no name, or `?` for one, left out: 1." in notes


def test_patients_with_no_usable_time_are_named_in_a_warning():
    with pytest.warns(InputWarning, match="2 patient.*no usable time.*TCGA-ZZ-0001, TCGA-ZZ-0002"):
        assert len(io.read_clinical(INPUTS / "clinical/unknown-follow-up.tsv")) == 8


def test_a_repeated_gene_is_the_mean_of_its_rows(clean):
    with pytest.warns(InputWarning, match="repeated gene.*mean.*TP53"):
        found = io.read_expression(INPUTS / "expression/other/repeated-gene.tsv")
    clean.loc["TP53"] += 1
    assert_frame_equal(found, clean)


def test_genes_that_excel_made_dates_are_kept_apart(clean):
    with pytest.warns(InputWarning, match="Excel.*dates.*1-Mar"):
        found = io.read_expression(INPUTS / "expression/other/excel-dates.tsv")
    assert list(found.index[5:]) == ["1-Mar", "1-Mar (2)"]
    np.testing.assert_array_equal(found.iloc[5:], clean.iloc[:2])


def test_missing_values_stay_missing():
    found = io.read_expression(INPUTS / "expression/other/missing-values.tsv")
    np.testing.assert_array_equal(found.loc["GAPS"], [np.nan] * 4 + [7.404, 6.945, 9.139, 7.888])


@pytest.mark.parametrize(
    ("read", "name", "cause"),
    [
        (io.read_expression, "expression/other/word-in-cell.tsv", "line 7, gene KRAS, sample TCGA-A1-0002: 'high'"),
        (io.read_expression, "expression/other/cut-short.tsv", "line 7: the last row is short.*truncated"),
        (io.read_expression, "expression/other/error-page.tsv", "web page, not a table"),
        (io.read_clinical, "clinical/other/unknown-status.tsv", r"line 2: 'relapsed\?'.*0/1.*alive/dead"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_the_place_and_the_cause(read, name, cause):
    with pytest.raises(InputError, match=f"{Path(name).name}: .*{cause}"):
        read(INPUTS / name)


@pytest.mark.parametrize("title", ["Table S1\n", "Our cohort | | | \nExported by | Ann\n\n"])
@pytest.mark.parametrize("reader", [io.read_samples, io.read_clinical])
def test_a_title_above_the_comments_changes_nothing(file, title, reader):
    path = INPUTS / "clinical/cbioportal.txt"
    assert_frame_equal(reader(file(title + path.read_text())), reader(path))
