"""The loops of the Gibbs sampler. Tables are contiguous float32, with a row for each node.

Column 0 of a table is the bias and the others are factors. The kernels do not check bounds.
They are given `room` to work in, since NumPy's functions, even `zeros`,
would take longer to compile than the loops.
"""

# mypy: disable-error-code="call-arg, var-annotated"
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numpy import float32, ndarray
from scipy import sparse

from crispgraph.completion.sampling.prefetch import prefetch
from crispgraph.core.compiling import compiled
from crispgraph.nn.sparse.lanes import LANES, add_product, add_up, load, store, zeros

kernel = compiled(nogil=True, error_model="numpy")
inlined: Callable[[Any], Any] = numba.njit(inline="always", error_model="numpy")
Rows = tuple[ndarray, ndarray, ndarray]
"""A CSR matrix: where each row starts, the columns and the values."""


def csr_rows(matrix: sparse.csr_array) -> Rows:
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    return starts, columns, matrix.data.astype(np.float32, copy=False)


def draw_nodes(
    ratings: Rows,
    others: ndarray,
    other_weights: ndarray,
    weights: ndarray,
    centres: ndarray,
    precisions: ndarray,
    draws: ndarray,
    means: ndarray,
) -> ndarray:
    """Each node's bias and factors, given the other side's. Returns its weighted squared errors.

    A rating has precision `weights[i] · other_weights[j]`, and the prior is N(centres,
    1 / precisions). `draws` comes as standard normal noise. `means` gains the conditional means.
    """
    stride, errors = (draws.shape[1] // LANES + 1) * LANES, np.zeros(len(draws))
    # A row is a rating's regressors, then its target, then zeros.
    design = np.zeros((np.diff(ratings[0]).max(), stride), float32)
    room = design, np.zeros((stride, stride), float32), *np.zeros((2, stride), float32)
    given = ratings, others, other_weights, weights, centres, precisions
    _draw_nodes(given, room, draws, means, errors)
    return errors


@kernel
def _draw_nodes(given: Any, room: Any, draws: ndarray, means: ndarray, errors: ndarray) -> None:
    (starts, columns, values), others, other_weights, weights, centres, precisions = given
    design, system, mean, draw = room
    (nodes, width), stride = draws.shape, len(system)
    for node in range(nodes):
        first, count = starts[node], starts[node + 1] - starts[node]
        for row in range(count):
            prefetch(other_weights, _look_ahead(others, columns, first + row))
            other = columns[first + row]
            root = np.sqrt(other_weights[other])
            for start in range(0, width, LANES):
                lanes = load(others, other * width + start, width - start)
                store(design, row * stride + start, LANES, add_product(zeros(design), root, lanes))
            design[row, 0] = root
            design[row, width] = root * (values[first + row] - others[other, 0])
        _gram(design, count, width, weights[node], system)
        for k in range(width):
            system[k, k] += precisions[k]
            system[k, width] += precisions[k] * centres[node, k]
        _eliminate(system, width, precisions)
        for k in range(width - 1, -1, -1):
            exact = system[k, width]
            noisy = exact + np.sqrt(system[k, k]) * draws[node, k]
            for later in range(width - 1, k, -1):
                exact -= system[k, later] * mean[later]
                noisy -= system[k, later] * draw[later]
            mean[k], draw[k] = exact / system[k, k], noisy / system[k, k]
            means[node, k] += mean[k]
            draws[node, k] = draw[k]
        draw[width], squares = -1, 0.0
        for row in range(count):
            total = zeros(design)
            for start in range(0, stride, LANES):
                lanes = load(design, row * stride + start, LANES)
                total = add_product(total, load(draw, start, LANES), lanes)
            squares += add_up(total) ** 2
        errors[node] = squares


@inlined
def _look_ahead(table: ndarray, nodes: ndarray, entry: int) -> int:
    """Ask for the row of a node that comes soon, and return that node."""
    node, width = nodes[min(entry + 24, len(nodes) - 1)], table.shape[1]
    prefetch(table, node * width)
    prefetch(table, node * width + width - 1)
    return node


@inlined
def _gram(design: ndarray, count: int, width: int, weight: float, system: ndarray) -> None:
    """The first `width` rows of weight · designᵀ design, four at a time to fill the pipeline."""
    stride, blank = design.shape[1], zeros(design)
    for k in range(0, width, 4):
        for start in range(k // LANES * LANES, stride, LANES):
            a = b = c = d = blank
            for row in range(count):
                lanes = load(design, row * stride + start, LANES)
                a = add_product(a, design[row, k], lanes)
                b = add_product(b, design[row, k + 1], lanes)
                c = add_product(c, design[row, k + 2], lanes)
                d = add_product(d, design[row, k + 3], lanes)
            store(system, k * stride + start, LANES, add_product(blank, weight, a))
            store(system, (k + 1) * stride + start, LANES, add_product(blank, weight, b))
            store(system, (k + 2) * stride + start, LANES, add_product(blank, weight, c))
            store(system, (k + 3) * stride + start, LANES, add_product(blank, weight, d))


@inlined
def _eliminate(system: ndarray, width: int, floors: ndarray) -> None:
    """Leave D Lᵀ of the factorisation L D Lᵀ in the upper triangle, and L⁻¹ b beside it."""
    stride = system.shape[1]
    for k in range(width):
        # Only rounding can take a pivot below the prior's precision.
        system[k, k] = max(system[k, k], floors[k])
        scale = float32(-1) / system[k, k]
        for start in range(k // LANES * LANES, stride, LANES):
            pivot_row = load(system, k * stride + start, LANES)
            for below in range(k + 1, width):
                place = below * stride + start
                lanes = add_product(load(system, place, LANES), scale * system[k, below], pivot_row)
                store(system, place, LANES, lanes)


@kernel
def draw_effects(
    members: Rows,
    scales: ndarray,
    ridges: ndarray,
    noise: ndarray,
    effects: ndarray,
    residuals: ndarray,
    room: ndarray,
) -> None:
    """One Gibbs pass over a ridge regression, keeping its `residuals` up to date.

    Effect j adds to each node i among its `members`, times `scales[i]`. `noise` has the
    residuals' spread, and `ridges` are the effects' precisions over the residuals'.
    """
    starts, nodes, _ = members
    width, step = effects.shape[1], room[0]
    for effect in range(len(effects)):
        for start in range(0, width, LANES):
            total, mass, count = zeros(effects), float32(0), width - start
            for entry in range(starts[effect], starts[effect + 1]):
                prefetch(scales, _look_ahead(residuals, nodes, entry))
                node = nodes[numba.uint64(entry)]
                lanes = load(residuals, node * width + start, count)
                total = add_product(total, scales[node], lanes)
                mass += scales[node] * scales[node]
            store(step, start, count, total)
            for k in range(start, min(width, start + LANES)):
                precision, old = mass + ridges[k], effects[effect, k]
                new = (step[k] + mass * old + np.sqrt(precision) * noise[effect, k]) / precision
                effects[effect, k], step[k] = new, old - new
            change = load(step, start, count)
            for entry in range(starts[effect], starts[effect + 1]):
                node = nodes[numba.uint64(entry)]
                lanes = load(residuals, node * width + start, count)
                store(
                    residuals, node * width + start, count, add_product(lanes, scales[node], change)
                )


@kernel
def draw_field(
    edges: Rows,
    diagonal: ndarray,
    seen: ndarray,
    noise: ndarray,
    field: ndarray,
    residuals: ndarray,
    room: ndarray,
    energy: ndarray,
) -> None:
    """One Gibbs pass over a field f with precision Q = diagonal − edges. `energy` gains fᵀ Q f.

    The field adds to the nodes that are `seen`, whose `residuals` are kept up to date. `noise`
    has the residuals' spread, and Q is in units of their precision.
    """
    starts, neighbours, weights = edges
    width, before, after = field.shape[1], room[0], room[1]
    for node in range(len(field)):
        if diagonal[node] == 0:
            continue
        for start in range(0, width, LANES):
            earlier = later = zeros(field)
            for edge in range(starts[node], starts[node + 1]):
                _look_ahead(field, neighbours, edge)
                other = neighbours[numba.uint64(edge)]
                lanes = load(field, other * width + start, width - start)
                if other < node:
                    earlier = add_product(earlier, weights[edge], lanes)
                else:
                    later = add_product(later, weights[edge], lanes)
            store(before, start, width - start, earlier)
            store(after, start, width - start, later)
        variance = float32(1) / (seen[node] + diagonal[node])
        spread = np.sqrt(variance)
        for k in range(width):
            target = residuals[node, k] + field[node, k]
            new = variance * (seen[node] * target + before[k] + after[k]) + spread * noise[node, k]
            field[node, k], residuals[node, k] = new, target - new
            # Earlier nodes have their final values, so this counts each edge once.
            energy[k] += new * (diagonal[node] * new - 2 * before[k])
