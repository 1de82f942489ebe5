"""A track's clock: how far each frame moves it on, and when it has broken off.

The state has `pace`, a running mean of the seconds between frames, over `beats` of them; `unseen`,
the seconds since anybody was seen; `ahead`, the seconds that a burst of frames stands for; and
`waited`, the seconds since the last tick.
"""

from crispgraph.core.arrays import Array, Arrays, Namespace
from crispgraph.skeleton.live.detector import Detector

SHAPES: dict[str, tuple[int, ...]] = dict.fromkeys(
    ("pace", "beats", "unseen", "ahead", "waited"), (1,)
)
# A little over half a second, so that no usual frame rate leaves the break to rounding.
BREAK_SECONDS = 0.505
BREAK_FRAMES = 4.1
SLOWEST_PACE = 10
# Frames that are stamped on arrival come in bursts, so they are spaced by their mean interval.
_PACE_FRAMES, _PRIOR_FRAMES = 48, 4
_BURST_SHARE = 0.12
_LONGEST_BURST_SECONDS = 2.0


def flushing_seconds(detector: Detector) -> float:
    """An interval that breaks any track."""
    return 3 * (BREAK_FRAMES * SLOWEST_PACE * detector.period + _LONGEST_BURST_SECONDS)


def is_broken(xp: Namespace, detector: Detector, state: Arrays, elapsed: Array) -> Array:
    patience = xp.maximum(BREAK_FRAMES * state["pace"], BREAK_SECONDS) + state["ahead"]
    return (state["unseen"] + elapsed > patience) & (state["beats"] > 0)


def advance(
    xp: Namespace, detector: Detector, state: Arrays, elapsed: Array, is_seen: Array
) -> tuple[Arrays, Array]:
    """The next clock, and how many frames at the training rate this one stands for.

    A clock starts with the first frame in which somebody is seen.
    """
    period, beats = detector.period, state["beats"]
    is_running = beats > 0
    runs_on = xp.astype(is_running | is_seen, elapsed.dtype)
    elapsed = xp.where(is_running, elapsed, period) * runs_on
    interval = xp.minimum(elapsed, SLOWEST_PACE * period + state["ahead"])
    pace = xp.where(is_running, state["pace"], interval)
    pace = pace + (interval - pace) / (beats + _PRIOR_FRAMES)
    ahead = xp.minimum(state["ahead"] + period, _LONGEST_BURST_SECONDS)
    time = {
        "pace": pace,
        "beats": xp.minimum(beats + runs_on, _PACE_FRAMES - _PRIOR_FRAMES),
        "unseen": xp.where(is_seen, 0.0, state["unseen"] + elapsed),
        "ahead": xp.where(is_running & (elapsed < _BURST_SHARE * period), ahead, 0.0),
        "waited": state["waited"] + elapsed,
    }
    # Without a training rate, nothing says how long a frame should be.
    return time, pace / period if detector.model.profile.frame_rate else runs_on
