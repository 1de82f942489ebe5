"""What a tick shows: by the spotter, or for a model without one, by scanning windows."""

from typing import NamedTuple

from crispgraph.core.arrays import Array, Arrays, Namespace, one_hot_of_largest
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.history import look
from crispgraph.skeleton.model.networks.forward import softmax
from crispgraph.skeleton.model.spotter import Spotter, layers_of, spot

_LONGEST_AGO = 5.0
# A window this much longer than the track so far is cut to fit, and a longer one is left out.
_OVERHANG = 1.4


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


def sight(xp: Namespace, detector: Detector, state: Arrays) -> tuple[Sight, Arrays]:
    """With the spotter's next memory."""
    if detector.spotter:
        return _spotted(xp, detector, detector.spotter, state)
    return _scanned(xp, detector, state), {}


def _spotted(
    xp: Namespace, detector: Detector, spotter: Spotter, state: Arrays
) -> tuple[Sight, Arrays]:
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


def _scanned(xp: Namespace, detector: Detector, state: Arrays) -> Sight:
    """The best of the windows that end now, leaving out those that show the last event again."""
    wanted = detector.windows / state["span"]
    lengths = xp.minimum(wanted, state["count"])
    looks = look(xp, detector, state, lengths, 0 * lengths)
    starts, stops = lengths * (1 - looks.edges[:, :, 0]), 0 - lengths * looks.edges[:, :, 1]
    own = ((starts - stops) * state["span"])[:, :, None]
    is_new = (state["last_stop"] == 0) | (starts + stops < 2 * state["last_stop"])
    passes = (
        ((wanted <= _OVERHANG * state["count"]) & is_new)[:, :, None]
        & (looks.movement >= detector.least_movement)
        & (own >= detector.shortest)
        & ((own <= detector.longest) | (detector.lasting > 0))
    )
    scores = xp.minimum(looks.probabilities * looks.wholeness / detector.usual_score, 1.0)
    scores = scores * xp.minimum(looks.familiarity / detector.usual_familiarity, 1.0)
    scores = xp.where(passes, scores, 0.0)
    best = one_hot_of_largest(xp, xp.max(scores * detector.audible, axis=2))
    start, stop = (xp.sum(best * one, axis=1, keepdims=True) for one in (starts, stops))
    classes = (best[:, None, :] @ scores)[:, 0]
    is_lasting = one_hot_of_largest(xp, classes) @ detector.lasting[:, None] > 0
    ended = xp.where(is_lasting, 0.0, 1 / (1 + _bounded_exp(xp, 1 - stop)))
    return Sight(classes, ended, xp.maximum(start, 1.0), xp.maximum(stop, 0.0))


def _bounded_exp(xp: Namespace, values: Array) -> Array:
    return xp.exp(xp.minimum(values, 20.0))
