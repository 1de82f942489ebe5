"""What the spotter makes of a tick."""

from typing import NamedTuple

from crispgraph.core.arrays import Array, Arrays, Namespace
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.model.networks.forward import softmax
from crispgraph.skeleton.model.spotter import Spotter, layers_of, spot

_LONGEST_AGO = 5.0


class Sight(NamedTuple):
    """Each has a row for each track.

    Attributes:
        classes: the probability of each being under way or just over.
        ended: the probability that it is over.
        start: how many ticks ago it began.
        stop: how many ticks ago it ended, if it has.
    """

    classes: Array
    ended: Array
    start: Array
    stop: Array


def memory_shapes(detector: Detector) -> dict[str, tuple[int, ...]]:
    weights = detector.spotter.weights if detector.spotter else {}
    return {f"memory{layer}": weights["head"].shape[:1] for layer in range(layers_of(weights))}


def sight(
    xp: Namespace, detector: Detector, spotter: Spotter, state: Arrays
) -> tuple[Sight, Arrays]:
    """With the spotter's next memory."""
    span, shape, memory = state["span"], (-1, *state["pose"].shape[1:]), {}
    pose, before = state["past"][:, 0], state["past"][:, 1]
    steps = (pose - before) * xp.where(state["count"] > 1, spotter.step_gain / span, 0.0)
    forward = detector.model.network.bind(xp)
    features = forward.pose_features(xp.reshape(pose, shape), xp.reshape(steps, shape))

    def remember(layer: int, gates: Array, offers: Array) -> Array:
        # σ(g) to the power of the span, so that a longer tick forgets more.
        kept = xp.exp((0 - span) * xp.log(1 + _bounded_exp(xp, 0 - gates)))
        memory[f"memory{layer}"] = after = offers + kept * (state[f"memory{layer}"] - offers)
        return after

    found = spot(xp, spotter.weights, features, remember)
    return Sight(
        softmax(xp, found.logits, axis=1)[:, : len(detector.labels)],
        1 / (1 + _bounded_exp(xp, 0 - found.ended)),
        _bounded_exp(xp, found.log_since) / span,
        xp.minimum(xp.maximum(found.ago, 0.0), _LONGEST_AGO) / span,
    ), memory


def _bounded_exp(xp: Namespace, values: Array) -> Array:
    return xp.exp(xp.minimum(values, 20.0))
