"""Networks: NetICS's own, Reactome's functional interactions, SIGNOR, miRTarBase, and SAFE's of yeast."""

from pathlib import Path

import pandas as pd

from omicslib.cache import cached
from omicslib.datasets.sources.annotations import todays_symbols
from omicslib.datasets.sources.downloads import fetch, read_r
from omicslib.diffusion import add_regulators, largest_component
from omicslib.errors import InputError
from omicslib.genome import human_genes
from omicslib.network import Network
from omicslib.preprocess.events import mirna_family

__all__ = [
    "functional_interactions",
    "mirna_targets",
    "rebuilt_network",
    "signalling_network",
    "signor_interactions",
    "yeast_map",
]
RELEASES = {"authors": "That of NetICS's authors", "current": "Reactome FI 2021 and SIGNOR"}
RELEASES["rebuilt"] = "Reactome FI 2015 and SIGNOR"


def signalling_network(release: str = "authors") -> Network:
    """A directed network in which an edge says that one gene acts on another.

    "authors" is the network of the NetICS program: 6,016 genes and 193,216 edges. "current" joins the directed edges of
    Reactome's functional interactions of 2021 with SIGNOR's. "rebuilt" is the largest component of `rebuilt_network`.
    """
    if release == "authors":
        return cached(_read_matlab)(fetch("netics/adj_lar_com.mat"), fetch("netics/network_genes.txt"))
    if release not in RELEASES:
        raise InputError(f'the signalling network is "rebuilt", "authors" or "current", not {release!r}')
    return cached(_current)() if release == "current" else largest_component(rebuilt_network())


def functional_interactions(year: int = 2021) -> pd.DataFrame:
    """Reactome's functional interactions (Wu et al. 2010) of 2015 or 2021: a `source` and `target` for each direction.

    A pair with no known direction is listed once, and is not `directed`. One in no pathway database is `predicted`.
    """
    if year not in (2015, 2021):
        raise InputError(f"there are functional interactions of 2015 and 2021, not of {year}")
    table = read_r(f"signalling/ReactomeFI{year}.RDS").astype(str)
    arrow = table["Direction"]  # such as "->", "|-" or "<-|"; a bar is an inhibition
    edges = pd.DataFrame({"source": table["Gene1"], "target": table["Gene2"], "directed": arrow != "-"})
    edges["predicted"] = table["Annotation"] == "predicted"
    backward = edges[arrow.str[0] != "-"].rename(columns={"source": "target", "target": "source"})
    return pd.concat([edges[(arrow.str[-1] != "-") | (arrow == "-")], backward], ignore_index=True)


def signor_interactions() -> pd.DataFrame:
    """SIGNOR's effects of one protein on another (Perfetto et al. 2016), of March 2026: `source` and `target`."""
    table = read_r("signalling/PKN_human_ind.rda")["PKN_human_ind"].rename(columns=str).astype(str)
    kept = (table["TYPEA"] == "protein") & (table["TYPEB"] == "protein") & table["SOURCE"].str.contains("SIGNOR")
    pairs = table.loc[kept, ["ENTITYA", "ENTITYB"]].set_axis(["source", "target"], axis=1)
    # The file writes NKX2-1 as NKX2_1.
    return pairs.apply(lambda names: names.str.replace("_", "-")).drop_duplicates(ignore_index=True)


def _current() -> Network:
    edges = pd.concat([functional_interactions().query("directed"), signor_interactions()])[["source", "target"]]
    edges = edges.map(todays_symbols(edges.stack()).get)
    genes = edges.isin(set(human_genes().table["symbol"])).all(axis=1)  # not viral proteins or antibody fragments
    return Network.from_edges(edges[genes & (edges["source"] != edges["target"])], directed=True)


def _read_matlab(matrix: Path, names: Path) -> Network:
    from scipy.io import loadmat

    genes = pd.Index(names.read_text(encoding="utf-8").splitlines())
    return Network(genes, loadmat(matrix)["adj_lar_com"], directed=True).reindex(genes.sort_values())


def mirna_targets() -> Network:
    """An edge from each miRNA family to each of its targets in miRTarBase (Chou et al. 2016), on any evidence."""
    return cached(_targets)()


def _targets() -> Network:
    pairs = read_r("mirtarbase/mirtarbasegene.rda")["mirtarbasegene"].dropna().astype(str)
    families = {name: mirna_family(name) for name in pairs["miRNA"].unique()}
    named = pairs.assign(
        miRNA=pairs["miRNA"].map(families), Target=pairs["Target"].map(todays_symbols(pairs["Target"]))
    )
    return Network.from_edges(named, directed=True)


def rebuilt_network(mirnas: bool = False) -> Network:
    """Wu's curated interactions of 2015 joined with SIGNOR, as in section 2.1 of the NetICS paper.

    A pair with no known direction runs both ways, as in the authors' smaller network. `mirnas` adds miRTarBase's. The
    paper's fourth source, SignaLink, is not available, and SIGNOR and miRTarBase are later releases than its own.
    """
    genes = cached(_genes)()
    return add_regulators(genes, mirna_targets()) if mirnas else genes


def _genes() -> Network:
    curated = functional_interactions(2015).query("not predicted")
    back = curated.query("not directed").rename(columns={"source": "target", "target": "source"})
    edges = pd.concat([curated, back, signor_interactions()], ignore_index=True)[["source", "target"]]
    edges = edges.map(todays_symbols(edges.stack()).get)
    return Network.from_edges(edges[edges["source"] != edges["target"]], directed=True)


def yeast_map() -> tuple[Network, pd.DataFrame, dict[str, set[str]]]:
    """The yeast network of Costanzo et al. (2010), its layout and its GO processes, as SAFE distributes them.

    A node is a mutant strain. A gene can have several, and each carries the gene's annotations.
    """
    text = {"header": None, "keep_default_na": False}
    rows = pd.read_table(fetch("safe-yeast/Costanzo_Science_2010_5col.txt"), **text)
    places = pd.read_table(fetch("safe-yeast/Costanzo_2010_xy.txt"), names=["gene", "x", "y"], index_col=0, **text)
    terms = pd.read_table(fetch("safe-yeast/go_bp_140819.txt.gz"), index_col=0)
    orf = dict(zip([*rows[0], *rows[2]], [*rows[1], *rows[3]], strict=True))
    network = Network.from_edges(rows[[0, 2]], genes=places.index)
    member = terms.eq(1).reindex(network.genes.map(orf), fill_value=False)
    gene_sets = {term: set(network.genes[member[term].to_numpy()]) for term in member}
    return network, places.loc[network.genes], gene_sets
