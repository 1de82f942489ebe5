"""What outputs mean, worked by hand for two classes."""

import numpy as np
import pytest

from crispgraph.skeleton.model.profile import GestureProfile
from crispgraph.skeleton.model.readout import Readout, measure_readout
from crispgraph.skeleton.model.unfamiliar import are_mirrored, are_unfamiliar

SMOOTH = np.linspace(0, 1, 20)[:, None, None] * np.ones((2, 2))
PROFILE = GestureProfile([9, 9], [9, 9], [0, 0.4], [1, 1], [9, 2], None)
PLAIN = Readout(2, 1.0, np.zeros((1, 1)), 1.0)


def test_probabilities_are_sharpened_and_wholeness_is_not():
    readout = Readout(2, 2.0, np.array([[1.0], [1.0]]), 10.0)
    embeddings, outputs = np.array([[4.0], [5.0]]), np.c_[[*np.log([2, 6, 4]), 1, -2]]
    looks = readout.looks(np, embeddings, outputs, readout.probabilities(outputs), np.ones(1))
    expected = [0.1, 0.9, 8 / 12, np.log(3) / 2 * 10 / 5, 1, 0.25, -0.5]
    assert np.concatenate(looks)[:, 0] == pytest.approx(expected)
    assert readout.gesture_score(outputs) == pytest.approx([0.9 * 8 / 12])
    # A network that was not trained on windows takes each for one whole gesture.
    assert readout.wholeness(outputs[:2]) == pytest.approx([1])
    assert readout.edges(outputs[:2]).tolist() == [[0], [0]]


def test_the_usual_training_clip_has_a_familiarity_of_one():
    embeddings, outputs = np.random.default_rng(0).normal(size=(2, 5, 9))
    readout = measure_readout(embeddings, outputs, 2, 1.5)
    assert np.median(readout.familiarity(embeddings, outputs)) == pytest.approx(1)
    assert (embeddings - readout.centre).sum(axis=1) == pytest.approx(0)
    assert readout.sharpness == 1.5


def seen(share=1.0, wholeness=0.99):
    """The embedding and the outputs of a clip with this share of the second class's familiarity."""
    none = np.log((1 + np.e**2) * (1 / wholeness - 1))
    return np.c_[[1 / (2 * share)]], np.c_[[0, 2, none]]


def is_unfamiliar(clip=SMOOTH, movement=1.0, **others):
    return are_unfamiliar([clip], np.array([movement]), *seen(**others), PLAIN, PROFILE).item()


@pytest.mark.parametrize(("what", "least"), [("share", 0.5), ("wholeness", 0.2), ("movement", 0.2)])
def test_each_test_alone_makes_a_clip_unfamiliar(what, least):
    assert is_unfamiliar(**{what: least - 0.01})
    assert not is_unfamiliar(**{what: least + 0.01})


def test_a_clip_is_noise_if_no_joint_moves_smoothly_and_it_is_long_enough_to_tell():
    noise = 5 + np.random.default_rng(0).normal(size=(20, 2, 2))
    noise[[4, 11], 1] = np.nan
    assert is_unfamiliar(noise) and is_unfamiliar(noise[12:])
    assert not is_unfamiliar(noise[13:])
    assert not is_unfamiliar(np.hstack([noise, 5 + SMOOTH]))
    assert not is_unfamiliar(np.where(np.arange(20)[:, None, None] % 2, np.nan, noise))
    # A held pose is nothing but noise.
    assert not are_unfamiliar([noise], np.zeros(1), np.c_[[0.01]], np.c_[[2, 0, 0]], PLAIN, PROFILE)


@pytest.mark.parametrize(
    ("own", "image", "expected"),
    [
        ((0.1, 0.5), (0.82, 0.5), True),
        ((0.1, 0.5), (0.78, 0.5), False),
        ((1, 0.5), (1, 0.66), True),
        ((1, 0.5), (9, 0.64), False),
    ],
)
def test_a_mirror_image_must_fit_well_and_clearly_better(own, image, expected):
    assert are_mirrored(seen(*own), [seen(0.01), seen(*image)], PLAIN, PROFILE) == expected
