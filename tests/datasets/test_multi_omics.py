import numpy as np
import pandas as pd
import pytest

from omicslib import InputError, datasets, stats
from omicslib.datasets.sources import atlas

GENES, TUMOURS, NORMALS = [f"g{i}" for i in range(200)], [f"t{i}" for i in range(12)], [f"n{i}" for i in range(12)]


@pytest.fixture
def load(tmp_path):
    def load(options=(), **tables):
        ring = pd.DataFrame({"target": np.roll(GENES, 1)}, pd.Index(GENES, name="source"))
        hits = pd.DataFrame({"sample": TUMOURS}, pd.Index(GENES[:12], name="gene"))
        for name, table in (tables := {"network": ring, "aberrations": hits} | tables).items():
            table.to_csv(tmp_path / f"{name}.tsv", sep="\t", index_label=table.index.name or "gene")
        options = dict(options)
        inputs = datasets.Inputs(batch=options.pop("batch", ""), **{name: tmp_path / f"{name}.tsv" for name in tables})
        return inputs, datasets.omics_tables(inputs, **options)

    return load


@pytest.fixture(scope="module")
def counts():
    """One population, in which the tumours were sequenced five times as deeply and g0 is raised eightfold."""
    rng = np.random.default_rng(0)
    mean = np.exp(rng.normal(6, 1, (200, 1))) * np.repeat([5, 1], 12)
    mean[0, :12] *= 8
    return pd.DataFrame(rng.negative_binomial(30, 30 / (30 + mean)), GENES, TUMOURS + NORMALS)


@pytest.mark.parametrize("rna_test", ["auto", "gaussian"])
@pytest.mark.slow
def test_sequencing_depth_makes_no_gene_differential(load, counts, rna_test):
    rna = load({"rna_test": rna_test}, expression=counts[TUMOURS], normals=counts[NORMALS])[1].rna
    assert rna.counts == (rna_test == "auto")
    p = (
        stats.count_model(rna.normals).test(rna.tumours)
        if rna.counts
        else stats.gaussian_test(rna.tumours, rna.normals)
    )
    called = stats.significant(p)
    assert called.loc["g0"].all() and called.drop("g0").mean(axis=None) < 0.005
    change = rna.changes().mean(axis=1)
    assert (change["g0"], change.median()) == pytest.approx((3, 0), abs=0.3)


@pytest.mark.parametrize("convert", [np.log2, lambda table: 1e6 * table / table.sum()])
def test_tumours_and_normals_in_different_units_are_refused(load, counts, convert):
    with pytest.raises(InputError, match="same units"):
        load(expression=convert(counts[TUMOURS] + 0.5), normals=counts[NORMALS])


def test_normals_are_known_by_the_table_of_samples_and_batches_are_corrected(load):
    levels = pd.DataFrame(np.random.default_rng(0).normal(8, 0.3, (200, 24)), GENES, TUMOURS + NORMALS)
    levels.iloc[:50, ::2] += 2
    sheet = pd.DataFrame({"sample_type": np.repeat(["tumour", "normal"], 12), "run": ["a", "b"] * 12}, levels.columns)
    files = {"expression": levels, "samples": sheet.rename_axis("sample")}
    plain, corrected = load(**files)[1].rna, load({"batch": "run"}, **files)[1].rna
    assert list(corrected.normals) == NORMALS
    assert corrected.normals.loc[GENES[:50]].std(axis=1).mean() < 0.5 < plain.normals.loc[GENES[:50]].std(axis=1).mean()
    with pytest.raises(InputError, match="DESeq2 does not take"):
        load({"batch": "run", "rna_test": "deseq2"}, **files)


def test_every_tumour_that_is_left_out_is_counted_with_its_reason(load):
    hits = pd.DataFrame({"sample": TUMOURS}, pd.Index(["elsewhere", *GENES[1:12]], name="gene"))
    inputs, omics = load(aberrations=hits)
    changed = pd.DataFrame(True, GENES[:3], [*TUMOURS[:8], "stranger"]).assign(t1=False)
    study, tumours = datasets.used_tumours(inputs, omics, differential=changed)
    assert tumours["fate"].value_counts().to_dict() == {
        "used": 6,
        "no expression": 4,
        "no aberrant gene in the network": 1,
        "no differential gene in the network": 1,
        "no mutation or copy-number calls": 1,
    }
    assert sorted(study.events["mutation"]) == sorted(study.differential) == TUMOURS[2:8]
    assert "6 of 13 tumours are used; left out: 4 with no expression" in inputs.log.cautions[-1]


@pytest.mark.slow
def test_the_examples_tables_give_back_the_calls_that_they_were_made_from():
    omics, truth = datasets.omics_tables(datasets.Inputs()), datasets.mediator_inputs(datasets.Inputs()).events
    methylated = stats.significant(stats.methylation_test(omics.methylation.tumours, omics.methylation.normals))
    assert methylated.mean(axis=None) < 0.04  # 2% by chance, and the planted ones
    planted = datasets.planted_mediators().query("role == 'upstream' and kind == 'methylation'").index
    found = pd.concat([omics.events["mutation"], omics.events["copy number"].abs() == 2, methylated])
    found = found.groupby(level=0).any().reindex_like(truth)
    assert found.loc[planted].equals(truth.loc[planted]) and found[truth].all(axis=None)


@pytest.mark.slow
def test_the_rebuilt_network_holds_most_edges_of_the_published_one(paper_data):
    published = datasets.signalling_network().edges()
    published = published.map(datasets.todays_symbols(published.stack()).get)
    rebuilt = datasets.rebuilt_network().edges()
    assert pd.MultiIndex.from_frame(published).isin(pd.MultiIndex.from_frame(rebuilt)).mean() > 0.95


@pytest.mark.slow
def test_the_public_layers_show_what_is_well_known(paper_data):
    assert ("hsa-mir-21", "PTEN") in datasets.mirna_targets().edges().set_index(["source", "target"]).index
    protein, amplified = datasets.protein("BRCA").loc["ERBB2"], datasets.copy_number("BRCA").loc["ERBB2"] == 2
    by_status = protein.groupby(amplified).mean()
    assert by_status[True] > by_status[False] + 1
    assert datasets.methylation_changes("UCEC").loc["MLH1"].max() > 0.2  # silenced in tumours with unstable repeats
    with pytest.raises(InputError, match=r"XYZ.*BLCA"):
        datasets.methylation_changes("XYZ")


@pytest.mark.slow
def test_a_selective_dependency_is_needed_by_some_lines_and_is_no_common_essential(paper_data, monkeypatch):
    # A made-up screen of 40 lines, since the real one takes minutes to parse. The common essentials are real.
    lines_of = {3845: 8, 2064: 2, 7157: 1, 4609: 40, 6125: 8}  # KRAS, ERBB2, TP53, MYC and the ribosomal RPL5
    rows = [(gene, f"line {i}") for gene, count in lines_of.items() for i in range(count)]
    screen = {"fitness_scores": pd.DataFrame(rows, columns=["entrezgene", "model_name"]).assign(tissue="Lung")}
    monkeypatch.setattr(atlas, "read_r", lambda path: {"projectscoredb": screen})
    assert datasets.selective_dependencies.__wrapped__() == {"KRAS", "ERBB2"}
