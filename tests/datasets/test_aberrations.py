import pytest

from omicslib import InputError, datasets

HEADER = "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\n"
GISTIC = "Gene Symbol\tLocus ID\tCytoband\tS1\tS2\nTP53\t1\t17p\t-1\t-2\nERBB2\t2\t17q\t2\t1\nMYC\t3\t8q\t0\t1\n"


@pytest.fixture
def load(tmp_path):
    def load(*variants, network="source\ttarget\nTP53\tMYC\nMLL3\tMYC\n", **others):
        maf = HEADER + "".join("\t".join(row.split()) + "\n" for row in variants) if variants else ""
        files = {name: text for name, text in ({"aberrations": maf, "network": network} | others).items() if text}
        for name, text in files.items():
            (tmp_path / f"{name}.txt").write_text(text)
        return datasets.mediator_inputs(datasets.Inputs(**{name: tmp_path / f"{name}.txt" for name in files}))

    return load


def test_a_maf_keeps_genes_outside_the_network_and_gives_its_silent_variants(load):
    study = load("TP53 S1 Missense_Mutation", "TTN S2 Nonsense_Mutation", "KMT2C S2 Silent", "TTN S1 Intron")
    assert study.aberrant.sum(axis=1).to_dict() == {"TP53": 1, "TTN": 1}
    assert study.options["silent"].to_dict("index") == {"MLL3": {"S1": False, "S2": True}}


def test_two_names_of_one_gene_keep_the_mutations_of_both(load):
    study = load("KMT2C S1 Missense_Mutation", "MLL3 S2 Missense_Mutation")
    assert study.aberrant.to_dict("index") == {"MLL3": {"S1": True, "S2": True}}


@pytest.mark.slow
def test_a_maf_alone_gets_the_current_network_and_todays_symbols(load, paper_data):
    study = load("MLL2 S1 Missense_Mutation", "KMT2D S2 Missense_Mutation", "TTN S1 Missense_Mutation", network="")
    assert study.network.n_edges == datasets.signalling_network("current").n_edges
    assert study.aberrant.sum(axis=1).to_dict() == {"KMT2D": 2, "TTN": 1}
    assert "KMT2D" in study.options["known"]
    assert "TTN" not in study.options["known"]


@pytest.mark.parametrize("parameter", ["aberrations", "copy_number"])
def test_copy_number_keeps_its_calls_and_its_order(load, parameter):
    study = load(**{parameter: GISTIC})
    assert list(study.aberrant["copy number"]["S1"].items()) == [("TP53", -1), ("ERBB2", 2), ("MYC", 0)]
    assert study.events.sum(axis=1).to_dict() == {"ERBB2": 1, "MYC": 0, "TP53": 1}


def test_a_panel_a_background_and_fold_changes_are_read_in_the_networks_names(load):
    results = "gene\tbaseMean\tlog2FoldChange\tpvalue\nMYC\t9\t1.5\t1e-6\nKMT2C\t9\t-0.1\t0.8\n"
    files = {"panel": "TP53\nKMT2C\n", "background": "gene\tlength\nTP53\t393\nKMT2C\t4911\n", "differential": results}
    options = load("TP53 S1 Missense_Mutation", **files).options
    assert options["panel"] == ["MLL3", "TP53"]
    assert options["background"].to_dict() == {"MLL3": 4911, "TP53": 393}
    assert options["fold_change"].to_dict() == {"MYC": 1.5, "MLL3": -0.1}


def test_a_background_without_rates_is_refused(load):
    with pytest.raises(InputError, match="the gene and its rate"):
        load("TP53 S1 Missense_Mutation", background="gene\tkind\nTP53\tlong\nMYC\tshort\n")


@pytest.mark.slow
def test_the_current_network_runs_the_way_that_its_sources_say(paper_data):
    edges = set(datasets.signalling_network("current").edges().itertuples(index=False, name=None))
    assert {("KRAS", "RAF1"), ("TP53", "CDKN1A"), ("KEAP1", "NFE2L2"), ("BRAF", "MAP2K1")} <= edges
    assert ("GADD45A", "TP53") not in edges
    with pytest.raises(InputError, match="authors, current, rebuilt"):
        datasets.signalling_network("newest")


def test_a_mafs_effects_and_codons_go_with_its_calls_and_its_control(load):
    maf = HEADER.replace("\n", "\tHGVSp_Short\n") + "TP53\tS1\tNonsense_Mutation\tp.R213*\nMYC\tS1\tSilent\tp.T58=\n"
    study = load(aberrations=maf)
    columns = ["gene", "effect", "codon"]
    assert study.options["variants"][columns].to_numpy().tolist() == [["TP53", "nonsense", 213], ["MYC", "silent", 58]]
    assert study.silent_control().options["variants"][columns].to_numpy().tolist() == [["MYC", "missense", 58]]
    assert "variants" not in load(aberrations="gene\tsample\nTP53\tS1\n").options


def test_a_leukaemias_primary_is_taken_before_its_relapse(load):
    study = load("TP53 TARGET-20-PABCDE-04A Missense_Mutation", "MYC TARGET-20-PABCDE-09A Missense_Mutation")
    assert study.aberrant.to_dict("index") == {"MYC": {"TARGET-20-PABCDE": True}}


def test_a_mafs_own_columns_choose_a_patients_tumour(load):
    rows = "TP53\tA\tMissense_Mutation\tP1\tMetastasis\nMYC\tB\tMissense_Mutation\tP1\tPrimary\n"
    study = load(aberrations=HEADER.replace("\n", "\tPatient_ID\tSample_Type\n") + rows)
    assert study.aberrant.to_dict("index") == {"MYC": {"B": True}}


def test_two_assays_of_one_patient_are_matched_through_the_sheet(load):
    study = load("TP53 A Missense_Mutation", copy_number=GISTIC, samples="sample\tpatient\nA\tP1\nS1\tP1\nS2\tP2\n")
    assert study.aberrant["copy number"].loc["ERBB2"].to_dict() == {"A": 2, "S2": 1}


def test_another_species_gets_no_human_positions():
    inputs = datasets.Inputs()
    assert inputs.positions(["Myc", "Egfr", "Trp53"]).empty
    assert "not human" in inputs.log.cautions[0]


@pytest.mark.parametrize("data", ["example", pytest.param("paper", marks=pytest.mark.slow)])
def test_histones_have_positions_under_old_and_new_symbols(data, request):
    if data == "paper":
        request.getfixturevalue("paper_data")
    places = datasets.Inputs(data).positions(["HIST1H2BC", "H2BC4", "H1-2", "MLL2"])
    assert places["chromosome"].tolist() == ["6", "6", "6", "12"]
