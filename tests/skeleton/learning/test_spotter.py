from dataclasses import replace

import array_api_compat.torch as xp
import numpy as np
import pytest
import torch

import crispgraph as cg
from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.learning.footage import Footage, Mark, gaps_in, places_of
from crispgraph.skeleton.learning.recurrence import remember_all
from crispgraph.skeleton.learning.trainable_spotter import truth_of
from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.step import fresh_state, step
from crispgraph.skeleton.model.intake import Intake
from crispgraph.skeleton.model.spotter import spot


@pytest.mark.parametrize("ticks", [1, 2, 3, 6, 7, 8, 13])
def test_the_recurrence_and_its_gradient(ticks):
    generator = torch.Generator().manual_seed(0)
    gates, offers = torch.randn(2, ticks, 2, 3, dtype=torch.float64, generator=generator)
    memory, expected = 0, []
    for gate, offer in zip(gates.sigmoid(), offers, strict=True):
        expected.append(memory := gate * memory + (1 - gate) * offer)
    torch.testing.assert_close(remember_all(0, gates, offers), torch.stack(expected))
    assert torch.autograd.gradcheck(
        lambda *given: remember_all(0, *given), (gates.requires_grad_(), offers.requires_grad_())
    )


def test_the_step_remembers_what_training_would(trained, gestures):
    model, frames = trained.recognizer_, np.concatenate(gestures[0][:4])
    spotter, detector = model.spotter, Detector(model, model.spotter)
    frames = frames[: len(frames) // spotter.tick * spotter.tick]
    state = fresh_state(detector, 1)
    for frame in frames:
        _, state = step(np, detector, state, frame[None], np.float32([[1 / 30]]))

    poses = frames.reshape(-1, spotter.tick, 21, 3).mean(axis=1)
    moves = np.diff(poses, axis=0, prepend=poses[:1]) * spotter.step_gain
    features = torch.tensor(model.forward.pose_features(poses, moves), dtype=torch.float64)
    weights = {name: torch.tensor(one).double() for name, one in spotter.weights.items()}

    def compared(layer, gates, offers):
        memory = remember_all(layer, gates, offers)
        np.testing.assert_allclose(state[f"memory{layer}"][0], memory[-1], atol=1e-3)
        return memory

    spot(xp, weights, features, compared)
    assert {array.dtype for array in state.values()} == {np.dtype(np.float32)}


def test_a_gesture_is_just_over_even_when_the_next_has_begun():
    truth = truth_of([Mark(1, 1, 3), Mark(0, 3, 8)], np.array([True, False]))
    assert truth[:, :13].tolist() == [
        [2, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 2],
        [0, 0, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 0],
        [0, 1, 2, 3, 4, 5, 6, 5, 6, 7, 8, 9, 0],
        [0, 0, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0],
        [0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0],
        [2, 1, 1, 0, 0, 0, 0, 0, 2, 2, 2, 2, 2],
        [0.5, 1, 0.5, 1, 0.5, 0, 0, 0.5, 1, 0.5, 0, 0, 0],
    ]


def test_a_clip_that_is_left_out_takes_its_surroundings_with_it():
    frames = np.arange(100, dtype=np.float32)[:, None, None] + np.ones((2, 2), np.float32)
    spans = [Span("a", 10, 19), Span("b", 30, 39), Span("a", 60, 69), Span("b", 80, 89)]
    recordings = [Recording(frames, None, spans, "r")]
    clips = [frames[span.start : span.end + 1].copy() for span in spans] + [frames[:5]]
    places = places_of(clips, recordings)
    intake = Intake(layout := cg.Layout.numbered(2), 2)
    anatomy = measure_anatomy(clips, layout, 0)
    footage = Footage(clips, np.array([0, 1, 0, 1, 0]), None, recordings, places, intake, anatomy)

    def rows_of(stretches):
        return [(int(one.frames[0, 0, 0]) - 1, int(one.frames[-1, 0, 0])) for one in stretches]

    stretches = footage.stretches(np.array([0, 1, 3, 4]))
    assert rows_of(stretches) == [(0, 50), (75, 100)]
    assert [one.marks for one in stretches] == [[(0, 10, 20), (1, 30, 40)], [(1, 5, 15)]]
    assert rows_of(gaps_in(stretches)) == [(0, 10), (20, 30), (40, 50), (75, 80), (90, 100)]


@pytest.mark.parametrize(
    ("name", "most"), [("default", 100_000), ("tiny", 15_000), ("micro", 6_000)]
)
def test_the_weights_of_20_joints_and_45_classes(name, most):
    clips = list(np.random.default_rng(0).normal(size=(45, 30, 20, 3)).cumsum(axis=1))
    model = cg.SkeletonClassifier(replace(cg.RECIPES[name], epochs=1)).fit(clips, range(45))
    arrays = model.recognizer_.to_file().arrays
    assert any(name.startswith("spotter.") for name in arrays)
    assert sum(array.size for array in arrays.values()) < model.n_weights_ <= most


@pytest.mark.parametrize(
    "change",
    [{"steps": 0}, {"dropout": 1.5}, {"rehearsal": 2}, {"rate": float("nan")}, {"filters": 2.5}],
    ids=str,
)
def test_a_recipe_out_of_range_is_refused_by_its_field(change):
    with pytest.raises(cg.InputError, match=next(iter(change))):
        replace(cg.RECIPES["default"], **change)
