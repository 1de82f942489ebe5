import copy
import pickle

import numpy as np
import pytest

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clip import Clip, layout_of, times_of

LAYOUT = Layout("three", ("a", "b", "c"), named=True)
TURN = np.eye(3)[[1, 2, 0]]


def cube():
    """As many frames as joints as coordinates, so that no shape gives a reordering away."""
    return Clip(np.arange(27.0).reshape(3, 3, 3), LAYOUT, np.array([0.0, 0.1, 0.2]))


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c[1:],
        lambda c: c[::-1],
        lambda c: c[[0, 2]],
        lambda c: c[np.array([True, False, True]), :],
        lambda c: c[1],
        lambda c: c[1][:, :2],
        lambda c: next(iter(c)),
        lambda c: c[..., :2],
        lambda c: c[:, :, [0, 2]],
        lambda c: c.copy(),
        lambda c: c.astype(np.float32),
        lambda c: 2 * (c - c[:, :1]),
        lambda c: c - c[0],
        lambda c: c @ TURN,
        lambda c: np.where(c > 3, c, np.nan),
        lambda c: np.concatenate([c, c]),
        lambda c: np.stack(list(c)),
        lambda c: np.ma.masked_greater(c, 20),
        lambda c: np.ma.array(c, mask=c > 20),
        lambda c: pickle.loads(pickle.dumps(c)),
        list,
        np.nan_to_num,
        copy.copy,
        copy.deepcopy,
    ],
)
def test_what_leaves_the_joints_in_place_keeps_their_names(change):
    assert layout_of(change(cube())) == LAYOUT
    np.testing.assert_array_equal(change(cube()), change(np.array(cube())))


@pytest.mark.parametrize(
    "change",
    [
        lambda c: c[:, ::-1],
        lambda c: c[:, [2, 0, 1]],
        lambda c: c[..., [2, 0, 1], :],
        lambda c: c[:, 1],
        lambda c: c[..., 0],
        lambda c: c[0][::-1],
        lambda c: c[0][[2, 0, 1]],
        lambda c: c[0, :, [2, 0, 1]],
        lambda c: c.take([2, 0, 1], axis=1),
        lambda c: np.take(c, [2, 0, 1], axis=1),
        lambda c: np.roll(c, 1, axis=1),
        lambda c: np.flip(c, 1),
        lambda c: np.sort(c, axis=1),
        lambda c: np.stack(list(c), axis=1),
        lambda c: c.swapaxes(0, 1),
        lambda c: c.T.copy(),
        lambda c: c.reshape(3, -1),
        lambda c: c.mean(axis=1),
        lambda c: TURN @ c,
        lambda c: np.ma.masked_greater(c, 20)[:, ::-1],
        lambda c: np.ma.masked_greater(c, 20)[:, [2, 0, 1]],
        lambda c: np.ma.masked_greater(c, 20).take([2, 0, 1], axis=1),
        lambda c: np.ma.masked_greater(c, 20).swapaxes(0, 1),
        lambda c: np.random.default_rng(0).permutation(c, axis=1),
    ],
)
def test_what_may_move_joints_drops_their_names(change):
    assert layout_of(change(cube())) is None
    np.testing.assert_array_equal(change(cube()), change(np.array(cube())))


def test_times_follow_the_frames():
    clip = cube()
    assert (
        clip[::2].times.tolist() == pickle.loads(pickle.dumps(clip[::2])).times.tolist() == [0, 0.2]
    )
    assert [frame.times for frame in clip] == [0, 0.1, 0.2]
    assert times_of(clip[::-1]) is None
    assert type(clip.max()) is np.float64
