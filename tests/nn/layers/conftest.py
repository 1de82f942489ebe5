import numpy as np
import pytest
import torch

from crispgraph import Graph


@pytest.fixture(autouse=True)
def seeded_float64():
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    yield
    torch.set_default_dtype(torch.float32)


@pytest.fixture
def listed():
    """Edges and weights with a repeat, a self-loop, two components and the isolated node 8."""
    pairs = torch.tensor([[0, 1, 2, 0, 0, 3, 5, 6], [1, 2, 3, 2, 1, 4, 6, 7]])
    weights = torch.rand(8) + 0.5
    ends = torch.cat([pairs, pairs.flip(0), torch.tensor([[4], [4]])], dim=1)
    return ends, torch.cat([weights, weights, torch.tensor([2.0])])


@pytest.fixture
def graph(listed):
    return Graph.from_edge_index(*listed, n_nodes=9)


@pytest.fixture
def cloud():
    return Graph.from_points(np.random.default_rng(0).random((20, 2)), neighbours=3)
