import numpy as np
import pytest

import crispgraph as cg


@pytest.fixture
def sheet():
    """Makes the unit square from side² vertices, with the inner ones shaken."""

    def make(side, shake=0.0):
        grid = np.arange(side * side).reshape(side, side)
        a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
        faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
        points = np.stack(np.divmod(grid.ravel(), side), axis=1) * 1.0
        inner = grid[1:-1, 1:-1].ravel()
        points[inner] += np.random.default_rng(0).uniform(-shake, shake, (len(inner), 2))
        return cg.Mesh(points / (side - 1), faces)

    return make
