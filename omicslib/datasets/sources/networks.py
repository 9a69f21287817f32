"""Networks: NetICS's own, Reactome's functional interactions, SIGNOR, miRTarBase, and SAFE's of yeast."""

import pandas as pd
import scipy

from omicslib.cache import cached
from omicslib.datasets.sources.annotations import todays_symbols
from omicslib.datasets.sources.downloads import fetch, one_of, read_r
from omicslib.diffusion import add_regulators, largest_component
from omicslib.genome import human_genes
from omicslib.network import Network
from omicslib.preprocess.events import mirna_family

__all__ = ["functional_interactions", "mirna_targets", "rebuilt_network", "signalling_network", "signor_interactions"]
__all__ += ["yeast_map"]

RELEASES = {"authors": "That of NetICS's authors", "current": "Reactome FI 2021 and SIGNOR"}
RELEASES["rebuilt"] = "Reactome FI 2015 and SIGNOR"


@cached
def signalling_network(release: str = "authors") -> Network:
    """A directed network in which an edge says that one gene acts on another.

    "authors" is the network of the NetICS program: 6,016 genes and 193,216 edges. "current" joins the directed edges of
    Reactome's functional interactions of 2021 with SIGNOR's. "rebuilt" is the largest component of `rebuilt_network`.
    """
    if (release := one_of(release, RELEASES, "signalling network named")) == "rebuilt":
        return largest_component(rebuilt_network())
    if release == "current":
        return _joined(2021)
    genes = pd.Index(fetch("netics/network_genes.txt").read_text(encoding="utf-8").splitlines())
    matrix = scipy.io.loadmat(fetch("netics/adj_lar_com.mat"))["adj_lar_com"]
    return Network(genes, matrix, directed=True).reindex(genes.sort_values())


def functional_interactions(year: int = 2021) -> pd.DataFrame:
    """Reactome's functional interactions (Wu et al. 2010) of 2015 or 2021, and which are `directed` or `predicted`."""
    table = read_r(f"signalling/ReactomeFI{one_of(year, (2015, 2021), 'functional interactions of')}.RDS").astype(str)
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


@cached
def _joined(year: int) -> Network:
    """SIGNOR, with the directed interactions of 2021, or with the curated ones of 2015 as the paper has them."""
    wu = functional_interactions(year).query("directed" if year == 2021 else "not predicted")
    back = wu.query("not directed").rename(columns={"source": "target", "target": "source"})
    edges = pd.concat([wu, back, signor_interactions()], ignore_index=True)[["source", "target"]]
    edges = edges.map(todays_symbols(edges.stack()).get)
    if year == 2021:  # which has viral proteins and antibody fragments
        edges = edges[edges.isin(set(human_genes().table["symbol"])).all(axis=1)]
    return Network.from_edges(edges[edges["source"] != edges["target"]], directed=True)


@cached
def mirna_targets() -> Network:
    """An edge from each miRNA family to each of its targets in miRTarBase (Chou et al. 2016), on any evidence."""
    pairs = read_r("mirtarbase/mirtarbasegene.rda")["mirtarbasegene"].dropna().astype(str)
    pairs["miRNA"] = pairs["miRNA"].map({name: mirna_family(name) for name in pairs["miRNA"].unique()})
    pairs["Target"] = pairs["Target"].map(todays_symbols(pairs["Target"]))
    return Network.from_edges(pairs, directed=True)


def rebuilt_network(mirnas: bool = False) -> Network:
    """Wu's curated interactions of 2015 with SIGNOR's, and perhaps miRTarBase's: section 2.1 of the NetICS paper."""
    return add_regulators(_joined(2015), mirna_targets()) if mirnas else _joined(2015)


def yeast_map() -> tuple[Network, pd.DataFrame, dict[str, set[str]]]:
    """SAFE's network of yeast strains (Costanzo et al. 2010), its layout, and the GO processes of their genes."""
    text = {"header": None, "keep_default_na": False}
    rows = pd.read_table(fetch("safe-yeast/Costanzo_Science_2010_5col.txt"), **text)
    places = pd.read_table(fetch("safe-yeast/Costanzo_2010_xy.txt"), names=["gene", "x", "y"], index_col=0, **text)
    terms = pd.read_table(fetch("safe-yeast/go_bp_140819.txt.gz"), index_col=0)
    orf = dict(zip([*rows[0], *rows[2]], [*rows[1], *rows[3]], strict=True))
    network = Network.from_edges(rows[[0, 2]], genes=places.index)
    member = terms.eq(1).reindex(network.genes.map(orf), fill_value=False)
    gene_sets = {term: set(network.genes[member[term].to_numpy()]) for term in member}
    return network, places.loc[network.genes], gene_sets
