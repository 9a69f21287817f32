"""Expression as the portals, R and spreadsheets write it."""

import datetime

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

from omicslib import InputError, io
from omicslib.errors import InputWarning
from omicslib.io import expression as matrices

pytestmark = pytest.mark.filterwarnings("error")
EXPECTED = pd.DataFrame([[1.5, 2], [3, 4.25]], pd.Index(["TP53", "ESR1"], name="gene"), ["a1", "b2"])

FORMS = {
    "Xena": "sample | a1 | b2\nTP53 | 1.5 | 2\nESR1 | 3 | 4.25\n",
    "samples in rows under Xena's heading": "sample | TP53 | ESR1\na1 | 1.5 | 3\nb2 | 2 | 4.25\n",
    "samples in rows under no heading": ",TP53,ESR1\na1,1.5,3\nb2,2,4.25\n",
    "samples in rows with clinical columns": "patient,age,type,TP53,ESR1\na1,61,LumA,1.5,3\nb2,50,Her2,2,4.25\n",
    "DepMap": ",TP53 (7157),ESR1 (2099)\na1,1.5,3\nb2,2,4.25\n",
    "write.csv": '"","a1","b2"\n"TP53",1.5,2\n"ESR1",3,4.25\n',
    "write.csv with row numbers": '"","gene","a1","b2"\n"1","TP53",1.5,2\n"2","ESR1",3,4.25\n',
    "write.table with row numbers": '"gene" "a1" "b2"\n"1" "TP53" 1.5 2\n"2" "ESR1" 3 4.25\n',
    "write.table with decimal commas": "a1 b2\nTP53 1,5 2,0\nESR1 3,0 4,25\n",
    "write.csv2": '"";"a1";"b2"\n"TP53";1,5;2\n"ESR1";3;4,25\n',
    "quoted decimal commas": 'gene,a1,b2\nTP53,"1,5",2\nESR1,3,"4,25"\n',
    "aligned with spaces": "gene   a1    b2\nTP53  1.5     2\nESR1    3  4.25\n",
    "Excel's separator line": "sep=;\ngene;a1;b2\nTP53;1.5;2\nESR1;3;4.25\n",
    "export details": "Exported by,Ann\nDate,2020-01-01\n\ngene,a1,b2\nTP53,1.5,2\nESR1,3,4.25\n",
    "three titles": "Our cohort\nTumours\nlog2\ngene,a1,b2\nTP53,1.5,2\nESR1,3,4.25\n",
    "a title above spaces": "Tumour expression in log2 units\n\na1 b2\nTP53 1.5 2\nESR1 3 4.25\n",
    "a header that is a comment": "#gene | a1 | b2\nTP53 | 1.5 | 2\nESR1 | 3 | 4.25\n",
    "groups above the names": " | tumour | tumour\ngene | a1 | b2\nTP53 | 1.5 | 2\nESR1 | 3 | 4.25\n",
    "units and totals": "gene | a1 | b2\n | TPM | TPM\nTP53 | 1.5 | 2\nESR1 | 3 | 4.25\nTotal | 4.5 | 6.25\n",
    "genes in the last column": "a1 | b2 | Gene\n1.5 | 2 | TP53\n3 | 4.25 | ESR1\n",
    "remarks among the samples": "gene | a1 | remark | b2\nTP53 | 1.5 | fine | 2\nESR1 | 3 |  | 4.25\n",
    "a description over two lines": 'gene,description,a1,b2\nTP53,"p53,\n""tumour""",1.5,2\nESR1,,3,4.25\n',
    "cBioPortal": "Hugo_Symbol | Entrez_Gene_Id | a1 | b2\n | 10 | 0 | 0\nTP53 | 7157 | 1.5 | 2\nESR1 |  | 3 | 4.25\n",
    "NanoString": "Code Class,Name,Accession,a1,b2\nEndogenous,TP53,NM_1,1.5,2\nEndogenous,ESR1,NM_2,3,4.25\n",
    "symbols under an unknown heading": "Accession | HGNC | a1 | b2\nNM_1 | TP53 | 1.5 | 2\nNM_2 | ESR1 | 3 | 4.25\n",
    "HTSeq": "gene | a1 | b2\nTP53 | 1.5 | 2\nESR1 | 3 | 4.25\n__no_feature | 9 | 9\n__ambiguous | 9 | 9\n",
    "STAR, joined": "gene_id | gene_name | a1 | b2\nN_unmapped |  | 9 | 9\nE1 | TP53 | 1.5 | 2\nE2 | ESR1 | 3 | 4.25\n",
    "featureCounts": (
        "# Program:featureCounts\nGeneid | Chr | Start | End | Strand | Length | a1 | b2\n"
        "TP53 | 17;17 | 1;5 | 3;9 | -;- | 8 | 1.5 | 2\nESR1 | 6 | 1 | 9 | + | 9 | 3 | 4.25\n"
    ),
    "Firehose with several columns a sample": (
        "Hybridization REF | a1 | a1 | a1 | b2 | b2 | b2\n"
        "gene_id | raw_count | scaled_estimate | transcript_id | raw_count | scaled_estimate | transcript_id\n"
        "TP53|7157 | 1.5 | 1e-6 | uc1 | 2 | 1e-6 | uc1\nESR1|2099 | 3 | 1e-6 | uc2 | 4.25 | 1e-6 | uc2\n"
    ),
    "GCT 1.3": (
        "#1.3\n2 | 2 | 2 | 1\nid | pr_gene_id | pr_is_lm | a1 | b2\ndose | na | na | 10 | 20\n"
        "TP53 | 7157 | 1 | 1.5 | 2\nESR1 | 2099 | 0 | 3 | 4.25\n"
    ),
    "GCT saved by a spreadsheet": "#1.2,,,\n2,2,,\nNAME,Description,a1,b2\nTP53,1,1.5,2\nESR1,2,3,4.25\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_read_alike(file, form):
    assert_frame_equal(io.read_expression(file(FORMS[form])), EXPECTED)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("gene | a | b\n", "no row below"),
        ("TP53 | 1.5 | 2\nESR1 | 3 | 4\n", "line 1: these are numbers, not names of samples"),
        ("TP53 | 15 | 2\nESR1 | 3 | 4\n", "line 1: these are numbers, not names of samples"),
        ("a | b\n1.5 | 2\n3.5 | 4\n", "no column names the genes"),
        ("a | b\n15 | 2\n35 | 4\n", "no column names the genes"),
        ("gene | a | a\nTP53 | 1 | 2\n", "'a' is repeated"),
        ("gene | a | \nTP53 | 1 | 2\n", "line 2: the row has 3 cells"),
        ("gene |  | b\nTP53 | 1 | 2\n", "column 2 holds values, but has no name"),
        ("gene | a | b\nTP53 | 1 | -Inf\n", "line 2, gene TP53, sample b: the value is infinite"),
        ("gene | a | b\nTP53 | 1 | 2\nESR1 | #DIV/0! | 3\n", "gene ESR1, sample a: '#DIV/0!'"),
        ("gene | a | b\nTP53 | high | 2\nESR1 | 1 | 3\nMYC | 1 | 3\n", "gene TP53, sample a: 'high'"),
        ("gene | a | b\nTP53 | 1\nESR1 | 1 | 3\n", "line 2: the row has 2 cells"),
        ("gene,a,b\nTP53,1,5,2\nESR1,3,4,25\n", "line 2: the row has 4 cells"),
        ("gene | a | b\nTP53 | 1,5 | 2.5\n", "different decimal marks"),
        ("gene | a | b\nTP53 | 1,234 | 987\n", "'1,234' may have a decimal mark or a thousands separator"),
        ("gene;a;b\nTP53;1.234;987\n", "'1.234' may have a decimal mark or a thousands separator"),
        ("gene | a | b\nTP53 | 8,068 | 7.4\n", "'8,068' may have a decimal mark"),
        ('gene,a\n"TP53,1\nESR1,2\n', "line 2: a quotation mark is never closed"),
        ("gene | a | b\nTP53 | NA | NA\n", "every value is missing"),
        ("sample | aa | bb\ncc | 1 | 2\ndd | 3 | 4\n", "unclear whether the rows"),
        ("#1.2\n3 | 1\nName | Description | a\nTP53 | na | 1\n", "states 3 genes.*holds 1"),
        ('!Series_title | "x"\n!series_matrix_table_begin\nID_REF | a\nTP53 | 1\n', "truncated"),
        ("gene,sample,value\nTP53,a,1\nTP53,b,2\n", "a row for each gene and sample"),
        ("Name | Length | TPM | NumReads\nENST1 | 9 | 0.1 | 3\n", "of one sample"),
        ("gene,baseMean,pvalue\nTP53,10,0.1\n", "test results"),
    ],
)
def test_doubtful_tables_are_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        io.read_expression(file(text))


