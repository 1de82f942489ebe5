"""Exactly crisp connectivity, stored as indices: `wiring[k, j]` receives what node j sends in Aₖ.

Each column of each Aₖ holds a single 1 and no two Aₖ share an entry. So a node sends to exactly
one node per Aₖ, and may receive from none or several.
"""

import numpy as np


def operators_of(wiring: np.ndarray, receivers: int | None = None) -> np.ndarray:
    """The matrices Aₖ, of shape (terms, receivers, senders).

    >>> operators_of(np.array([[1, 1]]))
    array([[[0., 0.],
            [1., 1.]]], dtype=float32)
    """
    rows = np.arange(receivers or wiring.shape[1])[:, None]
    return (wiring[:, None, :] == rows).astype(np.float32)


def is_crisp(operators: np.ndarray) -> bool:
    """Whether the matrices are 0 or 1, column-stochastic and share no entry.

    Matrices with fewer receivers than senders choose, and are crisp if their transposes are.
    """
    if operators.shape[1] < operators.shape[2]:
        operators = operators.transpose(0, 2, 1)
    return bool(
        np.isin(operators, (0, 1)).all()
        and (operators.sum(axis=1) == 1).all()
        and (operators.sum(axis=0) <= 1).all()
    )


def best_wiring(scores: np.ndarray) -> np.ndarray:
    """The crisp wiring of greatest total score, for scores of shape (terms, receivers, senders).

    Columns are independent, and each is an assignment of the terms to distinct receivers.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and only training needs it

    columns = np.moveaxis(scores, 2, 0)
    return np.stack([linear_sum_assignment(column, maximize=True)[1] for column in columns], axis=1)


def check_terms(nodes: int, terms: int) -> None:
    if terms > nodes:
        raise ValueError(f"{nodes} nodes allow at most {nodes} crisp terms, not {terms}.")
