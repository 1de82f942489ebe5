"""Each reason to list an item for a user, and the ranker that a weighted sum of them is."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.data.indexing import SideGraphs
from crispgraph.completion.factors import Factors
from crispgraph.completion.ranking import history, item_links
from crispgraph.completion.ranking.newcomers import Newcomers
from crispgraph.completion.ranking.ragged import Ragged
from crispgraph.completion.ranking.ranker import Ranker
from crispgraph.completion.ranking.strongest import strongest
from crispgraph.completion.ranking.taste import MOST_AXES, taste_of

BANDS = {f"taste {a}": slice(a, b) for a, b in pairwise([0, 1, 3, 8, 32, MOST_AXES])}
TIMED = "recent taste", "trending", "next", "rated together"
TRENDING_SHARE = 0.1
FEWEST_BOOSTS, MOST_BOOSTS = 20, 128

Weights = dict[str, float]
"""By the name of a signal. One that is absent has none."""


class Signals:
    """A signal is a matrix of users by items, kept as a dense product or as a sparse one."""

    def __init__(
        self, entries: Entries, graphs: SideGraphs, ratings: Factors, rank: int, seed: int
    ) -> None:
        taste_seed, alike_seed, age_seed = np.random.default_rng(seed).spawn(3)
        self.counts, self.ratings = entries.counts(0), ratings
        self.levels = history.levels_of(entries.values)
        liking = history.enthusiasm(entries.values, self.levels)
        self.rated, self.taste = entries.matrix(liking), taste_of(entries, liking, rank, taste_seed)
        self.histories = [entries.matrix(history.lasting(liking, self.counts[entries.rows]))]
        # What all users share, and the links that each history follows.
        self.common = {"popular": _tally(entries, liking)}
        self.links = {"alike": (0, item_links.alike(entries, liking, alike_seed))}
        if entries.times is not None:
            ages = entries.ages(age_seed)
            self.histories.append(entries.matrix(history.recent(liking, ages)))
            is_late = entries.times >= np.quantile(entries.times, 1 - TRENDING_SHARE)
            self.common["trending"] = _tally(entries, liking * is_late)
            after, around = item_links.successors(entries, ages)
            self.links |= {"next": (1, after), "rated together": (0, around)}
        self.links |= {name: (0, g.adjacency) for name, (side, g) in graphs.items() if side == 1}
        self.friends = {name: g.adjacency for name, (side, g) in graphs.items() if side == 0}

    def low_rank(self, rows: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The two factors of each dense signal, for these users."""
        axes, ones = self.taste.axes, np.ones((len(rows), 1), np.float32)
        lasting, *recent = (self._profiles(matrix[rows]) for matrix in self.histories)
        found = {name: (lasting[:, band], axes[:, band]) for name, band in BANDS.items()}
        found |= {name: (ones, tally[:, None]) for name, tally in self.common.items()}
        if recent:
            found["recent taste"] = recent[0], axes
        return found | {"rating": (self.ratings.preferences(rows), self.ratings.tables[1])}

    @cached_property
    def linked(self) -> dict[str, tuple[sparse.csr_array, sparse.csr_array]]:
        """The two factors of each sparse signal."""
        found = {name: (self.histories[h], links) for name, (h, links) in self.links.items()}
        return found | {name: (links, self.histories[0]) for name, links in self.friends.items()}

    def boosts(self, weights: Weights, rows: np.ndarray) -> sparse.csr_array:
        """The weighted sum of the sparse signals, where it is highest for each of these users."""
        names = [name for name in self.linked if weights.get(name)]
        if not names or not len(rows):
            return sparse.csr_array((len(rows), self.rated.shape[1]), dtype=np.float32)
        left = sparse.hstack([weights[name] * self.linked[name][0][rows] for name in names], "csr")
        right = sparse.vstack([self.linked[name][1] for name in names], "csr")
        lengths = (FEWEST_BOOSTS + 2 * self.counts[rows]).clip(max=MOST_BOOSTS)
        return strongest(left, right, lengths, self.rated[rows])

    def ranker(self, weights: Weights, unrated: Weights, rows: np.ndarray) -> Ranker:
        """For these users alone, numbered from 0. Those with no ratings have their own weights."""
        gains, rank = self._gains(weights), len(self.taste.gains)
        is_rated = self.counts[rows] > 0
        constants = np.array([self._gains(unrated)[2], gains[2]], np.float16)
        profiles = constants[is_rated.astype(int)]
        damped = self.taste.axes * self.taste.damping[:, None]
        used = zip(self.histories, gains[:, :rank], strict=False)
        profiles[:, :rank] = sum(matrix[rows] @ (damped * gain) for matrix, gain in used)
        parts = [self.boosts(weights, rows[is_rated]), self.boosts(unrated, rows[~is_rated])]
        boosts = sparse.vstack(parts, "csr")[(~is_rated).argsort(kind="stable").argsort()]
        left, right = self.ratings.tables
        return Ranker(
            replace(self.ratings, tables=(left[rows], right)),
            profiles,
            np.column_stack([self.taste.axes, *self.common.values()]).astype(np.float16),
            self.taste.head,
            ragged(boosts),
            is_rated * np.float32(weights.get("rating", 0)),
        )

    def newcomers(self, weights: Weights) -> Newcomers:
        links = [sparse.csr_array((self.rated.shape[1],) * 2) for _ in range(2)]
        for name, (which, matrix) in self.links.items():
            links[which] += weights.get(name, 0) * matrix
        return Newcomers(
            self.levels,
            self.taste.damping,
            self._gains(weights),
            ragged(sparse.vstack(links, "csr")),
            np.array([weights.get("rating", 0)], np.float32),
        )

    def _profiles(self, histories: sparse.csr_array) -> np.ndarray:
        damped = histories @ sparse.diags_array(self.taste.damping)
        return damped @ self.taste.axes * self.taste.gains

    def _gains(self, weights: Weights) -> np.ndarray:
        rank = len(self.taste.gains)
        gains = np.zeros((3, rank + len(self.common)), np.float32)
        for name, band in BANDS.items():
            gains[0, :rank][band] = weights.get(name, 0) * self.taste.gains[band]
        gains[1, :rank] = weights.get("recent taste", 0) * self.taste.gains
        gains[2, rank:] = [weights.get(name, 0) for name in self.common]
        return gains


def ragged(matrix: sparse.csr_array) -> Ragged:
    return Ragged(matrix.indptr, matrix.indices, matrix.data.astype(np.float16))


def _tally(entries: Entries, weights: np.ndarray) -> np.ndarray:
    sums = np.bincount(entries.columns, weights, entries.shape[1])
    return (sums / sums.max()).astype(np.float32)