@pytest.mark.parametrize(
    "text",
    [
        'gene,a,b\nTP53,"1,234.5","12,345"\n',
        "gene;a;b\nTP53;1.234,5;12.345\n",
        "gene;a;b\nTP53;1 234,5;12\xa0345\n",
        "gene;a;b\nTP53;1'234.5;12'345\n",
    ],
)
def test_thousands_separators_are_read_where_a_cell_shows_them_to_be_such(file, text):
    assert io.read_expression(file(text)).loc["TP53"].tolist() == [1234.5, 12345]


def test_samples_may_be_called_case_and_control(file):
    assert io.read_expression(file(",case,control\nMYC,1,2\n")).to_dict("index") == {"MYC": {"case": 1, "control": 2}}


def test_samples_named_after_genes_do_not_turn_a_long_table(file):
    text = ",KRAS-1,KRAS-2\n" + "".join(f"Gm{i},1,2\n" for i in range(1500))
    assert io.read_expression(file(text)).shape == (1500, 2)


def test_ids_stay_text(file):
    found = io.read_expression(file("Entrez_Gene_Id | 001 | 2\n7157 | 1 | 2\n2099.0 | 3 | 4\n"))
    assert found.to_dict("index") == {"7157": {"001": 1, "2": 2}, "2099": {"001": 3, "2": 4}}


