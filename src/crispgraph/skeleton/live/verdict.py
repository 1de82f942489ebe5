"""When a run is over, the clip network looks at it once, and the two decide together."""

from crispgraph.core.arrays import Array, Arrays, Namespace, one_hot_of_largest
from crispgraph.skeleton.live import runs
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.history import Looks, look, seconds_back_to, seconds_since_start

LAST_EVENT: dict[str, tuple[int, ...]] = dict.fromkeys(
    ("last_start", "last_stop", "last_class"), (1,)
)
_LEAST_MOVEMENT = 0.5
# No class is ruled out by one network alone, and no gesture by the want of a clear end.
_FAINT, _UNSURE = 1e-4, 0.05


def settle(xp: Namespace, detector: Detector, state: Arrays) -> Arrays:
    """The `event`, with ages from the last tick, and a closed run. `is_cut` if the track broke."""
    stop = xp.minimum(state["stop"], state["count"] - 1)
    start = xp.maximum(state["start"], stop + 1)
    longest = state["label"] @ detector.longest[:, None] / state["span"]
    first = xp.minimum(xp.minimum(start, stop + longest), state["count"])
    looks = Looks._make(one[:, 0] for one in look(xp, detector, state, first, stop))
    label, score = _judged(xp, detector, state, looks)

    index, confidence = runs.index_of(label), xp.exp(detector.power * xp.log(score + 1e-30))
    is_event = (
        (confidence >= detector.threshold)
        & (label @ detector.audible[:, None] > 0)
        & (looks.movement >= _LEAST_MOVEMENT * (label @ detector.least_movement[:, None]))
        & ~_repeats_the_last(xp, state, index, start, stop)
    )
    ended = seconds_back_to(xp, state, stop)
    began = xp.maximum(seconds_since_start(xp, state), ended)
    event = xp.concat([index, confidence, began, ended], axis=1)
    last = {"last_start": start, "last_stop": stop + 1e-3, "last_class": index}
    return (
        runs.closed(state)
        | {name: xp.where(is_event, value, state[name]) for name, value in last.items()}
        | {"event": xp.where(is_event, event, state["event"])}
    )


def _judged(xp: Namespace, detector: Detector, state: Arrays, looks: Looks) -> tuple[Array, Array]:
    """The class on which the networks agree best (one-hot), and a score from 0 to 1."""
    votes = state["votes"]
    total = xp.sum(votes, axis=1, keepdims=True)
    agreement = xp.sqrt((votes / total + _FAINT) * (looks.probabilities + _FAINT))
    label = one_hot_of_largest(xp, agreement)
    spotted = xp.minimum(total * state["best"] / xp.max(votes, axis=1, keepdims=True), 1.0)
    familiar = xp.minimum(looks.familiarity / (label @ detector.usual_familiarity[:, None]), 1.0)
    sure = xp.where(state["is_cut"], state["best"], state["sure"])
    support = xp.sqrt(looks.wholeness * xp.maximum(familiar, 0.0) * xp.sqrt(sure + _UNSURE))
    return label, xp.minimum(spotted * xp.max(agreement, axis=1, keepdims=True) * support, 1.0)


def _repeats_the_last(
    xp: Namespace, state: Arrays, index: Array, start: Array, stop: Array
) -> Array:
    """Whether it shares half of itself or of the last event, and adds no other gesture."""
    last_start, last_stop, length = state["last_start"], state["last_stop"], start - stop
    shared = xp.minimum(start, last_start) - xp.maximum(stop, last_stop)
    overlaps = (last_start > last_stop) & (2 * shared > xp.minimum(length, last_start - last_stop))
    return overlaps & ((index == state["last_class"]) | (2 * (last_stop - stop) < length))
