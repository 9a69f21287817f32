"""Variants as annotators and portals write them. The right results are those of inputs/meaning/README.md."""

import re
import shlex

import pytest

from omicslib import InputError, InputWarning, datasets, diffusion, io

MAF = "Hugo_Symbol | Tumor_Sample_Barcode | Variant_Classification"


def hits(calls):
    return sorted(f"{gene} {sample}" for gene, sample in calls.stack().loc[lambda hit: hit].index)


def advice(reader, path):
    """The settings that a refusal offers, as a shell would read its `-p` words."""
    with pytest.raises(InputError) as refusal:
        reader(path)
    return [dict([shlex.split(words)]) for words in re.findall(r"`-p (.*?)`", str(refusal.value))]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("class-in-a-second-column/func_and_exonicfunc.txt", "CDKN2A PT01,PTEN PT02,RB1 PT03,TP53 PT01,TP53 PT02"),
        ("annotators-tables/snpeff.tsv", "EGFR PT02,ERBB2 PT02,PTEN PT03,TP53 PT01"),
        (
            "annotators-tables/simple_somatic_mutation.tsv",
            "ENSG00000141510 DO1,ENSG00000141646 DO2,ENSG00000146648 DO3",
        ),
    ],
)
def test_annotators_tables_give_the_variants_that_change_a_protein(inputs, name, expected):
    assert hits(io.read_aberrations(inputs / "meaning" / name)) == expected.split(",")


def test_a_vcf_is_refused_as_one(inputs):
    with pytest.raises(InputError, match="VCF, which has no column of gene names"):
        io.read_aberrations(inputs / "meaning/not-by-gene/somatic.vcf")


def test_samples_that_were_sequenced_and_have_no_mutation_are_kept(inputs):
    assert io.read_aberrations(inputs / "meaning/sequenced-without-mutation/data_mutations.txt").shape == (2, 6)


def test_a_patient_with_several_tumours_counts_once(inputs):
    folder = inputs / "meaning/several-tumours-a-patient"
    files = {"aberrations": "data_mutations.txt", "samples": "data_clinical_sample.txt", "network": "network.tsv"}
    study = datasets.mediator_inputs(datasets.Inputs(**{name: folder / file for name, file in files.items()}))
    assert study.aberrant.shape[1] == 30 and study.aberrant.columns.str.contains("T01").all()
    assert study.aberrant.loc["OR5AN1"].sum() == 2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["focal_score_by_genes.txt", "data_cna_long.txt"])
def test_other_forms_of_copy_number_show_the_deletion(inputs, name):
    folder = inputs / "meaning/copy-number-forms"
    study = datasets.mediator_inputs(datasets.Inputs(copy_number=folder / name, network=folder / "network.tsv"))
    assert diffusion.prioritise(*study.arguments, redraws=0, **study.options).loc["CDKN2A", "q"] <= 0.05


