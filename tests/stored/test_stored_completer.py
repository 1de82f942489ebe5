"""A completer saved in each released format keeps opening. It was trained on synthetic ratings."""

import json
from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg

MODELS = sorted(Path(__file__).parent.glob("format-*/completer.safetensors"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.parent.name)
def test_matrix_completer(path):
    model, expected = cg.load(path), json.loads(path.with_suffix(".json").read_text())
    found = model.predict(expected["rows"], expected["columns"])
    np.testing.assert_allclose(found, expected["ratings"], atol=1e-5)
    assert [column for column, _ in model.recommend("007", 3)] == expected["best for 007"]
    assert model.strengths_ == expected["strengths"]
