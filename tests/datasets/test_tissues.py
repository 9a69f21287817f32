"""iCell's networks: from HPA, simulated, and cut from a user's files."""

import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, datasets
from omicslib.datasets.sources import atlas


@pytest.fixture
def files(tmp_path):
    texts = {
        "binding.tsv": "source\ttarget\nga\tgb\ngb\tgc\ngc\tgd\ngd\tge\nga\tgc\n",
        "coex.tsv": "source\ttarget\nGA\tGD\nGB\tGE\n",
        "ill.txt": "ga\ngb\ngc\nelsewhere\n",
        "well.txt": "gb\ngc\ngd\nge\n",
        "apart.txt": "gc\nge\n",
        "strangers.txt": "xa\nxb\n",
        "tumours.tsv": "gene\tt1\tt2\tt3\tt4\nga\t5\t5\t0\t0\n"
        "gb\t9\t9\t9\t8\ngc\t3\t3\t3\t4\ngd\t5\t0\t0\t0\nge\t7\t7\t7\t6\n",
        "normals.tsv": "gene\tn1\tn2\tn3\nga\t0\t0\t1\ngb\t900\t800\t700\ngc\t4\t4\t5\ngd\t6\t6\t7\n",
        "wells.tsv": "gene\tw1\tw2\ncontrol\t10\t11\nGB\t5\t6\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)

    def inputs(data="example", **given):
        return datasets.Inputs(
            data, **{key: [tmp_path / name for name in names.split()] for key, names in given.items()}
        )

    return inputs


def test_gene_lists_cut_the_users_layers(files):
    tissue = datasets.tissues(
        files(layers="binding.tsv coex.tsv", cancer_genes="ill.txt", control_genes="well.txt"), []
    )["ill"]
    assert list(tissue.expressed("cancer")) == ["ga", "gb", "gc"]
    assert {name: layer.n_edges for name, layer in tissue.cancer.items()} == {"binding": 3, "coex": 0}
    assert tissue.control["coex"].edges().to_numpy().tolist() == [["gb", "ge"]]
    assert (tissue.truth, tissue.drivers) == (None, None)


def test_matrices_are_cut_at_half_of_the_samples_and_an_unmeasured_gene_is_not_silenced(files):
    inputs = files(layers="binding.tsv", expression="tumours.tsv", normals="normals.tsv")
    tissue = datasets.tissues(inputs, [], expressed_above=2)["tumours"]
    assert [list(tissue.expressed(state)) for state in tissue.states] == [["ga", "gb", "gc"], ["gb", "gc", "gd"]]
    assert "ge" not in tissue.tested


def test_layers_alone_are_the_cancers(files):
    tissue = datasets.tissues(files(layers="binding.tsv"), ["breast"])["own"]
    assert (list(tissue.states), tissue.cancer["binding"].n_edges) == (["cancer"], 5)


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        ({"cancer_genes": "ill.txt"}, {}, "give `layers`"),
        ({"viability": "wells.tsv"}, {}, "never mixed"),
        ({"layers": "binding.tsv", "control_genes": "well.txt"}, {}, "without its cancer"),
        ({"layers": "binding.tsv", "cancer_genes": "strangers.txt"}, {}, "none of its genes"),
        ({"layers": "binding.tsv", "cancer_genes": "apart.txt"}, {}, "no edge joins"),
        ({"layers": "binding.tsv", "expression": "tumours.tsv"}, {"expressed_above": 50}, "lower `expressed_above`"),
        ({"layers": "binding.tsv", "cancer_genes": "ill.txt"}, {"need": "control"}, "give `control_genes`"),
        ({"layers": "binding.tsv", "cancer_genes": "ill.txt"}, {"need": "several"}, "at least two"),
    ],
)
def test_what_cannot_be_cut_names_the_remedy(files, given, options, cause):
    with pytest.raises(InputError, match=cause):
        datasets.tissues(files(**given), [], **options)


def test_the_simulated_matrices_give_the_simulated_lists():
    simulated, folder = datasets.tissues(datasets.Inputs(), [])["simulated"], datasets.icell.SIMULATED
    layers = [folder / f"{name}.tsv" for name in simulated.generic]
    inputs = datasets.Inputs(layers=layers, expression=folder / "tumours.tsv.gz", normals=folder / "normals.tsv.gz")
    own = datasets.tissues(inputs, [])["tumours"]
    assert all(own.expressed(state).equals(simulated.expressed(state)) for state in ("cancer", "control"))


@pytest.mark.slow
def test_the_papers_3077_genes_are_expressed_in_all_20_cancers(paper_data):
    found = datasets.tissues(datasets.Inputs("paper"), datasets.CANCERS)
    assert len(found) == 20
    assert len(set.intersection(*(set(tissue.expressed()) for tissue in found.values()))) == 3077
    assert [name for name, tissue in found.items() if tissue.control] == ["breast", "prostate", "lung", "colorectal"]
    assert [layer.n_edges for layer in datasets.tissue_layers("Breast cancer").values()] == [93_469, 74_137, 4_679]


@pytest.mark.slow
def test_the_atlas_has_the_papers_p_for_mrpl3(paper_data):
    assert datasets.atlas_survival().loc["MRPL3", "breast"] == pytest.approx(0.0175, abs=5e-5)


