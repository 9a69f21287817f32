"""The three subgraph counts that need a search, and the random models that are built one edge at a time.

Genes are numbered by rising degree, and a triangle, 4-cycle or 4-clique is found once, from its first or its last gene.
An edge then costs the smaller of its two degrees (Chiba and Nishizeki 1985), so hubs are cheap. Indices are unsigned,
which spares numba a test for negative ones at every access. In a model's `ends`, edge e has places 2e and 2e + 1.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import intrinsic


@intrinsic
def _popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


@njit(cache=True, nogil=True)
def renumber(
    indptr: np.ndarray, indices: np.ndarray, order: np.ndarray, rank: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The sorted neighbour lists under the new numbers, and where each gene's later neighbours begin."""
    neighbours, later, filled = np.empty_like(indices), np.empty_like(order), start.copy()
    for v in range(len(order)):
        later[v] = filled[v]
        for p in range(indptr[order[v]], indptr[order[v] + 1]):
            u = rank[indices[p]]
            neighbours[filled[u]] = v
            filled[u] += 1
    return neighbours, later


@njit(cache=True, nogil=True)
def cycles_and_triangles(
    start: np.ndarray, later: np.ndarray, neighbours: np.ndarray, cycles: np.ndarray, shared: np.ndarray
) -> None:
    """Add up each gene's 4-cycles, chords allowed, and each edge's triangles, at both of its places in `neighbours`."""
    # paths[w] holds twice the number of paths v-u-w through earlier genes, plus 1 if w is a neighbour of v.
    paths, mirror = np.zeros_like(later), later.copy()
    for v in range(len(later)):
        walked, twice = np.int64(0), np.int64(0)
        for p in range(start[v], later[v]):
            u = neighbours[p]
            paths[u] += 1
            for q in range(start[u], mirror[u]):
                paths[neighbours[q]] += 2
        for p in range(start[v], later[v]):
            u, through = neighbours[p], np.int64(0)
            for q in range(start[u], mirror[u]):
                count = np.int64(paths[neighbours[q]])
                through += count >> 1
                shared[q] += count & 1
            ends = np.int64(mirror[u]) - np.int64(start[u])
            cycles[u] += through - ends
            twice += through - ends
            walked += ends
            shared[p] += paths[u] >> 1
            shared[mirror[u]] += paths[u] >> 1
        cycles[v] += twice // 2
        if 4 * walked > v:  # a sweep over all earlier genes is vectorised, and then beats a third walk
            for w in range(v):
                count = np.int64(paths[w] >> 1)
                cycles[w] += count * (count - 1) >> 1
                paths[w] = 0
        for p in range(start[v], later[v]):
            u = neighbours[p]
            if 4 * walked <= v:
                for q in range(start[u], mirror[u]):
                    count = np.int64(paths[neighbours[q]] >> 1)
                    cycles[neighbours[q]] += count * (count - 1) >> 1
                    paths[neighbours[q]] = 0
            mirror[u] += 1
        for p in range(start[v], later[v]):
            paths[neighbours[p]] = 0


