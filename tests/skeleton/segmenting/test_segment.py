import itertools
from dataclasses import replace

import array_api_compat.torch as xp
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import crispgraph as cg
from crispgraph.skeleton.data.dataset import Dataset, Recording, Span
from crispgraph.skeleton.data.synthetic import GESTURES, Performer, synthetic_session
from crispgraph.skeleton.learning.recurrence import remember_all
from crispgraph.skeleton.model.spotter import look_back, spot
from crispgraph.skeleton.scoring.detection import overlap
from crispgraph.skeleton.segmenting import decoding, sightings
from crispgraph.skeleton.segmenting.scores import segment_scores
from crispgraph.skeleton.segmenting.segmentation import Segmentation

FRAMES, SPANS = synthetic_session([*GESTURES, "grab", "grab"], seed=5)


def assert_finds(spans, expected=SPANS):
    assert [span.label for span in spans] == [label for label, *_ in expected]
    assert min(overlap(a[1:], b[1:]) for a, b in zip(spans, expected, strict=True)) > 0.5


@given(st.integers(0, 10_000))
def test_decoding_finds_the_best_of_all_labellings(seed):
    random = np.random.default_rng(seed)
    shares, edges = random.dirichlet(np.ones(3) / 2, 6), -random.uniform(0, 2, 6)

    def merit(labels):
        switches = np.flatnonzero(np.diff(labels)) + 1
        return np.log(shares[range(6), labels] + 1e-3).sum() + (edges[switches] - 1).sum()

    pieces = [sightings.Sightings(shares[rows], edges[rows]) for rows in (slice(4), slice(4, 6))]
    stints = decoding.decode(pieces, np.zeros(3, bool), 1)
    found = [one.target for one in stints for _ in range(one.start, one.stop)]
    assert merit(found) == pytest.approx(max(map(merit, itertools.product(range(3), repeat=6))))


def test_an_edge_parts_two_gestures_but_not_a_lasting_class():
    edges = np.float32([-5, -5, -5, 3, 4, 3, -5, -5])
    piece = sightings.Sightings(np.tile(np.float32([0.9, 0.1]), (8, 1)), edges)
    assert [one[:3] for one in decoding.decode([piece], np.array([1, 0]), 1)] == [
        (0, 0, 4),
        (0, 4, 8),
    ]
    assert [one[:3] for one in decoding.decode([piece], np.array([0, 0]), 1)] == [(0, 0, 8)]


@pytest.mark.parametrize(("second", "starts"), [(4, [0, 2]), (5, [0, 2, 5])])
def test_an_edge_counts_once_within_two_ticks(second, starts):
    edges = np.full(9, -5.0)
    edges[[2, second]] = 4, 3
    stints = decoding.decode([sightings.Sightings(np.ones((9, 1)), edges)], np.array([1]), 0.25)
    assert [one.start for one in stints] == starts


def test_hindsight_is_the_same_in_numpy_as_in_training(trained):
    model, spotter = trained.recognizer_, trained.recognizer_.spotter
    poses = FRAMES[:120:3]
    steps = np.diff(poses, axis=0, prepend=poses[:1]) * np.float32(spotter.step_gain)
    features = torch.from_numpy(model.forward.pose_features(poses, steps).copy())[:, None]
    own, later = (
        {n: torch.tensor(a) for n, a in w.items()} for w in (spotter.weights, spotter.hindsight)
    )
    logits, edges = look_back(xp, later, spot(xp, own, features, remember_all), remember_all)
    found = sightings._both_ways(model, replace(spotter, is_always_on=True), poses)
    np.testing.assert_allclose(found.classes, logits[:, 0].softmax(1), atol=1e-4)
    np.testing.assert_allclose(found.edges, edges[:, 0], atol=1e-3)


def test_every_frame_gets_its_bout(trained):
    found = trained.segment(FRAMES)
    assert_finds(found.spans)
    assert [(e.label, e.start, e.end) for e in found.events] == found.spans
    assert len(found.labels) == len(FRAMES)
    assert found.labels[0] is None
    assert found.labels.count("grab") == pytest.approx(30 * found.summary()["grab"]["total"])
    assert found.summary()["grab"]["count"] == 3


def test_a_model_without_hindsight_segments_too(trained):
    assert_finds(replace(trained.recognizer_, spotter=None).segment(FRAMES).spans)