# In each, TP53 has a missense variant at codon 175 in s1, KRAS a silent one in s2, and nothing else counts.
FORMS = {
    "VEP, with a row for each transcript": (
        "## ENSEMBL VARIANT EFFECT PREDICTOR\n"
        "#Variation | Location | Gene | Feature | Consequence | Protein_position | Amino_acids | IND | SYMBOL\n"
        "v1 | 17:7578406 | ENSG00000141510 | T1 | intron_variant,NMD_transcript_variant | - | - | s1 | TP53\n"
        "v1 | 17:7578406 | ENSG00000141510 | T2 | missense_variant | 175/393 | N/S | s1 | -\n"
        "v1 | 17:7578406 | ENSG00000141510 | T3 | missense_variant | 43/261 | W/T | s1 | TP53\n"
        "v1 | 17:7578406 | ENSG00000141499 | T4 | upstream_gene_variant | - | - | s1 | WRAP53\n"
        "v2 | 12:25398283 | ENSG00000133703 | T5 | synonymous_variant | 12/189 | G | s2 | KRAS\n"
    ),
    "ANNOVAR": (
        "Chr | Start | Func.ensGene | Gene.ensGene | ExonicFunc.ensGene | AAChange.ensGene | Sample_name\n"
        "17 | 5 | exonic | TP53 | nonsynonymous SNV | TP53:NM_000546:exon5:c.G524A:p.R175H | s1\n"
        "12 | 6 | exonic | KRAS | synonymous SNV | KRAS:NM_004985:exon2:c.T36C:p.G12G | s2\n"
        "1 | 7 | ncRNA_splicing | MALAT1 | . | . | s2\n1 | 8 | exonic | MUC4 | unknown | UNKNOWN | s2\n"
        "1 | 9 | intergenic | MYC(dist=5),PVT1(dist=9) | . | . | s2\n"
    ),
    "SnpSift, with every annotation in one cell": (
        "CHROM | POS | ANN[*].GENE | ANN[*].EFFECT | ANN[*].HGVS_P | FILTER | TUMOR_ID\n"
        "17 | 5 | TP53,WRAP53 | missense_variant,upstream_gene_variant | p.Arg175His,. | PASS | s1\n"
        "12 | 6 | KRAS | synonymous_variant | p.Gly12Gly | . | s2\n"
        "10 | 7 | PTEN | stop_gained | p.Arg130* | clustered_events;weak_evidence | s2\n"
    ),
    "cBioPortal's API": (
        "hugoGeneSymbol | entrezGeneId | sampleId | mutationType | proteinChange | mutationStatus\n"
        "TP53 | 7157 | s1 | Missense_Mutation | R175H | SOMATIC\nKRAS | 3845 | s2 | Silent | G12= | NA\n"
        "PTEN | 5728 | s2 | Nonsense_Mutation | R130* | UNCALLED\nBRCA2 | 675 | s2 | Frame_Shift_Del | S1 | GERMLINE\n"
    ),
    "classes in words": (
        "Gene name,Sample name,Mutation AA,Mutation Description\nTP53,s1,p.R175H,Substitution - Missense\n"
        "KRAS,s2,p.G12=,Substitution - coding silent\nMYC,s2,p.?,Unknown\n"
    ),
    "protein changes alone": "gene,sample,type,change\nTP53,s1,SNV,p.R175H\nKRAS,s2,SNV,p.Gly12=\n",
    "meaningless headings": "a,b,c,patient\nTP53,Missense,p.R175H,s1\nKRAS,Silent,p.G12G,s2\nMYC,Intron,,s2\n",
    "a column that calls some germline": (
        f"{MAF} | HGVSp_Short | origin\nTP53 | s1 | Missense_Mutation | p.R175H | somatic\n"
        "KRAS | s2 | Silent | p.G12= | somatic\nBRCA2 | s2 | Nonsense_Mutation | p.K3326* | germline\n"
    ),
}


@pytest.mark.filterwarnings("ignore:.*is taken for the")
@pytest.mark.parametrize("form", FORMS)
def test_forms_give_the_same_variants(file, form):
    found = io.read_variants(file(FORMS[form]))[["gene", "sample", "effect", "codon"]]
    assert found.to_numpy().tolist() == [["TP53", "s1", "missense", 175], ["KRAS", "s2", "silent", 12]]


@pytest.mark.parametrize(
    ("cells", "counts"),
    [  # FILTER, GDC_FILTER, MC3_Overlap and GDC_Validation_Status, by the steps of GDC's MAF format 1.0.0
        ("PASS |  | False | Unknown", True),
        ("PASS | nonselectedaliquot | True | Valid", False),
        ("PASS | multiallelic | True | Valid", False),
        ("t_lod_fstar | gdc_pon | False | Valid", True),
        ("t_lod_fstar |  | True | Unknown", False),
        ("panel_of_normals |  | False | Unknown", True),
        ("PASS | gdc_pon;ndp | True | Unknown", True),
        ("PASS | gdc_pon;ndp | False | Unknown", False),
        ("PASS | wga_pair | False | Unknown", True),
        ("PASS |  | True | Invalid", False),
    ],
)
def test_gdcs_filters_are_applied_in_its_order(file, cells, counts):
    header = f"{MAF} | FILTER | GDC_FILTER | MC3_Overlap | GDC_Validation_Status\n"
    rows = f"MYC | s | Missense_Mutation | PASS |  | True | Unknown\nTP53 | s | Missense_Mutation | {cells}\n"
    assert ("TP53" in io.read_aberrations(file(header + rows)).index) == counts


