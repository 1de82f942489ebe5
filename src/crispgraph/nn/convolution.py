"""The one convolution, Y = Σₖ Aₖ X Wₖ (Sahbi 2021, eq. 2), for any array library.

The batch axis comes last. Both products are then plain matrix products over contiguous memory,
with no transposition between them. A basis that can also sum Aₖ Zₖ lets the cheaper of the two
products come first.
"""

from collections.abc import Callable

from crispgraph.core.arrays import Array, Namespace

Aggregate = Callable[[Array], Array]
"""Applies every Aₖ: from (nodes, width) to (receivers, terms, width), in its fastest way."""


class TwoWayBasis:
    """A basis on a graph of any size, which can be applied before the weights or after them."""

    def __call__(self, signal: Array) -> Array:
        """Every Aₖ X, as an `Aggregate`."""
        raise NotImplementedError

    def collect(self, parts: Array) -> Array:
        """Σₖ Aₖ Zₖ: from (nodes, terms, width) to (nodes, width)."""
        raise NotImplementedError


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
    mix = _mix_at_each_node
    if isinstance(aggregate, TwoWayBasis):
        mix = _mix_on_many_nodes
        if out_channels <= in_channels:
            by_term = xp.reshape(xp.permute_dims(filters, (1, 0, 2)), (-1, in_channels))
            parts = xp.reshape(mix(xp, by_term, signal), (nodes, terms, -1))
            return xp.reshape(aggregate.collect(parts), (nodes, out_channels, -1))
    neighbourhoods = aggregate(xp.reshape(signal, (nodes, -1)))
    stacked = xp.reshape(neighbourhoods, (neighbourhoods.shape[0], terms * in_channels, -1))
    return mix(xp, xp.reshape(filters, (out_channels, terms * in_channels)), stacked)


def convolve_one(signal: Array, basis: TwoWayBasis, filters: Array, is_sparse: bool) -> Array:
    """`convolve` without the batch axis, whose reshaping costs as much as a small graph's sums."""
    nodes, (out_channels, terms, in_channels) = signal.shape[0], filters.shape
    if is_sparse or out_channels <= in_channels:
        parts = signal @ filters.swapaxes(0, 1).reshape(-1, in_channels).T
        return basis.collect(parts.reshape(nodes, terms, out_channels))
    return basis(signal).reshape(nodes, -1) @ filters.reshape(out_channels, -1).T


def _mix_at_each_node(xp: Namespace, weights: Array, signal: Array) -> Array:
    # Left to broadcast by itself, torch transposes and copies the whole signal.
    return xp.broadcast_to(weights, (signal.shape[0], *weights.shape)) @ signal


def _mix_on_many_nodes(xp: Namespace, weights: Array, signal: Array) -> Array:
    """One tall product, unless the batch is large enough to pay for a gradient at each node."""
    nodes, channels, batch = signal.shape
    if batch >= max(min(weights.shape), 2):
        return _mix_at_each_node(xp, weights, signal)
    rows = xp.reshape(signal.mT, (nodes * batch, channels))
    return xp.reshape(rows @ weights.T, (nodes, batch, -1)).mT


def dense_aggregate(xp: Namespace, operators: Array) -> Aggregate:
    """The basis whose matrices are `operators`, of shape (terms, receivers, senders)."""
    terms, nodes, senders = operators.shape
    stacked = xp.reshape(xp.permute_dims(operators, (1, 0, 2)), (nodes * terms, senders))
    return lambda signal: xp.reshape(stacked @ signal, (nodes, terms, -1))
