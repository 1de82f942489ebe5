"""Bayesian matrix factorisation by Gibbs sampling, with priors from graphs and who rated what.

A standardised rating is N(aᵢ + bⱼ + uᵢ · vⱼ, 1 / (α τᵢ τⱼ)). On each side, a node's bias and
factors are the sum of

- a trend in the logarithm of its number of ratings;
- an effect of each node that it shares a rating with, over the root of their number;
- for each graph, a field whose log-density is minus its Dirichlet energy over the strength;
- a part of its own.

All four are Gaussian, with one precision λₖ for each column. λ, α and τ are sampled too.
"""

from functools import partial

import numpy as np
from scipy import sparse

from crispgraph.completion.data.rows import csr_rows
from crispgraph.completion.sampling.node_draws import draw_nodes, room_for
from crispgraph.completion.sampling.noise import fill_normal
from crispgraph.completion.sampling.prior_draws import draw_effects, draw_field
from crispgraph.completion.sampling.vectors import blank_table
from crispgraph.core.threads import Team
from crispgraph.graph.graph import Graph

# Chosen on validation folds of five public sets together.
BIAS_PRECISION, FACTOR_PRECISION = 5.0, 18.0
BIAS_EFFECT_RIDGE, FACTOR_EFFECT_RIDGE = 5.0, 2.0
NOISE_FREEDOM = 15.0
FIELD_RIDGE = 0.01
# Beyond this, float32 cannot hold the prior beside the data.
HIGHEST_NOISE_PRECISION = 1e5


class Field:
    """Has precision λ (Δ + κ I) / strength, where κ lets a stronger field reach further."""

    def __init__(self, graph: Graph, strength: float, width: int, seed: np.random.Generator):
        degrees, self.random = graph.degrees, seed
        self.nodes, self.is_linked = np.count_nonzero(degrees), (degrees > 0).astype(np.float32)
        self.edges = csr_rows(graph.adjacency / strength)
        ridge = self.is_linked * FIELD_RIDGE / strength**2
        self.diagonal = ((degrees + ridge) / strength).astype(np.float32)
        self.values = blank_table(graph.n_nodes, width)


