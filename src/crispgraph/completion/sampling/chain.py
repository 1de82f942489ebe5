"""A run of the sampler, and the mean of what it draws."""

from collections.abc import Callable, Sequence

import numpy as np

from crispgraph.completion.data.entries import Entries
from crispgraph.completion.factors import Factors, added, compressed
from crispgraph.completion.sampling.sampler import Field, Side
from crispgraph.core.threads import team_for
from crispgraph.graph.graph import Graph

# Factors turn slowly, so the means of this many sweeps can be multiplied as they are.
BLOCK_SWEEPS = 10
# Without noise, the first sweeps are a power iteration, which finds weak factors far sooner.
QUIET_SWEEPS = 10
# With fewer ratings, handing a sweep's parts to threads takes longer than they do.
FEWEST_FOR_THREADS = 50_000

Prior = tuple[int, Graph, float]
"""A side (0 for rows, 1 for columns), a graph over it and its strength."""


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
    with team_for(len(entries) >= FEWEST_FOR_THREADS) as team:
        rows = Side(matrix, rank + 1, seeds[0], team)
        sides = rows, Side(matrix.T.tocsr(), rank + 1, seeds[1], team)
        for (side, graph, strength), own_seed in zip(priors, seeds[2:], strict=True):
            if strength:
                sides[side].fields.append(Field(graph, strength, rank + 1, own_seed))
        return Factors(_mean_tables(sides, rank, sweeps, on_sweep), offset, scale)


def _mean_tables(
    sides: tuple[Side, Side], rank: int, sweeps: int, on_sweep: Callable[[], None]
) -> tuple[np.ndarray, np.ndarray]:
    noise_precision = 2.0

    def run(length: int, is_sampling: bool = True) -> None:
        nonlocal noise_precision
        for state in sides:
            state.sums[:], state.is_sampling = 0, is_sampling
        for _ in range(length):
            for one, other in (sides, sides[::-1]):
                noise_precision = one.draw_table(other, noise_precision)
            on_sweep()

    quiet = min(QUIET_SWEEPS, sweeps * 2 // 5)
    settling = (sweeps - quiet) // 4
    kept = sweeps - quiet - settling
    run(quiet, is_sampling=False)
    run(settling)
    left, right = (np.zeros((len(state.table), 1), np.float32) for state in sides)
    for length in map(len, np.array_split(range(kept), -(-kept // BLOCK_SWEEPS))):
        run(length)
        # The product of two sums over a block counts each sweep `length` times.
        shares = np.array([1 / kept] + [(kept * length) ** -0.5] * rank, np.float32)
        rows, columns = (state.sums[:, : rank + 1] * shares for state in sides)
        left, right = compressed(added(left, rows), added(right, columns), 2 * rank)
    return left, right