def test_one_na_is_a_gene_and_several_are_missing_names(file):
    assert list(io.read_expression(file("gene | a\nNA | 1\nNULL | 2\n")).index) == ["NA", "NULL"]
    assert list(io.read_expression(file("gene | a\nNA | 1\nNA | 2\nMYC | 3\n")).index) == ["MYC"]


def test_only_tcga_barcodes_lose_their_dots(file):
    found = io.read_expression(file("gene | TCGA.A1.0001.01A.11R | tcga-a1-0002 | day.1\nMYC | 1 | 2 | 3\n"))
    assert list(found.columns) == ["TCGA-A1-0001-01A-11R", "TCGA-A1-0002", "day.1"]


def test_an_exact_repeat_of_a_sample_is_dropped(file):
    assert io.read_expression(file("gene | a | a\nMYC | 1 | 1\n")).shape == (1, 1)


def test_serial_numbers_among_symbols_are_taken_for_excel_dates(file):
    with pytest.warns(InputWarning, match="Excel.*44256"):
        found = io.read_expression(file("gene | a\nMYC | 1\nTP53 | 1\nESR1 | 1\n44256 | 2\n44256 | 3\n"))
    assert found["a"].tolist() == [1, 1, 1, 2, 3]


def star_counts(tp53, esr1):
    return (
        "# gene-model: GENCODE v36\ngene_id | gene_name | gene_type | unstranded | stranded_first | tpm_unstranded\n"
        "N_unmapped |  |  | 99 | 99 | \nN_noFeature |  |  | 99 | 99 | \n"
        f"ENSG00000141510.18 | TP53 | protein_coding | {tp53} | 0 | 0.5\n"
        f"ENSG00000091831.24 | ESR1 | protein_coding | {esr1} | 0 | 0.5\n"
        "ENSG00000091831.24_PAR_Y | ESR1 | protein_coding | 0 | 0 | 0\n"
    )


def test_a_gdc_download_is_joined_by_its_sample_sheet(file):
    one = file(star_counts(1.5, 3), "gdc_download_1/id1/x.rna_seq.augmented_star_gene_counts.tsv")
    two = file(star_counts(2, 4.25), "id2/y.rna_seq.augmented_star_gene_counts.tsv")
    sheet = file(f"File ID | File Name | Sample ID\nid1 | {one.name} | a1\nid2 | {two.name} | b2\nid3 | z.maf | a1\n")
    assert_frame_equal(io.read_expression(sheet), EXPECTED)
    assert io.read_expression(one).to_dict() == {"x": {"TP53": 1.5, "ESR1": 3}}
    two.unlink()
    with pytest.raises(InputError, match=r"line 3: y\.rna_seq.* is not there"):
        io.read_expression(sheet)


