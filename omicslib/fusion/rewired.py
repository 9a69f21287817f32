"""How much each gene's wiring differs between states of a tissue."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from omicslib.base.parallel import thread_map
from omicslib.errors import InputError, a_few, require_count
from omicslib.fusion.clusters import MAX_STARTS
from omicslib.fusion.factorisation import check_k, fuse, lengths
from omicslib.fusion.layers import Layers, align
from omicslib.graphlets.orbits import orbit_counts, orbit_distance
from omicslib.network import Network
from omicslib.stats.enrichment_tests import fdr

__all__ = ["agreement", "edge_changes", "expression_classes", "graphlet_rewiring", "partner_scores", "random_turnover"]
__all__ += ["rewiring", "rewiring_across"]

States = Mapping[str, Layers]
_POWER = 2 / 3  # of the degree; in the paper's four cancers, 1/2 favours genes with few edges and 1 favours hubs
_ANCHORS = 4  # genes around which each cluster starts
_ROUNDS, _STARTS_OF_THE_TEST = 50, 4
_ENOUGH = 20  # mock cancers that reach the real distance, after which a gene's p is known well enough
_FIRST_DRAW, _LARGEST_DRAW = 64, 500_000  # mock cancers; and their entries, at a time
_FEWEST_MOCKS, _MOCKS_PER_GENE = 10_000, 40  # so that one gene alone can reach q = 0.025


def rewiring(
    cancer_layers: Layers,
    control_layers: Layers,
    seed: int = 0,
    method: str = "partners",
    k: int = 50,
    iterations: int | None = None,
    starts: int = 50,
    start: str = "program",
    generic: Layers | None = None,
) -> pd.DataFrame:
    """Rank the genes of two states of a tissue by how much their wiring changes.

    The **partner score** asks whether a gene's partners lie elsewhere in the cell. The two states are fused together,
    which gives every gene one place: its row, at length one, of an orthonormal basis of G's columns. A gene's profile
    in a state is the sum of its partners' places, over all layers. `distance` is one less the cosine between its two
    profiles, and `score` is `distance` x `degree` ^ (2/3), since chance moves a gene of few edges furthest.

    The **graphlet distance** is the published score: each state is fused on its own, and `score` is the distance
    between the gene's orbit counts in the two iCells. It changes with the start.

    Parameters
    ----------
    cancer_layers, control_layers
        The same layers in each state.
    seed
        Of the random starts and the mock cancers.
    method
        "partners" or "graphlets".
    k
        Clusters in each fusion.
    iterations
        Rounds of each fusion: by default 50 for "partners" and 1,000 for "graphlets".
    starts
        The random starts over which the partner score is averaged, from 2 to 1,000.
    start
        For "graphlets", where `fuse` starts.
    generic
        The uncut layers from which both states were cut. With them the partner score is tested against random
        turnover: mock cancers in which each gene is silenced or activated by chance, at the real cancer's two rates.

    Returns
    -------
    By gene, most rewired first: `score`; `degree`, the gene's edges in all layers as a mean of the states; and the
    edges `gained` and `lost`. The partner score also has `distance`, and `uncertainty`, its standard error over the
    starts. With `generic`, `p` is the share of mock cancers that move the gene's profile as far, and `q` is Benjamini
    and Hochberg's.

    Notes
    -----
    The partner score sees a gene's own edges only: one that keeps them scores exactly zero, and one that has no edge
    in some state is left out. The test takes its places from the uncut layers, which favour neither the real cancer
    nor a mock one. A small p says that a gene's partners are switched together, and not that the gene drives cancer.

    References
    ----------
    Malod-Dognin et al. (2019), equations 15 and 16; Besag and Clifford (1991) for the sequential test.

    Examples
    --------
    >>> teams = [("A", "B"), ("B", "C"), ("A", "C"), ("X", "Y"), ("Y", "Z"), ("X", "Z")]
    >>> control = Network.from_edges([*teams, ("mover", "A"), ("mover", "B")])
    >>> cancer = Network.from_edges([*teams, ("mover", "X"), ("mover", "Y")])
    >>> ranked = rewiring([cancer], [control], k=2)
    >>> ranked.index[0], ranked.loc[["C", "Z"], "score"].tolist()
    ('mover', [0.0, 0.0])
    """
    if method not in ("partners", "graphlets"):
        raise InputError(f"method must be 'partners' or 'graphlets', not {method!r}")
    edges = edge_changes(cancer_layers, control_layers)
    if method == "graphlets":
        if generic is not None:
            raise InputError("`generic` tests the partner score; the graphlet distance has no test")
        rounds = 1000 if iterations is None else iterations
        icells = [fuse(layers, k, rounds, start, seed).network() for layers in (cancer_layers, control_layers)]
        return graphlet_rewiring([orbit_counts(icell) for icell in icells]).to_frame().join(edges)
    states, rounds = {"cancer": cancer_layers, "control": control_layers}, _ROUNDS if iterations is None else iterations
    uncut = None if generic is None else _uncut(generic, states)
    table = rewiring_across(states, seed, k, rounds, starts).join(edges[["gained", "lost"]])
    if uncut:
        layers, (cancer, control) = uncut
        streams = np.random.SeedSequence(seed).spawn(_STARTS_OF_THE_TEST)
        places = np.hstack(thread_map(lambda stream: _places(layers, k, rounds, stream), streams))
        rows, summed = layers[0].genes.get_indexer(table.index), sum(layer.adjacency for layer in layers)
        table.insert(1, "p", turnover_p(summed, places, cancer, control, rows, seed))
        table.insert(2, "q", fdr(table["p"]))
    return table


def rewiring_across(states: States, seed: int = 0, k: int = 50, iterations: int = 50, starts: int = 50) -> pd.DataFrame:
    """The partner score of `rewiring` for two or more states by name, as a mean over all pairs of them."""
    require_count("starts", starts, 2)
    distances, degree = _distances(states, seed, k, iterations, starts)
    mean, weight = distances.mean(axis=1), degree**_POWER
    table = pd.DataFrame({"score": mean * weight, "uncertainty": distances.sem(axis=1) * weight})
    return table.assign(distance=mean, degree=degree).sort_values(["score", "gene"], ascending=[False, True])


def partner_scores(states: States, seed: int = 0, k: int = 50, iterations: int = 50, starts: int = 50) -> pd.DataFrame:
    """Genes x starts: the partner score from each start on its own. A row's mean is `rewiring_across`'s `score`."""
    distances, degree = _distances(states, seed, k, iterations, starts)
    return distances.mul(degree**_POWER, axis=0)


def graphlet_rewiring(counts: Sequence[pd.DataFrame]) -> pd.Series:
    """The paper's score, highest first: a gene's mean `orbit_distance` over all pairs of the networks' orbit counts."""
    if len(counts) < 2:
        raise InputError(f"rewiring needs the orbit counts of at least two networks, not {len(counts)}")
    pairs = pd.concat([orbit_distance(a, b) for a, b in combinations(counts, 2)], axis=1, join="inner")
    if pairs.empty:
        raise InputError(f"no gene is in all {len(counts)} networks")
    return pairs.mean(axis=1).rename("score").sort_index().sort_values(ascending=False, kind="stable")


