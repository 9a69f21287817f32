"""The best pairs and chains of disjoint cliques, by branch and bound.

Fix a clique B, and weigh each other gene by its number of neighbours in B. The cross edges between B and a clique A
are then the sum of A's weights. Cliques that look alike are grouped in a tree, and a group is passed over when all its
cliques share a gene with B, or when even its heaviest genes cannot reach the worst module kept so far. Neither rule
can pass over a better module, so the result is that of trying every combination.
"""

from itertools import pairwise

import numpy as np
from numba import njit
from scipy import sparse

from omicslib.cliques._walks import ONE, bit_count

FAN = 8
NONE = -(1 << 40)


def best_modules(
    cliques: sparse.csr_array, adjacency: sparse.csr_array, top: int, max_steps: float
) -> tuple[list[list[int]], list[list[int]]] | None:
    """Rows (A, B, AB) of the best pairs and (A, B, C, AB, BC) of the best chains; None if the steps ran out.

    `cliques` is cliques x genes, largest first; a tie goes to the earlier rows.
    """
    # Genes in many cliques come first: they are the likeliest to show an overlap, and they sort like cliques together.
    genes = np.argsort(-cliques.sum(axis=0), kind="stable")
    cliques, graph = cliques[:, genes].sorted_indices(), adjacency[genes][:, genes]
    leaves = np.array(sorted(range(cliques.shape[0]), key=row_keys(cliques).__getitem__), dtype=np.int64)
    # Spread-out samples of the cliques take turns as B: good modules turn up early, and so does a hopeless search.
    visits = np.lexsort((leaves, leaves % 64))
    # Rows are sort keys, highest best: (weaker link, both links, -B, -A, -C); for a pair, (link, 0, -A, -B, 0).
    pairs, chains = np.full((2, top, 5), NONE)
    edges = (graph.indptr.astype(np.int64), graph.indices.astype(np.int32))
    starts, members, common, largest, children = _tree(cliques[leaves])
    if not _search(*edges, starts, members, common, largest, children, leaves, visits, pairs, chains, max_steps):
        return None
    return (
        [[-a, -b, link] for link, _, a, b, _ in pairs.tolist() if link > 0],
        [[-a, -b, -c, both - weaker, weaker] for weaker, both, b, a, c in chains.tolist() if weaker > 0],
    )


def row_keys(matrix: sparse.csr_array) -> list[bytes]:
    """For each row, bytes that sort as the list of its columns does."""
    text, ends = matrix.indices.astype(">u4").tobytes(), (4 * matrix.indptr.astype(np.int64)).tolist()
    return [text[start:end] for start, end in pairwise(ends)]


def _tree(cliques: sparse.csr_array) -> tuple[np.ndarray, ...]:
    """The cliques, then their groups, up to one root: each node's genes, which of them all its cliques hold, the
    size of its largest clique, and the range of its children."""
    level, held, largest = cliques, np.ones(cliques.shape[0], np.int32), np.diff(cliques.indptr)
    parts = [(np.diff(level.indptr), level.indices, level.data > 0, largest, np.zeros((len(held), 2), np.int64))]
    offset = 0
    while (count := len(held)) > 1:
        bounds = np.append(np.arange(0, count, FAN), count)
        level = (sparse.csr_array((np.ones(count, np.int32), np.arange(count), bounds)) @ level).sorted_indices()
        held, largest = np.add.reduceat(held, bounds[:-1]), np.maximum.reduceat(largest, bounds[:-1])
        lengths, children = np.diff(level.indptr), offset + np.column_stack([bounds[:-1], bounds[1:]])
        parts.append((lengths, level.indices, level.data == np.repeat(held, lengths), largest, children))
        offset += count
    lengths, genes, common, largest, children = (np.concatenate(part) for part in zip(*parts, strict=True))
    return np.append(0, np.cumsum(lengths)), genes.astype(np.int32), common, largest.astype(np.int64), children


@njit(cache=True, nogil=True)
def _beats(key: tuple[int, ...], best: np.ndarray, row: int) -> bool:
    return key > (best[row, 0], best[row, 1], best[row, 2], best[row, 3], best[row, 4])


@njit(cache=True, nogil=True)
def _keep(key: tuple[int, ...], best: np.ndarray) -> bool:
    """Put a module in its place among the best, if it has one."""
    row = len(best)
    while row > 0 and _beats(key, best, row - 1):
        row -= 1
        for i in range(5):
            if row + 1 < len(best):
                best[row + 1, i] = best[row, i]
            best[row, i] = key[i]
    return row < len(best)


