import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, datasets
from omicslib.base.folders import bundled
from omicslib.datasets.sources import example


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cohort", "patients"), [("BRCA", 769), ("COADREAD", 365), ("GBM", 154), ("KICH", 60), ("LUAD", 515), ("OV", 511)]
)
def test_a_cohort_has_one_complete_tumour_for_each_patient(paper_data, cohort, patients):
    expression, clinical = datasets.expression(cohort), datasets.clinical(cohort)
    assert expression.shape[1] == patients
    assert expression.index.is_unique and expression.columns.is_unique
    assert expression.notna().all(axis=None) and 0 <= expression.min(axis=None) < expression.max(axis=None) < 25
    assert expression.columns.isin(clinical.index).mean() > 0.98
    assert clinical["event"].dtype == bool


@pytest.mark.slow
def test_values_are_log2_of_the_source_plus_one(paper_data):
    source = pd.read_csv(paper_data / "tcga-luad/LUAD__geneExp.txt", sep="\t", index_col=0, nrows=40).loc["A2M"]
    normal = next(name for name in source.index if name[13:15] == "11")
    assert datasets.expression("LUAD").at["A2M", "TCGA-05-4244"] == np.log2(source["TCGA-05-4244-01A-01R-1107-07"] + 1)
    assert datasets.normals("LUAD").at["A2M", normal[:12]] == np.log2(source[normal] + 1)


@pytest.mark.slow
def test_breast_values_get_their_missing_pseudocount_and_zero_stays_zero(paper_data):
    tumour = datasets.expression("BRCA")["TCGA-3C-AAAU"]
    source = pd.read_csv(paper_data / "tcga-brca/rna_1.csv", index_col=0, nrows=1).iloc[0]
    assert tumour["CLEC3A"] == pytest.approx(np.log2(2 ** source["CLEC3Aunknown_10143"] + 1))
    assert tumour["S100A7"] == source["S100A7unknown_6278"] == 0


@pytest.mark.slow
def test_public_annotations_hold_textbook_facts(paper_data):
    assert datasets.symbols(["7157", "ENSG00000141736.13", "FYB"]) == {
        "7157": "TP53",
        "ENSG00000141736.13": "ERBB2",
        "FYB": "FYB1",
    }
    assert {"CDK1", "CCNB1"} <= datasets.gene_sets("reactome")["Cell Cycle"] & datasets.gene_sets("kegg")["Cell cycle"]
    assert len(datasets.drivers()) == 475  # the count in the file's own heading
    assert {"TP53", "CTNNB1"} <= datasets.drivers("LIHC") & datasets.drivers("LIHC", release=2020)


def test_an_unknown_cohort_is_refused_before_any_download():
    with pytest.raises(InputError, match="COADREAD"):
        datasets.expression("colon")


def test_the_example_keeps_the_five_programmes_and_its_subtypes_are_named_rightly():
    expression, clinical = example.breast_extract()
    assert {"PTPRC", "CD2", "CENPA", "BUB1", "COL5A2", "ESR1", "FOXA1", "ERBB2", "GRB7"} <= set(expression.index)
    means = expression.T.groupby(clinical["pam50"]).mean()
    assert (means["ERBB2"].idxmax(), means["ESR1"].idxmin()) == ("HER2", "Basal")


def test_the_example_is_at_most_six_megabytes():
    assert sum(path.stat().st_size for path in bundled("data/example").rglob("*")) <= 6e6
