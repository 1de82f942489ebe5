"""Lengths and sizes of skeletons, for chunks of shape (coordinates, joints, chunks, clips)."""

from collections.abc import Mapping

from crispgraph.core.arrays import Array, Namespace

NEGLIGIBLE = 1e-10
FLATTEST = 0.03


def squared_lengths(xp: Namespace, vectors: Array) -> Array:
    """Over the first axis, which is kept."""
    squares = vectors * vectors
    total = squares[:1, ...] + squares[1:2, ...]
    return total + squares[2:, ...] if vectors.shape[0] == 3 else total


def bones_and_size(
    xp: Namespace, chunks: Array, anatomy: Mapping[str, Array]
) -> tuple[Array, Array, Array]:
    """Bone vectors, their lengths, and each clip's size: its usual bone length.

    Each bone is weighted by its length, so those of unseen joints, which have none, drop out.
    """
    bones = chunks - xp.take(chunks, anatomy["parents"], axis=1)
    lengths = xp.sqrt(squared_lengths(xp, bones))
    weighted = lengths * anatomy["rigidity"][:, None, None]
    fallback = NEGLIGIBLE * anatomy["size"]
    total = xp.sum(weighted * lengths, axis=(0, 1, 2)) + fallback * anatomy["size"]
    return bones, lengths, total / (xp.sum(weighted, axis=(0, 1, 2)) + fallback)


def unstretching(xp: Namespace, chunks: Array, anatomy: Mapping[str, Array]) -> Array:
    """The factors (coordinates, 1, 1, clips) that give each clip's bones the usual proportions."""
    bones = chunks - xp.take(chunks, anatomy["parents"], axis=1)
    weighted = bones * bones * anatomy["rigidity"][:, None, None]
    squares = xp.sum(weighted, axis=(1, 2), keepdims=True) / chunks.shape[2]
    usual = anatomy["proportions"][:, None, None, None]
    # A skeleton that is flat along an axis must not have its noise blown up.
    floor = FLATTEST**2 * xp.sum(squares, axis=0, keepdims=True) + NEGLIGIBLE * anatomy["size"]
    return usual / xp.sqrt(squares + floor)


def movement(xp: Namespace, chunks: Array, anatomy: Mapping[str, Array]) -> Array:
    """How far each clip's liveliest joint strays from its mean place (RMS), in bones."""
    strays = squared_lengths(xp, chunks - xp.mean(chunks, axis=2, keepdims=True))
    furthest = xp.max(xp.mean(strays, axis=(0, 2)), axis=0)
    return xp.sqrt(furthest) / bones_and_size(xp, chunks, anatomy)[2]
