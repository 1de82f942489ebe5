from types import SimpleNamespace

import numpy as np
import pytest

import crispgraph as cg


@pytest.fixture(scope="session")
def communities():
    """Makes a matrix whose rows and columns fall into groups, with a graph for each side."""

    def make(known=0.1, noise=0.3, shape=(120, 90), seed=0):
        random = np.random.default_rng(seed)
        groups = [np.arange(size) % 4 for size in shape]
        truth = 3 + random.normal(size=(4, 4))[np.ix_(*groups)]
        mask = random.random(shape) < known
        graphs = [
            cg.Graph(np.triu((g[:, None] == g) & (random.random((len(g),) * 2) < 0.3), 1))
            for g in groups
        ]
        noisy = truth + random.normal(0, noise, shape)

        def rmse(model):
            return np.sqrt(np.mean((model.predict(*(~mask).nonzero()) - truth[~mask]) ** 2))

        return SimpleNamespace(
            truth=truth,
            groups=groups,
            ratings=(*mask.nonzero(), noisy[mask]),
            graphs=[graph.undirected() for graph in graphs],
            rmse=rmse,
        )

    return make
