from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import crispgraph as cg
from crispgraph.skeleton.body.layouts import HAND, POSE
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.model.intake import Intake

FRAMES = np.random.default_rng(0).random((4, 33, 3), dtype=np.float32)
CHOSEN = [12, 0, 11, *range(13, 23)]
OWN = cg.Layout("own", tuple(POSE.joints[joint].upper() for joint in CHOSEN), named=True)


@pytest.fixture
def brief(quick):
    return cg.SkeletonClassifier(replace(quick, epochs=2))


def test_thirteen_named_joints_are_taken_from_thirty_three():
    intake, clip = Intake(OWN, 3), Clip(FRAMES, replace(POSE, named=True))
    assert_array_equal(intake.arrange([clip], str)[0], FRAMES[:, CHOSEN])
    assert_array_equal(intake.frames(clip), FRAMES[:, CHOSEN])
    assert_array_equal([intake.frames(frame) for frame in clip], FRAMES[:, CHOSEN])
    with pytest.raises(cg.InputError, match="lacks joints that the model has: NOSE"):
        Intake(OWN, 3).frames(Clip(FRAMES[:, 1:], replace(POSE.subset(range(1, 33)), named=True)))
    with pytest.raises(cg.InputError, match="33 joints in 3D, but the model takes 13 joints"):
        intake.frames(FRAMES)


def test_picked_joints_and_two_dimensions_are_taken_from_full_frames():
    intake, expected = Intake(POSE.subset(CHOSEN), 2, drops_z=True), FRAMES[0, CHOSEN, :2]
    for frame in (FRAMES[0], FRAMES[0, :, :2], FRAMES[0].ravel(), expected, expected.tolist()):
        assert_array_equal(intake.frames(frame), expected)


def test_a_missing_person_is_unseen_and_of_too_many_those_seen_most_are_kept():
    hand, two = FRAMES[:, :21], HAND.repeated(2)
    nobody = hand * np.nan
    assert_array_equal(Intake(two, 3).frames(Clip(hand, HAND)), np.hstack([hand, nobody]))
    both = np.hstack([nobody, hand])
    both[0, :21] = hand[0] + 9
    assert_array_equal(Intake(HAND, 3).arrange([Clip(both, two)], str)[0], hand)
    with pytest.raises(cg.InputError, match="a track of its own"):
        Intake(HAND, 3).frames(Clip(both, two)[0])


def test_a_readers_guess_at_the_skeleton_gives_way_to_the_models_own():
    own, frames = cg.Layout("own", POSE.joints[::-1]), FRAMES[..., :2]
    assert_array_equal(Intake(own, 2).frames(Clip(frames, POSE)), frames)
    assert_array_equal(
        Intake(own, 2).frames(Clip(frames, replace(POSE, named=True))), frames[:, ::-1]
    )
    known = replace(own, name=POSE.name)
    assert_array_equal(Intake(known, 2).frames(Clip(frames, POSE)), frames[:, ::-1])


def test_fit_learns_names_and_times_and_aligns_the_clips(gestures, brief):
    clips, labels, _ = gestures
    own, order = cg.Layout("own", tuple("abcdefghijklmnopqrstu"), named=True), np.arange(21)[::-1]
    named = [Clip(clip, own, np.arange(len(clip)) / 25) for clip in clips]
    expected = brief.fit(named, labels).recognizer_
    assert (expected.layout.joints, expected.profile.frame_rate) == (own.joints, pytest.approx(25))
    other = replace(own, joints=own.joints[::-1])
    named[::3] = [Clip(clip[:, order], other, clip.times) for clip in named[::3]]
    assert (
        brief.fit(named, labels).recognizer_.to_file().to_bytes() == expected.to_file().to_bytes()
    )


def test_a_layout_gives_its_bones_to_joints_with_names_of_their_own(gestures, brief):
    own = cg.Layout("own", tuple("abcdefghijkmnopqstuvw"), named=True)
    clips = [Clip(clip, own) for clip in gestures[0]]
    layout = brief.set_params(layout="mediapipe-hand").fit(clips, gestures[1]).recognizer_.layout
    assert (layout.joints, layout.bones) == (own.joints, HAND.bones)


def test_fit_takes_marks_for_unseen_and_records_the_origin(gestures, brief):
    def fitted(mark):
        clips = [clip - clip[:, :1] for clip in gestures[0]]
        for clip in clips:
            clip[2] = clip[5:9, 8] = mark
        return brief.fit(clips, gestures[1]).recognizer_

    assert fitted(0).layout.origins == (0,)
    assert len({fitted(mark).to_file().to_bytes() for mark in (0, -1, np.nan)}) == 1


def test_fit_takes_all_of_a_data_set_but_its_test_split(gestures, brief):
    clips, labels, performers = gestures
    splits = [("test", "validation", "train", "train", "train")[who] for who in performers]
    data = Dataset(clips, labels, labels, layout=HAND, splits=splits, reading={"fps": 20.0})
    model = brief.fit(data).recognizer_
    assert (model.training["clips"], model.layout, model.reading) == (32, HAND, {"fps": 20})
    assert brief.held_out_[0].tolist() == list(range(8))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda times: times[:-3], r"clip 1 has \d+ frames but \d+ times"),
        (lambda times: times * np.nan, "clip 1 has the time nan at frame 0"),
        (lambda times: times[::-1], "The times of clip 1 fall at frame 1"),
    ],
)
def test_bad_times_are_named(gestures, brief, change, message):
    times = [np.arange(len(clip)) / 30 for clip in gestures[0]]
    times[1] = change(times[1])
    with pytest.raises(cg.InputError, match=message):
        brief.fit(*gestures, times=times)
