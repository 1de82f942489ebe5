"""Shape matchers of each released format, trained on synthetic creatures. Never replace them."""

from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("format-*")), ids=lambda f: f.name
)
@pytest.mark.parametrize("architecture", ["diffusion", "monet", "geodesic"])
def test_shape_matcher(folder, architecture):
    model = cg.load(folder / f"shapes-{architecture}.safetensors")
    with np.load(folder / "shapes-expected.npz") as stored:
        mesh = cg.Mesh(stored["vertices"], stored["faces"])
        np.testing.assert_allclose(model.describe(mesh)[:, :8], stored[architecture], atol=1e-4)
        assert np.array_equal(model.predict(mesh), stored[f"{architecture} labels"])
