import pandas as pd
import pytest

from omicslib import InputError, datasets


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        text = content if isinstance(content, str) else content.rename_axis("gene").to_csv(sep="\t")
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def files(write):
    return {
        "network": write("net.tsv", "source\ttarget\nTP53\tMYC\nMYC\tEGFR\n"),
        "aberrations": write("hits.tsv", "gene\tsample\n7157\tTCGA-AA-0001-01A\n672\tTCGA-AA-0002-01A\n"),
    }


def test_ids_and_barcodes_are_matched_and_an_empty_sample_is_counted(files, write):
    p = pd.DataFrame({"TCGA-AA-0001-01B-11R": [0.9, 1e-5], "TCGA-AA-0001-11A": [1e-5, 0.9]}, ["MYC", "EGFR"])
    inputs = datasets.Inputs(**files, differential=write("p.tsv", p))
    study = datasets.mediator_inputs(inputs)
    assert study.aberrant.loc["TP53"].to_dict() == {"TCGA-AA-0001": True, "TCGA-AA-0002": False}
    assert study.differential.to_dict() == {"TCGA-AA-0001": {"MYC": False, "EGFR": True}}
    assert any("1 with no aberrant" in text for _, text in inputs.notes)


def test_a_users_aberrations_get_no_other_cohorts_genes(files):
    study = datasets.mediator_inputs(datasets.Inputs(**files))
    assert (study.differential, study.known) == (None, None)


@pytest.mark.parametrize("load", [datasets.mediator_inputs, datasets.omics_tables])
def test_a_users_files_are_never_completed_with_the_example(files, load):
    with pytest.raises(InputError, match="give `aberrations`"):
        load(datasets.Inputs(**files | {"aberrations": ""}))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"a": [0, 1], "b": [1, 1]}, ["MYC", "EGFR"]), r"\(a, b\).*\(TCGA-AA-0001"),
        (pd.DataFrame({"p": [0.9, 0.8]}, ["MYC", "EGFR"]), "no gene is differential"),
        (pd.DataFrame({"p": [1e-5, 1e-5]}, ["Q1", "Q2"]), r"\(Q1, Q2\).*\(EGFR"),
    ],
)
def test_differential_genes_that_cannot_be_used_are_refused(files, write, table, message):
    with pytest.raises(InputError, match=message):
        datasets.mediator_inputs(datasets.Inputs(**files, differential=write("p.tsv", table)))


@pytest.mark.slow
def test_the_public_tables_have_their_published_sizes(paper_data):
    network = datasets.signalling_network()
    assert (len(network.genes), network.n_edges, network.directed) == (6016, 193_216, True)
    assert [datasets.mirna("LUAD", normal).shape[1] for normal in (False, True)] == [447, 45]
    assert [datasets.methylation("GBM", normal).shape for normal in (False, True)] == [(14, 251), (14, 4)]
    assert datasets.protein("LUAD").shape[1] == 364
    assert datasets.mutations("KICH").sum(axis=1)[["TP53", "PTEN"]].min() >= 5  # its two known drivers
    assert datasets.differential_statistics("BRCA")["MKI67"] > 10  # tumours divide
    with pytest.raises(InputError, match=r"GBM.*BLCA"):
        datasets.mutations("GBM")
