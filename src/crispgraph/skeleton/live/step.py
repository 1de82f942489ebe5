"""Live recognition as one pure function, for NumPy and for the ONNX writer.

A state is a dict of float32 arrays with a row for each track, and zeros are a fresh track. It
holds no time of day, only ages, so float32 serves however long a stream runs.
"""

from collections.abc import Collection
from functools import partial

import numpy as np

from crispgraph.core.arrays import Array, Arrays, Namespace, when
from crispgraph.skeleton.body.order import fresh_order, keep_order
from crispgraph.skeleton.body.unseen import mark_unseen
from crispgraph.skeleton.live import clock, history, runs, scanning, ticks, verdict
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.spotting import memory_shapes, sight

_NOTHING = np.array([-1, 0, 0, 0], np.float32)
# Few enough for the clip network's arrays to stay in the processor's cache.
_JUDGED_AT_ONCE = 20
_AGES = np.array([0, 0, 1, 1], np.float32)


def fresh_state(detector: Detector, tracks: int) -> Arrays:
    model = detector.model
    order = fresh_order(tracks, model.layout.people, *model.intake.shape)
    shapes = clock.SHAPES | ticks.shapes(detector) | _slow_shapes(detector)
    return order | {name: np.zeros((tracks, *shape), np.float32) for name, shape in shapes.items()}


def step(
    xp: Namespace, detector: Detector, state: Arrays, frames: Array, elapsed: Array
) -> tuple[Array, Arrays]:
    """The event that each track's frame settles, and the next state.

    Args:
        frames: (tracks, joints, coordinates), in the model's order of joints.
        elapsed: (tracks, 1); the seconds since each track's previous frame.

    Returns:
        Events (tracks, 4): the class's index or −1, the confidence, and how many seconds ago the
        gesture started and ended.
    """
    model, slow = detector.model, _slow_shapes(detector)
    layout, used = model.layout, model.network.anatomy.joints
    is_broken = clock.is_broken(xp, detector, state, elapsed)
    waited = state["waited"] + elapsed
    # After a break, the frame begins a new track, while the old one is still to be settled.
    state = when(xp, is_broken, partial(_cleared, names=state.keys() - slow.keys()), state)

    order = {name: state[name] for name in fresh_order(0, layout.people, *model.intake.shape)}
    frames, order = keep_order(xp, order, mark_unseen(xp, frames, layout), layout.people)
    if len(used) < frames.shape[1]:
        frames = xp.take(frames, used, axis=1)
    frames, seen = ticks.seen_joints(xp, frames)
    is_seen = xp.max(seen, axis=1) > 0
    time, advance = clock.advance(xp, detector, state, elapsed, is_seen)
    state = state | order | time
    state = state | ticks.gather(xp, detector, state, frames, seen, is_seen, advance)

    is_due = is_seen & ~is_broken & ticks.is_full(detector, state, advance)
    state = when(xp, is_due, partial(_tick, xp, detector), state, detector.tracks_at_once)
    is_over = runs.is_over(state) | (is_broken & runs.is_open(state))
    waited = xp.where(is_broken, waited, state["waited"])
    given = {"event": 0 * waited + _NOTHING, "is_cut": is_broken}
    state = when(xp, is_over, partial(_settle, xp, detector), state | given, _JUDGED_AT_ONCE)
    event, _ = (state.pop(name) for name in given)
    state = when(xp, is_broken, partial(_cleared, names=slow.keys()), state)
    return event + xp.where(event[:, :1] >= 0, waited * _AGES, 0.0), state


def current(xp: Namespace, detector: Detector, state: Arrays) -> Array:
    """What is going on now (tracks, 3): the class's index or −1, the confidence, seconds so far."""
    index, confidence, is_shown = runs.going_on(xp, detector, state)
    seconds = history.seconds_since_start(xp, state) + state["waited"]
    return xp.where(is_shown, xp.concat([index, confidence, seconds], axis=1), _NOTHING[:3])


def _tick(xp: Namespace, detector: Detector, state: Arrays) -> Arrays:
    pose, span, shake, emptied = ticks.close(xp, detector, state)
    state = state | history.record(xp, state, pose, span, shake) | emptied
    if not detector.spotter:
        return state | scanning.follow(xp, detector, state)
    seen, memory = sight(xp, detector, detector.spotter, state)
    return state | memory | runs.follow(xp, detector, state, seen)


def _settle(xp: Namespace, detector: Detector, state: Arrays) -> Arrays:
    """Close the run, and give its `event`, with ages from the last tick."""
    judge = verdict.judge if detector.spotter else scanning.judge
    label, confidence, is_event = judge(xp, detector, state)
    index, stop = runs.index_of(label), xp.maximum(state["stop"], runs.JUST_NOW)
    ended = history.seconds_back_to(xp, state, state["stop"])
    began = xp.maximum(history.seconds_since_start(xp, state), ended)
    found = {"last_start": state["start"], "last_stop": stop, "last_class": index}
    found["event"] = xp.concat([index, confidence, began, ended], axis=1)
    kept = {name: xp.where(is_event, value, state[name]) for name, value in found.items()}
    return kept | runs.closed(xp, state)


def _slow_shapes(detector: Detector) -> dict[str, tuple[int, ...]]:
    """What changes only at a tick."""
    return history.shapes(detector) | memory_shapes(detector) | runs.shapes(detector)


def _cleared(state: Arrays, names: Collection[str]) -> Arrays:
    return {name: 0 * array for name, array in state.items() if name in names}
