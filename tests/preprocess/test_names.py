import pandas as pd

from omicslib import genome, preprocess

TABLE = pd.DataFrame(
    {
        "symbol": ["ONE", "TWO", "THREE"],
        "ensembl": None,
        "previous": ["OLD", None, None],
        "aliases": ["TWO|BOTH", "BOTH", "OLD"],
    },
    index=["11", "22", "33"],
).astype(object)


def test_a_symbol_beats_a_previous_symbol_which_beats_an_alias():
    assert genome.GeneIds(TABLE).symbols(["TWO", "old", "BOTH", 33]) == {"TWO": "TWO", "old": "ONE", 33: "THREE"}


def test_an_exact_match_keeps_its_gene_from_an_alias():
    assert genome.GeneIds(TABLE).translate(["OLD", "ONE"], onto=["ONE"]) == {"ONE": "ONE"}


def test_normals_are_only_those_marked_so():
    frame = pd.DataFrame([[1, 11, 0, 0]], columns=["TCGA-AA-0001-01", "tcga.aa.0001.11a", "TCGA-AA-0002", "mine"])
    assert preprocess.normals(frame).iloc[0].to_dict() == {"TCGA-AA-0001": 11}


def test_a_loose_name_with_two_candidates_matches_neither():
    assert preprocess.match_patients(["a.1", "b.1", "B-1"], onto=["A-1", "a 1", "B-1"]) == {"B-1": "B-1"}


def test_a_barcode_stands_for_its_patient_whose_primary_is_chosen():
    names = ["TCGA-AA-0001-06A", "TCGA-AA-0001-01A", "TCGA-AA-0002-11A", "mine"]
    chosen = preprocess.tumours(pd.DataFrame([[6, 1, 11, 0]], columns=names))
    assert chosen.iloc[0].to_dict() == {"TCGA-AA-0001": 1, "mine": 0}
    found = preprocess.match_patients(["TCGA-AA-0001", "X12.b", "P9"], onto=["TCGA-AA-0001-01A", "12-B"])
    assert found == {"TCGA-AA-0001": "TCGA-AA-0001-01A", "X12.b": "12-B"}


def test_a_columns_kind_comes_from_whole_words_of_its_name_or_its_values():
    kinds = {"ScanDate": "batch", "lib.size": "depth", "Breslow depth": "biology", "platelets": ""}
    assert {name: preprocess.kind_of(pd.Series(["a"], name=name)) for name in kinds} == kinds
    assert preprocess.kind_of(pd.Series(["batch: 1", "batch: 2"], name="characteristics_ch1.2")) == "batch"
