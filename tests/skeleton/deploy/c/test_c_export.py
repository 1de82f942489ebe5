"""Exported C gives the events of a stream, builds cleanly, and replaces only our own files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import GESTURES, synthetic_session
from tests.skeleton.deploy.c.toolchain import SANITISED, STRICT, needs, run

HERE = Path(__file__).parent
FORMAT_1 = HERE.parents[2] / "stored" / "format-1" / "skeleton.safetensors"
NAMES = ['say "hi"', "back\\", "what??/", "*/ /*", "naïve 手1", "%s\n$m {}", "\x01" + "7", ""]


@pytest.fixture(scope="module")
def old():
    return cg.load(FORMAT_1)


def awkward_recording(gestures, people=1):
    """Frames and times, with repeats, hidden joints, zeros, a burst, a break and swapped people."""
    random = np.random.default_rng(0)
    frames = synthetic_session(gestures, seed=5)[0].astype(np.float32)
    frames[random.random(frames.shape[:2]) < 0.03] = np.nan
    frames[random.random(len(frames)) < 0.03] = 0
    frames[40:70, 1:5], frames[100:104] = -1, frames[99]
    if people == 2:
        frames = paired(frames)
        swapped = random.random(len(frames)) < 0.2
        frames[swapped] = np.roll(frames[swapped], 21, axis=1)
    intervals = random.uniform(0.5, 1.5, len(frames)) / 30
    intervals[120:124], intervals[len(frames) // 2] = 0, 3
    return frames, np.cumsum(intervals)


def paired(frames):
    return np.concatenate([frames, frames[::-1] + np.float32([0.8, 0, 0])], axis=1)


def assert_same_events(model, folder, frames, times, flags, **options):
    model.export(folder / "m.c", **options)
    run(folder, "gcc", *STRICT, *flags, "-I.", HERE / "replay.c", "m.c", "-lm", "-o", "replay")
    rows = np.column_stack([np.diff(times, prepend=0), frames.reshape(len(frames), -1)])
    rows = np.vstack([rows, [60] + [np.nan] * frames[0].size]).astype(np.float32)
    found = np.frombuffer(run(folder, "./replay", given=rows.tobytes()), np.float32)

    stream, labels = model.stream(**options), model.classes_.tolist()
    expected = np.tile([-1.0, 0, 0, 0], (len(rows), 2, 1))
    for row, time in enumerate([*times, times[-1] + 60]):
        for e in stream.push(frames[row], time) if row < len(frames) else stream.flush():
            expected[row, 0] = labels.index(e.label), e.confidence, time - e.start, time - e.end
        if (now := stream.current()).label is not None:
            expected[row, 1] = labels.index(now.label), now.confidence, time - now.since, 0
    np.testing.assert_allclose(found.reshape(-1, 2, 4), expected, atol=2e-3)
    events = [labels[int(index)] for index in expected[:, 0, 0] if index >= 0]
    assert events
    return events


@needs("gcc")
@pytest.mark.parametrize("flags", [["-O2"], SANITISED], ids=["optimised", "sanitised"])
def test_the_events_of_a_stream(trained, flags, tmp_path):
    recording = awkward_recording([*GESTURES, "victory", "victory"])
    options = {"threshold": 0.4, "background": ["grab"]}
    assert "grab" not in assert_same_events(trained, tmp_path, *recording, flags, **options)


@needs("gcc")
def test_two_people_and_chosen_joints(gestures, tmp_path):
    layout = cg.Layout.numbered(21).repeated(2)
    model = cg.SkeletonClassifier(replace(cg.RECIPES["micro"], epochs=30), layout)
    model.fit([paired(clip) for clip in gestures[0]], gestures[1])
    recording = awkward_recording(list(GESTURES), people=2)
    assert_same_events(model, tmp_path, *recording, SANITISED, threshold=0)


@needs("gcc")
def test_two_hands_in_a_picture_with_every_cue(tmp_path):
    model = cg.load(FORMAT_1.parents[1] / "format-2" / "cued.safetensors")
    frames, times = awkward_recording(list(GESTURES)[:3], people=2)
    assert_same_events(model, tmp_path, frames, times, ["-O1"], threshold=0)


@needs("gcc")
def test_a_model_without_a_spotter(old, tmp_path):
    assert_same_events(old, tmp_path, *awkward_recording(list(GESTURES)[:3]), ["-O1"], threshold=0)


@needs("gcc")
@needs("g++")
def test_any_names_and_two_models_from_cpp(old, tmp_path):
    replace(old, classes_=np.array(NAMES)).export(tmp_path / "3 hands-é.c")
    old.export(tmp_path / "int.c")
    (tmp_path / "main.cpp").write_text("""
        #include <stdio.h>
        #include "3 hands-é.h"
        #include "int.h"
        #include "int.h"
        static int_state state;
        int main() {
          int_event event;
          for (auto name : model_3_hands_labels) printf("%s|", name);
          printf("%s", int_joint_names[int_joints - 1]);
          return int_current(&state, &event);
        }""")
    run(tmp_path, "gcc", *STRICT, "-c", "3 hands-é.c", "int.c")
    run(tmp_path, "g++", *STRICT[1:], "main.cpp", "3 hands-é.o", "int.o", "-o", "main")
    assert run(tmp_path, "./main").decode().split("|") == [*NAMES, old.layout.joints[-1]]


@needs("clang")
def test_clang_has_no_complaint(trained, tmp_path):
    trained.export(tmp_path / "m.c")
    run(tmp_path, "clang", *STRICT, "-fsyntax-only", "m.c")


@pytest.mark.parametrize(("theirs", "ours"), [("m.c", "m.h"), ("m.h", "m.c")])
def test_neither_file_is_written_if_one_is_the_users(old, tmp_path, theirs, ours):
    old.export(tmp_path / "m.c")
    before = (tmp_path / ours).read_bytes()
    (tmp_path / theirs).write_text("int mine;\n")
    with pytest.raises(cg.InputError, match=f"{theirs} .*would be overwritten"):
        old.export(tmp_path / "m.c", threshold=0.1)
    found = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert found == {ours: before, theirs: b"int mine;\n"}


@pytest.mark.parametrize("name", ["m.cpp", "m.h", "m", "m.tflite", 'a"b.c', "math.c"])
def test_a_name_that_cannot_serve_is_refused(old, tmp_path, name):
    with pytest.raises(cg.InputError, match=r"End it in \.onnx or \.c|cannot include"):
        old.export(tmp_path / name)
    assert not list(tmp_path.iterdir())
