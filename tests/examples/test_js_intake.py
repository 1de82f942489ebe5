"""What the JavaScript module hands to the step, for each kind of model and of landmarks."""

from dataclasses import replace

import numpy as np
import pytest

from crispgraph.formats.skeletons.options import ReadOptions
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, POSE
from crispgraph.skeleton.deploy.live_export import _in_mediapipe
from tests.examples.javascript import in_node, landmarks

pytestmark = pytest.mark.browser

A, B, BODY, FACE = (np.random.default_rng(n).random((n, 3)) for n in (21, 22, 33, 478))
B, NO_HAND = B[:21], np.full((21, 3), np.nan)
TIPS, HANDS, COCO = [8, 0, 4], BUILT_IN["mediapipe-hands"], BUILT_IN["coco-17"]
IN_COCO = [POSE.joints.index(joint) for joint in COCO.joints]
SURENESS = np.linspace(0, 1, 33) + 1e-3
FLAT = {"dimensions": 2, "reading": {"dimensions": 2}}


def tasks(*hands):
    return {
        "landmarks": [landmarks(points) for _, points in hands],
        "worldLandmarks": [landmarks(-points) for _, points in hands],
        "handedness": [[{"categoryName": side}] for side, _ in hands],
    }


def sure(least=ReadOptions.min_confidence):
    return np.where(SURENESS[:, None] < least, np.nan, BODY)


def case(layout, given, expected, dimensions=3, reading=None, **options):
    about = {
        "layout": layout.to_dict(),
        "built_in": layout.name in BUILT_IN,
        "mediapipe": _in_mediapipe(layout.one_person()),
        "shape": [len(layout.joints), dimensions],
        "reading": reading or {},
    }
    return {"about": about, "given": given, "options": options}, expected


named = dict(zip(HAND.joints, A.tolist(), strict=True))
pose = {"landmarks": [landmarks(BODY, SURENESS)]}
legacy = {"multiHandLandmarks": [landmarks(A)], "multiHandedness": [{"label": "Right"}]}
holistic = {"poseLandmarks": landmarks(BODY, 1), "rightHandLandmarks": landmarks(A), "image": 0}
CASES = {
    "rows": case(HAND, A, A),
    "flat": case(HAND, A.ravel(), A),
    "one hand's landmarks": case(HAND, landmarks(A), A),
    "a list of hands": case(HAND.repeated(2), [landmarks(A)], np.r_[A, NO_HAND]),
    "no hands": case(HAND, [], NO_HAND),
    "names": case(HAND, {k.title().replace("_", " "): v for k, v in reversed(named.items())}, A),
    "names, one left out": case(HAND, dict(list(named.items())[1:]), np.r_[NO_HAND[:1], A[1:]]),
    "a list with names and scores": case(
        COCO,
        [
            {"name": name, "x": x, "y": y, "score": score}
            for name, (x, y, _), score in zip(POSE.joints, BODY, SURENESS, strict=True)
        ],
        sure()[IN_COCO, :2],
        dimensions=2,
    ),
    "x, y and confidence": case(POSE, np.c_[BODY[:, :2], SURENESS], sure()[:, :2], dimensions=2),
    "z dropped": case(HAND, A, A[:, :2], **FLAT),
    "picked": case(HAND.subset(TIPS), A, A[TIPS]),
    "picked already": case(HAND.subset(TIPS), A[TIPS], A[TIPS]),
    "picked, 2D": case(HAND.subset(TIPS), tasks(("Left", A)), {"Left": A[TIPS, :2]}, **FLAT),
    "numbered": case(Layout.numbered(21).subset(TIPS), legacy, {"Right": A[TIPS]}),
    "two tracks": case(HAND, tasks(("Right", A), ("Left", B)), {"Right": A, "Left": B}),
    "pixels": case(HAND, tasks(("Left", A)), {"Left": A * [4, 3, 4]}, size=[4, 3]),
    "world": case(HAND, tasks(("Left", A)), {"Left": -A}, world=True),
    "by side": case(HANDS, tasks(("Right", A), ("Left", B)), np.r_[B, A]),
    "the same side twice": case(HANDS, tasks(("Left", A), ("Left", B)), np.r_[A, B]),
    "legacy, by side": case(HANDS, legacy, np.r_[NO_HAND, A]),
    "one side only": case(HANDS.subset([21, 25]), tasks(("Left", B), ("Right", A)), A[[0, 4]]),
    "either side": case(HAND.repeated(2), tasks(("Right", A), ("Left", B)), np.r_[A, B]),
    "visibility": case(POSE, pose, {0: sure()}),
    "min_confidence": case(POSE, pose, {0: sure(0.6)}, reading={"min_confidence": 0.6}),
    "two people": case(
        POSE, {"landmarks": [landmarks(BODY, 1), landmarks(BODY + 1, 1)]}, {0: BODY, 1: BODY + 1}
    ),
    "a pose for COCO": case(COCO, pose, {0: sure()[IN_COCO, :2]}, dimensions=2),
    "legacy pose": case(POSE, {"poseLandmarks": landmarks(BODY, 1)}, {0: BODY}),
    "legacy, nobody": case(HANDS, {"image": 0}, np.r_[NO_HAND, NO_HAND]),
    "legacy holistic": case(BUILT_IN["mediapipe-pose-hands"], holistic, np.r_[BODY, NO_HAND, A]),
    "holistic for a hand": case(HAND, holistic, {"Right": A}),
    "holistic": case(
        BUILT_IN["mediapipe-holistic"],
        {
            "poseLandmarks": [landmarks(BODY, 1)],
            "faceLandmarks": [landmarks(FACE)],
            "leftHandLandmarks": [landmarks(B)],
            "rightHandLandmarks": [],
        },
        np.r_[BODY, FACE[:468], B, NO_HAND],
    ),
    "a pose for a hand": case(HAND, pose, "holds a pose"),
    "another tracker's hand": case(BUILT_IN["fpha"], legacy, "MediaPipe does not give"),
    "other names": case(replace(POSE, named=True), named, "but the model's are nose"),
    "too many": case(HAND, [landmarks(A), landmarks(B)], "a track of its own"),
    "no z": case(HAND, A[:, :2], "has 2 numbers"),
    "text": case(HAND, [["1", "2", "3"]] * 21, "holds a string"),
}


@pytest.fixture(scope="module")
def taken():
    found = in_node(
        """
        const { Stream } = await import("../../js/stream.js");
        const idle = { inTurn: async () => [] };
        return Promise.all(given.cases.map(({ about, given, options }) => {
          const stream = new Stream(about, idle, options);
          const frames = () => [...stream.frames()].map(([track, frame]) => [track, [...frame]]);
          return stream.push(given).then(frames, String);
        }));
        """,
        cases=[given for given, _ in CASES.values()],
    )
    return dict(zip(CASES, found, strict=True))


@pytest.mark.parametrize("name", CASES)
def test_landmarks_become_the_models_frame(taken, name):
    expected = CASES[name][1]
    if isinstance(expected, str):
        assert taken[name].startswith("InputError") and expected in taken[name]
        return
    expected = expected if isinstance(expected, dict) else {None: expected}
    assert [track for track, *_ in taken[name]] == list(expected), taken[name]
    for track, frame in taken[name]:
        np.testing.assert_allclose(np.array(frame, float), expected[track].ravel(), rtol=1e-6)
