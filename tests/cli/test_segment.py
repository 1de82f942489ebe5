import json

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.report.recordings import _folder_name
from crispgraph.skeleton.data.synthetic import synthetic_session

FRAMES, SPANS = synthetic_session(["circle", "grab", "wave", "grab"], seed=5)


@pytest.fixture
def numbered(stocked):
    """A recording whose frames are numbered from 500."""
    header = ",".join(["frame", *(f"{axis}{joint}" for joint in range(21) for axis in "xyz")])
    rows = np.c_[500 + np.arange(len(FRAMES)), FRAMES.reshape(len(FRAMES), -1)]
    np.savetxt("long.csv", rows, "%.9g", ",", header=header, comments="")
    (stocked / "marks").mkdir()
    return stocked


def test_the_bouts_are_a_manifest_of_the_same_frames(crispgraph, numbered):
    run = crispgraph("segment", "model.safetensors", "long.csv", "-o", "marks/b.csv", "--json")
    expected = cg.load("model.safetensors").segment(FRAMES)
    assert json.loads(run.out)[0]["summary"] == expected.summary()
    assert cg.read_untrimmed("marks/b.csv")[0].spans == expected.spans
    scores = json.loads(crispgraph("evaluate", "model.safetensors", "marks/b.csv", "--json").out)
    assert (scores["frames"]["accuracy"], scores["bouts"]["f1"]) == (1, 1)


def test_corrected_bouts_are_never_overwritten(crispgraph, numbered):
    call = "segment", "model.safetensors", "long.csv", "-o", "b.csv"
    crispgraph(*call)
    assert "grab       2 ×" in crispgraph(*call).out
    corrected = (numbered / "b.csv").read_bytes().replace(b"wave", b"grab")
    (numbered / "b.csv").write_bytes(corrected)
    assert "would be overwritten" in crispgraph(*call, status=2).err
    assert (numbered / "b.csv").read_bytes() == corrected


def test_saved_events_are_clips_to_train_on(crispgraph, numbered):
    call = "stream", "model.safetensors", "long.csv", "--save", "seen", "--json"
    events = [json.loads(line) for line in crispgraph(*call).out.splitlines()]
    assert [event["label"] for event in events] == [label for label, *_ in SPANS]
    for number, event in enumerate(events, 1):
        saved = cg.read_clip(f"seen/{event['label']}/{number:05}.csv")
        np.testing.assert_array_equal(saved, FRAMES[event["start"] : event["end"] + 1])
    crispgraph(*call)
    assert len(cg.read_dataset("seen").clips) == 2 * len(events)
    (numbered / "seen" / "grab").rename(numbered / "gestures" / "none")
    assert cg.read_dataset("gestures").labels.count("none") == 4


@pytest.mark.parametrize("label", ["..", "../up", "/root", "a\\b", ""])
def test_a_label_stays_within_the_folder(tmp_path, label):
    assert (tmp_path / _folder_name(label)).resolve().parent == tmp_path


def test_predict_says_what_would_fit_if_mirrored(crispgraph, stocked, new_gestures):
    clips = [clip for clip, label in zip(*new_gestures, strict=True) if label == "circle"]
    (stocked / "selfie").mkdir()
    for number, clip in enumerate(clips):
        np.save(f"selfie/{number}.npy", clip * [-1, 1, 1])
    run = crispgraph("predict", "model.safetensors", "selfie")
    assert "unfamiliar" in run.out
    assert "would fit if mirrored" in run.err


def test_cues_are_forced_and_shown(crispgraph, stocked, brief_training):
    call = "train", "gestures", "-o", "m.safetensors", "--use-cue", "size"
    assert "Cues: size, for" in crispgraph(*call).out
    assert "size, for" in crispgraph("inspect", "m.safetensors").out
    assert "shape alone" in crispgraph("inspect", "model.safetensors").out
    assert "both used and ignored" in crispgraph(*call, "--ignore-cue", "size", status=2).err
