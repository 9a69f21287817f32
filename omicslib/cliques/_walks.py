"""Walks over a network: for its maximal cliques, and for the hub scores that need a breadth-first search.

Cliques are found by Bron and Kerbosch's search with Tomita's pivot, on bit sets of one neighbourhood at a time.
"""

import numpy as np
from numba import njit
from scipy import sparse

from omicslib.errors import InputError
from omicslib.network import Network

MAX_CLIQUES = 250_000
STEPS_PER_CLIQUE = 40_000
ONE = np.uint64(1)
PATH_SUMS = ["Betweenness", "Stress", "BottleNeck", "Closeness", "farthest", "distances"]


def membership(network: Network, smallest: int, max_cliques: int) -> sparse.csr_array:
    """Cliques x genes, with a 1 for each member of each maximal clique of at least `smallest` genes."""
    if network.directed:
        raise InputError("cliques need an undirected network, and this one is directed")
    if not max_cliques >= 1:
        raise InputError(f"max_cliques must be at least 1, not {max_cliques}")
    # Fewest edges first, so that a gene has few later neighbours to choose from.
    order = np.argsort(np.diff(network.adjacency.indptr), kind="stable")
    graph = network.adjacency[order][:, order].sorted_indices()
    given = (graph.indptr.astype(np.int64), graph.indices.astype(np.int32), smallest)
    limits = (float(max_cliques), step_limit(max_cliques))
    # Count before storing, so that a refusal costs no memory.
    count, entries = _search(*given, *limits, np.empty(0, np.int32), np.empty(0, np.int64))
    if count > max_cliques:
        raise too_dense(network, f"more than {max_cliques:,} cliques")
    if count < 0:
        raise too_dense(network, "too many edges to list its cliques")
    members, ends = np.empty(entries, np.int32), np.zeros(count + 1, np.int64)
    _search(*given, *limits, members, ends)
    matrix = (np.ones(entries, np.int32), order.astype(np.int32)[members], ends)
    return sparse.csr_array(matrix, shape=(count, len(order))).sorted_indices()


def step_limit(max_cliques: int) -> float:
    """The work that a search may do. It is counted in steps, not seconds, so that every machine refuses alike."""
    return float(STEPS_PER_CLIQUE * max(max_cliques, MAX_CLIQUES))


def too_dense(network: Network, what: str) -> InputError:
    """The refusal of a network whose cliques explode."""
    made = f"at threshold {network.attrs['threshold']:g} " if "threshold" in network.attrs else ""
    return InputError(
        f"{made}the network ({len(network.genes):,} genes, {network.n_edges:,} edges) has {what}: "
        "raise the correlation threshold, or raise `max_cliques` and wait longer"
    )


@njit(cache=True, nogil=True)
def bit_count(word: np.uint64) -> int:
    """The number of set bits; LLVM turns this idiom into one instruction."""
    count = 0
    while word:
        word &= word - ONE
        count += 1
    return count


