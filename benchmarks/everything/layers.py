"""One forward and backward pass of each layer, against PyTorch Geometric (PyG)."""

from functools import partial

import numpy as np
import torch
import torch_geometric.nn as pyg
from torch_geometric.utils import to_torch_csr_tensor

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case, Work

TERMS, CHANNELS, EIGENVECTORS = 5, 32, 64
WIDTHS = CHANNELS, CHANNELS
# PyG's first turn on a large graph is slowed by fresh memory, so it must get a second.
PATIENCE = 30


def step(layer, rows, *arguments):
    """With gradients for the input and the weights."""
    signal = torch.randn(rows, CHANNELS, requires_grad=True)
    wanted = [signal, *getattr(layer, "parameters", list)()]
    ones = torch.ones(rows, CHANNELS)

    def run():
        output = layer(signal, *arguments)
        return torch.autograd.grad(output, wanted, ones[: len(output)])

    return run


def built(layer, rows, domain):
    """After a first pass, which builds the operators that the domain then keeps."""
    run = step(layer, rows, domain)
    run()
    return run


def work_of(rows, entries, products, sparse_products):
    """Each dense product is needed three times, and each sparse one twice."""
    multiply_adds = 3 * products * rows * CHANNELS**2 + 2 * sparse_products * entries * CHANNELS
    return Work(multiply_adds, 16 * rows * CHANNELS + 16 * entries)


class Interaction(pyg.MessagePassing):
    def __init__(self):
        super().__init__()
        self.sending, self.updating = (pyg.MLP([2 * CHANNELS, *WIDTHS], norm=None) for _ in "ab")

    def forward(self, x, ends):
        return self.updating(torch.cat([x, self.propagate(ends, x=x)], dim=1))

    def message(self, x_i, x_j):
        return self.sending(torch.cat([x_i, x_j], dim=1))


def graph_layers(nodes):
    graph = inputs.cloud(nodes)
    ends, weights = torch.from_numpy(graph.edge_index), torch.from_numpy(graph.edge_weight).float()
    matrix, entries = to_torch_csr_tensor(ends, weights), len(weights)
    degrees = ends[0].bincount().float().rsqrt()[ends.flip(0).T].contiguous()
    scaled = pyg.conv.gcn_conv.gcn_norm(matrix, add_self_loops=False)[0]
    cheb = cg.nn.ChebConv(*WIDTHS, TERMS)
    for ours, peer, arguments, work in [
        (cheb, pyg.ChebConv(*WIDTHS, TERMS), [ends, weights], (TERMS, TERMS - 1)),
        (cg.nn.GCNConv(*WIDTHS), pyg.GCNConv(*WIDTHS, cached=True), [matrix], (1, 1)),
        (
            cg.nn.PowerConv(*WIDTHS, TERMS),
            pyg.TAGConv(*WIDTHS, TERMS - 1, normalize=False),
            [scaled],
            (TERMS, TERMS - 1),
        ),
        (
            cg.nn.MoNetConv(*WIDTHS, TERMS),
            pyg.GMMConv(*WIDTHS, dim=2, kernel_size=TERMS),
            [ends, degrees],
            (TERMS + 1, 1.5 * TERMS),
        ),
        (cg.nn.InteractionConv(*WIDTHS), Interaction(), [ends], (6, 3)),
    ]:
        peers = {f"PyG's `{type(peer).__name__}`": step(peer, nodes, *arguments)}
        if isinstance(peer, Interaction):
            peers = {"the same in PyG": peers.popitem()[1]}
        job, least = f"`{type(ours).__name__}`", work_of(nodes, entries, *work)
        yield Case(job, nodes, "nodes", built(ours, nodes, graph), peers, least, patience=PATIENCE)
    anew = step(lambda signal: cheb(signal, cg.Graph(graph.adjacency)), nodes)
    later = {"a later pass": built(cheb, nodes, graph)}
    yield Case("`ChebConv` on a new graph", nodes, "nodes", anew, later)


