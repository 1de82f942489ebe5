from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.body.layouts import HAND
from crispgraph.skeleton.data.synthetic import synthetic_session


@pytest.fixture(scope="session")
def hand_model(trained):
    """With names for its joints."""
    model = trained.recognizer_
    return replace(model, layout=replace(model.layout, name=HAND.name, joints=HAND.joints))


@pytest.fixture(scope="session")
def live_path(hand_model, tmp_path_factory):
    """The live step, with `wave` as a background class."""
    path = tmp_path_factory.mktemp("live") / "model.onnx"
    hand_model.export(path, live=True, background=["wave"])
    return path


@pytest.fixture(scope="session")
def rough_lines():
    """Two tracks as (frame, time, track), with repeats, gaps, zeros and uneven times."""
    generator, lines = np.random.default_rng(0), []
    plans = {"ann": ["grab", "grab", "wave", "circle"], 7: ["swipe_left", "pinch", "swipe_right"]}
    for seed, (track, plan) in enumerate(plans.items()):
        frames, spans = synthetic_session(plan, seed=seed + 3)
        frames = frames[: spans[-1][2] + 2].astype(np.float32)  # so that only a flush settles it
        times = 1.7e9 + np.cumsum(generator.uniform(0.6, 1.4, len(frames))) / 30
        times[spans[1][2] + 3 :] += 4
        frames[generator.random(frames.shape[:2]) < 0.02] = np.nan
        frames[spans[0][1] + 5] = frames[spans[2][1] - 8 : spans[2][1] - 4] = 0
        lines += [
            (None if at % 37 == 5 else frame, float(time), track)
            for at, (frame, time) in enumerate(zip(frames, times, strict=True))
        ]
    return sorted(lines, key=lambda line: line[1])
