"""Drawing what explains the nodes: effects and fields. Tables come from `blank_table`.

`noise` is standard normal. `spreads`, like `ridges`, is a table of one row; it has
the residuals' standard deviations.
"""

# mypy: disable-error-code="call-arg, var-annotated"
from numpy import ndarray

from crispgraph.completion.data.rows import Rows
from crispgraph.completion.sampling.vectors import (
    SIZE,
    filled,
    load,
    prefetch,
    root,
    store,
    upcoming,
)
from crispgraph.core.compiling import kernel


@kernel
def draw_effects(
    members: Rows,
    ridges: ndarray,
    spreads: ndarray,
    noise: ndarray,
    effects: ndarray,
    residuals: ndarray,
) -> None:
    """One Gibbs pass over a ridge regression, keeping its `residuals` up to date.

    Effect j adds to each node i among its `members`, times that entry's value. The `ridges` are the
    effects' precisions over the residuals'.
    """
    starts, nodes, scales = members
    for k in range(0, effects.shape[1], SIZE):
        for effect in range(len(effects)):
            total = mass = filled(0)
            for entry in range(starts[effect], starts[effect + 1]):
                prefetch(residuals, upcoming(nodes, entry), k)
                scale = filled(scales[entry])
                total, mass = total + scale * load(residuals, nodes[entry], k), mass + scale * scale
            precision, old = mass + load(ridges, 0, k), load(effects, effect, k)
            chance = root(precision) * load(spreads, 0, k) * load(noise, effect, k)
            new = (total + mass * old + chance) / precision
            store(effects, effect, k, new)
            for entry in range(starts[effect], starts[effect + 1]):
                change = filled(scales[entry]) * (old - new)
                store(residuals, nodes[entry], k, load(residuals, nodes[entry], k) + change)


@kernel
def draw_field(
    edges: Rows,
    diagonal: ndarray,
    seen: ndarray,
    spreads: ndarray,
    noise: ndarray,
    field: ndarray,
    residuals: ndarray,
) -> None:
    """One Gibbs pass over a field f with precision Q = diagonal − edges.

    The field adds to the nodes that are `seen`, whose `residuals` are kept up to date. Q is in
    units of their precision. `noise` is overwritten with each node's part of fᵀ Q f.
    """
    starts, neighbours, weights = edges
    for k in range(0, field.shape[1], SIZE):
        for node in range(len(field)):
            earlier = later = filled(0)
            for edge in range(starts[node], starts[node + 1]):
                prefetch(field, upcoming(neighbours, edge), k)
                pull = filled(weights[edge]) * load(field, neighbours[edge], k)
                if neighbours[edge] < node:
                    earlier = earlier + pull
                else:
                    later = later + pull
            own, is_seen = filled(diagonal[node]), filled(seen[node])
            variance = filled(1 / (seen[node] + diagonal[node]) if diagonal[node] else 0)
            target = load(residuals, node, k) + load(field, node, k)
            chance = root(variance) * load(spreads, 0, k) * load(noise, node, k)
            new = variance * (is_seen * target + earlier + later) + chance
            store(field, node, k, new)
            store(residuals, node, k, target - new)
            # Earlier nodes have their final values, so this counts each edge once.
            store(noise, node, k, new * (own * new - earlier - earlier))