@pytest.mark.parametrize(("every", "unit"), [(1, 1), (2, 1), (1, 1000)])
def test_times_set_the_pace_and_the_clock(trained, every, unit):
    model = trained.recognizer_
    model = replace(model, profile=replace(model.profile, frame_rate=30.0))
    times = unit * (100 + np.arange(len(FRAMES)) / 30)[::every]
    found = model.segment(FRAMES[::every], times)
    assert_finds([Span(label, a * every, b * every) for label, a, b in found.spans])
    assert [event.start for event in found.events] == [times[span.start] for span in found.spans]
    assert sum(found.durations) == pytest.approx(sum(b + 1 - a for _, a, b in SPANS) / 30, rel=0.2)


def test_frames_in_which_nobody_is_seen_have_no_label(trained):
    frames = np.concatenate([FRAMES, np.zeros_like(FRAMES[:400]), FRAMES])
    frames[np.random.default_rng(0).random(frames.shape[:2]) < 0.05] = np.nan
    later = [(label, a + len(FRAMES) + 400, b + len(FRAMES) + 400) for label, a, b in SPANS]
    assert_finds(trained.segment(frames).spans, SPANS + later)
    assert trained.segment(np.full_like(FRAMES, np.nan)).labels == [None] * len(FRAMES)
    assert trained.segment(FRAMES[:1]).labels == [None]
    for infinity in (np.inf, -np.inf):
        with pytest.raises(cg.InputError, match="infinite"):
            trained.segment(np.where(np.isnan(frames), infinity, frames))


def test_scores_count_frames_and_bouts():
    marks = [Span("a", 0, 3), Span("b", 4, 5)]
    said = Segmentation([], [Span("a", 0, 4), Span("b", 8, 9)], np.arange(10.0))
    found = segment_scores([Recording(np.zeros((10, 1, 2)), None, marks, "r")], [said], 1)
    assert found["frames"] == {
        "marked": 6,
        "accuracy": 4 / 6,
        "balanced_accuracy": 0.5,
        "classes": {"a": 1, "b": 0},
        "unmarked_labelled": 0.5,
    }
    assert (found["bouts"]["f1"], found["bouts"]["false_alarms"]) == (0.5, 1)


def test_scores_go_by_a_recordings_own_clock_and_need_no_marks():
    frames, said = np.zeros((4, 1, 2)), Segmentation([], [Span("a", 0, 3)], np.arange(4.0))
    whole = segment_scores([Recording(frames, 90 + np.arange(4.0), said.spans, "")], [said], 1)
    assert (whole["bouts"]["f1"], whole["frames"]["unmarked_labelled"]) == (1, 0)
    bare = segment_scores([Recording(frames, None, [], "")], [said], 1)["frames"]
    assert (bare["accuracy"], bare["balanced_accuracy"], bare["unmarked_labelled"]) == (0, 0, 1)


def test_a_summary_counts_each_bouts_last_frame():
    spans = [Span("b", 0, 0), Span("a", 1, 2), Span("b", 4, 5)]
    found = Segmentation([], spans, np.array([0, 2, 4, 6, 8, 14]))
    assert found.labels == ["b", "a", "a", None, "b", "b"]
    assert found.summary()["b"] == {"count": 2, "total": 10, "mean": 5}


def activities(seed):
    """Bouts of any length with no room between, after a stretch that nobody has marked."""
    random = np.random.default_rng(seed)
    hand = Performer(random)
    parts, spans = [hand.perform("wave", 1) for _ in range(6)], []
    for label, rounds in zip(
        ["grab", "wave", "circle"] * 3, random.permutation([1, 3, 9] * 3), strict=True
    ):
        start = sum(map(len, parts))
        parts += [hand.perform(label, 1) for _ in range(rounds)]
        spans.append(Span(label, start, sum(map(len, parts)) - 1))
    return Recording(np.concatenate(parts), None, spans, f"{seed}.npy")


def test_an_ethogram_learns_nothing_from_what_was_left_unmarked():
    recordings = [activities(seed) for seed in range(4)]
    marks = [(one, span) for one in recordings for span in one.spans]
    clips = [one.frames[span.start : span.end + 1] for one, span in marks]
    labels, sources = [span.label for _, span in marks], [one.source for one, _ in marks]
    model = cg.SkeletonClassifier(replace(cg.RECIPES["default"], steps=250))
    model.fit(Dataset(clips, labels, sources, recordings=recordings))
    new = activities(9)
    assert_finds(model.segment(new.frames).spans, [("wave", 0, 179), *new.spans])
    assert model.segment_scores([new])["frames"]["balanced_accuracy"] > 0.9