@njit(cache=True, nogil=True)
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    starts: np.ndarray,
    genes: np.ndarray,
    common: np.ndarray,
    largest: np.ndarray,
    children: np.ndarray,
    leaves: np.ndarray,
    visits: np.ndarray,
    pairs: np.ndarray,
    chains: np.ndarray,
    max_steps: float,
) -> bool:
    """Fill `pairs` and `chains`; False once the steps are being spent too fast to last."""
    steps, last, widest = 0, len(pairs) - 1, largest[-1]
    weight, touched = np.full(len(indptr) - 1, 0), np.full(len(indptr) - 1, 0)
    heaviest, waiting, found = np.full(widest + 1, 0), np.full(32 * FAN, 0), np.full(len(leaves), 0)
    node_of = np.full(len(leaves), 0)
    for node in range(len(leaves)):
        node_of[leaves[node]] = node
    for done, middle in enumerate(visits):
        b, size, reached = leaves[middle], largest[middle], 0
        for gene in genes[starts[middle] : starts[middle + 1]]:
            steps += indptr[gene + 1] - indptr[gene]
            for other in indices[indptr[gene] : indptr[gene + 1]]:
                if weight[other] == 0:
                    touched[reached] = other
                    reached += 1
                weight[other] += 1
        for gene in genes[starts[middle] : starts[middle + 1]]:
            weight[gene] = -1
        # heaviest[k]: the most that any k genes weigh.
        tally, level = np.full(size + 2, 0), size
        for gene in touched[:reached]:
            tally[weight[gene] + 1] += 1
        for k in range(widest):
            while level > 0 and tally[level + 1] == 0:
                level -= 1
            tally[level + 1] -= 1
            heaviest[k + 1] = heaviest[k] + level
        # The fewest cross edges with which a partner of B can still matter.
        floor, count = -NONE, 0
        if _beats((heaviest[size], 0, -b, 0, 0), pairs, last):
            floor = max(pairs[last, 0], 1)
        if _beats((heaviest[widest], 2 * heaviest[widest], -b, 0, 0), chains, last):
            floor = min(floor, max(chains[last, 0], 1))
        waiting[0], depth = len(largest) - 1, 1
        while depth:
            depth -= 1
            node = waiting[depth]
            if heaviest[largest[node]] < floor:
                continue
            sure = maybe = 0
            room = largest[node]
            for entry in range(starts[node], starts[node + 1]):
                steps += 1
                if not common[entry]:
                    maybe += max(weight[genes[entry]], 0)
                elif weight[genes[entry]] >= 0:
                    sure += weight[genes[entry]]
                    room -= 1
                else:
                    sure = NONE
                    break
            if sure + min(maybe, heaviest[room]) < floor:
                continue
            if node < len(leaves):
                found[count] = leaves[node] - (sure << 32)  # sorts by cross edges, then by clique
                count += 1
                if leaves[node] > b:
                    _keep((sure, 0, -b, -leaves[node], 0), pairs)
            for child in range(children[node, 0], children[node, 1]):
                waiting[depth] = child
                depth += 1
        for gene in touched[:reached]:
            weight[gene] = 0
        allowed = max_steps * (0.1 + 0.9 * done / len(visits))
        steps += _chains(b, found[:count], node_of, starts, genes, weight, chains, allowed - steps)
        if steps > allowed:
            return False
    return True


@njit(cache=True, nogil=True)
def _chains(
    b: int,
    partners: np.ndarray,
    node_of: np.ndarray,
    starts: np.ndarray,
    genes: np.ndarray,
    slot: np.ndarray,
    chains: np.ndarray,
    max_steps: float,
) -> int:
    """Offer each two disjoint partners of B as the ends of a chain; the steps taken. `slot` is scratch, all zero."""
    partners.sort()
    used, steps = 0, 50 * len(partners)
    for partner in partners:
        node = node_of[partner & 0xFFFFFFFF]
        for gene in genes[starts[node] : starts[node + 1]]:
            if slot[gene] == 0:
                used += 1
                slot[gene] = used
    holders = np.zeros(((len(partners) + 63) // 64, used + 1), np.uint64)  # for each gene, the partners that hold it
    for i in range(len(partners)):
        c, weaker = partners[i] & 0xFFFFFFFF, -(partners[i] >> 32)
        if not _beats((weaker, weaker - (partners[0] >> 32), -b, 0, 0), chains, len(chains) - 1) or steps > max_steps:
            break
        members = genes[starts[node_of[c]] : starts[node_of[c] + 1]]
        for gene in members:
            holders[i >> 6, slot[gene]] |= ONE << np.uint64(i & 63)
        word, worthy = 0, True
        while worthy and word * 64 < i:
            free = ~np.uint64(0) >> np.uint64(max(0, word * 64 + 64 - i))
            for gene in members:
                free &= ~holders[word, slot[gene]]
                steps += 2
                if not free:
                    break
            while worthy and free:
                a = partners[word * 64 + bit_count(~free & (free - ONE))]
                worthy = _keep((weaker, weaker - (a >> 32), -b, -(a & 0xFFFFFFFF), -c), chains)
                free &= free - ONE
            word += 1
    for partner in partners:
        node = node_of[partner & 0xFFFFFFFF]
        steps += 3 * (starts[node + 1] - starts[node])
        for gene in genes[starts[node] : starts[node + 1]]:
            slot[gene] = 0
    return steps
