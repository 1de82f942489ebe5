"""Bayesian matrix factorisation by Gibbs sampling, with priors from graphs and who rated what.

A standardised rating is N(aᵢ + bⱼ + uᵢ · vⱼ, 1 / (α τᵢ τⱼ)). On each side, a node's bias and
factors are the sum of

- a trend in the logarithm of its number of ratings;
- an effect of each node that it shares a rating with, over the root of their number;
- for each graph, a field whose log-density is minus its Dirichlet energy over the strength;
- a part of its own.

All four are Gaussian, with one precision λₖ for each column. λ, α and τ are sampled too.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.factors import Factors, added, compressed
from crispgraph.completion.sampling.kernels import csr_rows, draw_effects, draw_field, draw_nodes
from crispgraph.graph.graph import Graph

# Chosen on validation folds of five public sets together.
BIAS_PRECISION, FACTOR_PRECISION = 5.0, 18.0
BIAS_EFFECT_RIDGE, FACTOR_EFFECT_RIDGE = 5.0, 2.0
NOISE_FREEDOM = 15.0
FIELD_RIDGE = 0.01
# Beyond this, float32 cannot hold the prior beside the data.
HIGHEST_NOISE_PRECISION = 1e5
# Factors turn slowly, so the means of this many sweeps can be multiplied as they are.
BLOCK_SWEEPS = 10
# Without noise, the first sweeps are a power iteration, which finds weak factors far sooner.
QUIET_SWEEPS = 10

Prior = tuple[int, Graph, float]
"""A side (0 for rows, 1 for columns), a graph over it and its strength."""


class Field:
    """Has precision λ (Δ + κ I) / strength, where κ lets a stronger field reach further."""

    def __init__(self, graph: Graph, strength: float, width: int, seed: np.random.Generator):
        degrees, self.random = graph.degrees, seed
        self.nodes = np.count_nonzero(degrees)
        self.edges = csr_rows(graph.adjacency / strength)
        ridge = (degrees > 0) * FIELD_RIDGE / strength**2
        self.diagonal = ((degrees + ridge) / strength).astype(np.float32)
        self.values = np.zeros((graph.n_nodes, width), np.float32)


class Side:
    """The state of the rows or of the columns."""

    def __init__(self, ratings: sparse.csr_array, width: int, seed: np.random.Generator) -> None:
        nodes, others = ratings.shape
        self.ratings, self.random, self.fields = csr_rows(ratings), seed, list[Field]()
        self.counts, self.is_sampling = np.diff(ratings.indptr), False
        self.seen = (self.counts > 0).astype(np.float32)
        self.scales = (self.counts.clip(1) ** -0.5).astype(np.float32)
        self.unseen = np.flatnonzero(self.counts == 0)
        # The trend is not followed below the least active node that shows it.
        activity = np.log1p(self.counts.clip(self.counts[self.counts > 0].min()))
        activity -= activity[self.counts > 0].mean()
        self.design = np.column_stack([np.ones(nodes), activity]).astype(np.float32)
        self.regressors = self.design.T * self.seen
        self.gram = self.regressors.astype(float) @ self.design

        self.expected = np.array([BIAS_PRECISION] + [FACTOR_PRECISION] * (width - 1), np.float32)
        self.ridges = np.array([BIAS_EFFECT_RIDGE] + [FACTOR_EFFECT_RIDGE] * (width - 1), "f4")
        self.precisions, self.weights = self.expected, np.ones(nodes, np.float32)
        self.table = 0.1 * seed.standard_normal((nodes, width), np.float32)
        self.centres, self.sums = np.zeros_like(self.table), np.zeros_like(self.table)
        self.effects, self.trend = np.zeros((others, width), np.float32), np.zeros((2, width))
        # A large temporary would be mapped afresh, page by page, at every use.
        self._scratch = np.empty((max(nodes, others), width), np.float32)
        self._room = np.empty((2, width), np.float32)

    def draw_table(self, other: "Side", noise_precision: float) -> float:
        """Draw the nodes and their τ, and return the next α."""
        self._fill_normal(self.table, self.random)
        weights = self.weights * np.float32(noise_precision)
        errors = draw_nodes(
            self.ratings, other.table, other.weights, weights,
            self.centres, self.precisions, self.table, self.sums,
        )  # fmt: skip
        if not self.is_sampling:
            return noise_precision
        self.weights = self._precision(
            NOISE_FREEDOM + self.counts, NOISE_FREEDOM + noise_precision * errors
        )
        drawn = self._precision(1 + self.counts.sum(), 1e-3 + self.weights @ errors)
        return min(float(drawn), HIGHEST_NOISE_PRECISION)

    def draw_prior(self, other: "Side") -> None:
        """Draw what explains the nodes."""
        own = np.subtract(self.table, self.centres, out=self.centres)
        noise = self._noise(len(self.effects), self.random)
        draw_effects(other.ratings, self.scales, self.ridges, noise, self.effects, own, self._room)
        count = 1 + self.seen.sum() + other.seen.sum()
        squares = 1 / self.expected + self.ridges * (other.seen @ self._squares(self.effects))
        for field in self.fields:
            noise = self._noise(len(own), field.random)
            given = field.edges, field.diagonal, self.seen, noise
            draw_field(*given, field.values, own, self._room, energy := np.zeros(own.shape[1]))
            count, squares = count + field.nodes, squares + energy.clip(0)

        covariance = np.linalg.inv(self.gram + np.eye(2))
        trend = covariance @ (self.regressors @ own + self.gram @ self.trend)
        trend += np.linalg.cholesky(covariance) @ self._noise(2, self.random)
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
        fitting = self.design[self.unseen] @ np.linalg.inv(self.gram + np.diag([0, 1]))
        centres = fitting @ (self.regressors @ self.centres)
        for field in self.fields:
            departure = field.values[self.unseen] - fitting @ (self.regressors @ field.values)
            centres += departure * (field.diagonal[self.unseen, None] > 0)
        self.centres[self.unseen] = centres

    def _fill_normal(self, array: np.ndarray, random: np.random.Generator) -> np.ndarray:
        if self.is_sampling:
            return random.standard_normal(dtype=np.float32, out=array)
        array[:] = 0
        return array

    def _squares(self, array: np.ndarray) -> np.ndarray:
        return np.square(array, out=self._scratch[: len(array)])

    def _noise(self, rows: int, random: np.random.Generator) -> np.ndarray:
        noise = self._fill_normal(self._scratch[:rows], random)
        noise *= self.precisions**-0.5
        return noise

    def _precision(self, count: np.ndarray, squares: np.ndarray) -> np.ndarray:
        """A draw, given a number of Gaussian values and the sum of their squares."""
        return np.asarray(self.random.chisquare(count, np.shape(squares)) / squares, np.float32)


def posterior_mean(
    entries: Entries,
    priors: Sequence[Prior],
    rank: int,
    sweeps: int,
    seed: int,
    on_sweep: Callable[[], None] = lambda: None,
) -> Factors:
    """The mean matrix over the sweeps that follow a burn-in, kept at twice the rank."""
    offset, scale = float(entries.values.mean()), float(entries.values.std()) or 1.0
    matrix = entries.matrix(((entries.values - offset) / scale).astype(np.float32))
    # Each field has its own random numbers, so that runs with and without it are alike otherwise.
    seeds = np.random.default_rng(seed).spawn(2 + len(priors))
    sides = Side(matrix, rank + 1, seeds[0]), Side(matrix.T.tocsr(), rank + 1, seeds[1])
    for (side, graph, strength), own_seed in zip(priors, seeds[2:], strict=True):
        if strength:
            sides[side].fields.append(Field(graph, strength, rank + 1, own_seed))

    noise_precision = 2.0

    def run(length: int, is_sampling: bool = True) -> None:
        nonlocal noise_precision
        for state in sides:
            state.sums[:], state.is_sampling = 0, is_sampling
        for _ in range(length):
            for one, other in (sides, sides[::-1]):
                noise_precision = one.draw_table(other, noise_precision)
                one.draw_prior(other)
            on_sweep()

    quiet = min(QUIET_SWEEPS, sweeps * 2 // 5)
    settling = (sweeps - quiet) // 4
    kept = sweeps - quiet - settling
    run(quiet, is_sampling=False)
    run(settling)
    left, right = (np.zeros((nodes, 1), np.float32) for nodes in entries.shape)
    for length in map(len, np.array_split(range(kept), -(-kept // BLOCK_SWEEPS))):
        run(length)
        # The product of two sums over a block counts each sweep `length` times.
        shares = np.array([1 / kept] + [(kept * length) ** -0.5] * rank, np.float32)
        left, right = added(left, sides[0].sums * shares), added(right, sides[1].sums * shares)
        left, right = compressed(left, right, 2 * rank)
    return Factors((left, right), offset, scale)
