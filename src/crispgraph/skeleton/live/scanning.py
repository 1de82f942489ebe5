"""Finding gestures without a spotter: at every tick, the clip network scores windows of many
lengths that end there, and what they see is merged into one run.

The state is that of `runs`, where `weight` counts the windows that have seen the gesture.
"""

from crispgraph.core.arrays import Array, Arrays, Namespace, one_hot_of_largest
from crispgraph.skeleton.live import runs
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.history import look

# A window this much longer than the track so far is cut to fit, and a longer one is left out.
_OVERHANG = 1.4
# A sighting with this share of the best score moves the run's end on.
_STILL_GOING = 0.92
# In ticks after the run's end.
_PATIENCE, _PATIENCE_FOR_POSES = 0.75, 6.0
_SUPPORT = 1.4


def follow(xp: Namespace, detector: Detector, state: Arrays) -> Arrays:
    def of(chosen: Array, values: Array) -> Array:
        return xp.sum(chosen * values, axis=1, keepdims=True)

    targets, scores, starts, stops = _sightings(xp, detector, state)
    last_start, last_stop = (runs.aged(xp, state[name]) for name in ("last_start", "last_stop"))
    # Windows that go on seeing the last event lengthen it, and count for nothing new.
    is_old = runs.overlap(xp, starts, stops, last_start, last_stop)
    top = one_hot_of_largest(xp, scores)
    is_longer = of(top, xp.where(is_old & (targets == state["last_class"]), scores, 0.0)) > 0
    last_stop = xp.where(is_longer, xp.minimum(last_stop, of(top, stops)), last_stop)
    scores = xp.where(is_old, 0.0, scores)

    top = one_hot_of_largest(xp, scores)
    target, score, start, stop = (of(top, one) for one in (targets, scores, starts, stops))
    agrees = (scores > 0) & (targets == target) & runs.overlap(xp, starts, stops, start, stop)
    support = xp.sum(xp.astype(agrees, scores.dtype), axis=1, keepdims=True)

    is_open, best = runs.is_open(state), state["best"]
    old_start, old_stop = runs.aged(xp, state["start"]), state["stop"] + 1
    is_own = target == runs.index_of(state["label"])
    is_near = runs.overlap(xp, start, stop, old_start, old_stop)
    still_going, patience = _STILL_GOING, _PATIENCE
    if detector.model.profile.knows_only_poses:  # a pose wavers more often than it ends
        is_near, still_going, patience = is_near | is_own, 0, _PATIENCE_FOR_POSES
    meets = is_open & (score > 0) & is_near
    is_same = meets & is_own
    replaces = (~is_open & (score > 0)) | (meets & ~is_same & (score > best))
    goes_on = is_same & (score >= still_going * best)
    start = xp.where(goes_on, xp.maximum(start, old_start), xp.where(replaces, start, old_start))
    stop = xp.where(goes_on | replaces, stop, xp.where(is_open, old_stop, 0.0))
    best = xp.where(goes_on | replaces, xp.maximum(best, score), best)
    label = xp.where(replaces, runs.one_hot(xp, target, len(detector.labels)), state["label"])
    is_over = ((best > 0) & (stop >= patience)) | (is_open & (score > 0) & ~meets)
    return {
        "label": label,
        "smooth": label * xp.minimum(best, 1.0),
        "best": best,
        "start": start,
        "stop": stop,
        "weight": xp.where(replaces, support, state["weight"] + xp.where(is_same, support, 0.0)),
        "doubt": xp.astype(is_over, best.dtype),
        "last_start": last_start,
        "last_stop": xp.where(last_start > 0, xp.maximum(last_stop, runs.JUST_NOW), 0.0),
    }


def judge(xp: Namespace, detector: Detector, state: Arrays) -> tuple[Array, Array, Array]:
    """As `verdict.judge`. The lower its score, the more windows must have seen a gesture."""
    confidence, length = xp.minimum(state["best"], 1.0), state["start"] - state["stop"]
    is_supported = state["weight"] >= _SUPPORT * (1 - confidence) * length
    return state["label"], confidence, is_supported | (0 * length >= detector.threshold)


def _sightings(xp: Namespace, detector: Detector, state: Arrays) -> tuple[Array, ...]:
    """Each window's class, its score or 0 if it fails a test, and its gesture's start and stop."""
    wanted = detector.windows / state["span"]
    lengths = xp.minimum(wanted, state["count"])
    looks = look(xp, detector, state, lengths, 0 * lengths)
    starts, stops = lengths * (1 - looks.edges[:, :, 0]), 0 - lengths * looks.edges[:, :, 1]
    starts = xp.maximum(xp.minimum(starts, state["count"]), 1.0)
    labels = one_hot_of_largest(xp, looks.probabilities)

    def own(values: Array) -> Array:
        return xp.sum(labels * values, axis=2)

    scores = own(looks.probabilities * looks.wholeness / detector.usual_score)
    scores = scores * xp.minimum(own(looks.familiarity / detector.usual_familiarity), 1.0)
    length = (starts - stops) * state["span"]
    passes = (
        (scores >= detector.threshold)
        & (wanted <= _OVERHANG * state["count"])
        & (own(detector.audible) > 0)
        & (looks.movement[:, :, 0] >= own(detector.least_movement))
        & (length >= own(detector.shortest))
        & ((length <= own(detector.longest)) | (own(detector.lasting) > 0))
    )
    return own(runs.indices(len(detector.labels))), xp.where(passes, scores, 0.0), starts, stops
