import copy

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close

from crispgraph import Graph, GraphBatch, InputError, nn
from crispgraph.nn.bases import patch
from crispgraph.nn.layers.spectral import splines

SPARSE = {
    "cheb": lambda *widths: nn.ChebConv(*widths, 4, kind="unnormalised"),
    "gcn": nn.GCNConv,
    "power": lambda *widths: nn.PowerConv(*widths, 3),
    "monet": lambda *widths: nn.MoNetConv(*widths, 2),
}
LAYERS = SPARSE | {
    "spectral": lambda *widths: nn.SpectralConv(*widths, 12),
    "spline": lambda *widths: nn.SplineConv(*widths, 5),
    "interaction": nn.InteractionConv,
}
both_orders = pytest.mark.parametrize("widths", [(2, 3), (3, 2)])


@both_orders
@pytest.mark.parametrize("name", LAYERS)
def test_batches_of_signals_and_of_graphs_change_nothing(name, widths, graph, cloud):
    layer, graphs = LAYERS[name](*widths), [graph, Graph([[0]]), cloud]
    signals = [torch.randn(4, one.n_nodes, widths[0]) for one in graphs]
    alone = [torch.stack([layer(x, g) for x in xs]) for xs, g in zip(signals, graphs, strict=True)]
    together = copy.deepcopy(layer)(torch.cat(signals, dim=1), GraphBatch(graphs))
    assert_close(together, torch.cat(alone, dim=1))


@pytest.mark.parametrize("name", LAYERS)
def test_renumbering_the_nodes_renumbers_the_output(name, cloud):
    layer, signal, order = LAYERS[name](2, 3), torch.randn(20, 2), torch.randperm(20).numpy()
    renumbered = Graph(cloud.adjacency[order][:, order])
    assert_close(layer(signal[order], renumbered), layer(signal, cloud)[order])


@both_orders
@pytest.mark.parametrize("name", LAYERS)
def test_gradients_match_finite_differences(name, widths, graph):
    layer, signal = LAYERS[name](*widths), torch.randn(2, 9, widths[0], requires_grad=True)
    with torch.inference_mode():
        layer(signal, graph)
    names, weights = zip(*layer.named_parameters(), strict=True)

    def output(signal, *weights):
        return torch.func.functional_call(
            layer, dict(zip(names, weights, strict=True)), (signal, graph)
        )

    assert torch.autograd.gradcheck(output, (signal, *weights), fast_mode=True)


@both_orders
@pytest.mark.parametrize("name", SPARSE)
def test_float32_agrees_with_float64(name, widths, graph):
    layer, signal = SPARSE[name](*widths), torch.randn(9, widths[0], requires_grad=True)

    def results(layer, signal):
        output = layer(signal, graph)
        return output, *torch.autograd.grad((output**2).sum(), [signal, *layer.parameters()])

    expected = results(layer, signal)
    single = results(copy.deepcopy(layer).float(), signal.float())
    assert_close(single, expected, check_dtype=False, rtol=1e-4, atol=1e-4)


@both_orders
def test_monet_gradients_where_many_edges_share_their_degrees(widths):
    path, layer = Graph.from_networkx(nx.path_graph(60)), nn.MoNetConv(*widths, 2)
    signal = torch.randn(20, 60, widths[0])

    def output(means):
        return torch.func.functional_call(layer, {"gaussians.means": means}, (signal, path))

    assert torch.autograd.gradcheck(output, layer.gaussians.means, fast_mode=True)


@pytest.mark.parametrize("name", SPARSE)
def test_sparse_features_give_the_same_output_and_gradient(name, graph):
    layer, features = SPARSE[name](5, 7), sparse.random_array((9, 5), density=0.3, random_state=0)
    outputs = [
        layer(x, graph) for x in (nn.SparseMatrix.of(features), torch.tensor(features.toarray()))
    ]
    assert_close(*outputs)
    assert_close(*(torch.autograd.grad((y**2).sum(), layer.weight) for y in outputs))


@pytest.mark.parametrize("kind", ["unnormalised", "symmetric", "random_walk"])
def test_spectral_layers_are_filters_of_the_graph(cloud, kind):
    signal, low = torch.randn(20, 1), cloud.spectrum(6, kind)
    free = nn.SpectralConv(1, 1, 6, kind=kind)
    expected = low.filter(signal.numpy(), lambda _: free.weight.detach().numpy().ravel())
    assert_close(free(signal, cloud), torch.tensor(expected))

    smooth = nn.SplineConv(1, 1, 4, eigenvectors=None, kind=kind)
    # Four cubic B-splines are the Bernstein polynomials, and these weights make (λ / bound)³.
    smooth.weight.data = torch.tensor([0.0, 0, 0, 1]).reshape(1, 4, 1)
    cubed = np.linalg.matrix_power(
        cloud.laplacian(kind).toarray() / cloud.eigenvalue_bound(kind), 3
    )
    assert_close(smooth(signal, cloud), torch.tensor(cubed) @ signal)