@njit(cache=True, nogil=True)
def cliques_and_diamonds(
    start: np.ndarray,
    later: np.ndarray,
    neighbours: np.ndarray,
    shared: np.ndarray,
    widest: int,
    cliques: np.ndarray,
    opposite: np.ndarray,
) -> None:
    """Add up each gene's 4-cliques, and the triangles on the far edge of each of its triangles.

    The edges among one gene's later neighbours go into bit sets. There are at most `widest` such neighbours, which is
    below the square root of twice the number of edges.
    """
    slot, ends = np.zeros_like(later), np.zeros(widest + 1, np.uint32)
    found, pairs = np.zeros(widest + 1, np.uint32), np.zeros(widest * widest // 2 + 1, np.uint32)
    bits = np.zeros((widest // 64 + 1, widest), np.uint64)
    one = np.uint64(1)
    for v in range(len(later)):
        local, near = neighbours[later[v] : start[v + 1]], shared[later[v] : start[v + 1]]
        size, total = len(local), np.uint64(0)
        words = (size + 63) // 64
        for i in range(size):
            slot[local[i]] = i + 1
            for word in range(words):
                bits[word, i] = 0
        for i in range(size):
            a, hits = local[i], np.uint64(0)
            for q in range(later[a], start[a + 1]):
                found[hits] = q
                hits += np.uint64(slot[neighbours[q]] != 0)  # not a branch, which could not be predicted
            for_v, for_a = 0, 0
            for h in range(hits):
                b = neighbours[found[h]]
                j = np.uint64(slot[b]) - one
                for_v += shared[found[h]]
                for_a += near[j]
                opposite[b] += near[i]
                bits[j >> np.uint64(6), i] |= one << (j & np.uint64(63))
                bits[i >> 6, j] |= one << np.uint64(i & 63)
                pairs[total + h] = j
            opposite[v] += for_v
            opposite[a] += for_a
            total += hits
            ends[i + 1] = total
        thrice = 0
        for word in range(words):
            row = bits[word]
            for i in range(size):
                mine, twice = row[i], 0
                if mine:
                    for h in range(ends[i], ends[i + 1]):
                        both = np.int64(_popcount(mine & row[pairs[h]]))  # type: ignore[call-arg]
                        twice += both
                        cliques[local[pairs[h]]] += both
                cliques[local[i]] += twice
                thrice += twice
        cliques[v] += 2 * (thrice // 3)
        for i in range(size):
            slot[local[i]] = 0
    for v in range(len(later)):
        cliques[v] //= 2


@njit(cache=True, nogil=True)
def _pair(a: int, b: int) -> int:
    high = np.int64(max(a, b))
    return int((high * (high + 1) >> 1) + min(a, b))


@njit(cache=True, nogil=True)
def swap_ends(ends: np.ndarray, tries: int, joined: np.ndarray, rng: np.random.Generator) -> None:
    """Turn a-b and c-d into a-d and c-b, in place, unless that repeats an edge. `joined` has a 0 bit a pair."""
    m = len(ends) // 2
    for e in range(m):
        pair = _pair(ends[2 * e], ends[2 * e + 1])
        joined[pair >> 3] ^= 1 << (pair & 7)
    e, draws = 0, np.zeros(256, np.int64)
    for first in range(0, tries, len(draws)):
        batch = min(len(draws), tries - first)
        for i in range(batch):  # drawn ahead, so that the loop below can wait for several reads from memory at once
            draws[i] = int(rng.random() * 4 * m)
        for i in range(batch):
            # With both ends drawn at random, a swap and its reverse are equally likely.
            e, f = e + 1 if e + 1 < m else 0, draws[i] >> 2
            here, there = 2 * e + (draws[i] >> 1 & 1), 2 * f + (draws[i] & 1)
            a, b, c, d = ends[here], ends[here ^ 1], ends[there], ends[there ^ 1]
            ad, cb = _pair(a, d), _pair(c, b)
            taken = (joined[ad >> 3] >> (ad & 7) | joined[cb >> 3] >> (cb & 7)) & 1
            if not taken and a != d and c != b:
                for pair in (ad, cb, _pair(a, b), _pair(c, d)):
                    joined[pair >> 3] ^= 1 << (pair & 7)
                ends[2 * e], ends[2 * e + 1] = min(a, d), max(a, d)
                ends[2 * f], ends[2 * f + 1] = min(c, b), max(c, b)


@njit(cache=True, nogil=True)
def attach(n: int, ends: np.ndarray, rng: np.random.Generator) -> int:
    """Preferential attachment: each new gene brings its share of the edges left. Fills `ends`; returns the count."""
    m, chosen_by = len(ends) // 2, np.zeros(n, np.int32)
    ends[0], ends[1], count, linked = 0, 1, 1, 2
    for new in range(2, n):
        wanted, known = min(linked, int((m - count) / (n - new) + rng.random())), 2 * count
        linked += wanted > 0
        while wanted:
            old = ends[int(rng.random() * known)]  # a gene is in the list once for each of its edges
            if chosen_by[old] != new:
                chosen_by[old], ends[2 * count], ends[2 * count + 1] = new, new, old
                count, wanted = count + 1, wanted - 1
    return count


@njit(cache=True, nogil=True)
def duplicate(n: int, m: int, p: float, ends: np.ndarray, rng: np.random.Generator) -> int:
    """Duplication and divergence. Fills `ends`; returns the number of edges.

    Each gene's ends of edges form a linked list. With q fixed, the first few steps would set the final density, so q
    is solved again as the network grows, from dE/dt = p + 2 (1 - q) E / t, and left alone for the last quarter.
    """
    first, following = np.zeros(n, np.int32), np.zeros(len(ends), np.int32)
    first[:] = -1
    ends[0], ends[1], first[0], first[1], following[0], following[1] = 0, 1, 0, 1, -1, -1
    used, q, solve_at = 2, 0.5, 2
    for new in range(2, n):
        if solve_at == new and 4 * new <= 3 * n:
            low, high, solve_at = 0.0, 1.0, new + 1 + new // 20
            for _ in range(25):
                q = (low + high) / 2
                power = 2 * (1 - q) + 1e-9
                expected = (used / 2 + p * new / (power - 1)) * (n / new) ** power - p * n / (power - 1)
                low, high = (q, high) if expected > m else (low, q)
        old = int(rng.random() * new)
        end, first[old] = first[old], -1
        while end >= 0:
            after, draw = following[end], rng.random()
            owner = new if draw < q / 2 else old
            ends[end], following[end], first[owner] = owner, first[owner], end
            if draw >= q and used + 2 <= len(ends):
                for gene in (new, np.int64(ends[end ^ 1])):
                    ends[used], following[used], first[gene] = gene, first[gene], used
                    used += 1
            end = after
        if rng.random() < p and used + 2 <= len(ends):
            for gene in (new, old):
                ends[used], following[used], first[gene] = gene, first[gene], used
                used += 1
    return used // 2


@njit(cache=True, nogil=True)
def stick(stickiness: np.ndarray, ends: np.ndarray, rng: np.random.Generator) -> int:
    """Join i and j with probability min(1, s_i s_j), for falling s. Fills `ends`; returns the number of edges.

    It leaps over the pairs that a bound on the probability rules out (Miller and Hagberg 2011).
    """
    n, used = len(stickiness), 0
    for i in range(n - 1):
        j, bound = i + 1, min(1.0, stickiness[i] * stickiness[i + 1])
        while j < n and bound > 0 and used + 2 <= len(ends):
            if bound < 1:
                j += int(min(np.log1p(-rng.random()) / np.log1p(-bound), n))
            if j < n:
                chance = min(1.0, stickiness[i] * stickiness[j])
                if rng.random() * bound < chance:
                    ends[used], ends[used + 1] = i, j
                    used += 2
                j, bound = j + 1, chance
    return used // 2