def test_a_workbook_is_read_from_its_one_sheet_of_data(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About this file": ["Made in May"]}).to_excel(book, sheet_name="Sheet1", index=False)
        EXPECTED.to_excel(book, sheet_name="tumours", startrow=2, startcol=1)
    assert_frame_equal(io.read_expression(path), EXPECTED)
    with pd.ExcelWriter(path, mode="a") as book:
        EXPECTED.to_excel(book, sheet_name="normals")
    with pytest.raises(InputError, match=r"several sheets.*'tumours', 'normals'"):
        io.read_expression(path)
    assert_frame_equal(io.read_expression(path, sheet="tumours"), EXPECTED)


def test_dates_in_a_workbook_are_kept_apart(tmp_path):
    date = datetime.datetime(2020, 3, 1)
    pd.DataFrame({"gene": ["MYC", date, date], "a": [1, 2, 3]}).to_excel(tmp_path / "book.xlsx", index=False)
    with pytest.warns(InputWarning, match="Excel"):
        assert io.read_expression(tmp_path / "book.xlsx")["a"].tolist() == [1, 2, 3]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_anndata_has_its_samples_in_rows(tmp_path, store):
    anndata = pytest.importorskip("anndata")
    sides = {"obs": pd.DataFrame(index=["a1", "b2"]), "var": pd.DataFrame(index=["TP53", "ESR1"])}
    path = tmp_path / "cohort.h5ad"
    anndata.AnnData(store(EXPECTED.T.to_numpy(np.float32)), **sides).write_h5ad(path)
    assert_frame_equal(io.read_expression(path), EXPECTED)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="truncated"):
        io.read_expression(path)


@pytest.mark.parametrize("form", FORMS)
def test_pandas_reads_a_large_table_as_a_small_one_is_read(file, monkeypatch, form):
    monkeypatch.setattr(matrices, "SMALL", 3)
    monkeypatch.setattr(matrices, "BLOCK", 2)
    assert_frame_equal(io.read_expression(file(FORMS[form])), EXPECTED)


@pytest.mark.parametrize(("separator", "mark"), [("\t", "."), (",", "."), (";", ",")])
def test_a_large_table_keeps_its_values_and_names_its_faults(tmp_path, monkeypatch, separator, mark):
    monkeypatch.setattr(matrices, "SMALL", 0)
    monkeypatch.setattr(matrices, "BLOCK", 5000)
    values = np.random.default_rng(0).normal(size=(500, 60)).round(4)
    values[::7, ::59] = np.nan
    frame = pd.DataFrame(values, pd.Index([f"G{i}" for i in range(500)], name="gene")).add_prefix("S")
    path = tmp_path / "large.csv"
    frame.to_csv(path, sep=separator, decimal=mark)
    assert_frame_equal(io.read_expression(path), frame, check_exact=True)
    for word in ("high", "True", "1_0", "1,5" if separator == "\t" else "1.5.2"):
        frame["S7"] = ["0"] * 499 + [word]
        frame.to_csv(path, sep=separator, decimal=mark)
        with pytest.raises(InputError, match=f"line 501, gene G499, sample S7: '{word}'"):
            io.read_expression(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("LocusLink", "Symbol | LocusLink | a1 | b2\nTP53 | 7157 | 5 | 2\nESR1 | 2099 | 3 | 4\n"),
        ("Copies", "gene | Length | Copies | Note | a1 | b2\nTP53 | 9 | 1 | x | 5 | 2\nESR1 | 8 | 1 | y | 3 | 4\n"),
        ("Exons", "gene | Exons | a1 | b2\n" + "".join(f"g{i} | {i + 1} | {i}.5 | {i}.25\n" for i in range(20))),
    ],
)
def test_numbers_that_describe_the_genes_are_no_sample(file, name, text):
    with pytest.warns(InputWarning, match=f"-p keep_columns {name}"):
        assert list(io.read_expression(file(text))) == ["a1", "b2"]
    assert list(io.read_expression(file(text), keep_columns=name)) == [name, "a1", "b2"]


def test_counts_among_annotations_are_put_to_the_user_and_a_sample_with_a_word_for_a_name_is_not(file):
    rows = "".join(f"g{i} | 900 | {i + 1} | x | {2 * i} | {3 * i}\n" for i in range(20))
    with pytest.warns(InputWarning, match="-p ignore_columns Exons"):
        io.read_expression(path := file(f"gene | Length | Exons | Note | Control | b2\n{rows}"))
    assert list(io.read_expression(path, ignore_columns="Exons")) == ["Control", "b2"]
