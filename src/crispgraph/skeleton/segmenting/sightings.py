"""What the spotter makes of each tick of a recording, with hindsight, in constant memory."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.mending import mended
from crispgraph.skeleton.model.networks.forward import softmax
from crispgraph.skeleton.model.spotter import Outputs, Spotter, look_back, spot

# In ticks. The spotter has learned to remember no further than the context.
_PIECE, _CONTEXT = 448, 64
# Keeping people in order goes frame by frame, and costs little more for many pieces than for one.
_PIECES_AT_ONCE, _POSES_AT_ONCE = 48, 192
# A gesture is best known at its end, which is plainly seen for about so many ticks.
_RECALLED_SHARE, _TICKS_AT_AN_END = 0.4, 3


class Sightings(NamedTuple):
    """The probabilities (ticks, classes and "no gesture"), and the logits of an edge (ticks,)."""

    classes: np.ndarray
    edges: np.ndarray


def sightings(
    model: ClipModel, spotter: Spotter, frames: np.ndarray, bounds: np.ndarray, name: str
) -> Iterator[Sightings]:
    """A piece at a time, for arranged frames of which the nth lasts from tick `bounds[n]`."""
    ticks, anatomy = max(round(bounds[-1]), 1), model.network.anatomy
    at_once = _PIECE * (_PIECES_AT_ONCE if model.layout.people > 1 else 1)
    for batch in range(0, ticks, at_once):
        starts = range(batch, min(batch + at_once, ticks), _PIECE)
        spans = [(max(at - _CONTEXT, 0), min(at + _PIECE + _CONTEXT, ticks)) for at in starts]
        rows = [
            slice(max(first - 1, 0), last + 1)
            for first, last in np.searchsorted(bounds[:-1], spans)
        ]
        pieces = model.intake.clean([frames[own] for own in rows], lambda _: name)
        for start, (first, last), own, piece in zip(starts, spans, rows, pieces, strict=True):
            whole = mended(piece.take(anatomy.joints, axis=1), anatomy.closeness)
            poses = _tick_means(whole, bounds[own.start : own.stop + 1], np.arange(first, last))
            found = _both_ways(model, spotter, poses)
            yield Sightings._make(one[start - first :][:_PIECE] for one in found)


def _tick_means(frames: np.ndarray, bounds: np.ndarray, ticks: np.ndarray) -> np.ndarray:
    """A tick that is shorter than a frame is widened to one, which interpolates."""
    spans, values = np.diff(bounds), frames.reshape(len(frames), -1).astype(np.float64)
    before = np.cumsum(values * spans[:, None], axis=0) - values * spans[:, None]
    reach = max(spans.mean(), 1) / 2
    ends = np.clip(ticks + 0.5 + [[-reach], [reach]], bounds[0], bounds[-1])
    ends[0] = np.minimum(ends[0], ends[1] - 1e-3)
    rows = (np.searchsorted(bounds, ends) - 1).clip(0, len(frames) - 1)
    sums = before[rows] + values[rows] * (ends - bounds[rows])[..., None]
    means = (sums[1] - sums[0]) / (ends[1] - ends[0])[:, None]
    return means.astype(np.float32).reshape(len(ticks), *frames.shape[1:])


def _both_ways(model: ClipModel, spotter: Spotter, poses: np.ndarray) -> Sightings:
    steps = np.diff(poses, axis=0, prepend=poses[:1]) * np.float32(spotter.step_gain)
    blocks = [slice(at, at + _POSES_AT_ONCE) for at in range(0, len(poses), _POSES_AT_ONCE)]
    features = [model.forward.pose_features(poses[rows], steps[rows]) for rows in blocks]
    found = spot(np, spotter.weights, np.concatenate(features), _remember)
    logits, edges = look_back(np, spotter.hindsight, found, _remember)
    classes = softmax(np, logits, axis=1)
    if not spotter.is_always_on:
        classes += _RECALLED_SHARE * (_recalled(found) - classes)
    return Sightings(classes, edges)


def _recalled(found: Outputs) -> np.ndarray:
    """What the ticks that see a gesture's end say of the ticks that it spanned."""
    shares, ticks = softmax(np, found.logits, axis=1), len(found.logits)
    shares = shares[:, :-1] * (1 + np.tanh(found.ended / 2)) / 2 / _TICKS_AT_AN_END
    now = np.arange(1, ticks + 1)
    starts = (now - np.exp(found.log_since[:, 0].clip(0, 10))).round().clip(0, ticks).astype(int)
    stops = np.maximum((now - found.ago[:, 0]).round().clip(0, ticks).astype(int), starts)
    changes = np.zeros((ticks + 1, shares.shape[1]), np.float32)
    np.add.at(changes, starts, shares)
    np.add.at(changes, stops, -shares)
    votes = changes.cumsum(axis=0)[:-1].clip(0)
    total = votes.sum(axis=1, keepdims=True)
    return np.hstack([votes, (1 - total).clip(0)]) / np.maximum(total, 1)


def _remember(layer: int, gates: np.ndarray, offers: np.ndarray) -> np.ndarray:
    kept = (1 + np.tanh(gates / 2)) / 2
    memory = offers * (1 - kept)
    for row, share, before in zip(memory[1:], kept[1:], memory, strict=False):
        row += share * before
    return memory
