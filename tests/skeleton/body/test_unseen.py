from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_array_equal

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import HAND
from crispgraph.skeleton.body.origins import find_origins
from crispgraph.skeleton.body.unseen import mark_unseen, may_hide_unseen
from crispgraph.skeleton.deploy.onnx_graph import OnnxGraph


def marked(frames, layout):
    """From NumPy, once ONNX is known to agree."""
    xp = OnnxGraph()
    given = xp.input("frames", frames[:1], ["batch", *frames.shape[1:]])
    graph = xp.model({"marked": mark_unseen(xp, given, layout)})
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    found = mark_unseen(np, frames, layout)
    assert_array_equal(session.run(None, {"frames": frames})[0], found)
    return found


@pytest.mark.parametrize("origins", [(), None])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_zeros_minus_ones_and_nans_are_unseen(gestures, origins, dimensions):
    clip = gestures[0][0][..., :dimensions] + 1
    clip[5, 3, 0], clip[6, 3, 1] = 0, -1
    expected = clip.copy()
    clip[0, 0], clip[1], clip[2, 7], clip[3, 4, 1] = 0, -1, 0, np.nan
    expected[0, 0] = expected[1] = expected[2, 7] = expected[3, 4] = np.nan
    assert_array_equal(marked(clip, replace(HAND, origins=origins)), expected)


@pytest.mark.parametrize(
    ("layout", "root"), [(HAND, 0), (Layout.numbered(21), 0), (Layout.numbered(21), 9)]
)
@pytest.mark.parametrize("recorded", [True, False])
def test_a_root_at_the_origin_is_a_pose(gestures, layout, root, recorded):
    clips = [clip - clip[:, [root]] for clip in gestures[0]]
    clips[0][3], clips[0][4] = 0, -1
    assert find_origins(clips, layout) == (root,)
    layout = replace(layout, origins=(root,) if recorded else None)
    assert may_hide_unseen(clips[1:], layout) != recorded
    frames = np.concatenate(clips)
    expected = frames.copy()
    expected[3:5] = np.nan
    assert_array_equal(marked(frames, layout), expected)
