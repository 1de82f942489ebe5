import numpy as np
import pytest
from numpy.testing import assert_allclose

import crispgraph as cg
from crispgraph.shapes.labels import checked_parts
from crispgraph.shapes.synthetic import LIMBS, sphere

NAMES = np.array(["head", "arms", "arms", "legs", "legs", "tail"])
PARTS = NAMES[(sphere(300).vertices @ LIMBS[:, :3].T).argmax(axis=1)]


@pytest.fixture(scope="module")
def segmenter(herd):
    meshes, labels = herd
    every_other = [np.where(np.arange(300) % 2, PARTS[own], None) for own in labels]
    return cg.ShapeSegmenter(steps=100).fit(meshes[:3], every_other[:3])


def test_names_the_parts_of_new_shapes(segmenter, strangers):
    mesh, truth = strangers[0][0], PARTS[strangers[1][0]]
    found, scores = segmenter.predict(mesh), segmenter.evaluate([mesh], [truth])
    assert scores["accuracy"] == pytest.approx(np.average(found == truth, weights=mesh.mass))
    both, either = (found == "tail") & (truth == "tail"), (found == "tail") | (truth == "tail")
    assert scores["parts"]["tail"] == pytest.approx(mesh.mass @ both / (mesh.mass @ either))
    assert scores["accuracy"] > 0.85
    assert_allclose(segmenter.predict_proba(mesh).sum(axis=1), 1, rtol=1e-5)


def test_saved_model_gives_the_same_and_knows_its_meshes(segmenter, herd, tmp_path):
    segmenter.save(tmp_path / "model")
    loaded, (meshes, labels) = cg.load(tmp_path / "model"), herd
    assert np.array_equal(loaded.predict(meshes[4]), segmenter.predict(meshes[4]))
    scores = loaded.evaluate(meshes[2:4], [PARTS[own] for own in labels[2:4]])
    assert (scores["meshes"], scores["left_out"]) == (1, 1)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["a", None, "", np.nan, -1], ["a", "", "", "", ""]),
        ([3, None, -1, 0, np.nan], [3, -1, -1, 0, -1]),
    ],
)
def test_every_way_of_saying_unknown(given, expected):
    assert checked_parts([sphere(5)], [given])[0].tolist() == expected


def test_bad_labels_are_named():
    for labels, message in [
        ([["a"] * 5], "fewer than two"),
        ([["a"]], "5 vertices"),
        (None, "Give"),
    ]:
        with pytest.raises(cg.InputError, match=message):
            cg.ShapeSegmenter().fit([sphere(5)], labels)
