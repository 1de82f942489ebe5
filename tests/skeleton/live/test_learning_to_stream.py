"""What a stream finds, for each kind of training data."""

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import Performer, synthetic_session

TAUGHT = ["swipe_left", "circle", "wave", "grab"]


def streamed(model, frames):
    stream, events, now = model.stream(), [], []
    for frame in frames:
        events += stream.push(frame)
        now.append(stream.current())
    return events + stream.flush(), now


def saved(folder, name, frames):
    (folder / name).parent.mkdir(exist_ok=True)
    np.save(folder / name, frames)


@pytest.mark.parametrize("has_none", [True, False])
def test_an_event_spans_a_whole_hold_however_long(brief, has_none):
    random = np.random.default_rng(0)

    def held(gesture, frames, hand=None):
        clip = (hand or Performer(random)).perform(gesture.replace("none", ""), seconds=1)
        return clip[15] + random.normal(0, 0.001, (frames, 21, 3))

    labels = ["point", "victory", "none" if has_none else "grab"] * 6
    model = cg.SkeletonClassifier(brief).fit([held(label, 20) for label in labels], labels)
    hand = Performer(random)
    plan = [(labels[2], 60), ("victory", 2000), ("point", 45), (labels[2], 60)]
    events, now = streamed(model, np.concatenate([held(*part, hand) for part in plan]))
    events = [event for event in events if event.label != "grab"]
    assert [event.label for event in events] == ["victory", "point"]
    found = [(event.start, event.end) for event in events]
    np.testing.assert_allclose(found, [(60, 2059), (2060, 2104)], atol=9)
    assert {one.label for one in now[105:2060]} == {"victory"}
    assert now[2000].since == pytest.approx(60, abs=9)


def test_an_activity_from_one_long_recording_lasts(brief, tmp_path):
    hand = Performer(np.random.default_rng(0))

    def going_on(gesture, times):
        return np.concatenate([hand.perform(gesture, 0.7) for _ in range(times)])

    for label in ("wave", "circle", "none"):
        saved(tmp_path, f"{label}.npy", going_on(label.replace("none", ""), 25))
    model = cg.SkeletonClassifier(brief).fit(cg.read_dataset(tmp_path))
    plan = [(None, 3), ("wave", 20), ("circle", 10), (None, 3)]
    events, _ = streamed(model, np.concatenate([going_on(*part) for part in plan]))
    assert [event.label for event in events] == ["wave", "circle"]
    # To within one repetition.
    np.testing.assert_allclose([(e.start, e.end) for e in events], [(63, 482), (483, 692)], atol=21)


def test_what_lies_between_marks_is_learned_as_no_gesture(brief, tmp_path):
    """Pinches are never marked, and look like grabs. A few real gestures lack their marks too."""
    rows, random = [], np.random.default_rng(0)
    for number in range(10):
        frames, spans = synthetic_session(list(random.permutation([*TAUGHT, "pinch"])), number)
        saved(tmp_path, f"{number}.npy", frames)
        forgotten = ("pinch", TAUGHT[number] if number < 4 else "")
        rows += [f"{number}.npy,{a},{b},{c}" for a, b, c in spans if a not in forgotten]
    (tmp_path / "manifest.csv").write_text("\n".join(["path,label,start,end", *rows]))
    model = cg.SkeletonClassifier(brief).fit(cg.read_dataset(tmp_path))
    frames, _ = synthetic_session(["pinch", *TAUGHT, "pinch"] * 2, seed=99)
    assert [event.label for event in streamed(model, frames)[0]] == TAUGHT * 2

    estimate = model.recognizer_.facts()["live"]
    assert (estimate["basis"], estimate["held_out"]) == ("marked recordings", True)
    assert estimate["gestures"] == len(model.held_out_[0]) == estimate["found"] + estimate["missed"]


def test_one_long_recording_of_none_teaches_what_to_ignore(brief):
    hands = [Performer(np.random.default_rng(seed)) for seed in range(5)]
    clips = [hand.perform(gesture) for hand in hands for gesture in TAUGHT]
    none = np.concatenate([hand.perform(g) for hand in hands for g in ("pinch", None, "point") * 2])
    model = cg.SkeletonClassifier(brief).fit([*clips, none], TAUGHT * 5 + ["none"])
    frames, _ = synthetic_session(["pinch", *TAUGHT, "point"] * 2, seed=99)
    assert [event.label for event in streamed(model, frames)[0]] == TAUGHT * 2
