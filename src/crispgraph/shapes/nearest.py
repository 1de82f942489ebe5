"""Nearest neighbours among descriptors, which have too many dimensions for a tree."""

import numpy as np

from crispgraph.core.groups import members_of

MOST_EXACT_PAIRS = 4e8
PAIRS_AT_ONCE = 1 << 19
PROBES = 4


def nearest(queries: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each query, the row of the nearest key.

    Past 20,000 by 20,000, the keys are put in cells, and only a query's nearest few are searched.
    """
    centre = keys.mean(axis=0)
    scale = abs(keys - centre).max() or 1.0
    queries, keys = (((rows - centre) / scale).astype(np.float32) for rows in (queries, keys))
    # With one more column, the best of a plain product is the least distance.
    keys = np.column_stack([keys, -0.5 * np.einsum("kd,kd->k", keys, keys)])
    queries = np.pad(queries, ((0, 0), (0, 1)), constant_values=1)
    cells = 2 * int(np.sqrt(len(keys)))
    if len(queries) * len(keys) <= MOST_EXACT_PAIRS or cells > len(keys) / 10:
        return _best(queries, keys)[0]

    pivots = keys[np.random.default_rng(0).choice(len(keys), cells, replace=False)]
    homes = _best(np.pad(keys[:, :-1], ((0, 0), (0, 1)), constant_values=1), pivots)[0]
    visits = _best(queries, pivots, PROBES).ravel()
    found, scores = np.zeros(len(queries), np.int64), np.full(len(queries), -np.inf)
    for members, visitors in zip(members_of(homes, cells), members_of(visits, cells), strict=True):
        if len(members):
            rows = visitors % len(queries)
            best = members[_best(queries[rows], keys[members])[0]]
            score = np.einsum("qd,qd->q", queries[rows], keys[best])
            better = score > scores[rows]
            found[rows[better]], scores[rows[better]] = best[better], score[better]
    return found


def _best(queries: np.ndarray, keys: np.ndarray, count: int = 1) -> np.ndarray:
    """(count, queries): the keys with the largest products."""
    found, rows = np.empty((count, len(queries)), np.int64), max(PAIRS_AT_ONCE // len(keys), 64)
    for start in range(0, len(queries), rows):
        products = queries[start : start + rows] @ keys.T
        for place in found[:, start : start + rows]:
            place[:] = products.argmax(axis=1)
            products[np.arange(len(place)), place] = -np.inf
    return found
