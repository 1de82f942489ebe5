"""A track's last ticks, and windows cut from them. A place in the past is counted in ticks ago.

The state has the `past` poses, their `seconds` and their `shakes`, newest first; their `count`;
the last one's `span`, and the `interval` between its frames; and the seconds of the open run that
have `spilled` out at the far end.
"""

import numpy as np

from crispgraph.core.arrays import Array, Arrays, Namespace
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.model.chunking import chunk_weights
from crispgraph.skeleton.model.networks.geometry import bones_and_size, movement
from crispgraph.skeleton.model.readout import Looks

# Mere noise takes squared steps of twice its variance, and real movement far smaller ones.
# A tick's mean has less of that variance.
_NOISE_SHARE = 0.5


def shapes(detector: Detector) -> dict[str, tuple[int, ...]]:
    model, kept = detector.model, detector.kept
    numbers = len(model.network.anatomy.joints) * model.dimensions
    rings = {"past": (kept, numbers), "seconds": (kept,), "shakes": (kept,)}
    return rings | dict.fromkeys(("count", "span", "interval"), (1,)) | {"spilled": (2,)}


def record(xp: Namespace, state: Arrays, pose: Array, span: Array, shake: Array) -> Arrays:
    kept = state["seconds"].shape[1]
    newest = {
        "past": xp.reshape(pose, (-1, 1, state["past"].shape[2])),
        "seconds": state["waited"],
        "shakes": shake,
    }
    rings = {n: xp.concat([one, state[n][:, : kept - 1]], axis=1) for n, one in newest.items()}
    # Whole seconds are kept apart, or a long sum of small ones would drift.
    part = state["spilled"][:, 1:] + state["seconds"][:, kept - 1 :]
    spilled = xp.concat([state["spilled"][:, :1] + xp.floor(part), part - xp.floor(part)], axis=1)
    # A run begins no earlier than the last event ended.
    has_left = (state["start"] >= kept) & ((state["last_stop"] == 0) | (state["last_stop"] >= kept))
    return rings | {
        "count": xp.minimum(state["count"] + 1, kept),
        "span": span,
        "interval": state["pace"],
        "spilled": xp.where(has_left, spilled, 0.0),
    }


def seconds_back_to(xp: Namespace, state: Arrays, place: Array) -> Array:
    """From the last tick's last frame."""
    ticks = np.arange(state["seconds"].shape[1], dtype=np.float32)
    return xp.sum(state["seconds"] * _within_unit(xp, place - ticks), axis=1, keepdims=True)


def seconds_since_start(xp: Namespace, state: Arrays) -> Array:
    """Likewise, back to the open run's first frame, which is never within the last event."""
    start, last, kept = state["start"], state["last_stop"], state["seconds"].shape[1]
    is_early = (last > 0) & (last < xp.minimum(start, kept))
    spilled = xp.where(is_early, 0.0, xp.sum(state["spilled"], axis=1, keepdims=True))
    seconds = seconds_back_to(xp, state, xp.where(is_early, last, start)) + spilled
    return xp.maximum(seconds - state["interval"], 0.0)


def look(xp: Namespace, detector: Detector, state: Arrays, starts: Array, stops: Array) -> Looks:
    """Run the clip network on windows, whose ends (tracks, windows) lie within what is kept."""
    model, windows, kept = detector.model, starts.shape[1], detector.kept
    network, readout, chunks = model.network, model.readout, model.network.chunks
    middles = np.arange(kept, dtype=np.float32) + 0.5
    lengths = (starts - stops)[:, :, None]
    places = starts[:, :, None] - lengths * ((np.arange(chunks, dtype=np.float32) + 0.5) / chunks)
    # A tick that is yet to be filled is put out of reach.
    filled = xp.where(state["count"] > middles, middles, 4.0 * kept)[:, None, None, :]
    shares = chunk_weights(xp, places[:, :, :, None] - filled, (lengths / chunks)[:, :, :, None])
    if model.profile.knows_only_poses:  # it would take any movement for no gesture
        shares = 0 * shares + xp.mean(shares, axis=2)[:, :, None]
    means = xp.reshape(shares, (-1, windows * chunks, kept)) @ state["past"]
    means = xp.reshape(means, (-1, chunks, len(network.anatomy.joints), model.dimensions))
    shape = (*means.shape[:0:-1], -1)
    means = xp.reshape(xp.reshape(xp.permute_dims(means, (3, 2, 1, 0)), (-1,)), shape)

    forward = network.bind(xp)
    embeddings, outputs = forward(means)
    moved = movement(xp, means, forward.anatomy)
    reach = moved * bones_and_size(xp, means, forward.anatomy)[2]
    shake = xp.reshape(xp.mean(shares, axis=2) @ state["shakes"][:, :, None], (-1,))
    moved = xp.where(reach * reach > _NOISE_SHARE / detector.tick * shake, moved, 0.0)
    seconds = (starts - stops) * state["span"] * (detector.tick * detector.period)
    probabilities = model.probabilities(xp, outputs, means, seconds)
    found = readout.looks(xp, embeddings, outputs, probabilities, moved)
    return Looks._make(
        xp.reshape(xp.permute_dims(one, (1, 0)), (-1, windows, one.shape[0])) for one in found
    )


def _within_unit(xp: Namespace, values: Array) -> Array:
    return xp.minimum(xp.maximum(values, 0.0), 1.0)
