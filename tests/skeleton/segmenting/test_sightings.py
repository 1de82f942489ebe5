from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logit

from crispgraph.skeleton.model.spotter import Outputs
from crispgraph.skeleton.segmenting import sightings


def tick_means(values, bounds, ticks):
    frames = np.float32(values)[:, None, None]
    return sightings._tick_means(frames, np.array(bounds), np.arange(ticks)).ravel()


def test_a_tick_weighs_each_frame_by_the_time_that_it_lasts():
    assert tick_means([4, 8, 16, 2], [0, 0.25, 1.5, 2, 2.5], 3) == pytest.approx([7, 12, 2])


def test_ticks_shorter_than_a_frame_interpolate():
    found = tick_means([0, 8, 24], [0, 2, 4, 6], 6)
    assert found == pytest.approx([0, 2, 6, 12, 20, 24])


def test_the_memory_keeps_the_share_that_its_gate_says():
    found = sightings._remember(0, np.c_[logit([0.5, 0.25, 0.9])], np.c_[[8.0, 4, -6]])
    assert found[:, 0] == pytest.approx([4, 4, 3])


def test_ticks_that_see_an_end_vote_for_the_ticks_that_the_gesture_spanned():
    def recalled(ended, since, ago):
        logits = np.log(np.tile([0.6, 0.3, 0.1], (8, 1)))
        return sightings._recalled(
            Outputs(logits, np.c_[logit(ended)], *map(np.vstack, (np.log(since), ago)), None)
        )

    one = recalled([0] * 5 + [0.75, 0, 0], [4.2] * 8, [0.8] * 8)
    expected = np.tile([0.0, 0, 1], (8, 1))
    expected[2:5] = 0.6 * 0.75 / 3, 0.3 * 0.75 / 3, 1 - 0.9 * 0.75 / 3
    np.testing.assert_allclose(one, expected, atol=1e-6)
    # Seen by more than enough ticks, and from before the first.
    many = recalled([0] * 3 + [1] * 5, [99] * 8, np.arange(8) - 1)
    expected[:2], expected[2:] = (2 / 3, 1 / 3, 0), (0, 0, 1)
    np.testing.assert_allclose(many, expected, atol=1e-6)


@pytest.fixture
def seen(pair, gestures):
    frames = np.concatenate(gestures[0][:8])[:250]
    frames = np.hstack([frames, frames[::-1] + np.float32([0.8, 0, 0])])

    def see(**changes):
        given = pair, replace(pair.spotter, **changes), frames, np.arange(251) / 3, ""
        return [np.concatenate(one) for one in zip(*sightings.sightings(*given), strict=True)]

    return see


def test_what_is_recalled_counts_for_two_fifths_but_not_in_an_ethogram(seen, monkeypatch):
    monkeypatch.setattr(sightings, "_recalled", lambda _: np.eye(9)[0])
    expected = 0.6 * seen(is_always_on=True)[0] + 0.4 * np.eye(9)[0]
    np.testing.assert_allclose(seen()[0], expected, atol=1e-6)


def test_pieces_batches_and_blocks_leave_no_seam(seen, monkeypatch):
    whole = seen()
    assert len(whole[0]) == 83
    for name, size in {"_PIECE": 15, "_PIECES_AT_ONCE": 2, "_POSES_AT_ONCE": 50}.items():
        monkeypatch.setattr(sightings, name, size)
    for found, expected in zip(seen(), whole, strict=True):
        np.testing.assert_allclose(found, expected, atol=0.01)
