"""Mutations and copy number as the portals write them."""

import pytest

from omicslib import InputError, io

pytestmark = pytest.mark.filterwarnings("error")

FORMS = {
    "Xena": (
        "sample | chr | start | gene | effect\ns1 | 17 | 5 | TP53 | Missense_Mutation\ns2 | 6 | 5 | ESR1 | Nonsense\n"
        "s2 | 17 | 5 | TP53 | 3'UTR\n"
    ),
    "Xena's GDC hub": (
        "Sample_ID | gene | effect\ns1 | TP53 | missense_variant;splice_region_variant\ns2 | ESR1 | stop_gained\n"
        "s2 | TP53 | splice_region_variant;synonymous_variant\ns1 | ESR1 | splice_donor_5th_base_variant\n"
    ),
    "MAF": (
        "#version 2.4\nHugo_Symbol | Gene | Variant_Classification | Tumor_Sample_Barcode | Mutation_Status | Note\n"
        'TP53 | E1 | Frame_Shift_Del | s1 | Somatic | 5" end\nESR1 | E2 | in_frame_ins | s2 | Somatic\n'
        "Unknown | E3 | Missense_Mutation | s2 | Somatic | \nTP53 | E1 | Nonsense_Mutation | s2 | Germline | \n"
    ),
    "samples first": "Patient,Gene\ns1,TP53\ns2,ESR1\n",
    "samples first, no header": "s1 TP53\ns2 ESR1\n",
    "a header of other words": "Driver | Tumour\nTP53 | s1\nESR1 | s2\n",
    "a row for each call": "Hugo_Symbol,Sample_Id,Value\nTP53,s1,-2\nTP53,s2,1\nESR1,s2,2\n",
    "0 and 1": "sample | s1 | s2\nTP53 | 1 | 0\nESR1 | NA | 1\nMYC | 0 | 0\n",
    "TRUE and FALSE, samples in rows": "sample,TP53,ESR1\ns1,TRUE,FALSE\ns2,FALSE,TRUE\n",
    "counts": "gene,s1,s2\nTP53,3,0\nESR1,0,1\n",
    "cBioPortal's copy number": "Hugo_Symbol | Entrez_Gene_Id | s1 | s2\nTP53 | 1 | -2 | 1\nESR1 | 2 | -1 | 2\n",
    "GISTIC with a gene in two places": (
        "Gene Symbol | Locus ID | Cytoband | s1 | s2\nTP53|chr1 | 1 | 1p | 2 | 1\nTP53|chr2 | 1 | 2p | 0 | 1\n"
        "ESR1 | -5 | 6q | 1 | 2\n"
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_read_alike(file, form):
    assert io.read_aberrations(file(FORMS[form])).to_dict("index") == {
        "ESR1": {"s1": False, "s2": True},
        "TP53": {"s1": True, "s2": False},
    }


def test_entrez_ids_and_numbered_samples_stay_text(file):
    assert io.read_aberrations(file("gene | sample\n7157 | 01\n")).to_dict() == {"01": {"7157": True}}


def test_silent_variants_are_counted(inputs):
    notes = io.read_aberrations(inputs / "aberrations/somatic.maf").attrs["notes"]
    assert notes == ["Silent variants, which do not count: 2."]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,s1,s2\nTP53,0.31,-0.2\n", "gene TP53, sample s1: 0.31 is not a call"),
        ("gene,s1,s2\nTP53,2,1\nESR1,0,0\n", "counts of mutations.*GISTIC"),
        ("gene,s1,s2\nTP53,200,10\nESR1,5,0\n", "not calls"),
        ("gene,sample,effect\nTP53,s1,odd\n", "line 2: 'odd' is not a known class"),
        ("gene,sample\nTP53,\nESR1,s1\n", "line 2: the row names no sample"),
        ("TP53 | s1\nESR1 | s2\nMY", "truncated"),
        ("TP53\nESR1\n", "no column of measurements"),
        ("Hugo_Symbol | Variant_Classification\nTP53 | Silent\n", "no column names the sample"),
        ("TP53 | s1 | Silent\nESR1 | s1 | Silent\n", "header"),
    ],
)
def test_doubtful_tables_are_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        io.read_aberrations(file(text))
