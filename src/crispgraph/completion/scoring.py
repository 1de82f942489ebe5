"""How a model does on the ratings that it was not trained on."""

from typing import Any

import numpy as np

from crispgraph.completion.data.ids import Ids
from crispgraph.completion.fitted import Fitted
from crispgraph.completion.ranking.quality import list_quality


def scores_of(
    fitted: Fitted, row_ids: np.ndarray, column_ids: np.ndarray, values: np.ndarray | None
) -> dict[str, Any]:
    """Clicks have no `values`. A score is None if there is nothing to measure it on."""
    rows, columns = fitted.ids[0].find(row_ids), fitted.ids[1].find(column_ids)
    taught = fitted.has_rated(rows, columns)
    errors, liked = np.empty(0), ~taught
    if values is not None and not fitted.is_of_clicks:
        errors = (fitted.predict(rows, columns) - values)[~taught]
        liked &= values >= fitted.facts["lowest_liked"]
    return {
        "ratings": int((~taught).sum()),
        "rmse": float(np.sqrt(np.mean(errors**2))) if len(errors) else None,
        "mae": float(np.mean(abs(errors))) if len(errors) else None,
        "with_unknown_id": int(((rows < 0) | (columns < 0)).sum()),
        "trained_on": int(taught.sum()),
    } | _list_scores(fitted, _apart(row_ids, rows, liked), _apart(column_ids, columns, liked))


def headline(scores: dict[str, Any]) -> float | None:
    """Minus the RMSE or, where there is none, the nDCG."""
    return scores.get("ndcg") if scores.get("rmse") is None else -scores["rmse"]


def _apart(ids: np.ndarray, positions: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The chosen positions, where each unknown id has a negative one of its own."""
    ids, positions = ids[chosen], positions[chosen]
    if len(unknown := ids[positions < 0]):
        positions[positions < 0] = -1 - Ids.union([unknown]).find(unknown)
    return positions


def _list_scores(fitted: Fitted, rows: np.ndarray, columns: np.ndarray) -> dict[str, Any]:
    """An unknown column can never be listed, and counts as missed."""
    size = len(fitted.factors.tables[1])
    rows, owners = np.unique(rows, return_inverse=True)
    columns = np.where(columns < 0, size - columns, columns)
    width = columns.max(initial=0) + 1
    owners, columns = np.divmod(np.unique(owners * width + columns), width)
    popularity = np.bincount(fitted.rated, minlength=size)
    return list_quality(fitted.ranker, rows.clip(-1), fitted.histories, owners, columns, popularity)