def other_layers(nodes):
    graph, case = inputs.cloud(nodes), partial(Case, size=nodes, unit="nodes")
    baseline = {"our `ChebConv`": built(cg.nn.ChebConv(*WIDTHS, TERMS), nodes, graph)}
    for layer in (
        cg.nn.SpectralConv(*WIDTHS, EIGENVECTORS),
        cg.nn.SplineConv(*WIDTHS, TERMS, EIGENVECTORS),
    ):
        ours, work = built(layer, nodes, graph), Work(4 * nodes * EIGENVECTORS * CHANNELS)
        yield case(f"`{type(layer).__name__}`", ours=ours, peers=baseline, work=work)

    pool, work = cg.nn.GraclusPool(), Work(bytes_moved=12 * nodes * CHANNELS)
    clusters = torch.from_numpy(cg.coarsen(graph).parents[0].astype(np.int64))
    yield case(
        "`GraclusPool`",
        ours=built(lambda signal, graph: pool(signal, graph)[0], nodes, graph),
        peers={"PyG's maximum by cluster": step(pyg.global_max_pool, nodes, clusters)},
        work=work,
    )
    batch, members = cg.GraphBatch([inputs.cloud(25)] * (nodes // 25)), torch.arange(nodes) // 25
    peers = {"PyG's `global_mean_pool`": step(pyg.global_mean_pool, nodes, members)}
    yield case("`pool_graphs`", ours=built(cg.nn.pool_graphs, nodes, batch), peers=peers, work=work)


def learned_basis(joints, batch=64):
    layer = cg.nn.BasisConv(*WIDTHS, cg.nn.CrispBasis(joints, TERMS))
    peers = torch.nn.ModuleList(pyg.DenseGCNConv(*WIDTHS) for _ in range(TERMS))
    free = torch.rand(TERMS, joints, joints, requires_grad=True)
    signal = torch.randn(batch, joints, CHANNELS, requires_grad=True)

    def theirs():
        sum(one(signal, matrix) for one, matrix in zip(peers, free, strict=True)).sum().backward()

    work = Work(3 * batch * TERMS * joints * CHANNELS * (joints + CHANNELS))
    return Case(
        f"`BasisConv`, {batch} signals",
        joints,
        "nodes",
        lambda: layer(signal).sum().backward(),
        {"PyG's `DenseGCNConv` for each term": theirs},
        work,
    )


def mesh_layers(vertices):
    [mesh], _ = inputs.bodies(1, vertices)
    monet, bins = cg.nn.GeodesicMoNetConv(*WIDTHS, TERMS), cg.nn.GeodesicConv(*WIDTHS)
    patches = monet.patches(mesh)
    pattern, entries = patches.matrix.pattern, len(patches.places)
    ends = torch.from_numpy(np.stack([pattern.columns, pattern.rows]).astype(np.int64))
    places = torch.from_numpy(patches.coordinates).float().contiguous()
    peer = step(pyg.GMMConv(*WIDTHS, dim=2, kernel_size=TERMS), vertices, ends, places)
    for layer, peers, work in [
        (monet, {"PyG's `GMMConv`": peer}, (TERMS + 1, 1.5 * TERMS)),
        (
            bins,
            {"our `GeodesicMoNetConv`": step(monet, vertices, mesh)},
            (bins.terms * bins.sectors, bins.terms),
        ),
    ]:
        job, ours = f"`{type(layer).__name__}`", built(layer, vertices, mesh)
        least = work_of(vertices, entries, *work)
        yield Case(job, vertices, "vertices", ours, peers, least, patience=PATIENCE)


def cases(folder):
    for nodes in (1000, 3000, 50_000):
        yield from graph_layers(nodes)
    for nodes in inputs.NODES:
        yield from other_layers(nodes)
    yield from map(learned_basis, (21, 210))
    for vertices in inputs.VERTICES:
        yield from mesh_layers(vertices)
