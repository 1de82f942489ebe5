"""Errors on the ratings that a model was not trained on."""

from typing import Any

import numpy as np

from crispgraph.completion.fitted import Fitted


def scores_of(
    fitted: Fitted, rows: np.ndarray, columns: np.ndarray, values: np.ndarray
) -> dict[str, Any]:
    """Rows and columns are positions. The errors are None if every pair was trained on."""
    taught = fitted.has_rated(rows, columns)
    errors = (fitted.predict(rows, columns) - values)[~taught]
    return {
        "ratings": len(errors),
        "rmse": float(np.sqrt(np.mean(errors**2))) if len(errors) else None,
        "mae": float(np.mean(abs(errors))) if len(errors) else None,
        "with_unknown_id": int(((rows < 0) | (columns < 0)).sum()),
        "trained_on": int(taught.sum()),
    }
