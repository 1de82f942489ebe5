"""From each tick's probabilities to bouts that do not flicker, by Viterbi's algorithm."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.segmenting.sightings import Sightings

_FAINT = 1e-3


class Stint(NamedTuple):
    """One class, or one more for none, from tick `start` up to `stop`; and the mean `votes`."""

    target: int
    start: int
    stop: int
    votes: np.ndarray


def decode(pieces: Iterable[Sightings], may_repeat: np.ndarray, cost: float) -> list[Stint]:
    """The cover of all ticks with the most log probability, less the cost of its edges.

    Args:
        may_repeat: for each class and for none, whether an edge can part two bouts of it.
        cost: of starting a bout where an edge is as likely as not.
    """
    scores, began = np.zeros(len(may_repeat), np.float32), np.zeros(len(may_repeat), np.int32)
    leaders, votes, tick = [], [], 0
    for classes, edges in pieces:
        best = np.empty((len(edges), 2), np.int32)
        gains = np.where(_peaks(edges), edges, np.minimum(edges, 0)) - cost
        scores, top = scores - scores.max(), np.float32(0)
        for own, evidence, gain in zip(best, np.log(classes + _FAINT), gains, strict=True):
            began[scores < top + gain] = tick
            scores = np.maximum(scores, top + gain) + evidence
            own[0] = leader = scores.argmax()
            own[1], top, tick = began[leader], scores[leader], tick + 1
        leaders.append(best)
        votes.append(classes.astype(np.float16))
    return _traced_back(np.concatenate(leaders), np.concatenate(votes), may_repeat)


def _peaks(values: np.ndarray) -> np.ndarray:
    """An edge is seen for a few ticks, but must count only once."""
    padded = np.pad(values, 2, constant_values=-np.inf)
    return values >= np.lib.stride_tricks.sliding_window_view(padded, 5).max(axis=1)


def _traced_back(leaders: np.ndarray, votes: np.ndarray, may_repeat: np.ndarray) -> list[Stint]:
    spans: list[tuple[int, int, int]] = []
    start = len(leaders)
    while stop := start:
        target, start = leaders[stop - 1].tolist()
        if spans and spans[-1][0] == target and not may_repeat[target]:
            stop = spans.pop()[2]
        spans.append((target, start, stop))
    return [Stint(t, a, b, votes[a:b].mean(axis=0, dtype=np.float32)) for t, a, b in spans[::-1]]
