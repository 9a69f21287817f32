"""Each guess can be set, each refusal names its setting, and every column is accounted for."""

import subprocess
import sys

import pytest

from omicslib import InputError, InputWarning, io

SERIES = (
    '!Series_title | "x"\n!Sample_geo_accession | "GSM1" | "GSM2"\n'
    '!Sample_characteristics_ch1 | "watched for: 2" | "watched for: 4"\n'
    '!Sample_characteristics_ch1 | "outcome: R" | "outcome: NR"\n'
    "!series_matrix_table_begin\n!series_matrix_table_end\n"
)


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("gene|a|b\nTP53|1234|987\n", {"separator": "|"}),
        ("gene\ta\tb\nTP53\t1,234\t987\n", {"decimal": "."}),
        ("gene;a;b\nTP53;1.234;987\n", {"decimal": ","}),
    ],
)
def test_a_refused_matrix_is_read_with_the_setting_that_the_refusal_names(file, text, settings):
    with pytest.raises(InputError, match=f"`{next(iter(settings))}`"):
        io.read_expression(file(text))
    assert io.read_expression(file(text), **settings).to_dict("index") == {"TP53": {"a": 1234, "b": 987}}


def test_orientation(file):
    path = file("sample | aa | bb\ncc | 1 | 2\ndd | 3 | 4\n")
    with pytest.raises(InputError, match="`orientation`"):
        io.read_expression(path)
    assert io.read_expression(path, orientation="samples").loc["aa"].tolist() == [1, 3]
    assert io.read_expression(path, orientation="genes").loc["cc"].tolist() == [1, 2]


def test_a_series_matrix_needs_no_editing(file):
    with pytest.raises(InputError, match="`time_column` and `event_column`"):
        io.read_clinical(file(SERIES))
    settings = {"time_column": "watched for", "event_column": "outcome", "time_unit": "years"}
    with pytest.raises(InputError, match="`event_code`"):
        io.read_clinical(file(SERIES), **settings)
    found = io.read_clinical(file(SERIES), event_code="R", endpoint="RFS", **settings)
    assert found[["time", "event"]].to_numpy().tolist() == [[730.5, True], [1461, False]]
    assert found.attrs["endpoint"] == "relapse-free survival"


def test_the_endpoint_and_the_patient_column(file):
    path = file("id,donor code,OS_MONTHS,OS_STATUS,RFS_MONTHS,RFS_STATUS\ns1,a,16,0:LIVING,8,1:Recurred\n")
    assert io.read_clinical(path).loc["s1", ["time", "event"]].tolist() == [487, False]
    assert io.read_clinical(path, endpoint="rfs", patient_column="donor code").loc["a", ["time", "event"]].tolist() == [
        243.5,
        True,
    ]
    with pytest.raises(InputError, match="no columns of disease-specific survival"):
        io.read_clinical(path, endpoint="DSS")


def test_an_unknown_setting_or_column_is_refused_with_the_nearest(file):
    with pytest.raises(InputError, match="did you mean separator"):
        io.read_table(file("a,b\n1,2\n"), seperator=",")
    with pytest.raises(InputError, match="did you mean followed"):
        io.read_clinical(file("id,followed,event\na,1,1\n"), time_column="folowed")


def test_a_column_called_survival_needs_its_code(file):
    path = file("id,survival_months,survival\na,1,0\nb,9,1\n")
    with pytest.raises(InputError, match="`event_code`"):
        io.read_clinical(path)
    assert io.read_clinical(path, event_code=0)["event"].tolist() == [True, False]


def test_outcome_columns_that_disagree_are_refused(file):
    rows = "".join(f"p{i},{i + 1},{i % 2},{'Dead' if i < 5 else 'Alive'}\n" for i in range(10))
    with pytest.raises(InputError, match="OS and vital_status disagree on 6 patients"):
        io.read_clinical(file("id,OS.time,OS,vital_status\n" + rows))


def test_a_covariate_that_loses_most_of_its_values_is_warned_of(file):
    rows = "".join(f"p{i},5,1,{'G2' if i < 1 else 'poor'}\n" for i in range(6))
    with pytest.warns(InputWarning, match=r"`grade`.*not understood: 5 \(poor\)"):
        io.read_clinical(file("id,time,event,grade\n" + rows))


def test_a_column_that_may_decide_which_rows_count_is_refused_until_it_is_named(file):
    path = file("gene,sample,seen,caller\nTP53,s1,1,x\nMYC,s1,0,y\n")
    with pytest.raises(InputError, match=r"'seen'.*ignore_columns"):
        io.read_aberrations(path)
    found = io.read_aberrations(path, ignore_columns="seen")
    assert (list(found.index), found.attrs["notes"]) == (["MYC", "TP53"], ["Columns that were not used: caller."])


def test_a_status_that_is_only_partly_understood_is_refused(file):
    with pytest.raises(InputError, match="'status' may say which rows count"):
        io.read_aberrations(file("gene,sample,status\nTP53,s1,MUT\nMYC,s1,clean\n"))


