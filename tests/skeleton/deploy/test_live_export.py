import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import GESTURES, synthetic_session

FRAMES, SPANS = synthetic_session([*GESTURES, "grab", "grab"], seed=5)


class Exported:
    def __init__(self, model, path, **options):
        model.export(path, live=True, **options)
        onnx.checker.check_model(path, full_check=True)
        self.session = onnxruntime.InferenceSession(path)
        self.state = np.zeros(self.session.get_inputs()[2].shape, np.float32)
        self.described = {
            key: json.loads(text)
            for key, text in self.session.get_modelmeta().custom_metadata_map.items()
        }

    def push(self, frame, elapsed):
        given = {"frame": frame, "elapsed": np.float32([elapsed]), "state": self.state}
        event, current, self.state = self.session.run(None, given)
        return event, current


@pytest.mark.parametrize("has_spotter", [True, False])
def test_it_gives_what_the_stream_gives(trained, tmp_path, has_spotter):
    model, random = trained.recognizer_, np.random.default_rng(0)
    model = replace(model, profile=replace(model.profile, frame_rate=30.0))
    model = model if has_spotter else replace(model, spotter=None)
    options = {"threshold": 0.6, "background": ["wave"]}
    exported, stream = Exported(model, tmp_path / "m.onnx", **options), model.stream(**options)
    frames, intervals = FRAMES.copy(), random.uniform(0.01, 0.05, len(FRAMES))
    frames[random.random(frames.shape[:2]) < 0.05], frames[SPANS[2][2] :][:25] = 0, -1
    intervals[SPANS[4][2]] = 3
    labels, count = exported.described["labels"], 0
    for frame, elapsed, now in zip(frames, intervals, intervals.cumsum(), strict=True):
        (index, confidence, began, ended), current = exported.push(frame, elapsed)
        events, going = stream.push(frame, now), stream.current()
        assert [event.label for event in events] == [labels[int(index)]] * int(index >= 0)
        assert going.label == (labels[int(current[0])] if current[0] >= 0 else None)
        for event in events:
            found, count = (confidence, now - began, now - ended), count + 1
            assert found == pytest.approx((event.confidence, event.start, event.end), abs=1e-3)
        if going.label:
            assert now - current[2] == pytest.approx(going.since, abs=1e-3)
    assert count >= 7


def test_the_state_holds_no_time_of_day(trained, tmp_path):
    """Nothing in it grows, so that after a day, or after bad numbers, it is as after a minute."""
    exported = Exported(trained, tmp_path / "m.onnx")

    def events(frames):
        found = np.array([exported.push(frame, 1 / 30)[0] for frame in frames])
        return found[found[:, 0] >= 0]

    first = events(FRAMES[:300])
    for frame, elapsed in [(np.inf, 0.03), (1e30, np.nan), (1, -5), (np.nan, np.inf)]:
        exported.push(np.full((21, 3), frame, np.float32), elapsed)
    assert not exported.state.any()
    np.testing.assert_array_equal(events(FRAMES[:300]), first)

    events(np.broadcast_to(FRAMES[299], (3600, 21, 3)))
    settled = exported.state
    events(np.broadcast_to(FRAMES[299], (300, 21, 3)))
    np.testing.assert_allclose(exported.state, settled, atol=1e-2)


def test_live_options_need_a_live_export(trained, tmp_path):
    with pytest.raises(cg.InputError, match="--live"):
        trained.export(tmp_path / "m.onnx", threshold=0.5)