@njit(cache=True, nogil=True)
def _search(
    indptr: np.ndarray,
    indices: np.ndarray,
    smallest: int,
    max_cliques: float,
    max_steps: float,
    members: np.ndarray,
    ends: np.ndarray,
) -> tuple[int, int]:
    """The numbers of cliques (-1 if the steps ran out) and of their members, stored too if `members` has room."""
    count = entries = steps = 0
    place = np.full(len(indptr) - 1, -1)
    for root in range(len(indptr) - 2, -1, -1):  # the dense part first, where an explosion shows soonest
        near = indices[indptr[root] : indptr[root + 1]]
        size, words = len(near), (len(near) + 63) // 64
        if size == 0 or near[-1] < root:
            continue
        joined = np.zeros((size, words), np.uint64)
        # At each depth: the genes that can extend the clique, those already tried, and the branches still to take.
        stack = np.zeros((size + 2, 3, words), np.uint64)
        path = np.full(size + 2, root)
        for i in range(size):
            place[near[i]] = i
            stack[0, 0 if near[i] > root else 1, i >> 6] |= ONE << np.uint64(i & 63)
        for i in range(size):
            if near[i] > root:  # edges between two earlier genes are never asked for
                steps += 4 * (indptr[near[i] + 1] - indptr[near[i]])
                for entry in range(indptr[near[i]], indptr[near[i] + 1]):
                    j = place[indices[entry]]
                    if j >= 0:
                        joined[i, j >> 6] |= ONE << np.uint64(j & 63)
                        joined[j, i >> 6] |= ONE << np.uint64(i & 63)
        for i in range(size):
            place[near[i]] = -1
        depth, arrived = 0, True
        while depth >= 0:
            if arrived:
                pivot, most = -1, -1
                for word in range(words):
                    left = stack[depth, 0, word] | stack[depth, 1, word]
                    while left:
                        i = word * 64 + bit_count(~left & (left - ONE))
                        left &= left - ONE
                        reach = 0
                        for w in range(words):
                            reach += bit_count(stack[depth, 0, w] & joined[i, w])
                        steps += words + 8
                        if reach > most:
                            pivot, most = i, reach
                if pivot < 0 and depth + 1 >= smallest:
                    count += 1
                    if len(members):
                        for i in range(depth + 1):
                            members[entries + i] = path[i]
                        ends[count] = entries + depth + 1
                    entries += depth + 1
                if count > max_cliques or steps > max_steps:
                    return (count if count > max_cliques else -1), entries
                for w in range(words):
                    stack[depth, 2, w] = stack[depth, 0, w] & ~joined[pivot, w]
            word = 0
            while word < words and not stack[depth, 2, word]:
                word += 1
            arrived = word < words
            if not arrived:
                depth -= 1
                continue
            bit = stack[depth, 2, word] & ~(stack[depth, 2, word] - ONE)
            i = word * 64 + bit_count(bit - ONE)
            for w in range(words):
                stack[depth + 1, 0, w] = stack[depth, 0, w] & joined[i, w]
                stack[depth + 1, 1, w] = stack[depth, 1, w] & joined[i, w]
            for kind in range(3):
                stack[depth, kind, word] ^= bit
            depth += 1
            path[depth] = near[i]
    return count, entries


@njit(cache=True, nogil=True)
def path_sums(indptr: np.ndarray, indices: np.ndarray, roots: np.ndarray) -> np.ndarray:
    """What the shortest paths from `roots` add to each gene's `PATH_SUMS` (Brandes 2001)."""
    count = len(indptr) - 1
    sums = np.zeros((count, 6))
    distance, queue, parent = np.full(count, -1), np.full(count, 0), np.full(count, 0)
    paths, share, onward, below = np.zeros(count), np.zeros(count), np.zeros(count), np.zeros(count)
    for root in roots:
        queue[0], distance[root], paths[root], parent[root] = root, 0, 1.0, root
        seen, done = 1, 0
        while done < seen:
            gene = queue[done]
            done += 1
            for other in indices[indptr[gene] : indptr[gene + 1]]:
                if distance[other] < 0:
                    queue[seen], distance[other], paths[other], parent[other] = other, distance[gene] + 1, 0.0, gene
                    seen += 1
                if distance[other] == distance[gene] + 1:
                    paths[other] += paths[gene]
        for position in range(seen - 1, -1, -1):
            gene = queue[position]
            share[gene] = onward[gene] = 0.0
            below[gene] = 1.0
            for other in indices[indptr[gene] : indptr[gene + 1]]:
                if distance[other] == distance[gene] + 1:
                    share[gene] += paths[gene] / paths[other] * (1 + share[other])
                    onward[gene] += 1 + onward[other]
                    if parent[other] == gene:
                        below[gene] += below[other]
            sums[gene, 2] += below[gene] > seen / 4
            if gene != root:
                sums[gene, 0] += share[gene]
                sums[gene, 1] += paths[gene] * onward[gene]
                sums[root, 3] += 1 / distance[gene]
                sums[root, 5] += distance[gene]
        sums[root, 4] = distance[queue[seen - 1]]
        for gene in queue[:seen]:
            distance[gene] = -1
    return sums