def edge_changes(cancer_layers: Layers, control_layers: Layers) -> pd.DataFrame:
    """For each gene of both states: its mean `degree` in all layers together, and the edges `gained` and `lost`."""
    genes, shared, (cancer, control) = _on_common_genes({"cancer": cancer_layers, "control": control_layers})
    after, before = (sum(layer.sum(axis=1) for layer in state) for state in (cancer, control))
    kept = sum((a * b).sum(axis=1) for a, b in zip(cancer, control, strict=True))
    table = pd.DataFrame({"degree": (after + before) / 2, "gained": after - kept, "lost": before - kept}, genes)
    return table[shared].astype({"gained": int, "lost": int})


def expression_classes(cancer: Iterable[str], control: Iterable[str], genes: Iterable[str]) -> dict[str, pd.Index]:
    """Split `genes` into the paper's four sets, by whether the `cancer` and the `control` express them."""
    index = pd.Index(list(genes), name="gene")
    after, before = index.isin(list(cancer)), index.isin(list(control))
    return {
        "always silenced": index[~before & ~after],
        "cancer-silenced": index[before & ~after],
        "cancer-activated": index[~before & after],
        "always expressed": index[before & after],
    }


def random_turnover(
    generic: Mapping[str, Network], cancer: Iterable[str], control: Iterable[str], seed: int = 0
) -> dict[str, Network]:
    """A mock cancer's layers: the control loses and gains as many genes as in the real cancer, but at random."""
    require_count("seed", seed, 0)
    rng, genes = np.random.default_rng(seed), sorted(set().union(*(layer.genes for layer in generic.values())))
    silent, lost, gained, kept = expression_classes(cancer, control, genes).values()
    if kept.empty:
        raise InputError("no gene of the layers is expressed in both the cancer and the control")
    staying = rng.permutation(kept.union(lost))[: len(kept)]
    joining = rng.permutation(silent.union(gained))[: len(gained)]
    return {name: layer.reindex(sorted([*staying, *joining])) for name, layer in generic.items()}


