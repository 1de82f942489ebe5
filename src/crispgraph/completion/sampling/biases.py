"""The baseline that every model should beat: the mean, plus a bias for each row and column."""

import numpy as np

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.factors import Factors


def fit_biases(entries: Entries, penalties: tuple[float, float], rounds: int = 15) -> Factors:
    """Minimise Σ (xᵢⱼ − mean − aᵢ − bⱼ)² + penalties · (‖a‖², ‖b‖²), a side at a time."""
    mean = float(entries.values.mean())
    centred, links = entries.matrix(entries.values - mean), entries.matrix(np.ones(len(entries)))
    row_sums, column_sums = centred.sum(axis=1), centred.sum(axis=0)
    row_mass, column_mass = (entries.counts(side) + penalties[side] for side in (0, 1))
    a, b = map(np.zeros, entries.shape)
    for _ in range(rounds):
        b = (column_sums - a @ links) / column_mass
        a = (row_sums - links @ b) / row_mass
    return Factors((a[:, None], b[:, None]), mean)