def test_validation_outweighs_a_filter_and_a_failed_aliquot_is_no_tumour(file):
    rows = ["s1 | Nonsense_Mutation | panel_of_normals | Valid", "s2 | Nonsense_Mutation | panel_of_normals | Untested"]
    rows.append("s3 | Nonsense_Mutation | nonpreferredpair | Untested")
    path = file(f"{MAF} | FILTER | Validation_Status\n" + "".join(f"TP53 | {row}\n" for row in rows))
    assert io.read_aberrations(path).to_dict("index") == {"TP53": {"s1": True, "s2": False}}


def test_positions_as_spreadsheets_write_them_keep_two_variants_apart(file):
    starts = ["7,578,406", "7,577,120", "7578406.0", "7.58E+06"]
    rows = "".join(f"TP53 | s1 | Missense_Mutation | chr17 | {start}\n" for start in starts)
    found = io.read_variants(file(f"{MAF} | Chromosome | Start_Position\n{rows}"))
    assert found["site"].tolist() == ["17:7578406", "17:7577120", ""]


def test_terts_promoter_counts_and_other_flanks_do_not(file):
    found = io.read_variants(file(f"{MAF}\nTERT | s1 | 5'Flank\nMYC | s1 | 5'Flank\nTERT | s2 | Intron\n"))
    assert found[["gene", "effect"]].to_numpy().tolist() == [["TERT", "promoter"]]


def test_an_id_names_the_gene_whose_symbol_is_a_date_or_ambiguous(file):
    path = file(f"{MAF} | Entrez_Gene_Id\n9-Sep | s | Missense_Mutation | 10801\nMLL4 | s | Splice_Site | 9757\n")
    assert list(io.read_aberrations(path).index) == ["KMT2B", "SEPTIN9"]
    path = file(f"{MAF} | Entrez_Gene_Id\nTP53 | s | Missense_Mutation | 1\nMLL4 | s | Splice_Site | 1\n")
    assert list(io.read_aberrations(path).index) == ["MLL4", "TP53"]  # these ids are placeholders


def test_a_column_that_describes_the_samples_rules_out_no_row(file):
    rows = "".join(f"G{i},s{i % 2},Missense_Mutation,{['WT', 'MUT'][i % 2]}\n" for i in range(30))
    assert io.read_aberrations(file("gene,sample,effect,KRAS status\n" + rows)).sum().tolist() == [15, 15]


def test_a_cell_may_list_a_samples_genes(file):
    assert hits(io.read_aberrations(file("sample | genes\ns1 | TP53, KRAS\n"))) == ["KRAS s1", "TP53 s1"]


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("gene,sample,seen\nTP53,s1,1\nMYC,s1,0\n", [["TP53 s1"], ["MYC s1", "TP53 s1"]]),
        ("gene,sample,my status\nTP53,s1,MUT\nMYC,s1,clean\n", [["TP53 s1"], ["MYC s1", "TP53 s1"]]),
        ("gene,sample,effect\nTP53,s1,MS\nMYC,s1,Silent\n", [["TP53 s1"]]),
        ("gene,s1,s2\nTP53,2,1\nMYC,0,0\n", [["TP53 s1", "TP53 s2"], ["TP53 s1"]]),
        ("gene,sample\n1,s1\n2,s1\n3,s1\n4,s1\n", [["1 s1", "2 s1", "3 s1", "4 s1"]]),
    ],
)
def test_following_a_refusals_advice_gives_the_right_result(file, text, results):
    path = file(text)
    assert [hits(io.read_aberrations(path, **words)) for words in advice(io.read_aberrations, path)] == results


def test_columns_that_nothing_identifies_are_asked_for(file):
    path = file("x,y,effect\nq1,a,Missense_Mutation\nq2,b,Silent\n")
    assert advice(io.read_aberrations, path) == [{"gene_column": "NAME"}]
    assert advice(lambda path: io.read_aberrations(path, gene_column="x"), path) == [{"sample_column": "NAME"}]
    assert hits(io.read_aberrations(path, gene_column="x", sample_column="y")) == ["q1 a"]


