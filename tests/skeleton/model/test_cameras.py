"""Other cameras and trackers: a stretched or mirrored picture, lost frames, and two of a kind."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import crispgraph as cg
from crispgraph.skeleton.model.mending import mended
from crispgraph.skeleton.model.resampling import bridged


def in_picture(clips):
    return [clip - clip.mean(axis=(0, 1)) + np.float32([0.5, 0.5, 0]) for clip in clips]


@pytest.fixture(scope="module")
def two_hands(gestures, quick):
    clips, labels, _ = gestures
    pairs = [np.hstack([one, one[::-1] + np.float32([0.3, 0, 0])]) for one in in_picture(clips)]
    layout = cg.Layout.numbered(21).repeated(2)
    return cg.SkeletonClassifier(quick, layout).fit(pairs, labels).recognizer_, pairs[:8]


@pytest.mark.parametrize("stretch", [(0.75, 1, 0.75), (3.16, 1, 3.16), (1, 1.8, 1)])
def test_the_shape_of_the_picture_does_not_matter(two_hands, stretch):
    model, clips = two_hands
    stretched = [clip * np.float32(stretch) for clip in clips]
    np.testing.assert_allclose(
        model.predict_proba(stretched), model.predict_proba(clips), atol=0.05
    )


def test_metres_are_not_taken_for_fractions_of_a_picture(trained):
    assert trained.recognizer_.network.anatomy.proportions is None


def test_two_of_a_kind_share_their_pose_layer_everywhere(two_hands, tmp_path):
    model, clips = two_hands
    assert model.network.weights["mix"].shape == (12, 21 * 6)
    clip = np.concatenate([np.zeros_like(clips[0][:9]), clips[0], np.zeros_like(clips[0][:4])])
    clip[15:20, 21:] = np.nan
    model.export(tmp_path / "m.onnx")
    found = onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"clip": clip})[0]
    model.save(tmp_path / "m.safetensors")
    for own in (model, cg.load(tmp_path / "m.safetensors")):
        np.testing.assert_allclose(found, own.predict_proba([clip])[0], atol=1e-4)


def test_frames_before_anybody_is_seen_and_after_are_left_out(trained, new_gestures):
    clips = new_gestures[0][:8]
    padded = [np.pad(clip, ((30, 7), (0, 0), (0, 0))) for clip in clips]
    np.testing.assert_allclose(trained.transform(padded), trained.transform(clips), atol=1e-3)


def test_a_mirrored_camera_is_unfamiliar(trained, new_gestures):
    clips = [clip for clip, label in zip(*new_gestures, strict=True) if label == "circle"]
    mirrored = [clip * np.float32([-1, 1, 1]) for clip in clips]
    assert not trained.looks_mirrored(new_gestures[0]).any()
    assert trained.looks_mirrored(mirrored).mean() >= 0.75
    assert trained.is_unfamiliar(mirrored)[trained.looks_mirrored(mirrored)].all()


def test_a_long_recording_is_bridged_as_a_clip_is(trained):
    closeness = trained.recognizer_.network.anatomy.closeness
    random = np.random.default_rng(0)
    frames = random.normal(size=(21, 3)) + random.normal(0, 0.01, (600, 21, 3)).cumsum(axis=0)
    frames = np.where(random.random((600, 21, 1)) < 0.2, np.nan, frames).astype(np.float32)
    [expected] = bridged([frames], 600, closeness)
    np.testing.assert_allclose(mended(frames, closeness), expected, atol=0.01)
    lost = mended(np.concatenate([frames, np.full_like(frames, np.nan)]), closeness)
    np.testing.assert_allclose(lost[-1], expected[-1], atol=0.2)


def test_the_default_grows_with_its_classes_and_tiny_does_not():
    default, tiny = cg.RECIPES["default"], cg.RECIPES["tiny"]
    assert (default.suited_to(20, False), tiny.suited_to(300, False)) == (default, tiny)
    longer = replace(default, steps=750, spotting=1 / 1.5, grows_from=0)
    assert default.suited_to(45, False) == default.suited_to(60, False) == longer
    grown = replace(default, pose_width=128, steps=1000, spotting=0.5, grows_from=0)
    assert default.suited_to(240, False) == grown
