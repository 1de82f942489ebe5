"""Models saved in each released format keep opening, and give the outputs that they gave then.

They were trained on synthetic data. Never replace these files: add a folder for a new format.
"""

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


def test_node_classifier(folder, stored):
    model, graph = cg.load(folder / "nodes.safetensors"), cg.Graph(stored["adjacency"])
    found = model.predict_proba(graph, stored["features"])
    np.testing.assert_allclose(found, stored["nodes"], atol=1e-4)


def test_graph_classifier(folder, stored):
    model, graph = cg.load(folder / "graphs.safetensors"), cg.Graph(stored["adjacency"])
    found = model.predict_proba([graph], [stored["features"]])
    np.testing.assert_allclose(found, stored["graphs"], atol=1e-4)
