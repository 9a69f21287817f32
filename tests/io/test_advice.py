"""Where a refusal says how to mend a file, the mended file gives the right result.

Advice that is a setting is followed in test_settings.py, test_variants.py and test_networks.py.
"""

import pandas as pd
import pytest

from omicslib import InputError, Network, io

MATRIX = {"a": {"7157": 1.5, "2099": 3}, "b": {"7157": 2, "2099": 4}}
ROWS = "7157,1.5,2\n2099,3,4\n"
P = {"MYC": 0.01, "TP53": 0.5}


@pytest.mark.parametrize(
    ("read", "text", "advice", "edit", "expected"),
    [
        (io.read_expression, ROWS, "add a header that begins with `gene`", ("7157", "gene,a,b\n7157"), MATRIX),
        (io.read_expression, "locus,a,b\n" + ROWS, "call it `gene`", ("locus", "gene"), MATRIX),
        (io.read_expression, "gene,a,a\n" + ROWS, "rename or remove one", ("a,a", "a,b"), MATRIX),
        (
            io.read_aberrations,
            "TP53,s1,Silent\nMYC,s1,Missense_Mutation\n",
            "a header with `gene` and `sample`",
            ("TP53", "gene,sample,x\nTP53"),
            {"s1": {"MYC": True}},
        ),
        (
            io.read_gene_list,
            "TP53,ESR1\nMYC,KRAS\n",
            "call one column `gene`",
            ("TP53", "x,gene\nTP53"),
            ["ESR1", "KRAS"],
        ),
        (io.read_gene_sets, "TP53,a\nMYC,a\n", "`set` and `gene`", ("TP53", "gene,set\nTP53"), {"a": {"TP53", "MYC"}}),
        (io.read_differential, "gene,prob,padj\nMYC,0.01,0.1\nTP53,0.5,1\n", "call it `pvalue`", ("prob", "pvalue"), P),
        (io.read_differential, "gene,prob\nMYC,0.01\nTP53,0.5\n", "call it `pvalue`", ("prob", "pvalue"), P),
        (
            io.read_differential,
            "MYC,0\nTP53,1\n",
            "head the column `pvalue`",
            ("MYC", "gene,pvalue\nMYC"),
            {"MYC": 0, "TP53": 1},
        ),
        (io.read_probes, "ID,acc,hgnc\n1_at,U1,MYC\n", "`symbol` or `gene`", ("hgnc", "symbol"), {"1_at": "MYC"}),
        (
            io.read_positions,
            "locus,chr,start\nq1,8,5\n",
            "call one `gene`",
            ("locus", "gene"),
            {"chromosome": {"q1": "8"}, "start": {"q1": 5}},
        ),
        (
            io.read_network,
            "P1,TP53,P2,MYC\n",
            "`source` and `target`",
            ("P1", "a,source,b,target\nP1"),
            ["MYC", "TP53"],
        ),
    ],
)
def test_a_file_that_is_mended_as_advised_is_read_rightly(file, read, text, advice, edit, expected):
    with pytest.raises(InputError, match=advice):
        read(file(text))
    found = read(file(text.replace(*edit)))
    found = list(found.genes) if isinstance(found, Network) else found
    assert (found.to_dict() if isinstance(found, pd.DataFrame | pd.Series) else found) == expected


def test_the_column_of_patients_is_asked_for(file):
    path = file("no,time,event\n17,400,1\n4,900,0\n")
    with pytest.raises(InputError, match="set `patient_column`"):
        io.read_clinical(path)
    assert io.read_clinical(path, patient_column="no")["time"].to_dict() == {"17": 400, "4": 900}
