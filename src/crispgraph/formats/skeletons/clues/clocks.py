"""Units of time, and the columns without names that count frames, tell times or hold labels."""

import re
from functools import lru_cache

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.formats.skeletons.clues.proportions import sample_frames

_UNITS = {"ms|millis.*": 1e-3, "us": 1e-6, "ns": 1e-9, "s|secs?|seconds": 1.0}


@lru_cache(maxsize=16)
def time_unit(name: str) -> float | None:
    """The seconds in one unit of a time that has this name, such as time_ms, if the name tells."""
    rest = re.sub("^(elapsed)?(timestamp|time|ts|t)?(in)?", "", name_key(name))
    return next((unit for words, unit in _UNITS.items() if re.fullmatch(words, rest)), None)


def in_seconds(times: np.ndarray, unit: float | None = None) -> np.ndarray:
    """Without a unit, take the one that puts frames between 2 ms and 2 s apart."""
    if unit is None:
        steps = np.diff(times)
        steps = np.sort(steps[steps > 0])
        step = steps[len(steps) // 2] if len(steps) else 0
        unit = next((unit for unit in (1.0, 1e-3, 1e-6) if step * unit < 2), 1e-9)
    return times * unit


def extra_columns(clips: list[np.ndarray]) -> list[str]:
    """For each column, "" if it is a coordinate; else "frame", "time" or "label", with any "?"."""
    rows = sample_frames(clips)
    steps = np.concatenate([np.diff(clip[:200], axis=0) for clip in clips])
    with np.errstate(invalid="ignore"):
        whole = (rows % 1 == 0).all(axis=0)
    zero = (rows == 0).all(axis=0)
    still = (steps == 0).all(axis=0)
    rising = (steps >= 0).all(axis=0) & ~still
    # Among whole pixels or steady motion, being whole or rising is nothing special.
    few_whole, few_rising = (whole & ~zero).mean() < 0.2, rising.mean() < 0.1
    counting = whole & rising & (few_whole | ((steps == 1).all(axis=0) & few_rising))
    counting &= few_whole or len(steps) > 1
    ticking = rising & few_rising & (len(steps) >= 8) & ((steps > 0).sum(axis=0) > 0.9 * len(steps))
    # Zeros side by side are an unseen joint; a lone one may be the label 0.
    doubtful = whole & (still | rising) & ~(zero & (np.convolve(zero, [1, 0, 1])[1:-1] > 0))
    could_tick = (np.arange(len(whole)) == whole.argmin()) & (steps >= 0).all(axis=0)
    conditions = [counting, ticking, whole & ~zero & few_whole, doubtful, could_tick]
    return np.select(conditions, ["frame", "time", "label", "label?", "time?"], "").tolist()


def are_unrelated(clips: list[np.ndarray]) -> bool:
    """Whether a frame is hardly nearer to the next than to any other, so that nothing moves."""
    near = far = 0.0
    for clip in clips:
        near += np.nansum(abs(np.diff(clip, axis=0)))
        far += np.nansum(abs(np.diff(np.random.default_rng(0).permutation(clip), axis=0)))
    return bool(near > 0.85 * far)
