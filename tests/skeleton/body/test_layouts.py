import json

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from crispgraph.core.errors import InputError
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN, HAND, resolve_layout

SIZES = {
    "mediapipe-hand": 21, "mediapipe-pose": 33, "mediapipe-hands": 42, "mediapipe-pose-hands": 75,
    "mediapipe-holistic": 543, "coco-17": 17, "body-25": 25, "kinect-v1": 20, "kinect-v2": 25,
    "fpha": 21, "shrec": 22, "sbu": 15, "msr": 20, "mediapipe-holistic-553": 553, "body-25b": 25,
}  # fmt: skip


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_layouts_are_symmetric_skeletons(name):
    layout = resolve_layout(name.upper().replace("-", "_"))
    assert len(layout.joints) == SIZES[name]
    assert Layout.from_dict(json.loads(json.dumps(layout.to_dict()))) == layout
    order, bones = np.array(layout.mirrored_order()), np.array(layout.bones)
    assert (order[order] == np.arange(len(order))).all()
    assert set(map(frozenset, order[bones])) == set(map(frozenset, bones))
    if "mediapipe" not in name:
        graph = coo_array((np.ones(len(bones)), bones.T), (len(order),) * 2)
        assert connected_components(graph, directed=False)[0] == 1


def test_sides_in_any_spelling():
    names = (
        "LeftArm",
        "RightArm",
        "hip.L",
        "hip.R",
        "LASI",
        "RASI",
        "STERl",
        "STERr",
        "root",
        "l_eye",
    )
    assert Layout("x", names).mirrored_order() == (1, 0, 3, 2, 5, 4, 7, 6, 8, 9)
    assert HAND.mirrored_order() == tuple(range(21))
    assert resolve_layout("sbu", 30).mirrored_order()[18] == 21


def test_people_and_bones():
    two = resolve_layout("mediapipe-hand", 42)
    assert (two.people, two.one_person(), two.bones[len(HAND.bones)]) == (2, HAND, (21, 22))
    assert resolve_layout(np.array([[0, 2]]), 4) == Layout("unnamed", tuple("0123"), ((0, 2),))
    for spec, message in [
        ("fpha", "21 joints"),
        ([(0, 30)], "0 to 29"),
        ("hnad", "Choose from"),
        ([1], "pairs"),
    ]:
        with pytest.raises(InputError, match=message):
            resolve_layout(spec, 30)


def test_layout_files(tmp_path):
    (tmp_path / "leg.json").write_text('{"Joints": ["hip", "knee"], "bones": [["Hip", 1]]}')
    (tmp_path / "leg.toml").write_text('joints = ["hip", "knee"]\nbones = [["hip", "knee"]]')
    for path in tmp_path.iterdir():
        assert resolve_layout(path) == Layout("leg", ("hip", "knee"), ((0, 1),))
    (tmp_path / "leg.json").write_text('{"joints": ["hip", "knee"], "bones": [["hip", "toe"]]}')
    with pytest.raises(InputError, match=r"leg\.json.*'toe'"):
        resolve_layout(tmp_path / "leg.json")


@pytest.mark.parametrize(
    "damage",
    [
        {"joints": ["a", "a"]},
        {"bones": [[0]]},
        {"bones": 3},
        {"people": 2},
        {"origins": [21]},
        {"picked": [0]},
        {"extra": 1},
    ],
)
def test_stored_layouts_are_checked(damage):
    with pytest.raises(InputError, match="not valid"):
        Layout.from_dict({**HAND.to_dict(), **damage})
