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


def test_node_classifier(folder, stored):
    model, graph = cg.load(folder / "nodes.safetensors"), cg.Graph(stored["adjacency"])
    found = model.predict_proba(graph, stored["features"])
    np.testing.assert_allclose(found, stored["nodes"], atol=1e-4)


def test_graph_classifier(folder, stored):
    model, graph = cg.load(folder / "graphs.safetensors"), cg.Graph(stored["adjacency"])
    found = model.predict_proba([graph], [stored["features"]])
    np.testing.assert_allclose(found, stored["graphs"], atol=1e-4)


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
