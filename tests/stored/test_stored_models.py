"""Models saved in each released format keep opening, and give the outputs that they gave then.

They were trained on synthetic data. Never replace these files: add a folder for a new format,
with the kinds of model that it changes.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg

FORMATS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def stored(folder):
    with np.load(folder / "expected.npz") as file:
        return dict(file)


def test_skeleton(folder, stored):
    model = cg.load(folder / "skeleton.safetensors")
    clips = [stored["clip"]]
    np.testing.assert_allclose(model.predict_proba(clips), stored["skeleton"], atol=1e-4)
    np.testing.assert_allclose(model.familiarity(clips), stored["familiarity"], atol=1e-3)
    stream = model.stream()
    events = [event for frame in stored["clip"] for event in stream.push(frame)] + stream.flush()
    assert [event.label for event in events] == ["circle"]
    if "event" in stored:
        found = events[0].start, events[0].end, events[0].confidence
        np.testing.assert_allclose(found, stored["event"], atol=1e-3)


def test_skeleton_with_cues_hindsight_and_two_hands():
    model = cg.load(FORMATS[1] / "cued.safetensors")
    with np.load(FORMATS[1] / "cued.npz") as stored:
        np.testing.assert_allclose(
            model.predict_proba([stored["clip"]]), stored["shares"], atol=1e-4
        )
        spans = model.segment(stored["clip"], threshold=0).spans
        assert [[span.start, span.end] for span in spans] == stored["spans"].tolist()


def test_node_classifier(folder, stored):
    model, graph = cg.load(folder / "nodes.safetensors"), cg.Graph(stored["adjacency"])
    found = model.predict_proba(graph, stored["features"])
    np.testing.assert_allclose(found, stored["nodes"], atol=1e-4)


def test_graph_classifier(folder, stored):
    model, graph = cg.load(folder / "graphs.safetensors"), cg.Graph(stored["adjacency"])
    found = model.predict_proba([graph], [stored["features"]])
    np.testing.assert_allclose(found, stored["graphs"], atol=1e-4)


@pytest.mark.parametrize("name", ["node-regressor", "graph-regressor", "graph-regressor-network"])
def test_regressors(name):
    folder = FORMATS[1]
    with np.load(folder / "regressors-expected.npz") as stored:
        inputs = cg.Graph(stored["adjacency"], edge_features=stored["edges"]), stored["features"]
        inputs = inputs if name.startswith("node") else [[part] for part in inputs]
        found = cg.load(folder / f"{name}.safetensors").predict(*inputs)
        np.testing.assert_allclose(found, stored[name], atol=1e-3)


@pytest.mark.parametrize("architecture", ["diffusion", "monet", "geodesic"])
def test_shape_matcher(architecture):
    folder = FORMATS[0]
    model = cg.load(folder / f"shapes-{architecture}.safetensors")
    with np.load(folder / "shapes-expected.npz") as stored:
        mesh = cg.Mesh(stored["vertices"], stored["faces"])
        np.testing.assert_allclose(model.describe(mesh)[:, :8], stored[architecture], atol=1e-4)
        assert np.array_equal(model.predict(mesh), stored[f"{architecture} labels"])


def test_shape_segmenter():
    model = cg.load(FORMATS[1] / "parts.safetensors")
    with np.load(FORMATS[0] / "shapes-expected.npz") as stored:
        chances = model.predict_proba(cg.Mesh(stored["vertices"], stored["faces"]))
    assert model.classes_.tolist() == ["lower", "upper"]
    np.testing.assert_allclose(chances, np.load(FORMATS[1] / "parts-expected.npy"), atol=1e-3)


def test_matrix_completer():
    folder = FORMATS[0]
    model = cg.load(folder / "completer.safetensors")
    expected = json.loads((folder / "completer.json").read_text())
    found = model.predict(expected["rows"], expected["columns"])
    np.testing.assert_allclose(found, expected["ratings"], atol=1e-5)
    assert [column for column, _ in model.recommend("007", 3)] == expected["best for 007"]
    assert model.strengths_ == expected["strengths"]


def test_matrix_completer_with_a_ranking():
    folder = FORMATS[1]
    model = cg.load(folder / "completer.safetensors")
    expected = json.loads((folder / "completer.json").read_text())
    for name, found in [
        ("user 7", model.recommend("user 7")),
        ("new", model.recommend_from([1, 2])),
    ]:
        np.testing.assert_allclose(found, expected[name], atol=1e-5)