@pytest.mark.parametrize("reader", [io.read_copy_number, io.read_aberrations])
@pytest.mark.parametrize("cells", [("2", "-2", "1"), ("AMP", "HOMDEL", "Gain")])
def test_a_long_table_of_copy_number_keeps_only_the_deep_calls(file, reader, cells):
    text = "sampleId,hugoGeneSymbol,alteration\ns1,MYC,{}\ns2,PTEN,{}\ns2,MYC,{}\n".format(*cells)
    calls = reader(file(text)).astype(int).abs()
    assert hits(calls == calls.max(axis=None)) == ["MYC s1", "PTEN s2"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ID | chrom | loc.start | loc.end | num.mark | seg.mean\ns1 | 1 | 5 | 9 | 3 | 0.2\n", "segments"),
        ("gene,s1,s2\nTP53,2,1\nMYC,2,2\n", "few are 0"),
        ("gene,s1,s2\nTP53,2,1\nMYC,7,2\n", "7 is not a call"),
        (f"{MAF}\nTP53 | s1 | Missense_Mutation\n", "mutations are given as `aberrations`"),
    ],
)
def test_what_is_not_gistics_calls_is_refused_as_copy_number(file, text, cause):
    with pytest.raises(InputError, match=cause):
        io.read_copy_number(file(text))


def test_cbioportals_gene_panel_is_a_list_of_genes(file):
    text = "stable_id: PANEL3\ndescription: Three genes\ngene_list: | ABL1 | AKT1 | ALK\n"
    assert io.read_gene_list(file(text)) == ["ABL1", "AKT1", "ALK"]


def test_placeholders_for_the_samples_are_no_tumour(file):
    rows = "TP53 | {0} | Missense_Mutation\nKRAS | {0} | Missense_Mutation\n"
    with pytest.raises(InputError, match="Tumor_Sample_Barcode is blank or unknown"):
        io.read_variants(file(f"{MAF}\n{rows.format('__UNKNOWN__')}"))
    with pytest.raises(InputError, match="line 4: the row names no sample"):
        io.read_variants(file(f"{MAF}\n{rows.format('s1')}{rows.format('__UNKNOWN__')}"))
    with pytest.warns(InputWarning, match="all 200 rows count as one tumour.*'TUMOR'"):
        io.read_variants(file(f"{MAF}\n{rows.format('TUMOR') * 100}"))


def test_a_verdict_beside_ok_is_put_to_the_user(file):
    path = file(f"{MAF} | status\nTP53 | s1 | Missense_Mutation | ok\nKRAS | s2 | Missense_Mutation | withdrawn\n")
    assert hits(io.read_aberrations(path, **advice(io.read_aberrations, path)[0])) == ["TP53 s1"]


@pytest.mark.parametrize("kind", ["FUSION", "in-frame"])
@pytest.mark.parametrize(
    ("genes", "between"), [("Site1_Hugo_Symbol | Site2_Hugo_Symbol", " | "), ("gene", "--"), ("gene", "::")]
)
def test_both_partners_of_a_fusion_count(file, genes, between, kind):
    path = file(f"Sample_Id | {genes} | Class\ns1 | EML4{between}ALK | {kind}\ns2 | TMPRSS2{between}ERG | {kind}\n")
    assert hits(io.read_aberrations(path)) == ["ALK s1", "EML4 s1", "ERG s2", "TMPRSS2 s2"]


def test_a_second_column_of_other_genes_is_put_to_the_user(file):
    path = file("sample | gene | with\ns1 | EML4 | ALK\ns2 | TMPRSS2 | ERG\ns3 | EGFR | \n")
    with pytest.warns(InputWarning, match="-p gene_column gene,with"):
        io.read_aberrations(path)
    found = io.read_aberrations(path, gene_column="gene,with")
    assert hits(found) == ["ALK s1", "EGFR s3", "EML4 s1", "ERG s2", "TMPRSS2 s2"]
