"""Drawing each node's bias and factors, given the other side's: a small regression for each.

Tables come from `blank_table`, with a row for each node. Column 0 is the bias. The regressions
are set up one by one, and solved sixteen at a time, one in each lane of a vector.
"""

# mypy: disable-error-code="call-arg, var-annotated"
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from crispgraph.completion.data.rows import Rows
from crispgraph.completion.sampling.vectors import (
    SIZE,
    add_up,
    blank_table,
    filled,
    larger,
    load,
    load_down,
    load_one,
    prefetch,
    root,
    store,
    upcoming,
)
from crispgraph.core.compiling import kernel, subroutine


class Room(NamedTuple):
    """Where one thread draws the nodes from `start` to `stop`, which have `width` numbers each.

    Attributes:
        design, targets: for each rating of sixteen nodes, its regressors and its value, weighted.
        is_bias: 1 in column 0, whose regressor is 1.
        systems: for each of those nodes, XᵀX, then its right-hand side, and then its noise.
        factor, solved: see `_solve`.
    """

    start: int
    stop: int
    width: int
    design: ndarray
    targets: ndarray
    is_bias: ndarray
    systems: ndarray
    factor: ndarray
    solved: ndarray


def room_for(ratings: Rows, nodes: slice, width: int) -> Room:
    starts, is_bias = ratings[0], blank_table(1, width)
    most, stride = np.diff(starts[nodes][::SIZE], append=starts[nodes.stop]).max(), is_bias.shape[1]
    is_bias[0, 0] = 1
    regression = blank_table(most, stride), np.empty((most, 1), np.float32), is_bias
    systems = blank_table(SIZE, (stride + 2) * stride)
    solver = blank_table((stride + 1) * stride, SIZE), blank_table(2 * stride, SIZE)
    return Room(nodes.start, nodes.stop, width, *regression, systems, *solver)


@kernel
def draw_nodes(
    ratings: Rows,
    others: ndarray,
    other_weights: ndarray,
    weights: ndarray,
    centres: ndarray,
    precisions: ndarray,
    draws: ndarray,
    means: ndarray,
    errors: ndarray,
    room: Room,
) -> None:
    """Draw the room's nodes, and note their weighted squared `errors`.

    A rating has precision `weights[i] · other_weights[j, 0]`, and the prior is N(centres,
    1 / precisions). `draws` comes as standard normal noise. `means` gains the conditional means.
    """
    starts, columns, values = ratings
    start, stop, width, design, targets, is_bias, systems, factor, solved = room
    stride, zero = draws.shape[1], filled(0)
    for batch in range(start, stop, SIZE):
        base, lanes = starts[batch], SIZE if batch + SIZE < stop else stop - batch
        for lane in range(lanes):
            node = batch + lane
            first, end, weight = starts[node] - base, starts[node + 1] - base, filled(weights[node])
            for k in range(0, stride, SIZE):
                bias, side = load(is_bias, 0, k), zero
                for row in range(first, end):
                    soon = upcoming(columns, base + row)
                    prefetch(others, soon, k)
                    prefetch(other_weights, soon, 0)
                    other = columns[base + row]
                    scale = np.sqrt(other_weights[other, 0])
                    targets[row, 0] = scale * (values[base + row] - others[other, 0])
                    regressors = filled(scale) * (
                        load(others, other, k) * (filled(1) - bias) + bias
                    )
                    store(design, row, k, regressors)
                    side = side + load_one(targets, row, 0) * regressors
                prior = load(precisions, 0, k) * load(centres, node, k)
                store(systems, lane, stride * stride + k, weight * side + prior)
                store(systems, lane, (stride + 1) * stride + k, load(draws, node, k))
            # The upper part of XᵀX, four rows at a time to fill the pipeline.
            for k in range(0, width, 4):
                for block in range(k - k % SIZE, stride, SIZE):
                    a = b = c = d = zero
                    for row in range(first, end):
                        regressors = load(design, row, block)
                        a = a + load_one(design, row, k) * regressors
                        b = b + load_one(design, row, k + 1) * regressors
                        c = c + load_one(design, row, k + 2) * regressors
                        d = d + load_one(design, row, k + 3) * regressors
                    store(systems, lane, k * stride + block, weight * a)
                    store(systems, lane, (k + 1) * stride + block, weight * b)
                    store(systems, lane, (k + 2) * stride + block, weight * c)
                    store(systems, lane, (k + 3) * stride + block, weight * d)
        _solve(systems, precisions, width, factor, solved)
        for lane in range(lanes):
            node = batch + lane
            for k in range(0, stride, SIZE):
                store(means, node, k, load(means, node, k) + load_down(solved, k, lane))
                store(draws, node, k, load_down(solved, stride + k, lane))
            squares = 0.0
            for row in range(starts[node] - base, starts[node + 1] - base):
                fit = load(design, row, 0) * load(draws, node, 0)
                for k in range(SIZE, stride, SIZE):
                    fit = fit + load(design, row, k) * load(draws, node, k)
                error = add_up(fit) - targets[row, 0]
                squares += error * error
            errors[node] = squares


@subroutine
def _solve(
    systems: ndarray, precisions: ndarray, width: int, factor: ndarray, solved: ndarray
) -> None:
    """By Cholesky's L Lᵀ. `solved` gets the means, and under them the draws: mean + L⁻ᵀ noise.

    Row `i · stride + j` of `factor` is L[i, j], inverted on the diagonal. L[width] is L⁻¹ b.
    """
    stride, inverse = precisions.shape[1], filled(1)
    for j in range(width):
        for i in range(j, width + 1):
            entry = load_down(systems, 0, j * stride + i if i < width else stride * stride + j)
            for k in range(j):
                entry = entry - load(factor, i * stride + k, 0) * load(factor, j * stride + k, 0)
            if i == j:
                # Only rounding can take a pivot below the prior's precision.
                entry, prior = larger(entry, filled(0)), load_one(precisions, 0, j)
                entry, inverse = filled(1), filled(1) / root(entry + prior)
            store(factor, i * stride + j, 0, entry * inverse)
    for j in range(width - 1, -1, -1):
        mean = load(factor, width * stride + j, 0)
        draw = mean + load_down(systems, 0, (stride + 1) * stride + j)
        for i in range(j + 1, width):
            mean = mean - load(factor, i * stride + j, 0) * load(solved, i, 0)
            draw = draw - load(factor, i * stride + j, 0) * load(solved, stride + i, 0)
        store(solved, j, 0, mean * load(factor, j * stride + j, 0))
        store(solved, stride + j, 0, draw * load(factor, j * stride + j, 0))
