"""How triangles hang together: shared edges, parts, and which way each one faces."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


@dataclass(frozen=True)
class Edges:
    """Side 3f + c of the triangles leads from corner c of triangle f to the next corner.

    Attributes:
        ends: (edges, 2), the lower index first.
        sides: (edges,), how many triangles share each: 1 on a boundary, 2 inside.
        twins: (inner edges, 2), the two sides of each edge that has two.
        clash: for each pair of twins, whether they run the same way, as when one is flipped.
    """

    ends: np.ndarray
    sides: np.ndarray
    twins: np.ndarray
    clash: np.ndarray


def edges_of(triangles: np.ndarray) -> Edges:
    tails, heads = triangles.ravel(), triangles.take([1, 2, 0], axis=1).ravel()
    low, high = np.minimum(tails, heads), np.maximum(tails, heads)
    codes = low << 32 | high
    order = np.argsort(codes)
    firsts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    sides = np.diff(firsts, append=len(codes))
    inner, leading = firsts[sides == 2], order[firsts]
    twins = np.stack([order[inner], order[inner + 1]], axis=1)
    ends = np.stack([low[leading], high[leading]], axis=1)
    return Edges(ends, sides, twins, tails[twins[:, 0]] == tails[twins[:, 1]])


def links_of(pairs: np.ndarray, weights: np.ndarray, count: int) -> sparse.csr_array:
    """With 32-bit indices, the only ones that SciPy's graph routines take in every release."""
    return sparse.csr_array((weights, tuple(pairs.T.astype(np.int32))), (count, count))


def parts_of(pairs: np.ndarray, count: int) -> np.ndarray:
    """A number for each of `count` items, the same for those that a chain of pairs joins."""
    return connected_components(links_of(pairs, np.ones(len(pairs)), count), directed=False)[1]


def agreeing_signs(
    pairs: np.ndarray, clash: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """±1 for each item, opposite where a pair clashes and else equal; and each item's part.

    Every item is taken both ways round. A part like a Möbius strip keeps the signs that it has.
    """
    if not clash.any():
        return np.ones(count), parts_of(pairs, count)
    one_way = pairs + np.outer(clash, [0, count])
    both = parts_of(np.concatenate([one_way, (one_way + count) % (2 * count)]), 2 * count)
    front, back = both[:count], both[count:]
    return np.where(front <= back, 1.0, -1.0), np.minimum(front, back)


def is_repeated(triangles: np.ndarray) -> np.ndarray:
    """Whether an earlier triangle has the same three vertices."""
    a, b, c = triangles.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    edge, repeated = low << 32 | (a + b + c - low - high), np.zeros(len(triangles), bool)
    # Repeats are rare, and one sort of a hash, which may wrap round, shows that there are none.
    if np.diff(np.sort(edge * 0x9E3779B97F4A7C1 + high)).all():
        return repeated
    order = np.lexsort((high, edge))
    repeated[order[1:]] = (np.diff(edge[order]) == 0) & (np.diff(high[order]) == 0)
    return repeated
