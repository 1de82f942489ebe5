"""The JavaScript module in Node, against Python's `Stream`."""

from dataclasses import asdict

import numpy as np
import pytest

from crispgraph.skeleton.data.synthetic import synthetic_session
from tests.examples.javascript import assert_same, events_of, in_node, landmarks

pytestmark = pytest.mark.browser


def test_unawaited_pushes_on_any_clock_give_pythons_events(trained, live_path, rough_lines):
    clocks = {
        "seconds": rough_lines,
        "milliseconds": [(frame, 1000 * (t - 1.7e9), track) for frame, t, track in rough_lines],
        "frames": [(frame, None, track) for frame, _, track in rough_lines],
    }
    found = in_node(
        """
        const model = await load(given.path, ort), reused = new Float32Array(63);
        return Promise.all(given.clocks.map(async (lines) => {
          const stream = model.stream();
          const pushes = lines.map(([frame, time, track]) => {
            if (frame) reused.set(frame.flat().map((value) => value ?? NaN));
            return stream.push(frame && reused, time, track);
          });
          return (await Promise.all([...pushes, stream.flush()])).flat();
        }));
        """,
        path=live_path,
        clocks=list(clocks.values()),
    )
    for (name, lines), events in zip(clocks.items(), found, strict=True):
        expected = events_of(trained.stream(background=["wave"]), lines)
        assert len(expected) >= 4
        assert_same(events, expected, second=1000 if name == "milliseconds" else 1)


def test_current_is_pythons_and_refused_calls_change_nothing(trained, live_path):
    frames = synthetic_session(["circle"], seed=1)[0]
    found = in_node(
        """
        const stream = (await load(given.path, ort)).stream(), currents = [], refusals = [];
        for (const [at, frame] of given.frames.entries()) {
          await stream.pushAll({ a: frame }, at / 30);
          const huge = frame.map(() => [Infinity, 0, 0]);
          const bad = [[frame, -1], [frame], [frame, "9"], [frame.slice(1), 9], [huge, 9]];
          for (const [one, time] of at === 20 ? bad : []) {
            await stream.push(one, time, "a").catch((error) => refusals.push(String(error)));
          }
          currents.push(stream.current("a"));
        }
        await stream.flush("a", "nobody");
        return { currents, refusals, after: stream.current() };
        """,
        path=live_path,
        frames=frames,
    )
    stream = trained.stream(background=["wave"])
    for at, (frame, current) in enumerate(zip(frames, found["currents"], strict=True)):
        stream.push(frame, at / 30)
        assert current == pytest.approx(asdict(stream.current()), abs=1e-3)
    assert "circle" in {current["label"] for current in found["currents"]}
    assert found["after"] == {"label": None, "confidence": 0, "since": None}
    words = ["before the previous", "every frame", "not a number", "has 20 joints", "infinite"]
    for word, refusal in zip(words, found["refusals"], strict=True):
        assert refusal.startswith("InputError") and word in refusal


def test_each_hand_keeps_its_track_whatever_its_order_and_side(trained, live_path):
    left = synthetic_session(["grab", "circle"], seed=1)[0].astype(np.float32)
    right = synthetic_session(["pinch"], seed=2)[0].astype(np.float32) + np.float32([2, 0, 0])
    generator, results, lines = np.random.default_rng(0), [], []
    for at, frame in enumerate(left):
        other = right[at] if at < len(right) else None
        hands = [("Right" if at % 9 == 4 else "Left", frame), ("Right", other)]
        hands = [hands[one] for one in generator.permutation(2) if hands[one][1] is not None]
        sides = [[{"categoryName": side}] for side, _ in hands]
        results.append({"landmarks": [landmarks(hand) for _, hand in hands], "handedness": sides})
        lines += [(frame, at / 30, "Left"), (other, at / 30, "Right")]
    found = in_node(
        """
        const stream = (await load(given.path, ort)).stream();
        const pushes = given.results.map((result, at) => stream.push(result, at / 30));
        return (await Promise.all([...pushes, stream.flush()])).flat();
        """,
        path=live_path,
        results=results,
    )
    expected = events_of(trained.stream(background=["wave"]), lines)
    assert {event["track"] for event in expected} == {"Left", "Right"}
    assert_same(*(sorted(events, key=lambda e: e["track"]) for events in (found, expected)))
