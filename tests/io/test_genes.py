"""Gene lists, gene sets, differential expression and positions."""

import pytest

from omicslib import InputError, io
from omicslib.errors import InputWarning

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nESR1 \n\nTP53\n",
        "Gene Symbol\r\nTP53\r\nESR1",
        "Gene list\ngene\nTP53\nESR1\n",
        "TP53, ESR1\n",
        "TP53,\nESR1,\n",
        "TP53\nESR1 | receptor\n",
        "x\nTP53\nESR1\n",
        '"","x"\n"1","TP53"\n"2","ESR1"\n',
        '"x"\n"1" "TP53"\n"2" "ESR1"\n',
        "gene\nTP53 (7157)\nESR1 (2099)\n",
        "# drivers\nrole | SYMBOL\nloss | TP53\ngain | ESR1\n",
    ],
)
def test_lists_read_alike(file, text):
    assert io.read_gene_list(file(text)) == ["TP53", "ESR1"]


@pytest.mark.parametrize(
    "genes", [["7157", "2099"], ["C1orf112", "MYC"], ["Trp53", "Esr1"], ["NA", "P27 KIP1", "MYC"], ["MYC"], ["X", "Y"]]
)
def test_the_first_gene_is_not_taken_for_a_heading(file, genes):
    assert io.read_gene_list(file("\n".join(genes))) == genes
    assert io.read_differential(file("\n".join(genes))) == genes


@pytest.mark.parametrize("heading", ["drivers", "HALLMARK_APOPTOSIS"])
def test_an_unknown_heading_is_named_in_a_warning(file, heading):
    with pytest.warns(InputWarning, match=f"'{heading}' is taken as a heading"):
        assert io.read_gene_list(file(f"{heading}\nTP53\nESR1\n")) == ["TP53", "ESR1"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.gmt", "one | na | TP53 | ESR1\r\ntwo |  | MYC | \r\n"),
        ("a.gmt", "one |  | TP53,1.0 | ESR1,1.0\ntwo |  | MYC,0.5\n"),
        ("a.csv", "one,na,TP53,ESR1\ntwo,na,MYC,\n"),
        ("a.gmx", "one | two\nna | na\nTP53 | MYC\nESR1 | \n"),
        ("a.csv", "gs_cat,gs_name,gene_symbol\nH,one,TP53\nH,one,ESR1\nH,two,MYC\n"),
        ("a.tsv", "pathway | genes\none | TP53, ESR1\ntwo | MYC\n"),
        ("a.tsv", "one | TP53\none | ESR1\ntwo | MYC\n"),
    ],
)
def test_gene_sets_read_alike(file, name, text):
    assert io.read_gene_sets(file(text, name)) == {"one": {"TP53", "ESR1"}, "two": {"MYC"}}


def test_a_set_may_be_described_as_a_heading_would_be(file):
    assert io.read_gene_sets(file("module | genes | MYC\n", "a.gmt")) == {"module": {"MYC"}}


@pytest.mark.parametrize(
    "text",
    [
        "TP53 | 1e-300\r\nMYC | NA\r\nESR1 | 0.5\r\n",
        "MYC | NA\nTP53 | 1e-300\nESR1 | 0.5\n",
        "Gene;P value\nTP53;1E-300\nESR1;0,5\nTotal;0,5\n",
        '"","baseMean","log2FoldChange","pvalue","padj"\n"TP53",9,2,1e-300,0.1\n"ESR1",9,2,0.5,NA\n"MYC",0,NA,NA,NA\n',
        ",names,scores,pvals\n0,TP53,5,1e-300\n1,ESR1,1,0.5\n",
        "logFC | t | P.Value | adj.P.Val\nTP53 | 1 | 2 | 1e-300 | 0.1\nESR1 | 1 | 2 | 0.5 | 0.6\n",
        "ID | adj.P.Val | P.Value | Gene.symbol\n1_at | 0.1 | 1e-300 | TP53\n2_at | 1 | 0.5 | ESR1\n3_at | 1 | 1 | \n",
    ],
)
def test_p_values_are_the_raw_ones(file, text):
    assert io.read_differential(file(text)).to_dict() == {"TP53": 1e-300, "ESR1": 0.5}


