"""Holding ratings out, and seeing what each signal makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.data.indexing import SideGraphs
from crispgraph.completion.ranking.blend import Evidence, heights, usual_weights
from crispgraph.completion.ranking.quality import list_quality, lowest_liked
from crispgraph.completion.ranking.signals import Signals, Weights, ragged
from crispgraph.completion.ranking.taste import rank_for
from crispgraph.completion.sampling.chain import Prior
from crispgraph.completion.sampling.rating_model import quick_ratings
from crispgraph.training.protocol import HeldOut

CANDIDATES = 100
FEWEST_LIKED, MOST_USERS = 10, 4000
ENOUGH_HELD_OUT, MOST_FOLDS = 4000, 6


class Trial:
    """Signals from some of the ratings, and the `liked` ones among the rest."""

    def __init__(self, signals: Signals, liked: Entries, random: np.random.Generator) -> None:
        self.rows = np.sort(random.permutation(np.unique(liked.rows))[:MOST_USERS])
        self.signals, self.liked = signals, liked.matrix(np.ones(len(liked)))[self.rows]
        self.rated, self.places = ragged(signals.rated[self.rows]), np.arange(len(self.rows))

    @cached_property
    def usual(self) -> Weights:
        return usual_weights(heights(self.signals))

    def evidence(self, weights: Weights) -> Evidence:
        """On the items that these weights put first, since only the top of a list matters."""
        ranker = self.signals.ranker(weights, weights, self.rows)
        items, scores = ranker.best(self.places, self.rated, CANDIDATES)
        owners, is_open = self.places[:, None], np.isfinite(scores)
        low_rank = self.signals.low_rank(self.rows)
        found = {name: _scores_at(*low_rank[name], items) for name in low_rank.keys() & weights}
        for name in self.signals.linked.keys() & weights:
            found[name] = self.signals.boosts({name: 1}, self.rows)[owners, items].toarray()

        def centred(values: np.ndarray) -> np.ndarray:
            sums = (values * is_open).sum(axis=1, keepdims=True)
            return (values - sums / is_open.sum(axis=1, keepdims=True)) * is_open

        # As in nDCG, a user who likes much counts little more than any other.
        hits = self.liked[owners, items].toarray() / np.sqrt(self.liked.sum(axis=1))[:, None]
        return Evidence({name: centred(found[name]) for name in weights}, centred(hits))

    def quality(self, weights: Weights, unrated: Weights) -> dict[str, Any]:
        ranker, rated = self.signals.ranker(weights, unrated, self.rows), self.signals.rated
        counts = np.bincount(rated.indices, minlength=rated.shape[1])
        owners, liked = self.liked.nonzero()
        return list_quality(ranker, self.places, self.rated, owners, liked, counts)


def _scores_at(left: np.ndarray, right: np.ndarray, items: np.ndarray) -> np.ndarray:
    """(left @ right.T)[u, items[u]] for each u, a few at a time."""
    right = np.ascontiguousarray(right)
    blocks = (slice(start, start + 32) for start in range(0, len(items), 32))
    return np.vstack([right[items[block]] @ left[block, :, None] for block in blocks])[..., 0]


@dataclass(frozen=True)
class Trials:
    """Each holds out the named ratings or a share of every user's, unless that is too little.

    The `priors` are those that the model of ratings chose.
    """

    entries: Entries
    graphs: SideGraphs
    priors: Sequence[Prior]
    held_out: HeldOut
    seed: int

    def latest(self) -> Trial | None:
        return None if self.entries.times is None else self._by_share(self.entries, 0)

    def others(self) -> list[Trial]:
        """Of the named ratings, or of random ones: more than one only where they are small."""
        share, named = self.held_out
        if named is None:
            count = min(MOST_FOLDS, int(np.ceil(ENOUGH_HELD_OUT / (share * len(self.entries)))))
            unordered = replace(self.entries, times=None)
            trials = [self._by_share(unordered, 1 + fold) for fold in range(count)]
        else:
            trials = [self._trial(named, np.random.default_rng(self.seed))]
        return [trial for trial in trials if trial]

    def _by_share(self, ordered: Entries, number: int) -> Trial | None:
        counts, random = ordered.counts(0), np.random.default_rng([self.seed, number])
        # Rounding at random gives users with few ratings their share, too.
        counts = np.floor(self.held_out.share * counts + random.random(len(counts)))
        return self._trial(ordered.ages(random) < counts[ordered.rows], random)

    def _trial(self, is_held: np.ndarray, random: np.random.Generator) -> Trial | None:
        entries = self.entries
        liked = entries.part(is_held & (entries.values >= lowest_liked(entries.values)))
        if len(liked) < FEWEST_LIKED or is_held.all():
            return None
        kept = entries.part(~is_held)
        ratings = quick_ratings(kept, self.priors, self.seed)
        signals = Signals(kept, self.graphs, ratings, rank_for(entries), self.seed)
        return Trial(signals, liked, random)
