import numpy as np

from crispgraph.skeleton.body.anatomy import measure_anatomy
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.learning.symmetry import face_any_way, find_symmetries

STICK = np.array([[0, height, 0] for height in range(6)], dtype=np.float32)


def scenes(movers, generator):
    """Two upright sticks, of which `mover` walks toward the other or jumps."""
    time = np.linspace(0, 1, 16)[:, None, None]
    for mover in movers:
        for action, way in enumerate(([2 - 4 * mover, 0, 0], [0, 2, 0])):
            people = [STICK + [10 * who, 0, 0] + time * way * (who == mover) for who in (0, 1)]
            clip = np.concatenate(people, axis=1)
            yield clip + generator.normal(0, 0.1, clip.shape), action, mover


def symmetries(clips, targets, layout=None, mirror=False):
    grids, layout = np.float32(clips), layout or Layout.numbered(len(clips[0][0]))
    return find_symmetries(
        grids, np.array(targets), measure_anatomy(grids, layout, 2), layout, mirror
    )


def test_roles_are_exchanged_only_where_the_label_does_not_name_the_role():
    clips, actions, movers = zip(*scenes([0, 1] * 8, np.random.default_rng(0)), strict=True)
    [exchange] = symmetries(clips, actions)
    assert exchange.classes.all()
    assert exchange.order.tolist() == [*range(6, 12), *range(6)]
    np.testing.assert_allclose(exchange.matrix, np.diag([-1, 1, -1]), atol=0.02)
    assert symmetries(clips, 2 * np.array(actions) + movers) == []


def test_animals_are_turned_freely_unless_a_heading_or_a_way_is_usual():
    angles = np.exp(2j * np.pi * np.random.default_rng(0).random((2, 80, 1, 1)))
    targets, time = np.arange(80) % 2, np.arange(16)[:, None]
    to_a_side = (1 - 2 * targets)[:, None, None]

    def are_free(headings, ways):
        places = headings * np.arange(3) + ways * time
        clips = list(np.float32(np.stack([places.real, places.imag], axis=-1)))
        anatomy = measure_anatomy(clips, Layout.numbered(3), 2)
        return face_any_way(ChunkCache(clips, anatomy, 8, str), targets, anatomy)

    assert are_free(*angles)
    assert not are_free(to_a_side, angles[1])
    assert not are_free(angles[0], to_a_side)


def test_one_hand_has_none_unless_asked(gestures):
    clips = [clip[:16, 1:] for clip in gestures[0]]
    assert symmetries(clips, np.unique(gestures[1], return_inverse=True)[1]) == []


def test_a_mirror_swaps_left_and_right_along_the_axis_that_parts_them():
    pose = np.array([[0, 0, 0], [1, 2, 0], [1, -2, 0]], dtype=np.float32)
    layout = Layout("arms", ("neck", "left_hand", "right_hand"))
    [mirror] = symmetries([np.tile(pose, (16, 1, 1))] * 2, [0, 1], layout, mirror=True)
    np.testing.assert_array_equal(mirror(pose), pose)