@pytest.mark.parametrize("terms", [1, 2, 4, 9])
def test_splines_sum_to_one(terms):
    assert splines(np.linspace(0, 1, 30), terms).sum(axis=1) == pytest.approx(np.ones(30))


def test_gaussians_have_a_full_covariance():
    gaussians, points = patch.Gaussians(1, 2), torch.randn(5, 2)
    root = torch.nn.init.normal_(gaussians.whitening)[0]
    normal = torch.distributions.MultivariateNormal(gaussians.means, precision_matrix=root @ root.T)
    expected = (normal.log_prob(points) - normal.log_prob(gaussians.means)).exp()
    assert_close(gaussians(points)[:, 0], expected)


def test_chebyshev_filters_are_isotropic_on_a_grid():
    grid = Graph.from_networkx(nx.grid_2d_graph(7, 7))
    response = nn.ChebConv(1, 1, 4)(torch.eye(49)[24, :, None], grid).reshape(7, 7)
    assert_close(response, response.rot90())


def test_messages_follow_their_formula():
    ends, weights = torch.tensor([[2, 0, 1], [1, 1, 0]]), torch.tensor([2.0, -1, 3])
    graph, signal, edges = (
        Graph.from_edge_index(ends, weights),
        torch.randn(3, 2),
        torch.randn(3, 4),
    )
    layer, sums = nn.InteractionConv(2, 5, edge_channels=4), torch.zeros(3, 5)
    messages = layer.message(torch.cat([signal[ends[0]], signal[ends[1]], edges], dim=1))
    for target, weight, message in zip(ends[1], weights, messages, strict=True):
        sums[target] += weight * message
    vertices, decorated = layer.decorate(signal, graph, nn.arrange_edges(graph, ends, edges))
    assert_close(vertices, layer.update(torch.cat([signal, sums], dim=1)))
    assert_close(decorated, messages[[1, 2, 0]])
    output = layer(signal.requires_grad_(), graph, nn.arrange_edges(graph, ends, edges))
    plainly = layer.decorate(signal, graph, nn.arrange_edges(graph, ends, edges))[0]
    assert_close(output, plainly)
    wanted = [signal, *layer.parameters()]
    assert_close(*(torch.autograd.grad(y.square().sum(), wanted) for y in (output, plainly)))
    plain = nn.MessagePassing(torch.nn.Identity())(signal, graph)
    assert_close(plain[:, 2:], torch.tensor(graph.adjacency.toarray()).T @ signal)


def test_a_learned_basis_recovers_an_unknown_graph():
    hidden = torch.eye(6).roll(1, dims=0)
    basis, signals = nn.CrispBasis(6, terms=2), torch.randn(256, 6, 1)
    network = torch.nn.Sequential(nn.BasisConv(1, 4, basis), torch.nn.Linear(4, 1))
    optimizer = torch.optim.Adam(network.parameters(), 0.02)
    for step in range(200):
        basis.anneal(step / 200)
        ((network(signals) - 2 * hidden @ signals) ** 2).mean().backward()
        optimizer.step()
        optimizer.zero_grad()
    assert any(torch.equal(operator, hidden) for operator in basis.operators())


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g: nn.GCNConv(2, 3)(torch.ones(8, 2), g), r"\(..., 9, 2\)"),
        (
            lambda g: nn.GCNConv(2, 3)(torch.ones(9, 2), torch.tensor(g.edge_index)),
            "from_edge_index",
        ),
        (lambda g: nn.GCNConv(2, 3)(np.ones((9, 2)), g), "as_tensor"),
        (lambda g: nn.ChebConv(1, 1, 2)(torch.ones(2, 1), Graph([[0, 1], [0, 0]])), "undirected"),
        (lambda g: nn.GCNConv(1, 1)(torch.ones(1, 1), Graph([[-1]])), "at least 0"),
        (lambda g: nn.ChebConv(1, 1, 9)(torch.ones(1).expand(10**10, 9, 1), g), "GB of memory"),
        (lambda g: nn.InteractionConv(1, 1, 1)(torch.ones(9, 1), g, torch.ones(2, 1)), "arrange"),
    ],
)
def test_mistakes_are_named(mistake, message, graph):
    with pytest.raises(InputError, match=message):
        mistake(graph)
