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
    overlaps = _overlaps(xp, offsets, widths)
    return overlaps / xp.sum(overlaps, axis=-1, keepdims=True)


def _overlaps(xp: Namespace, offsets: Array, widths: Array) -> Array:
    return xp.clip((xp.clip(widths, 1.0, None) + 1) / 2 - xp.abs(offsets), 0.0, 1.0)


def equal_chunks(xp: Namespace, frame_middles: Array, chunks: int) -> tuple[Array, Array]:
    """Offsets and widths that split frames with middles 0.5, 1.5, … into equal chunks."""
    width = (frame_middles[..., -1:] + 0.5) / chunks
    middles = (xp.arange(chunks, dtype=frame_middles.dtype)[:, None] + 0.5) * width
    return middles - frame_middles, width


def frame_weights(xp: Namespace, counts: Array, chunks: int) -> Array:
    """The matrix (chunks, frames) that takes a clip without gaps to its chunk means.

    `counts` are 1, 2, … for its frames.
    """
    return chunk_weights(xp, *equal_chunks(xp, counts - 0.5, chunks))


def chunk_means(
    xp: Namespace, clips: Array, chunks: int, closeness: Array, counted: Array | None = None
) -> Array:
    """The mean position of each joint in each chunk, with no NaN if any joint was ever seen.

    Through a gap, a joint moves with its nearest seen neighbours, and what remains of the way to
    its next sighting is interpolated. A joint that is never seen sits on those neighbours.

    Args:
        clips: (clips, coordinates, joints, frames); NaN means not seen.
        closeness: (joints, joints), falling steeply with distance along the skeleton.
        counted: (clips, 1, 1, frames); 1 for a clip's own frames, and 0 for NaN that pads it.
            Without it, the frames count from when somebody is first seen to when last.

    Returns:
        An array of shape (clips, coordinates, joints, chunks).
    """
    unseen = xp.isnan(xp.sum(clips, axis=1, keepdims=True))
    seen = xp.astype(~unseen, clips.dtype)
    clips = xp.where(unseen, 0.0, clips)

    steps = borrow(xp, clips - _previous(xp, clips), seen * _previous(xp, seen), closeness)
    drift = xp.cumulative_sum(steps, axis=3)

    counted = _from_first_to_last(xp, seen) if counted is None else counted
    offsets, width = equal_chunks(xp, xp.cumulative_sum(counted, axis=3) - 0.5, chunks)
    weights = _overlaps(xp, offsets, width) * counted
    weights = weights / _above_zero(xp, xp.sum(weights, axis=3, keepdims=True))
    # Summed over the frames on either side of a gap, 1/d² comes close to linear interpolation.
    reaching = xp.permute_dims(weights + FAINT / (1 + offsets * offsets), (0, 1, 3, 2))
    # Long float32 sums stay accurate only if what they add up is small.
    rest, times_seen = (clips - drift) * seen, xp.sum(seen, axis=3, keepdims=True)
    home = xp.sum(rest, axis=3, keepdims=True) / _above_zero(xp, times_seen)
    rest = (rest - home * seen) @ reaching / _above_zero(xp, seen @ reaching)
    means = drift @ xp.permute_dims(weights, (0, 1, 3, 2)) + rest + home
    return borrow(xp, means, xp.minimum(times_seen, 1.0), closeness)


def _from_first_to_last(xp: Namespace, seen: Array) -> Array:
    """1 for each frame from the first in which somebody is seen to the last."""
    shown = xp.max(seen, axis=2, keepdims=True)
    so_far = xp.cumulative_sum(shown, axis=3)
    return xp.astype((so_far > 0) & (so_far - shown < so_far[..., -1:]), seen.dtype)


def _previous(xp: Namespace, values: Array) -> Array:
    return xp.concat([values[..., :1], values[..., :-1]], axis=3)


def borrow(xp: Namespace, values: Array, known: Array, closeness: Array) -> Array:
    """Where a joint's value is not known, the mean of those of its nearest known joints."""
    own = values * known
    return own + closeness @ own * ((1 - known) / _above_zero(xp, closeness @ known))


def _above_zero(xp: Namespace, weights: Array) -> Array:
    # Adding a tiny number would do, but an ONNX optimiser may take it for zero and drop it.
    return xp.clip(weights, FAINT**3, None)
