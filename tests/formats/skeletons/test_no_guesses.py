import numpy as np
import pytest
from numpy.testing import assert_array_equal

import crispgraph as cg
from tests.formats.skeletons.test_tables import XYZ, wide

RANDOM = np.random.default_rng(0)


def flat(*parts):
    return np.concatenate(parts, axis=-1, dtype=np.float32).reshape(len(parts[0]), -1)


def rotations(*shape):
    turns = RANDOM.normal(size=(*shape, 4))
    return (turns / np.linalg.norm(turns, axis=-1, keepdims=True)).round(5)


@pytest.mark.parametrize("first", [True, False])
def test_rotations_beside_positions_are_left_out(hand, write, first):
    parts = [hand(), rotations(12, 21)]
    rows = np.column_stack([np.arange(12), flat(*parts[:: 1 if first else -1])])
    assert_array_equal(cg.read_clip(write("c.npy", rows)), hand())


def test_rotations_alone_are_refused(write):
    with pytest.raises(cg.InputError, match="columns 0 to 3 are a rotation"):
        cg.read_clip(write("c.npy", flat(rotations(12, 17))))


@pytest.mark.parametrize("kind", ["box first", "box last", "five a joint"])
def test_other_numbers_around_a_skeleton_are_refused_with_the_remedy(hand, write, kind):
    points, box = hand()[..., :2], RANDOM.random((12, 4))
    rows, clip, options = {
        "box first": (flat(box, flat(points)), points, {"columns": "4-45"}),
        "box last": (flat(flat(points), box), points, {"columns": "0-41"}),
        "five a joint": (
            flat(hand(), RANDOM.random((12, 21, 2))),
            hand(),
            {"columns": "0:105:5,1:105:5,2:105:5", "planar": True},
        ),
    }[kind]
    with pytest.raises(cg.InputError, match=f"--dimensions.*--columns {options['columns']}"):
        cg.read_clip(write("c.npy", rows))
    assert_array_equal(cg.read_clip(write("c.npy", rows), **options), clip)


def test_whole_numbers_among_coordinates_are_refused(write):
    rows = RANDOM.random((12, 39)).astype(np.float32)
    assert_array_equal(cg.read_clip(write("c.npy", rows)), rows.reshape(12, 13, 3))
    rows[:, 18] = np.arange(12) % 3
    with pytest.raises(cg.InputError, match="column 18 holds whole numbers"):
        cg.read_clip(write("c.npy", rows))


def test_a_header_in_the_wrong_order_is_refused(hand, write):
    planar = sorted(XYZ, key=lambda name: name[0])
    for table in (wide(hand(), planar), wide(hand().swapaxes(1, 2), XYZ)):
        with pytest.raises(cg.InputError, match="only in the order"):
            cg.read_clip(write("c.csv", table.to_csv()))


@pytest.mark.parametrize("frames", [3, 4, 21, 30])
@pytest.mark.parametrize("axes", ["VCT", "CVT", "CTV", "TCV"])
def test_the_axes_of_one_person(hand, write, axes, frames):
    stored = hand(frames).transpose(["TVC".index(axis) for axis in axes])
    assert_array_equal(cg.read_clip(write("c.npy", stored), axes=axes.lower()), hand(frames))
    if frames > 4 or axes == "VCT":
        assert_array_equal(cg.read_clip(write("c.npy", stored)), hand(frames))


@pytest.mark.parametrize(
    ("axes", "people", "dimensions"),
    [("CTVM", 2, 2), ("CTVM", 2, 3), ("MTVC", 2, 2), ("MTVC", 2, 3), ("MTVC", 3, 2)],
)
def test_bones_tell_people_from_coordinates(hand, write, axes, people, dimensions):
    clips = np.stack([hand(seed=n)[..., :dimensions] * (1 + n) ** 2 + n for n in range(people)])
    stored = clips.transpose(["MTVC".index(axis) for axis in axes])
    assert_array_equal(cg.read_clip(write("c.npy", stored)), np.hstack(clips))


def test_axes_that_nothing_tells_are_noted(write):
    stored = RANDOM.random((3, 12, 13, 2), np.float32) + np.float32([0, 9])
    data = cg.read_dataset(write("c.npy", stored))
    assert_array_equal(data.clips[0], np.hstack(stored.T.swapaxes(1, 2)))
    assert "--axes MTVC" in " ".join(data.notes)
    assert cg.read_clip(write("c.npy", stored), axes="MTVC").shape == (12, 39, 2)
    with pytest.raises(cg.InputError, match="--axes must be"):
        cg.read_clip(write("c.npy", stored), axes="TTVC")