@pytest.mark.slow
def test_entrez_ids_cut_the_generic_layers(paper_data, tmp_path):
    (tmp_path / "mine.txt").write_text("7157\n4193\n672\n")
    tissue = datasets.tissues(datasets.Inputs("paper", cancer_genes=tmp_path / "mine.txt"), ["breast"])["mine"]
    assert ["MDM2", "TP53"] in tissue.cancer["GI"].edges().to_numpy().tolist()


@pytest.mark.slow
def test_screens_are_read_by_cell_line_and_by_half_of_a_tissues_lines(paper_data, monkeypatch):
    """On made-up rows in the form of the real files, which take a minute to parse."""
    rows = [
        (7157, "MCF7", "Breast"),
        (672, "T47D", "Breast"),
        (672, "a", "Ovary"),
        (672, "b", "Ovary"),
        (4193, "c", "Ovary"),
    ]
    crispr = pd.DataFrame(rows, columns=["entrezgene", "model_name", "tissue"])
    rows = [
        ("7157", "pc3_prostate", 0.1),
        ("672", "pc3_prostate", -0.9),
        ("7157", "other", -2),
        ("1&2", "pc3_prostate", -2),
    ]
    rnai = pd.DataFrame(rows, columns=["entrez", "cell_line", "achilles_score"])
    monkeypatch.setattr(atlas, "cached", lambda function: function)
    monkeypatch.setattr(
        atlas, "read_r", lambda path: rnai if "rnai" in path else {"projectscoredb": {"fitness_scores": crispr}}
    )
    breast, ovarian = atlas.essential_genes("breast"), atlas.essential_genes("ovarian")
    assert (list(breast.index[breast]), list(ovarian.index[ovarian]), len(breast) > 18_000) == (
        ["TP53"],
        ["BRCA1"],
        True,
    )
    assert atlas.essential_genes("prostate").to_dict() == {"BRCA1": True, "TP53": False}


@pytest.mark.parametrize(
    ("tissue", "state", "cause"),
    [("brest", "cancer", "no tissue named"), ("liver", "control", "no control"), ("lung", "tumour", "no state tumour")],
)
def test_an_unknown_tissue_or_state_is_refused_before_any_download(tissue, state, cause, monkeypatch):
    # Without this, files that are already downloaded would hide a late refusal.
    monkeypatch.setattr(atlas, "_staining", lambda: pytest.fail("the atlas was read"))
    with pytest.raises(InputError, match=cause):
        datasets.tissue_layers(tissue, state)


@pytest.fixture
def ring(tmp_path):
    """The states of a ring of 300 genes, from tables that are written to files. G0 to G99 are nearly silent."""
    (tmp_path / "ring.tsv").write_text("".join(f"G{i}\tG{(i + 1) % 300}\n" for i in range(300)))

    def states(threshold=10, batch="", **tables):
        for name, table in tables.items():
            table.to_csv(tmp_path / f"{name}.tsv", sep="\t", header=name != "cancer_genes")
        paths = {name: tmp_path / f"{name}.tsv" for name in tables}
        inputs = datasets.Inputs(batch=batch, layers=[tmp_path / "ring.tsv"], **paths)
        (tissue,) = datasets.tissues(inputs, [], threshold).values()
        return {state: {int(gene[1:]) for gene in tissue.expressed(state)} for state in tissue.states}

    return states


def counts(prefix, depth, silent=100, seed=0):
    means = np.where(np.arange(300) < silent, 4, np.geomspace(40, 4000, 300))
    values = np.random.default_rng(seed).poisson(np.outer(means, depth))
    table = pd.DataFrame(values, [f"G{i}" for i in range(300)], [f"{prefix}{i}" for i in range(len(depth))])
    return table.rename_axis("gene")


def test_deeper_sequencing_of_the_tumours_does_not_activate_genes(ring):
    found = ring(25, expression=counts("t", [12] * 8), normals=counts("n", [1] * 8, seed=1))
    assert found == {"cancer": set(range(100, 300)), "control": set(range(100, 300))}


def test_the_sample_sheet_says_which_columns_are_the_control(ring):
    both = counts("a", [1] * 6).join(counts("b", [1] * 9, silent=120, seed=1))
    sheet = pd.DataFrame({"sample_type": ["Primary Tumor"] * 6 + ["Solid Tissue Normal"] * 9}, both.columns)
    found = ring(expression=both, samples=sheet.rename_axis("sample"))
    assert found == {"cancer": set(range(100, 300)), "control": set(range(120, 300))}


def test_a_list_of_the_cancers_genes_goes_with_a_matrix_of_normals(ring):
    found = ring(cancer_genes=pd.DataFrame(index=["G1", "G2", "G3"]), normals=counts("n", [1] * 8))
    assert found == {"cancer": {1, 2, 3}, "control": set(range(100, 300))}


def test_a_batch_is_corrected_before_genes_are_called(ring):
    logs = counts("t", [1] * 20) * 0 + np.random.default_rng(0).normal(6, 0.3, (300, 20))
    logs.iloc[:100, :8] -= 5  # the smaller batch: the mean of these genes is 4, and their median near 6
    sheet = pd.DataFrame({"plate": ["A"] * 8 + ["B"] * 12}, logs.columns).rename_axis("sample")
    assert ring(5, expression=logs, samples=sheet)["cancer"] == set(range(300))
    assert ring(5, "plate", expression=logs, samples=sheet)["cancer"] == set(range(100, 300))
