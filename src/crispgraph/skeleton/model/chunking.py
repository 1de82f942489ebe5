"""Temporal chunking (Sahbi 2021, section 3): a clip of any length to a fixed number of means."""

from crispgraph.core.arrays import Array, Namespace

# Too small to move a chunk that has a sighting of its own, even in float32.
FAINT = 1e-12


def chunk_weights(xp: Namespace, offsets: Array, widths: Array) -> Array:
    """The share of each frame in each chunk; frames run along the last axis.

    Args:
        offsets: from the middle of each chunk to the middle of each frame, in frames.
        widths: each chunk's width in frames. A chunk narrower than a frame is widened to one,
            which interpolates linearly between frames.
    """
    one = xp.ones_like(widths)
    overlap = xp.clip((xp.maximum(widths, one) + 1) / 2 - xp.abs(offsets), 0.0, 1.0)
    return overlap / xp.sum(overlap, axis=-1, keepdims=True)


def equal_chunks(xp: Namespace, frame_middles: Array, chunks: int) -> tuple[Array, Array]:
    """Offsets and widths that split frames with middles 0.5, 1.5, … into equal chunks."""
    width = (frame_middles[-1:] + 0.5) / chunks
    chunk_middles = (xp.arange(chunks, dtype=frame_middles.dtype) + 0.5) * width
    return chunk_middles[:, None] - frame_middles[None, :], width


def chunk_means(
    xp: Namespace, frames: Array, chunks: int, closeness: Array, trims: bool = False
) -> Array:
    """The mean position of each joint in each chunk, with no NaN if any joint was ever seen.

    Through a gap, a joint moves with its nearest seen neighbours, and what remains of the way to
    its next sighting is interpolated. A joint that is never seen sits on those neighbours.

    Args:
        frames: (frames, joints, coordinates); NaN means not seen.
        closeness: (joints, joints), falling steeply with distance along the skeleton.
        trims: leave out the frames before anybody is seen, and after.

    Returns:
        An array of shape (chunks, joints, coordinates).
    """
    shape = (-1, *frames.shape[1:])
    columns = (-1, frames.shape[1] * frames.shape[2])
    # Adding slices is many times quicker than reducing so short an axis.
    unseen = xp.isnan(frames[..., :1] + frames[..., 1:2] + frames[..., -1:])
    seen = 1 - xp.astype(unseen, frames.dtype)
    frames = xp.where(unseen, xp.zeros_like(frames), frames)

    steps = frames - _previous(xp, frames)
    drift = xp.cumulative_sum(borrow(xp, steps, seen * _previous(xp, seen), closeness), axis=0)

    counted = _from_first_to_last(xp, seen) if trims else xp.ones_like(seen[:, 0, 0])
    offsets, width = equal_chunks(xp, xp.cumulative_sum(counted) - 0.5, chunks)
    weights = chunk_weights(xp, offsets, width) * counted
    weights = weights / _above_zero(xp, xp.sum(weights, axis=-1, keepdims=True))
    # Summed over the frames on either side of a gap, 1/d² comes close to linear interpolation.
    reaching = weights + FAINT / (1 + offsets * offsets)
    sightings = (reaching @ seen[:, :, 0])[:, :, None]
    # Long float32 sums stay accurate only if what they add up is small.
    home = xp.sum((frames - drift) * seen, axis=0) / _above_zero(xp, xp.sum(seen, axis=0))
    remainder = xp.reshape(reaching @ xp.reshape((frames - drift - home) * seen, columns), shape)
    means = xp.reshape(weights @ xp.reshape(drift, columns), shape)
    means = means + remainder / _above_zero(xp, sightings) + home
    return borrow(xp, means, xp.max(seen, axis=0, keepdims=True), closeness)


def _from_first_to_last(xp: Namespace, seen: Array) -> Array:
    """1 for each frame from the first in which somebody is seen to the last."""
    shown = xp.max(seen, axis=(1, 2))
    so_far = xp.cumulative_sum(shown)
    return xp.astype((so_far > 0) & (so_far - shown < so_far[-1:]), seen.dtype)


def _previous(xp: Namespace, values: Array) -> Array:
    return xp.concat([values[:1, ...], values[:-1, ...]], axis=0)


def borrow(xp: Namespace, values: Array, known: Array, closeness: Array) -> Array:
    """Where a joint's value is not known, the mean of those of its nearest known joints."""
    nearby = (closeness @ (values * known)) / _above_zero(xp, closeness @ known)
    return values * known + nearby * (1 - known)


def _above_zero(xp: Namespace, weights: Array) -> Array:
    # Adding a tiny number would do, but an ONNX optimiser may take it for zero and drop it.
    return xp.clip(weights, FAINT**3, None)
