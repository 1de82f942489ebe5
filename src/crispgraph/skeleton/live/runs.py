"""Following one gesture from tick to tick, until it is over.

A *run* opens when a class becomes likely. The state has every class's `smooth` probability; and of
the open run its `label` (one-hot), the `best` that this has reached, the classes' `votes` at that
time, its `start` with the `weight` behind that estimate, its `stop`, its `age`, the `doubt` that
it is still going on, and how `sure` an end was seen. `last_run` is where the one before stopped,
and `last_start`, `last_stop` and `last_class` are those of the last event.
"""

import numpy as np

from crispgraph.core.arrays import Array, Arrays, Namespace, one_hot_of_largest
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.spotting import Sight

_NUMBERS = ("best", "start", "weight", "stop", "age", "doubt", "sure", "last_run")
_LAST_EVENT = ("last_start", "last_stop", "last_class")
_OPENING = 0.2
_SHOWING = 0.6
# Shares of the best: below one the run has faded, and above the others a rival or new votes count.
_FADED, _RIVAL, _STILL_BEST = 0.5, 0.7, 0.9
# What a tick adds to the doubt: one that has faded, and one that is surely past the end.
_DOUBT_FADED, _DOUBT_ENDED = 0.27, 0.75
_PATIENCE_IF_LASTING = 0.35
_ENDED = 0.5
_OLDEST = 999.0
# A place of 0 stands for none at all.
JUST_NOW = 1e-3
# In ticks. A start is best seen soon after it, and an end this near the last is the same one.
_SHARP_SIGHT, _SETTLING, _SAME_END = 8.0, 12.0, 4.0


def shapes(detector: Detector) -> dict[str, tuple[int, ...]]:
    classes = dict.fromkeys(("smooth", "label", "votes"), (len(detector.labels),))
    return classes | dict.fromkeys(_NUMBERS + _LAST_EVENT, (1,))


def is_open(state: Arrays) -> Array:
    return state["best"] > 0


def is_over(state: Arrays) -> Array:
    return state["doubt"] >= 1


def closed(xp: Namespace, state: Arrays) -> Arrays:
    cleared = {name: 0 * state[name] for name in ("best", "doubt", "start")}
    return cleared | {"last_run": xp.maximum(state["stop"], JUST_NOW)}


def aged(xp: Namespace, place: Array) -> Array:
    return xp.where(place > 0, xp.minimum(place + 1, _OLDEST), 0.0)


def overlap(
    xp: Namespace, start: Array, stop: Array, other_start: Array, other_stop: Array
) -> Array:
    """Whether two stretches share half of the shorter one, and the other is a stretch at all."""
    shared = xp.minimum(start, other_start) - xp.maximum(stop, other_stop)
    shorter = xp.minimum(start - stop, other_start - other_stop)
    return (other_start > other_stop) & (2 * shared > shorter)


def follow(xp: Namespace, detector: Detector, state: Arrays, sight: Sight) -> Arrays:
    def of(label: Array, values: Array) -> Array:
        return xp.sum(label * values, axis=1, keepdims=True)

    smooth = (state["smooth"] + sight.classes) / 2
    leader = one_hot_of_largest(xp, smooth * detector.audible)
    lead = of(leader, smooth * detector.audible)
    best, start = state["best"], aged(xp, state["start"])
    has_ended, last_run = sight.ended > _ENDED, aged(xp, state["last_run"])

    # Whatever is twice as likely as the open run has ever been, and of another class, replaces it.
    is_ahead = lead > of(state["label"], smooth)
    opens = (
        (~is_open(state) | (is_ahead & (lead > 2 * best)))
        & (xp.minimum(lead, of(leader, sight.classes)) > min(_OPENING, detector.threshold))
        & (~has_ended | (last_run == 0) | (last_run - sight.stop > _SAME_END))
    )
    goes_on = is_open(state) & ~opens
    is_renamed = is_ahead & (lead > _RIVAL * best) & (sight.start > start / 2)
    label = xp.where(opens | is_renamed, leader, state["label"])
    level, now = of(label, smooth), of(label, sight.classes)
    best, start, weight, age, doubt, sure = (
        xp.where(goes_on, one, 0.0)
        for one in (best, start, *(state[name] for name in ("weight", "age", "doubt", "sure")))
    )
    votes = xp.where(level >= _STILL_BEST * best, smooth, state["votes"])
    best = xp.maximum(best, level)

    sharpness = now * xp.minimum(_SHARP_SIGHT / (sight.start * state["span"] + 1e-3), 1.0)
    say = sharpness * sharpness * (1 + 3 * sight.ended) + 1e-20
    weight = 0.8 * weight + say
    start = start + xp.where(age <= _SETTLING, (sight.start - start) * (say / weight), 0.0)

    has_faded = now < _FADED * best
    is_past = (has_ended | has_faded) & goes_on
    ending = sight.ended * now
    added = xp.maximum(_DOUBT_ENDED * ending / (best + 1e-20), _DOUBT_FADED) * state["span"]
    # A pose or an activity wavers more often than it ends.
    added = added * (1 - _PATIENCE_IF_LASTING * (label @ detector.lasting[:, None]))
    stop = xp.where(has_faded, state["stop"] + 1, sight.stop)
    is_running = goes_on | opens
    return {
        "smooth": smooth,
        "label": label,
        "votes": votes,
        "best": xp.where(is_running, best, 0.0),
        "start": xp.where(is_running, xp.maximum(start, 1.0), 0.0),
        "weight": weight,
        "stop": xp.where(is_past, stop, 0.0),
        "age": xp.minimum(age + state["span"], 2 * _SETTLING),
        "doubt": xp.where(is_past, doubt + added, 0.0),
        "sure": xp.where(is_past, xp.maximum(sure, ending), 0.0),
        "last_run": last_run,
        "last_stop": aged(xp, state["last_stop"]),
        "last_start": aged(xp, state["last_start"]),
    }


def going_on(xp: Namespace, detector: Detector, state: Arrays) -> tuple[Array, Array, Array]:
    """The open run's class and its probability, and whether it is likely enough to be shown."""
    level = xp.sum(state["label"] * state["smooth"], axis=1, keepdims=True)
    least = min(_SHOWING, detector.threshold)
    return index_of(state["label"]), level, is_open(state) & (state["best"] >= least)


def index_of(label: Array) -> Array:
    return label @ indices(label.shape[1])[:, None]


def one_hot(xp: Namespace, index: Array, classes: int) -> Array:
    return xp.astype(index == indices(classes), index.dtype)


def indices(classes: int) -> np.ndarray:
    return np.arange(classes, dtype=np.float32)
