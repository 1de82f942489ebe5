"""Values and gradients of every way of making sparse products, against dense formulas."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from crispgraph import Graph, GraphBatch, nn
from crispgraph.nn.bases.polynomial import diffused


def chebyshev(layer, weights):
    links = weights - weights.diag().diag()
    roots = torch.where(links.sum(dim=1) > 0, links.sum(dim=1), 1).rsqrt()
    m = -roots[:, None] * links * roots
    return [m.matrix_power(0), m, 2 * m @ m - m.matrix_power(0), 4 * m @ m @ m - 3 * m]


def gcn(layer, weights):
    looped = weights.T + (weights.diag() == 0).diag()
    roots = looped.sum(dim=1).rsqrt()
    return [roots[:, None] * looped * roots]


def powers(layer, weights):
    return [weights.T.matrix_power(k) for k in range(3)]


def monet(layer, weights):
    counts = (weights != 0).sum(dim=0).clamp(min=1) ** -0.5
    gaps = torch.cartesian_prod(counts, counts) - layer.gaussians.means[:, None]
    gaussians = (-(gaps @ layer.gaussians.whitening).square().sum(dim=2) / 2).exp()
    shares = weights.T / weights.sum(dim=0)[:, None].clamp(min=1e-9)
    return shares * gaussians.view(-1, *weights.shape)


LAYERS = {
    chebyshev: lambda *widths: nn.ChebConv(*widths, 4),
    gcn: nn.GCNConv,
    powers: lambda *widths: nn.PowerConv(*widths, 3, normalise=False),
    monet: lambda *widths: nn.MoNetConv(*widths, 2, root=False),
}


def assert_same_with_gradients(found, expected, wanted):
    assert_close(found, expected)
    assert_close(*(torch.autograd.grad(y.square().sum(), wanted) for y in (found, expected)))


@pytest.mark.parametrize("widths", [(2, 3), (3, 2), (40, 33)])
@pytest.mark.parametrize("operators", LAYERS)
def test_layers_follow_their_formulas(operators, widths, graph, device):
    if operators is not chebyshev:
        graph = Graph(graph.adjacency + sparse.triu(graph.adjacency, 2) + sparse.eye_array(9, k=3))
    layer = LAYERS[operators](*widths).to(device)
    signal = torch.randn(9, widths[0], device=device, requires_grad=True)
    matrices = operators(layer, torch.tensor(graph.adjacency.toarray(), device=device))
    expected = sum(a @ signal @ layer.weight[:, k].T for k, a in enumerate(matrices)) + layer.bias
    assert_same_with_gradients(layer(signal, graph), expected, [signal, *layer.parameters()])


@pytest.mark.parametrize("operators", LAYERS)
def test_a_graph_without_edges_is_its_nodes_one_by_one(operators, device):
    layer, signal = LAYERS[operators](2, 3).to(device), torch.randn(2, 2, device=device)
    alone = torch.cat([layer(row[None], Graph([[0]])) for row in signal])
    assert_same_with_gradients(layer(signal, Graph(np.zeros((2, 2)))), alone, [*layer.parameters()])


@pytest.mark.parametrize("hops", [1, 4])
def test_diffusion_is_personalised_page_rank(hops, device):
    step, signal = torch.rand(5, 5), torch.randn(5, 3, device=device, requires_grad=True)
    series = sum(0.1 * (0.9 * step).matrix_power(k) for k in range(hops))
    series = (series + (0.9 * step).matrix_power(hops)).to(device)
    found = diffused(nn.SparseMatrix.of(step.numpy()), signal, hops, 0.9, 0.1)
    assert_same_with_gradients(found, series @ signal, signal)


@pytest.mark.parametrize(("reduce", "name"), [("sum", "sum"), ("mean", "mean"), ("max", "amax")])
def test_pooling_reduces_each_member(reduce, name, graph, cloud, device):
    signal = torch.randn(2, 29, 3, device=device, requires_grad=True)
    expected = torch.stack([getattr(part, name)(dim=1) for part in signal.split([9, 20], 1)], 1)
    found = nn.pool_graphs(signal, GraphBatch([graph, cloud]), reduce)
    assert_same_with_gradients(found, expected, signal)


class Largest(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        if isinstance(result, torch.Tensor):
            self.size = max(self.size, result.numel())
        return result


@pytest.mark.parametrize("device", ["csr"], indirect=True)
@pytest.mark.parametrize("operators", LAYERS)
def test_csr_products_store_nothing_for_each_edge_and_channel(operators, device):
    graph, layer = Graph(1 - np.eye(40)), LAYERS[operators](16, 16)
    with Largest() as largest:
        layer(torch.randn(40, 16, requires_grad=True), graph).sum().backward()
    assert 0 < largest.size <= 2 * 40 * 40
