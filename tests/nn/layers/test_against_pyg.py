import pytest
import torch
import torch_geometric.nn as pyg
from torch.testing import assert_close

from crispgraph import Graph, nn

# Narrowing applies the weights first, and 37 channels overrun a run of lanes.
widths = pytest.mark.parametrize(("inputs", "outputs"), [(3, 37), (37, 35)])


def compare(ours, theirs, signal, pairs=()):
    """The outputs, and the gradients of the signal and of (our, their, rearranged) weights."""
    signal.requires_grad_()
    first, second = ours(signal), theirs(signal)
    assert_close(first, second)
    gradient = torch.randn_like(first)
    own = torch.autograd.grad(first, [signal, *(pair[0] for pair in pairs)], gradient)
    other = torch.autograd.grad(second, [signal, *(pair[1] for pair in pairs)], gradient)
    assert_close(own[0], other[0])
    for mine, peers, (_, _, rearranged) in zip(own[1:], other[1:], pairs, strict=True):
        assert_close(rearranged(mine), peers)


def shared(pairs):
    for ours, theirs, rearranged in pairs:
        theirs.data = rearranged(torch.nn.init.normal_(ours).detach()).clone()
    return pairs


def by_term(layer, linears):
    return [(layer.weight, one.weight, lambda w, k=k: w[:, k]) for k, one in enumerate(linears)]


@widths
@pytest.mark.parametrize("terms", [1, 2, 3, 6])
@pytest.mark.parametrize(
    ("kind", "name"), [("symmetric", "sym"), ("random_walk", "rw"), ("unnormalised", None)]
)
def test_chebconv(graph, listed, inputs, outputs, terms, kind, name):
    ours = nn.ChebConv(inputs, outputs, terms, kind=kind)
    peer = pyg.ChebConv(inputs, outputs, terms, normalization=name)
    pairs = by_term(ours, peer.lins)
    for _, weight, rearranged in pairs:
        weight.data = rearranged(ours.weight.data)
    # PyG sends along the transpose of D⁻¹ W, which reversing the flow undoes.
    peer.flow = "target_to_source"
    compare(lambda x: ours(x, graph), lambda x: peer(x, *listed), torch.randn(9, inputs), pairs)


@widths
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("batch", [(), (2,), (5, 8)])
def test_gcn(listed, inputs, outputs, directed, batch):
    ends, weights = (part[..., 3:] if directed else part for part in listed)
    graph = Graph.from_edge_index(ends, weights, 9)
    ours, peer = nn.GCNConv(inputs, outputs), pyg.GCNConv(inputs, outputs)
    pairs = shared([*by_term(ours, [peer.lin]), (ours.bias, peer.bias, lambda b: b)])
    signal = torch.randn(*batch, 9, inputs)
    compare(lambda x: ours(x, graph), lambda x: peer(x, ends, weights), signal, pairs)


@widths
@pytest.mark.parametrize("normalise", [False, True])
def test_powers(listed, inputs, outputs, normalise):
    ends, weights = (part[..., 3:] for part in listed)
    graph = Graph.from_edge_index(ends, weights, 9)
    ours = nn.PowerConv(inputs, outputs, 4, normalise=normalise)
    peer = pyg.TAGConv(inputs, outputs, 3, normalize=normalise)
    pairs = by_term(ours, peer.lins)
    for _, weight, rearranged in pairs:
        weight.data = rearranged(ours.weight.data)
    signal = torch.randn(9, inputs)
    compare(lambda x: ours(x, graph), lambda x: peer(x, ends, weights), signal, pairs)


@widths
def test_monet(graph, inputs, outputs):
    ends = torch.from_numpy(graph.edge_index)[:, 1:]
    graph = Graph.from_edge_index(ends, n_nodes=9)
    ours, peer = nn.MoNetConv(inputs, outputs, 3), pyg.GMMConv(inputs, outputs, 2, 3)
    peer.sigma.data = torch.rand(3, 2) + 1
    ours.gaussians.whitening.data = torch.diag_embed(1 / peer.sigma.data)
    pairs = [
        (ours.weight, peer.g, lambda w: w.permute(2, 1, 0).flatten(1)),
        (ours.root, peer.root.weight, lambda w: w),
        (ours.gaussians.means, peer.mu, lambda w: w),
    ]
    places = ends[1].bincount(minlength=9).double().rsqrt()[ends.flip(0).T]
    signal = torch.randn(9, inputs)
    compare(lambda x: ours(x, graph), lambda x: peer(x, ends, places), signal, shared(pairs))
