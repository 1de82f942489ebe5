"""The one convolution, Y = Σₖ Aₖ X Wₖ (Sahbi 2021, eq. 2), for any array library.

The batch axis comes last. Both products are then plain matrix products over contiguous memory,
with no transposition between them.
"""

from collections.abc import Callable

from crispgraph.core.arrays import Array, Namespace

Aggregate = Callable[[Array], Array]
"""Applies every Aₖ: from (nodes, width) to (nodes, terms, width), in whichever way is fastest."""


def convolve(xp: Namespace, signal: Array, aggregate: Aggregate, filters: Array) -> Array:
    """Σₖ Aₖ X Wₖ, before the bias and the activation.

    Args:
        signal: X, of shape (nodes, in_channels, batch).
        aggregate: the basis of operators Aₖ.
        filters: Wₖ transposed, of shape (out_channels, terms, in_channels).

    Returns:
        An array of shape (nodes, out_channels, batch).
    """
    nodes, in_channels = signal.shape[:2]
    out_channels, terms, _ = filters.shape
    neighbourhoods = aggregate(xp.reshape(signal, (nodes, -1)))
    stacked = xp.reshape(neighbourhoods, (nodes, terms * in_channels, -1))
    # Left to broadcast by itself, torch transposes and copies the whole signal.
    flat_shape = (out_channels, terms * in_channels)
    return xp.broadcast_to(xp.reshape(filters, flat_shape), (nodes, *flat_shape)) @ stacked


def dense_aggregate(xp: Namespace, operators: Array) -> Aggregate:
    """The basis whose matrices are `operators`, of shape (terms, receivers, senders)."""
    terms, nodes, _ = operators.shape
    stacked = xp.reshape(xp.permute_dims(operators, (1, 0, 2)), (nodes * terms, nodes))
    return lambda signal: xp.reshape(stacked @ signal, (nodes, terms, -1))