def test_the_p_value_of_a_repeated_gene_is_corrected_for_its_rows(file):
    with pytest.warns(InputWarning, match="repeated gene"):
        assert io.read_differential(file("MYC | 0.01\nMYC | 0.4\nESR1 | 0.9\n")).to_dict() == {"MYC": 0.02, "ESR1": 0.9}


@pytest.mark.parametrize(
    "text",
    ["gene,a,b\nMYC,1,0\nTP53,0,1\n", "gene,a,b\nMYC,True,False\nTP53,False,True\n", "gene,a,b\nMYC,-1,NA\nTP53,0,1\n",
     "gene,sample\nMYC,a\nTP53,b\n"],
)  # fmt: skip
def test_calls_by_sample_are_bool(file, text):
    found = io.read_differential(file(text))
    assert found.to_dict() == {"a": {"MYC": True, "TP53": False}, "b": {"MYC": False, "TP53": True}}
    assert set(map(str, found.dtypes)) == {"bool"}


def test_p_values_by_sample_are_floats_with_no_gap(file):
    assert io.read_differential(file("gene,a,b\nMYC,0.01,NA\n")).to_dict() == {"a": {"MYC": 0.01}, "b": {"MYC": 1}}


@pytest.mark.parametrize(
    "text",
    [
        'track name="x"\nchr17 | 100 | 200 | TP53 | 0 | -\nchrX | 50 | 60 | AR | 0 | +\n',
        "#chrom | chromStart | chromEnd | name\nchr17 | 100 | 200 | TP53\nchrX | 50 | 60 | AR\n",
        "Gene stable ID,Gene name,Chromosome/scaffold name,Gene start (bp)\nE0,TP53,CHR_HSCHR17_1,5\nE1,TP53,17,100\n"
        "E2,AR,Y,10\nE3,AR,X,50\nE4,,1,1\n",
        "#bin | name | chrom | txStart | name2\n1 | NM_1 | chr17 | 150 | TP53\n1 | NM_2 | chr17 | 100 | TP53\n"
        "1 | NM_3 | chrX | 50 | AR\n",
        'chr17 | x | gene | 100 | 200 | . | - | . | gene_id "E1"; gene_name "TP53";\n'
        'chrX | x | gene | 50 | 60 | . | + | . | gene_id "E2"; gene_name "AR";\n',
        "TP53 | chr17 | 100 | 200\nAR | chrX | 50 | 60\n",
    ],
)
def test_positions_read_alike(file, text):
    assert io.read_positions(file(text)).to_dict("index") == {
        "TP53": {"chromosome": "17", "start": 100},
        "AR": {"chromosome": "X", "start": 50},
    }


def test_a_band_begins_with_its_chromosome(file):
    assert io.read_positions(file("gene,chr,start,band\nMYC,8,5,q24.21\n"))["band"].tolist() == ["8q24.21"]


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (io.read_gene_list, "gene\n?\n", "names no gene"),
        (io.read_gene_list, "0.5\n0.25\n", "numbers, not genes"),
        (io.read_gene_list, "TP53,ESR1\nMYC,KRAS\n", "several columns hold genes"),
        (io.read_gene_sets, "TP53\nESR1\n", "no gene set"),
        (io.read_gene_sets, "a | na | MYC\na | na | TP53\n", "two different sets are called 'a'"),
        (io.read_gene_sets, "TP53 | one\nTP53 | two\n", "which column names the sets"),
        (io.read_gene_sets, "gene | a | b\nMYC | 1.5 | 2.5\n", "numbers, not genes"),
        (io.read_differential, "gene,padj\nMYC,0.1\n", "no raw p-values"),
        (io.read_differential, "gene,score\nMYC,0.1\nTP53,0.2\n", "unclear whether 'score'"),
        (io.read_differential, "MYC | 0.1\nTP53 | -2.5\n", "line 2: -2.5 is not a p-value"),
        (io.read_differential, "MYC | 1\nTP53 | 0\n", "calls or p-values"),
        (io.read_differential, "gene,a,b\nMYC,7.5,0\n", "gene MYC, sample a: 7.5"),
        (io.read_positions, "chr1 | 5 | 9\n", "not BED with names"),
        (io.read_positions, "gene,chr,start\nMYC,8,127.7\n", "line 2: 127.7 is not a position"),
    ],
)
def test_doubtful_files_are_refused(file, read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(file(text))
