from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import crispgraph as cg
from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.data.clip import Clip
from crispgraph.skeleton.data.synthetic import Performer
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.learning.cue_trials import CueTrials, _confusions, sittings_of
from crispgraph.skeleton.model.cues import CUES, Cues

CLASSES = ["circle", "grab", "twin", "wave"]


def performed(cue, people, seed):
    """`twin` is `grab`, but three times as fast, twice as large, or elsewhere."""
    random, clips, labels, subjects = np.random.default_rng(seed), [], [], []
    for person in range(people):
        hand = Performer(random)
        home = hand.place
        for label in CLASSES * 2:
            is_twin, hand.place = label == "twin", home
            seconds = random.uniform(1.5, 2.1) / (3 if is_twin and cue == "speed" else 1)
            clip = hand.perform("grab" if is_twin else label, seconds)
            middle = clip.mean(axis=(0, 1))
            if is_twin and cue == "size":
                clip = middle + 2 * (clip - middle)
            clips.append(clip + np.float32([0.8, 0, 0]) * (is_twin and cue == "place"))
            labels, subjects = [*labels, label], [*subjects, person]
    return clips, labels, subjects


def cues_of(clips, labels, groups=None, sources=None, **choices):
    targets = np.unique(labels, return_inverse=True)[1]
    chunks = ChunkCache(clips, measure_anatomy(clips, cg.Layout.numbered(21), 6), 21, str)
    seconds, sittings = (
        np.array([len(c) / 30 for c in clips]),
        sittings_of(targets, groups, sources),
    )
    cues = CueTrials(chunks, targets, seconds, sittings, choices).cues(np.arange(len(clips)))
    used = {name: cues.classes_of(name) for name in CUES} if cues else {}
    return {name: np.array(CLASSES)[own].tolist() for name, own in used.items() if own.any()}


@pytest.fixture(scope="module")
def paced():
    clips, labels, subjects = performed("speed", 5, 0)
    times = [np.arange(len(clip)) / 30 for clip in clips]
    recipe = replace(cg.RECIPES["default"], steps=300)
    return cg.SkeletonClassifier(recipe).fit(clips, labels, subjects, times=times)


@pytest.mark.parametrize("cue", CUES)
def test_a_cue_is_used_for_the_classes_that_only_it_tells_apart(cue):
    clips, labels, subjects = performed(cue, 6, 0)
    assert cues_of(clips, labels, subjects) == cues_of(clips, labels) == {cue: ["grab", "twin"]}
    assert cues_of(clips, labels, subjects, **{cue: False}) == {}
    assert cues_of(clips, labels, subjects, **{cue: True}) == {cue: CLASSES}


def test_a_class_from_one_sitting_is_no_evidence():
    clips, labels, _ = performed("place", 6, 0)
    windows = [f"{label}.csv[{row}-{row + 29}]" for row, label in enumerate(labels)]
    assert cues_of(clips, labels, sources=windows) == {}
    assert cues_of(clips[:8], labels[:8]) == {}
    # Marks of several classes within one recording share their sitting, so they count.
    marks = [f"session.csv[{row}-{row + 29}]" for row in range(len(labels))]
    assert cues_of(clips, labels, sources=marks) == {"place": ["grab", "twin"]}


def test_a_spot_for_each_class_is_ignored_where_shapes_suffice():
    clips, labels, _ = performed("none", 6, 0)
    kept = [row for row, label in enumerate(labels) if label != "twin"]
    moved = [clips[row] + np.float32(CLASSES.index(labels[row])) for row in kept]
    assert cues_of(moved, [labels[row] for row in kept]) == {}


