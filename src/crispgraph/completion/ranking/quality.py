"""nDCG and recall of the top of each list, beside those of the most popular items."""

from typing import Any

import numpy as np

from crispgraph.completion.ranking.ragged import Ragged
from crispgraph.completion.ranking.ranker import Ranker

TOP = 10
NO_QUALITY = {"users": 0} | dict.fromkeys(["ndcg", "recall", "popular_ndcg", "popular_recall"])


def lowest_liked(values: np.ndarray) -> float:
    """The mean. Among clicks, or counts that are mostly 1, all are liked."""
    lowest = float(values.min())
    if lowest > 0 and 2 * np.count_nonzero(values == lowest) > len(values):
        return lowest
    return float(min(values.mean(), values.max()))


def list_quality(
    ranker: Ranker,
    rows: np.ndarray,
    rated: Ragged,
    owners: np.ndarray,
    liked: np.ndarray,
    popularity: np.ndarray,
) -> dict[str, Any]:
    """The row `rows[owners[k]]` likes the column `liked[k]`, and each row likes at least one."""
    if not len(rows):
        return NO_QUALITY
    counts, width = np.bincount(owners), max(len(popularity), liked.max() + 1)
    gains = 1 / np.log2(np.arange(TOP) + 2)
    found: dict[str, Any] = {"users": len(rows)}
    for prefix, used in (("", ranker), ("popular_", ranker.by_popularity(popularity))):
        columns, scores = used.best(rows, rated, TOP)
        listed = np.arange(len(rows))[:, None] * width + columns
        hits = np.isin(listed, owners * np.int64(width) + liked) & np.isfinite(scores)
        ndcg = hits @ gains[: hits.shape[1]] / gains.cumsum()[counts.clip(max=TOP) - 1]
        found[f"{prefix}ndcg"] = float(ndcg.mean())
        found[f"{prefix}recall"] = float(np.mean(hits.sum(axis=1) / counts))
    return found
