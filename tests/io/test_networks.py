"""Networks as the databases and Cytoscape write them."""

import networkx as nx
import pytest

from omicslib import InputError, InputWarning, Network, io

pytestmark = pytest.mark.filterwarnings("error")
EDGES = [("ESR1", "MYC"), ("TP53", "ESR1"), ("TP53", "MYC")]


def edges(network):
    return sorted(network.edges().itertuples(index=False, name=None))


def listed(header, row):
    return header + "".join(row.format(*edge) + "\n" for edge in EDGES)


FORMS = {
    "STRING's download": listed("protein1 protein2 combined_score\n", "{} {} 900"),
    "STRING's export": listed("#node1 | node2 | node1_string_id | node2_string_id\n", "{} | {} | 9606.E1 | 9606.E2"),
    "BioGRID": listed(
        "#BioGRID Interaction ID | Entrez Gene Interactor A | Entrez Gene Interactor B | Official Symbol Interactor A"
        " | Official Symbol Interactor B | Organism ID Interactor A | Organism ID Interactor B\n"
        "1 | 1 | 2 | TP53 | Mdm2 | 9606 | 10090\n",
        "2 | 1 | 2 | {} | {} | 9606 | 9606",
    ),
    "OmniPath": listed("source | target | source_genesymbol | target_genesymbol\n", "P1 | P2 | {} | {}"),
    "target first": listed("Target,Source\n", "{1},{0}"),
    "write.csv": listed('"","from","to"\n', '"1","{}","{}"'),
    "unknown names": listed("kinase,substrate\n", "{},{}"),
    "unknown names and a score": listed("K,S,W\n", "{},{},0.5"),
    "networkx": listed("", "{} {} {{'weight': 1, 'kind': 'pp'}}"),
    "comments and a title": listed("# made in May\nOur network\n", "{} | {}") + "# MYC | ESR1\n",
    "a type after the genes": listed("", "{} | {} | activation"),
    "a title of two words": listed("My network\n", "{} {}"),
    "a title above a blank line": listed("My PPI network\n\n", "{} {}"),
    "SIF with other relations": listed("", "{} | phosphorylates | {}"),
    "remarks on later rows only": "ESR1 | MYC\nTP53 | ESR1 | seen | twice\nTP53 | MYC | seen | once\n",
    "SIF with spaces": "TP53 pp ESR1 MYC\nESR1 pd MYC\n",
    "Pathway Commons": listed("PARTICIPANT_A | INTERACTION_TYPE | PARTICIPANT_B\n", "{} | in-complex-with | {}"),
    "an adjacency matrix": ",TP53,ESR1,MYC\nTP53,0,1,1\nESR1,0,0,1\nMYC,0,0,0\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_read_alike(file, form):
    assert edges(io.read_network(file(FORMS[form]), directed=True, direction="forward")) == EDGES


@pytest.mark.parametrize(
    "pairs",
    [
        [("1", "2"), ("2", "3")],
        [("GENE1", "GENE2"), ("GENE2", "GENE3")],
        [("gene1", "gene2"), ("gene4", "gene5")],
        [("C1orf112", "C2orf3"), ("MYC", "TP53")],
        [("Brca1", "Trp53"), ("Esr1", "Myc")],
        [("NAN", "NULL"), ("P27 KIP1", "TP53")],
        [("a", "b")],
    ],
)
def test_a_first_line_of_genes_is_an_edge(file, pairs):
    assert edges(io.read_network(file("".join(f"{a} | {b}\n" for a, b in pairs)), directed=True)) == pairs


def test_na_is_a_gene_with_a_warning(file):
    with pytest.warns(InputWarning, match="NA is taken as the name"):
        assert edges(io.read_network(file("NA TP53\n"))) == [("NA", "TP53")]


def test_what_is_dropped_is_counted(inputs):
    notes = io.read_network(inputs / "network/no-header.edgelist").attrs["notes"]
    assert notes == ["Self-loops, left out: 1.", "Repeats of an edge, left out: 1."]


def test_sif_keeps_lone_genes_and_names_with_spaces(file):
    network = io.read_network(file("MYC\nP27 KIP1 | regulates | TP53\nESR1\n", "a.sif"))
    assert network.degree().to_dict() == {"ESR1": 0, "MYC": 0, "P27 KIP1": 1, "TP53": 1}


@pytest.mark.parametrize("directed", [False, True])
def test_graphml_is_read_back_by_networkx_and_by_us(tmp_path, directed):
    network = Network.from_edges([*EDGES, ("<b>", "=A1+1")], directed, genes=["ALONE"])
    io.write_network(network, tmp_path / "a.graphml")
    graph = nx.read_graphml(tmp_path / "a.graphml")
    assert (len(graph), graph.number_of_edges(), graph.is_directed()) == (6, 4, directed)
    found = io.read_network(tmp_path / "a.graphml", directed)
    assert (list(found.genes), edges(found)) == (list(network.genes), edges(network))


def test_cytoscape_graphml_is_labelled_by_name(tmp_path):
    graph = nx.Graph([(61, 62)])
    nx.set_node_attributes(graph, {61: "MYC", 62: "TP53"}, "name")
    nx.write_graphml(graph, tmp_path / "a.graphml")
    assert edges(io.read_network(tmp_path / "a.graphml")) == [("MYC", "TP53")]


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("TP53\nESR1\n", "a.txt", "line 1: an edge needs two genes"),
        ("TP53 ESR1\nMYC ESR1\nTP", "a.txt", "line 3: .*truncated"),
        ("TP53 | pp | ESR1\nMYC | pp", "a.sif", "line 2: .*truncated"),
        ("TP53 TP53\n", "a.txt", "no edge"),
        ("gene,s1,s2\nTP53,1.5,2.5\n", "a.csv", "measurements"),
        ("TP53 | TCGA-A1-0001\n", "a.txt", "samples"),
        (",A,B\nA,1,0.3\nB,0.3,1\n", "a.csv", "threshold"),
        ("YA | TP53 | YB | ESR1\n", "a.txt", "which two columns hold the genes"),
        ("a | YA | b | YB\nb | YB | c | YC\n", "a.txt", "which two columns hold the genes"),
        ("<graphml><graph", "a.graphml", "truncated"),
    ],
)
def test_doubtful_networks_are_refused(file, text, name, cause):
    with pytest.raises(InputError, match=cause):
        io.read_network(file(text, name))


