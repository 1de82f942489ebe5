import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.options import Expectation, ReadOptions, select
from crispgraph.formats.skeletons.read import read_clip, read_dataset
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND
from crispgraph.skeleton.body.unseen import mark_unseen


def test_zeros_and_minus_ones_are_unseen(hand, write):
    clip = hand()
    clip[3, 0] = clip[5] = clip[:, 8] = 0
    clip[7, 2, 1] = np.nan
    expected = np.where((clip == 0).all(-1, keepdims=True), np.nan, clip)
    clip[9] = -1
    expected[7, 2] = expected[9] = np.nan
    assert_array_equal(read_clip(write("c.npy", clip)), expected)


@pytest.mark.parametrize(("joints", "root"), [(21, 0), (13, 0), (13, 5)])
def test_a_root_at_the_origin_is_seen(hand, write, joints, root):
    clip = hand()[:, :joints] - hand()[:, [root]]
    clip[4], clip[6], clip[:, 8] = 0, -1, 0
    data = read_dataset(write("c.npy", clip))
    expected = clip.copy()
    expected[[4, 6]] = expected[:, 8] = np.nan
    assert data.layout.origins == (root,)
    assert_array_equal(data.clips[0], expected)
    stored = Layout.from_dict(data.layout.to_dict())
    assert_array_equal(mark_unseen(np, clip, stored), expected)


def test_a_root_that_one_clip_never_sees_is_unseen(hand, write, tmp_path):
    write("a/1.npy", hand() * (np.arange(21) > 0)[:, None])
    write("b/1.npy", hand())
    assert np.isnan(read_dataset(tmp_path).clips[0][:, 0]).all()


def test_a_subset_is_remembered_by_the_layout(hand, write):
    data = read_dataset(write("c.npy", hand()), joints="Wrist, thumb_*, 8")
    chosen = hand()[:, [0, 1, 2, 3, 4, 8]]
    assert_array_equal(data.clips[0], chosen)
    assert data.layout.bones == ((0, 1), (1, 2), (2, 3), (3, 4))
    for stored in (hand(), hand().reshape(12, -1), chosen):
        read = read_clip(write("c.npy", stored), expect=Expectation(data.layout, 3), **data.reading)
        assert_array_equal(read, chosen)


def test_people_are_limited_or_padded(hand, write):
    people = np.stack([hand(), hand() + 1, hand() + 2], axis=1)
    people[2:, 0] = 0
    path = write("c.npy", people)
    data = read_dataset(path)
    assert_array_equal(data.clips[0], np.hstack([hand() + 1, hand() + 2]))
    assert "--people" in " ".join(data.notes)
    assert np.isnan(read_clip(path, people=4)[:, 63:]).all()
    assert read_clip(path, expect=Expectation(HAND, 3)).shape == (12, 21, 3)


@pytest.mark.parametrize(
    ("shape", "message"),
    [
        ((5, 20, 3), "20 joints where the model has 21"),
        ((5, 42, 3), "42 joints where the model has 21"),
        ((5, 21, 2), "2 coordinates, where 3"),
        ((5, 60), "the model's 21 joints"),
    ],
)
def test_a_clip_that_does_not_fit_the_model(write, shape, message):
    path = write("c.npy", np.random.default_rng(0).normal(size=shape))
    with pytest.raises(InputError, match=rf"c\.npy.*{message}"):
        read_clip(path, expect=Expectation(HAND, 3))


def test_another_tracker_is_matched_by_name_or_refused(write):
    clip = np.random.default_rng(0).normal(size=(5, 25, 2)).astype(np.float32)
    path = write("c.npy", clip)
    read = read_clip(path, layout="body-25", expect=Expectation(BUILT_IN["coco-17"], 2))
    assert_array_equal(read[:, [0, 5, 6]], clip[:, [0, 5, 2]])
    with pytest.raises(InputError, match="lacks joints"):
        read_clip(path, layout="body-25", expect=Expectation(BUILT_IN["kinect-v2"], 2))


def test_options_survive_json_without_their_layout_file(write):
    path = write("arm.json", '{"joints": ["a", "b"], "bones": [["a", "b"]]}')
    options = ReadOptions(layout=path, joints=[1, "a"], fps=np.float32(30), skip_broken=True)
    stored = json.loads(json.dumps(options.to_dict()))
    path.unlink()
    assert set(stored) == {"layout", "joints", "fps"}
    assert ReadOptions.from_dict({**stored, "skip_broken": True}) == options
    assert ReadOptions(layout="COCO").to_dict() == {"layout": "coco-17"}


@pytest.mark.parametrize("given", [{"dimensions": 4}, {"fps": 0}, {"people": "2"}, {"colums": "1"}])
def test_bad_options(given):
    with pytest.raises(InputError, match=next(iter(given))):
        ReadOptions.from_dict(given)


def test_selections():
    assert select("4, 0-1, 2:6:3, B", list("abcdef"), "--joints") == [4, 0, 1, 2, 5]
    with pytest.raises(InputError, match="--joints asks for '4-6'"):
        select("4-6", list("abcdef"), "--joints")
