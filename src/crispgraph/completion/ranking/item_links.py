"""Graphs between items that the ratings themselves give. Row j lists what item j points to."""

import numpy as np
from scipy import sparse

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.ranking.strongest import strongest

# Added to an item's count, so that one shared user is no proof of likeness.
DOUBT = 5
# A user's pairs grow with the square of their ratings, and say less and less.
MOST_OF_A_USER = 150
MOST_ALIKE, MOST_SUCCESSORS = 30, 80
WINDOW, FADING = 20, 0.92
MOST_IN_SEQUENCE = 2_000_000


def alike(entries: Entries, weights: np.ndarray, random: np.random.Generator) -> sparse.csr_array:
    """To each item, from those with the most users in common, by cosine."""
    lengths = entries.counts(0)[entries.rows]
    kept = random.random(len(entries)) * lengths < MOST_OF_A_USER
    part = entries.part(kept)
    counts = part.counts(1)
    damping = lengths[kept] ** -0.25 / np.sqrt(counts + DOUBT)[part.columns]
    chosen = part.matrix(weights[kept] * damping)
    return _links(chosen.T.tocsr(), chosen, counts, MOST_ALIKE).T.tocsr()


def successors(entries: Entries, ages: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
    """From each item to those that users rated soon after it; and to those before or after."""
    assert entries.times is not None
    latest = entries.times.argsort(kind="stable")[-MOST_IN_SEQUENCE:]
    order = latest[(entries.rows[latest] * np.int64(len(ages)) - ages[latest]).argsort()]
    items, size = entries.columns[order], entries.shape[1]
    counts, steps = np.bincount(items, minlength=size), np.arange(1, WINDOW + 1)
    scales = ((counts + DOUBT) ** -0.5).astype(np.float32)

    def ahead(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values[1:], (0, WINDOW))
        return np.lib.stride_tricks.sliding_window_view(padded, WINDOW)

    # Two sparse factors: where each item occurs in the sequence, and what follows each place.
    nearness = (ages[order, None] >= steps) * (FADING**steps).astype(np.float32)
    nearness *= ahead(scales[items])
    places = np.arange(len(items) + 1)
    following = nearness.ravel(), ahead(items).ravel(), places * WINDOW
    occurring = sparse.csr_array((scales[items], items, places), (len(items), size))
    after = _links(
        occurring.T.tocsr(), sparse.csr_array(following, occurring.shape), counts, MOST_SUCCESSORS
    )
    # This leans toward the more popular of two items, as a probability of transition would.
    toward, away = (sparse.diags_array(scales**power) for power in (-0.5, 0.5))
    return away @ after @ toward, away @ (after + after.T) @ toward


def _links(
    left: sparse.csr_array, right: sparse.csr_array, counts: np.ndarray, most: int
) -> sparse.csr_array:
    """A rare item keeps few, so that the links grow no faster than the ratings."""
    loops = sparse.eye_array(len(counts), format="csr")
    return strongest(left, right, (4 * counts).clip(max=most), loops)