def test_confusions_are_those_of_fitting_without_each_sitting():
    random = np.random.default_rng(0)
    points, targets, sittings = random.normal(size=(24, 3)), np.arange(24) % 2, np.arange(24) // 6
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    kernel, wrong = np.exp(-squares / squares.mean()), 0
    for own in sittings == np.arange(4)[:, None]:
        duals = np.linalg.solve(kernel[~own][:, ~own] + 0.01 * np.eye(18), np.eye(2)[targets[~own]])
        wrong += ((kernel[own][:, ~own] @ duals).argmax(axis=1) != targets[own]).sum()
    assert _confusions(points, targets, sittings)[0, 1] == pytest.approx(wrong / 24)


def test_cues_share_out_a_family_by_students_t():
    random = np.random.default_rng(0)
    centres, gains = random.normal(size=(4, 5)), random.uniform(0, 2, (4, 5))
    cues = Cues(np.array([-1, 1, -1, 1]), centres, gains, np.full((4, 1), 0.5))
    shares, values = random.dirichlet(np.ones(4)), random.normal(size=5)
    odds = np.sqrt(shares) * (1 + (((values - centres) * gains) ** 2).sum(axis=1) / 8) ** -4.5
    expected = shares.copy()
    expected[1::2] = shares[1::2].sum() * odds[1::2] / odds[1::2].sum()
    assert cues.weigh(np, shares[:, None], values[:, None])[:, 0] == pytest.approx(expected, 1e-3)


def test_a_fall_is_not_sitting_down(paced, tmp_path):
    clips, labels, _ = performed("speed", 6, 1)
    paced.save(tmp_path / "m.safetensors")
    model = cg.load(tmp_path / "m.safetensors")
    assert model.facts()["cues"] == {"speed": ["grab", "twin"]}
    assert model.predict(clips).tolist() == labels
    assert model.training["held_out"]["accuracy"] == 1
    assert not model.is_unfamiliar(clips).any()

    # With times, a third of the frames are the same speed. The other classes never mind.
    sparse = [Clip(clip[::3], None, np.arange(0, len(clip), 3) / 30) for clip in clips]
    assert model.predict(sparse).tolist() == labels
    hurried = model.predict([clip[::3] for clip in clips]).tolist()
    assert hurried == [label.replace("grab", "twin") for label in labels]

    model.export(tmp_path / "m.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    for clip, seconds in (
        (clips[1], {}),
        (sparse[1], {"seconds": np.float32([len(sparse[1]) / 10])}),
    ):
        found = session.run(["probabilities"], {"clip": np.asarray(clip)} | seconds)[0]
        assert found == pytest.approx(model.predict_proba([clip])[0], abs=1e-4)


def test_streams_and_segments_use_the_cue(paced):
    hand, plan = Performer(np.random.default_rng(7)), ["grab", "twin", "wave", "twin", "grab"]
    parts = [hand.perform(None)]
    for label in plan:
        parts += [hand.perform(label.replace("twin", "grab"), 0.6 if label == "twin" else 1.8)]
        parts += [hand.perform(None)]
    frames, stream = np.concatenate(parts), paced.stream()
    events = [event for frame in frames for event in stream.push(frame)] + stream.flush()
    assert [event.label for event in events] == plan
    assert [event.label for event in paced.segment(frames).events] == plan


@pytest.mark.parametrize("cues", [{"colour": True}, {"speed": "on"}, ["speed"]], ids=str)
def test_a_wrong_choice_is_refused(cues, gestures):
    with pytest.raises(cg.InputError, match="cue"):
        cg.SkeletonClassifier(cues=cues).fit(*gestures)


def test_only_the_classes_of_a_family_take_room():
    families, gains = np.full(45, -1, np.int32), np.zeros((45, 5), np.float32)
    families[[3, 9]], gains[[3, 9], 0] = 3, 2
    random = np.random.default_rng(0)
    cues = Cues(families, random.random((45, 5), np.float32), gains, np.ones((45, 1), np.float32))
    assert sum(map(np.size, cues.arrays().values())) == 2 * 13
    given = np, random.dirichlet(np.ones(45), 6).T, random.random((5, 6))
    np.testing.assert_array_equal(Cues.restore(cues.arrays(), 45).weigh(*given), cues.weigh(*given))
