"""From chunk means to class scores: describe the joints, convolve, embed, classify."""

from collections.abc import Mapping
from types import ModuleType

from crispgraph.core.arrays import Array, Namespace, relu
from crispgraph.nn.convolution import Aggregate, convolve
from crispgraph.skeleton.model.networks import paired, paper, temporal

ARCHITECTURES: dict[str, ModuleType] = {"paper": paper, "temporal": temporal, "paired": paired}
"""Each has `describe`, `embed` and `embedding_shapes`."""


def embed_and_score(
    xp: Namespace,
    architecture: ModuleType,
    weights: Mapping[str, Array],
    aggregate: Aggregate,
    signal: Array,
    chunks: int,
    keep: Array | None = None,
) -> tuple[Array, Array]:
    """Embeddings (features, clips) and logits (outputs, clips), from `describe`'s signal.

    `keep` is the dropout mask on the embeddings, in training.
    """
    embeddings = architecture.embed(xp, weights, filtered(xp, weights, aggregate, signal), chunks)
    kept = embeddings if keep is None else embeddings * keep
    return embeddings, weights["head"] @ kept + weights["head_bias"]


def filtered(
    xp: Namespace, weights: Mapping[str, Array], aggregate: Aggregate, signal: Array
) -> Array:
    """The graph convolution's response at each joint."""
    return relu(xp, convolve(xp, signal, aggregate, weights["filters"]) + weights["filters_bias"])


def softmax(xp: Namespace, logits: Array, axis: int = 0) -> Array:
    exponentials = xp.exp(logits - xp.max(logits, axis=axis, keepdims=True))
    return exponentials / xp.sum(exponentials, axis=axis, keepdims=True)