class Side:
    """The state of the rows or of the columns. Past `width`, its tables stay 0."""

    def __init__(
        self, ratings: sparse.csr_array, width: int, seed: np.random.Generator, team: Team
    ) -> None:
        nodes, others = ratings.shape
        self.ratings, self.random, self.fields = csr_rows(ratings), seed, list[Field]()
        self.counts, self.is_sampling, self.width = np.diff(ratings.indptr), False, width
        self.team = team
        self.seen = (self.counts > 0).astype(np.float32)
        # The nodes that each one's effect adds to, and how much: one over the root of their count.
        scales = np.bincount(ratings.indices).clip(1).astype(np.float32) ** -0.5
        self.members = *self.ratings[:2], scales[ratings.indices]
        self.unseen = np.flatnonzero(self.counts == 0)
        # The trend is not followed below the least active node that shows it.
        activity = np.log1p(self.counts.clip(self.counts[self.counts > 0].min()))
        activity -= activity[self.counts > 0].mean()
        self.design = np.column_stack([np.ones(nodes), activity]).astype(np.float32)
        self.regressors = self.design.T * self.seen
        self.gram = self.regressors.astype(float) @ self.design
        self.covariance = np.linalg.inv(self.gram + np.eye(2))
        self.deviation = np.linalg.cholesky(self.covariance)
        self.unseen_fit = self.design[self.unseen] @ np.linalg.inv(self.gram + np.diag([0, 1]))

        self.table, self.centres, self.sums = (blank_table(nodes, width) for _ in range(3))
        self.table[:, :width] = 0.1 * seed.standard_normal((nodes, width), np.float32)
        self.effects, self.trend = blank_table(others, width), blank_table(2, width)
        columns = np.arange(self.table.shape[1])
        self.expected = np.where(columns, FACTOR_PRECISION, BIAS_PRECISION).astype("f4")
        self.ridges = np.where(columns, FACTOR_EFFECT_RIDGE, BIAS_EFFECT_RIDGE).astype("f4")
        self.precisions, self.weights = self.expected, np.ones(nodes, np.float32)
        self.rooms = [room_for(self.ratings, some, width) for some in team.shares(ratings.indptr)]
        # A large temporary would be mapped afresh, page by page, at every use.
        self._scratch = blank_table(max(nodes, others), width)

    def draw_table(self, other: "Side", noise_precision: float) -> float:
        """Draw the nodes and their τ, and return the next α.

        Meanwhile the other side draws its prior, since neither reads what the other writes.
        """
        self._fill_normal(self.table, self.random)
        weights, errors = self.weights * np.float32(noise_precision), np.empty(len(self.table))
        ratings = self.ratings, other.table, other.weights[:, None], weights
        given = *ratings, self.centres, self.precisions[None], self.table, self.sums, errors
        jobs = [partial(draw_nodes, *given, room) for room in self.rooms]
        self.team.run([partial(other.draw_prior, self), *jobs])
        if not self.is_sampling:
            return noise_precision
        self.weights = self._precision(
            NOISE_FREEDOM + self.counts, NOISE_FREEDOM + noise_precision * errors
        )
        drawn = self._precision(1 + self.counts.sum(), 1e-3 + (self.weights * errors).sum())
        return min(float(drawn), HIGHEST_NOISE_PRECISION)

    def draw_prior(self, other: "Side") -> None:
        """Draw what explains the nodes."""
        own = np.subtract(self.table, self.centres, out=self.centres)
        spreads = self.precisions[None] ** -0.5
        spreads[:, self.width :] = 0
        noise = self._noise(len(self.effects), self.random)
        draw_effects(other.members, self.ridges[None], spreads, noise, self.effects, own)
        count = 1 + self.seen.sum() + other.seen.sum()
        squares = 1 / self.expected + self.ridges * (other.seen @ self._squares(self.effects))
        for field in self.fields:
            energies = noise = self._noise(len(own), field.random)
            draw_field(field.edges, field.diagonal, self.seen, spreads, noise, field.values, own)
            count, squares = count + field.nodes, squares + (field.is_linked @ energies).clip(0)

        trend = self.covariance @ (self.regressors @ own + self.gram @ self.trend)
        trend += self.deviation @ self._noise(2, self.random) * spreads
        change = (trend - self.trend).astype(np.float32)
        own -= np.matmul(self.design, change, out=self._scratch[: len(own)])
        self.trend = trend

        if self.is_sampling:
            self.precisions = self._precision(count, squares + self.seen @ self._squares(own))
        np.subtract(self.table, own, out=self.centres)
        self._centre_unseen()

    def _centre_unseen(self) -> None:
        """A node without ratings is like the least active ones, except where a field reaches it.

        Effects and fields take up part of the mean, which such a node would otherwise miss.
        """
        centres = self.unseen_fit @ (self.regressors @ self.centres)
        for field in self.fields:
            usual = self.unseen_fit @ (self.regressors @ field.values)
            centres += (field.values[self.unseen] - usual) * field.is_linked[self.unseen, None]
        self.centres[self.unseen] = centres

    def _fill_normal(self, table: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if self.is_sampling:
            fill_normal(table, random)
        else:
            table[:] = 0
        return table

    def _noise(self, rows: int, random: np.random.Generator) -> np.ndarray:
        return self._fill_normal(self._scratch[:rows], random)

    def _squares(self, array: np.ndarray) -> np.ndarray:
        return np.square(array, out=self._scratch[: len(array)])

    def _precision(self, count: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """A draw, given a number of Gaussian values and the sum of their squares."""
        return np.asarray(self.random.chisquare(count, np.shape(squares)) / squares, np.float32)
