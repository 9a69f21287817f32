"""The readers on the papers' downloads, against pandas told how each file is laid out."""

import numpy as np
import pandas as pd
import pytest

from omicslib import io

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::omicslib.errors.InputWarning")]


def test_counts_with_padded_ids(paper_data):
    path = paper_data / "tcga-kich/kich-rsem-count-tcga.txt.gz"
    expected = pd.read_csv(path, sep="\t", index_col=0).iloc[:, 1:].groupby(level=0, sort=False).mean()
    pd.testing.assert_frame_equal(io.read_expression(path), expected, check_names=False)


def test_the_authors_network_mutations_and_p_values(paper_data):
    assert io.read_network(paper_data / "icell/HSA_Generic_GI.edgelist").n_edges == 10_266
    path = paper_data / "netics/mutation_data_breast.txt"
    pairs = pd.read_csv(path, sep="\t", header=None, keep_default_na=False)
    pairs = pairs.replace(
        {"KIAA0754": "MACF1", "MICALCL": "MICAL2", "TIAF1": "MYO18A"}
    ).drop_duplicates()  # NCBI merged these
    assert io.read_aberrations(path).sum().to_dict() == pairs[1].value_counts().to_dict()
    path = paper_data / "netics/RNA_diff_expr_breast.txt"
    expected = pd.read_csv(path, sep="\t", header=None, index_col=0)[1].dropna()
    np.testing.assert_allclose(io.read_differential(path)[expected.index], expected)


def test_tcga_clinical_table_with_three_header_rows(paper_data):
    path = paper_data / "tcga-clinical/nationwidechildrens.org_clinical_patient_brca.txt"
    found = io.read_clinical(path)
    expected = pd.read_csv(path, sep="\t", skiprows=[1, 2], index_col="bcr_patient_barcode").loc[found.index]
    assert len(found) > 1000
    assert found["event"].equals(expected["vital_status"] == "Dead")
    assert found["er"].sum() == (expected["er_status_by_ihc"] == "Positive").sum()
    assert (found["stage"] == 3).sum() == expected["ajcc_pathologic_tumor_stage"].str.startswith("Stage III").sum()
