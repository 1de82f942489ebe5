"""Everything in the webcam script but `camera`, which synthetic frames stand in for."""

import numpy as np

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import synthetic_session
from examples.webcam import SPACE, UNSEEN, live, record


def as_camera(frames, presses=()):
    return [(hand, row / 30, SPACE if row in presses else -1) for row, hand in enumerate(frames)]


def test_recorded_clips_read_back_and_are_never_overwritten(tmp_path):
    frames, _ = synthetic_session(["wave", "grab"], seed=0)
    for label, presses in [("wave", (4, 24)), ("wave", (30, 40)), ("grab", (50, 80))]:
        record(as_camera(frames, presses), tmp_path / label, [""])
    record(as_camera([UNSEEN] * 9, (1, 5)), tmp_path / "grab", [""])

    data = cg.read_dataset(tmp_path)
    assert data.labels == ["grab", "wave", "wave"]
    np.testing.assert_array_equal(data.clips[1], frames[5:25])
    np.testing.assert_allclose(np.diff(data.times[0]), 1 / 30, rtol=1e-4)


def test_live_shows_the_gesture(model_path):
    caption = [""]
    live(as_camera(synthetic_session(["circle"], seed=4)[0]), model_path, caption)
    assert caption[0].startswith("circle")