def agreement(first: pd.Series, second: pd.Series, top: int = 500) -> pd.Series:
    """Over the genes with both scores: `spearman`, how many of the `top` are `shared`, and how many `chance` gives."""
    require_count("top", top, 1)
    both = pd.concat([first, second], axis=1, join="inner", ignore_index=True).dropna().sort_index()
    if both.empty:
        raise InputError("the two scores have no gene in common")
    chance = min(top, len(both)) ** 2 / len(both)
    if (both.nunique() < 2).any():  # a score that does not vary has no top
        return pd.Series({"spearman": 0.0, "shared": 0.0, "chance": chance})
    shared = both[0].nlargest(top).index.intersection(both[1].nlargest(top).index)
    return pd.Series({"spearman": both.corr("spearman").iloc[0, 1], "shared": len(shared), "chance": chance})


def turnover_p(
    edges: sparse.csr_array, places: np.ndarray, cancer: np.ndarray, control: np.ndarray, rows: np.ndarray, seed: int
) -> np.ndarray:
    """The p-value of each of the `rows` of the uncut `edges`. `cancer` and `control` say which genes are expressed."""
    expressed = np.where(control, cancer[control].mean(), cancer[~control].mean() if not control.all() else 0)
    most = max(_FEWEST_MOCKS, _MOCKS_PER_GENE * len(rows))

    def one_gene(row: int) -> float:
        # A profile depends on the gene's own partners alone, so mock cancers are drawn for just those, until enough
        # have reached the real one (Besag and Clifford 1991). Small p-values are thus counted, not read from a curve.
        span = slice(edges.indptr[row], edges.indptr[row + 1])
        partners, rng = edges.indices[span], np.random.default_rng([seed, row])
        if (cancer[partners] == control[partners]).all():
            return 1.0
        own = edges.data[span, None] * places[partners]
        products = own @ own.T
        towards = products @ control[partners]

        def cosines(states: np.ndarray) -> np.ndarray:
            """With the control's profile, but for its length; of the states in which the gene has a partner."""
            states = states[states.any(axis=1)].astype(float)
            return states @ towards / np.sqrt(np.maximum(np.einsum("mp,mp->m", states @ products, states), 1e-30))

        real = cosines(cancer[None, partners])[0]
        real, reached, done, drawn = real + 1e-9 * abs(real), 0, 0, 0
        while drawn < most:
            count = min(max(_FIRST_DRAW, drawn), _LARGEST_DRAW // len(partners) + 1)
            hits = np.flatnonzero((mock := cosines(rng.random((count, len(partners))) < expressed[partners])) <= real)
            if reached + len(hits) >= _ENOUGH:
                return _ENOUGH / (done + hits[_ENOUGH - reached - 1] + 1)
            reached, done, drawn = reached + len(hits), done + len(mock), drawn + count
        return (reached + 1) / (done + 1)

    return np.array(thread_map(one_gene, rows.tolist(), "genes"))


def _distances(states: States, seed: int, k: int, iterations: int, starts: int) -> tuple[pd.DataFrame, pd.Series]:
    """For the genes that have an edge in every state: their distances, genes x starts, and their mean degree."""
    require_count("seed", seed, 0)
    require_count("starts", starts, 1, MAX_STARTS)
    genes, shared, matrices = _on_common_genes(states)
    check_k(k, len(genes))
    union = [Network(genes, sum(layer)) for layer in zip(*matrices, strict=True)]
    summed: list[Any] = [sum(layers) for layers in matrices]
    degrees = np.array([matrix.sum(axis=1) for matrix in summed])
    scored = shared & (degrees > 0).all(axis=0)
    if not scored.any():
        raise InputError(f"none of the {shared.sum():,} genes that the states share has an edge in each of them")
    partners = [matrix[scored] for matrix in summed]

    def one_start(stream: np.random.SeedSequence) -> np.ndarray:
        places = _places(union, k, iterations, stream)
        profiles = np.array([matrix @ places for matrix in partners])
        profiles /= lengths(profiles, 2)
        # Over all pairs, 1 - cosine is the variance of the unit vectors. Taken about the first, equal ones give 0.
        return (profiles - profiles[0]).var(axis=0, ddof=1).sum(axis=1)

    distances = np.array(thread_map(one_start, np.random.SeedSequence(seed).spawn(starts), "starts"))
    return pd.DataFrame(distances.T, genes[scored]), pd.Series(degrees.mean(axis=0)[scored], genes[scored])


def _places(layers: list[Network], k: int, iterations: int, stream: np.random.SeedSequence) -> np.ndarray:
    """Each gene's place after one random start. The layers have the same genes."""
    adjacency: Any = sum(layer.adjacency for layer in layers)
    # Each column starts on what is two steps from a few random genes. From there 50 rounds fit better than 150 do
    # from uniform noise, whose columns are all alike.
    degree, g, rng = adjacency.sum(axis=1), np.zeros((adjacency.shape[0], k)), np.random.default_rng(stream)
    g[rng.choice(np.flatnonzero(degree), (_ANCHORS, k)), np.arange(k)] = 1
    g = adjacency @ (adjacency @ g / np.maximum(degree, 1)[:, None])
    start = pd.DataFrame(g / g.mean(axis=0) + 0.05 * rng.random(g.shape), layers[0].genes)
    g = fuse(layers, k, iterations, start).G.to_numpy()
    # Inner products in an orthonormal basis of G's columns do not depend on their scale, which the fit leaves free.
    g = g / lengths(g, 0)
    values, vectors = np.linalg.eigh(g.T @ g)
    real = values > 1e-10 * values[-1]
    places = g @ (vectors[:, real] / np.sqrt(values[real]))
    return places / lengths(places, 1)  # or one hub that is switched on or off would fill the top with its neighbours


def _uncut(generic: Layers, states: States) -> tuple[list[Network], list[np.ndarray]]:
    """The generic layers over all their genes, and which of those each state expresses."""
    genes, _, (whole, *parts) = _on_common_genes({"generic": generic, **states})
    expressed = [genes.isin(align(layers)[0]) for layers in states.values()]
    for state, layers, own in zip(states, parts, expressed, strict=True):
        if any((cut[own][:, own] != layer[own][:, own]).nnz for cut, layer in zip(layers, whole, strict=True)):
            raise InputError(f"the {state}'s layers are not the `generic` ones cut down to its genes")
    return [Network(genes, layer) for layer in whole], expressed


def _on_common_genes(states: States) -> tuple[pd.Index, np.ndarray, list[list[sparse.csr_array]]]:
    """The genes of any state, which of them every state has, and each state's layers over them, in one order."""
    if len(states) < 2:
        raise InputError(f"rewiring needs at least two states, not {len(states)}")
    aligned = {}
    for state, layers in states.items():
        try:
            aligned[state] = align(layers)
        except InputError as error:
            raise InputError(f"{state}: {error}") from error
    first_genes, names = next(iter(aligned.values()))
    genes = pd.Index(np.concatenate([own for own, _ in aligned.values()]), name="gene").unique().sort_values()
    shared, matrices = np.ones(len(genes), dtype=bool), []
    for state, (own, layers) in aligned.items():
        if layers.keys() != names.keys():
            raise InputError(f"the states need the same layers, but {state} has {a_few(layers)}, not {a_few(names)}")
        shared &= genes.isin(own)
        if not shared.any():
            raise InputError(f"{state} ({a_few(own)}) shares no gene with the other states ({a_few(first_genes)})")
        matrices.append([Network(own, layers[name]).reindex(genes).adjacency for name in names])
    return genes, shared, matrices