@pytest.mark.parametrize(
    "text", ["direction,gene,note\nup,MYC,x\nns,AR,y\ndown,TP53,z\n", "MYC up\nAR unchanged\nTP53 Down\n"]
)
def test_genes_marked_up_or_down_are_one_list(file, text):
    assert io.read_differential(file(text)) == ["MYC", "TP53"]


def test_silent_variants_can_be_read_instead(file):
    path = file("gene,sample,effect\nTP53,s1,Missense_Mutation\nTTN,s2,Silent\nMYC,s3,Intron\n")
    assert io.read_aberrations(path, silent=True).to_dict("index") == {"TTN": {"s1": False, "s2": True, "s3": False}}
    assert io.read_aberrations(file("TP53 s1\n"), silent=True).shape == (0, 1)


def test_copy_number_keeps_its_calls_and_its_order(file):
    found = io.read_copy_number(file("Gene Symbol,Locus ID,Cytoband,a,b\nTP73,1,1p,-1,2\nAKT3,2,1q,NA,-2\n"))
    assert list(found.T.to_dict("list").items()) == [("TP73", [-1, 2]), ("AKT3", [0, -2])]


def test_gdcs_one_maf_for_each_tumour_is_joined_by_the_sample_sheet(file):
    header = "#version gdc-1.0.0\nHugo_Symbol | Variant_Classification | Tumor_Sample_Barcode\n"
    file(header + "TP53 | Nonsense_Mutation | t1\n", "id1/a.maf")
    file(header + "TTN | Silent | t2\n", "id2/b.maf")
    sheet = file("File ID | File Name | Sample ID\nid1 | a.maf | n1, t1\nid2 | b.maf | t2, n2\n")
    assert io.read_aberrations(sheet).to_dict("index") == {"TP53": {"t1": True, "t2": False}}


@pytest.mark.parametrize(
    "text",
    [
        "Symbol,Probe\nTP53,1_at\nMYC,2_at\n",
        "1_at | TP53\n2_at | MYC\n3_at | A /// B\n4_at | \n",
        "#ID = Probe\nID | GB_ACC | Gene Title | Gene Symbol\n1_at | U1 | p53 | TP53\n2_at | U2 | m | MYC /// MYC\n"
        "3_at | U3 | a | A /// B\n",
        "^PLATFORM = GPL1\n!Platform_title = x\n!platform_table_begin\nID | gene_assignment\n"
        "1_at | NM_1 // TP53 // tumour protein, p53 /// NM_2 // TP53 // x\n"
        "2_at | NM_3 // MYC // y\n3_at | ---\n!platform_table_end\n",
    ],
)
def test_probes_of_one_gene_are_mapped(file, text):
    assert io.read_probes(file(text)).to_dict() == {"1_at": "TP53", "2_at": "MYC"}


@pytest.mark.parametrize(
    ("column", "values", "expected"),
    [
        ("Tissue Type", "Tumor,Normal,Tumor", ["tumour", "normal", "tumour"]),
        ("tissue", "lung adenocarcinoma,adjacent non-tumor lung,cell line", ["tumour", "normal", "other"]),
        ("SAMPLE_TYPE", "Primary,Metastasis,Primary", ["tumour", "later tumour", "tumour"]),
        ("kind", "T,N,T", ["tumour", "normal", "tumour"]),
        ("PAM50", "Basal,Normal,LumA", None),
        ("group", "control,treated,treated", None),
    ],
)
def test_sample_types(file, column, values, expected):
    found = io.read_samples(
        file(f"sample,{column}\n" + "".join(f"s{i},{v}\n" for i, v in enumerate(values.split(","))))
    )
    assert (found["sample_type"].tolist() if "sample_type" in found else None) == expected


def test_a_case_that_gdc_repeats_for_pooled_samples_is_one_patient(file):
    path = file("Sample ID | Case ID | Sample Type\na, b | C3L-1, C3L-1 | Primary Tumor, Primary Tumor\n")
    assert io.read_samples(path)[["patient", "sample_type"]].to_numpy().tolist() == [["C3L-1", "tumour"]]


def test_days_of_death_show_that_a_plain_event_is_inverted(file):
    rows = "".join(f"p{i},{i + 9},{int(i >= 4)},{i + 9 if i < 4 else ''}\n" for i in range(10))
    with pytest.warns(InputWarning, match="1 means alive"):
        clinical = io.read_clinical(file("id,time,event,days_to_death\n" + rows), time_unit="days")
    assert clinical["event"].tolist() == [True] * 4 + [False] * 6


def test_unknown_codes_of_sample_types_need_the_normal_one(file):
    path = file("sample,sample type\ns1,A\ns2,B\n")
    with pytest.raises(InputError, match="`normal_code`"):
        io.read_samples(path)
    assert io.read_samples(path, normal_code="B")["sample_type"].tolist() == ["tumour", "normal"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the limit")
def test_a_small_file_is_read_within_three_gigabytes_of_address_space(inputs):
    code = f"from omicslib import io; print(io.read_expression({str(inputs / 'expression/clean.tsv')!r}).shape)"
    command = ["bash", "-c", 'ulimit -v 3000000; "$0" -c "$1"', sys.executable, code]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "(5, 8)\n"