@pytest.mark.parametrize(
    "text",
    [
        "protein1 protein2 combined_score\nA B 999\nB C 700\nC D 400\nD E 150\n",
        "node1,node2,coexpression,combined_score\nA,B,0,0.999\nB,C,0,0.7\nC,D,1,0.4\nD,E,1,0.15\n",
        "A B 999\nB C 700\nC D 400\nD E 150\n",
    ],
)
def test_string_is_cut_at_high_confidence_unless_told_otherwise_on_either_scale(file, text):
    cuts = [{}, {"min_score": 400}, {"min_score": "0.4"}, {"min_score": 0}]
    assert [io.read_network(file(text), **cut).n_edges for cut in cuts] == [2, 3, 3, 4]


def test_other_scores_are_cut_only_on_request_but_zero_is_no_edge(file):
    path = file("source,target,weight\nA,B,0.9\nB,C,0.2\nC,D,0\n")
    assert (io.read_network(path).n_edges, io.read_network(path, min_score=0.5).n_edges) == (2, 1)
    assert io.read_network(file("source,target,is_directed\nA,B,1\nB,C,0\n")).n_edges == 2


def test_the_advice_on_weak_scores_and_unknown_directions_works(file):
    path = file("node1,node2,combined_score\nA,B,0.4\n")
    with pytest.raises(InputError, match="-p min_score 0"):
        io.read_network(path)
    assert io.read_network(path, min_score="0").n_edges == 1
    path = file("source,target,direction\nA,B,odd\n")
    with pytest.raises(InputError, match="-p ignore_columns direction"):
        io.read_network(path, directed=True)
    assert edges(io.read_network(path, directed=True, ignore_columns="direction")) == [("A", "B")]


def test_drugs_complexes_and_phenotypes_are_not_genes(file):
    rows = ["TP53 | protein | MYC | protein", "imatinib | chemical | ABL1 | protein"]
    rows += ["TP53 | protein | Apoptosis | phenotype", "mTORC1 | complex | MYC | protein"]
    typed = file("ENTITYA | TYPEA | ENTITYB | TYPEB\n" + "\n".join(rows) + "\n")
    assert edges(io.read_network(typed, directed=True)) == [("TP53", "MYC")]
    with pytest.warns(InputWarning, match=r"do not look like genes \(Apoptosis\)"):
        io.read_network(file("source,target\nEGFR,MYC\nEGFR,Apoptosis\n"))
