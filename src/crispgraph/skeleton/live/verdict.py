"""When a run is over, the clip network looks at it once, and the two networks decide together."""

from crispgraph.core.arrays import Array, Arrays, Namespace, one_hot_of_largest
from crispgraph.skeleton.live import runs
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.history import look
from crispgraph.skeleton.model.readout import Looks

LEAST_MOVEMENT = 0.5
# No class is ruled out by one network alone, and no gesture by the want of a clear end.
_FAINT, _UNSURE = 1e-4, 0.05


def judge(xp: Namespace, detector: Detector, state: Arrays) -> tuple[Array, Array, Array]:
    """The run's class (one-hot), its confidence, and whether it is an event."""
    stop = xp.minimum(state["stop"], state["count"] - 1)
    start = xp.maximum(state["start"], stop + 1)
    longest = xp.maximum(state["label"] @ detector.longest[:, None] / state["span"], 1.0)
    first = xp.minimum(xp.minimum(start, stop + longest), state["count"])
    looks = Looks._make(one[:, 0] for one in look(xp, detector, state, first, stop))
    label, score = _judged(xp, detector, state, looks)
    confidence = xp.exp(detector.power * xp.log(score + 1e-30))

    adds_nothing = (runs.index_of(label) == state["last_class"]) | (
        2 * (state["last_stop"] - stop) < start - stop
    )
    is_event = (
        (confidence >= detector.threshold)
        & (label @ detector.audible[:, None] > 0)
        & (looks.movement >= LEAST_MOVEMENT * (label @ detector.least_movement[:, None]))
        & ~(runs.overlap(xp, start, stop, state["last_start"], state["last_stop"]) & adds_nothing)
    )
    return label, confidence, is_event


def agreed(xp: Namespace, detector: Detector, votes: Array, looks: Looks) -> tuple[Array, Array]:
    """The class on which the networks agree best (one-hot), and how well, from 0 to 1."""
    shares = votes / xp.sum(votes, axis=1, keepdims=True)
    agreement = xp.sqrt((shares + _FAINT) * (looks.probabilities + _FAINT))
    label = one_hot_of_largest(xp, agreement)
    familiar = xp.minimum(looks.familiarity / (label @ detector.usual_familiarity[:, None]), 1.0)
    support = xp.sqrt(looks.wholeness * xp.maximum(familiar, 0.0))
    return label, xp.max(agreement, axis=1, keepdims=True) * support


def _judged(xp: Namespace, detector: Detector, state: Arrays, looks: Looks) -> tuple[Array, Array]:
    """Likewise, with how well the spotter saw the run and its end."""
    votes = state["votes"]
    label, agreement = agreed(xp, detector, votes, looks)
    total = xp.sum(votes, axis=1, keepdims=True)
    spotted = xp.minimum(total * state["best"] / xp.max(votes, axis=1, keepdims=True), 1.0)
    sure = xp.where(state["is_cut"], state["best"], state["sure"])
    return label, xp.minimum(spotted * agreement * xp.sqrt(xp.sqrt(sure + _UNSURE)), 1.0)
