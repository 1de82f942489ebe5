"""The classifiers of nodes and of graphs, against plain training loops in PyTorch Geometric."""

from functools import partial

import numpy as np
import torch
import torch_geometric.nn as pyg
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.utils import to_torch_csr_tensor

import crispgraph as cg
from benchmarks.everything import inputs
from benchmarks.everything.table import Case
from crispgraph.graph_learning.data.features import Scaling

NODE_EPOCHS, GRAPH_EPOCHS, ENSEMBLE = 50, 4, 5


def descend(optimizer, scores, labels):
    cross_entropy(scores, labels).backward()
    optimizer.step()
    optimizer.zero_grad()


class PeerGCN(torch.nn.Module):
    """The published GCN, with sparse features, a sparse adjacency and `cached=True`."""

    def __init__(self, graph, features, classes):
        super().__init__()
        scaled = Scaling.suited_to(features)(features).astype(np.float32)
        self.parts = [torch.tensor(part) for part in (scaled.indptr, scaled.indices, scaled.data)]
        self.shape, ends = scaled.shape, torch.tensor(graph.edge_index)
        self.matrix = to_torch_csr_tensor(ends, size=graph.n_nodes)
        self.first = pyg.GCNConv(scaled.shape[1], 16, cached=True)
        self.second = pyg.GCNConv(16, classes, cached=True)

    def forward(self):
        values = dropout(self.parts[2], 0.5, self.training)
        hidden = self.first(
            torch.sparse_csr_tensor(*self.parts[:2], values, self.shape), self.matrix
        )
        return self.second(dropout(hidden.relu(), 0.5, self.training), self.matrix)

    def fit(self, labels, rows, epochs):
        optimizer = torch.optim.Adam(self.parameters(), 0.01, weight_decay=5e-4, fused=True)
        for _ in range(epochs):
            descend(optimizer, self()[rows], torch.from_numpy(labels[rows]))


def nodes(graph, features, labels, validation, epochs):
    """Both sides start from the data. Only ours also scores the validation nodes."""
    rows = np.setdiff1d(np.flatnonzero(labels >= 0), validation)
    peer = partial(PeerGCN, graph, features, int(labels.max()) + 1)
    case = partial(Case, size=graph.n_nodes, unit="nodes")
    models = {name: cg.NodeClassifier(name, epochs=epochs) for name in ("auto", "gcn")}
    for name, model in models.items():
        yield case(
            f"`NodeClassifier.fit`, {name}, {epochs} epochs",
            ours=lambda m=model: m.fit(cg.Graph(graph.adjacency), features, labels, validation),
            peers={"PyG's GCN": lambda: peer().fit(labels, rows, epochs)},
        )
    for name in ("auto", "gcn"):
        model = cg.NodeClassifier(name, epochs=epochs).fit(graph, features, labels, validation)
        yield case(
            f"`NodeClassifier.predict`, {name}",
            ours=lambda m=model: m.predict(cg.Graph(graph.adjacency), features),
            peers={"PyG's GCN": torch.no_grad()(lambda: peer().eval()().argmax(dim=1))},
        )


def whole_graphs(graphs, features, labels):
    """The peer is five 3-layer GINs of our width, each on four fifths of the graphs."""
    data = [
        Data(torch.from_numpy(x).float(), torch.from_numpy(graph.edge_index), y=int(label))
        for graph, x, label in zip(graphs, features, labels, strict=True)
    ]
    networks = [pyg.GIN(features[0].shape[1], 32, 3, 2) for _ in range(ENSEMBLE)]

    def scores(network, batch):
        return pyg.global_mean_pool(network(batch.x, batch.edge_index), batch.batch)

    def fit():
        for network in networks:
            optimizer = torch.optim.Adam(network.parameters(), 0.01, fused=True)
            for _ in range(GRAPH_EPOCHS):
                for batch in DataLoader(data[len(data) // ENSEMBLE :], 64, shuffle=True):
                    descend(optimizer, scores(network, batch), batch.y)

    @torch.no_grad()
    def predict():
        batch = Batch.from_data_list(data)
        return sum(scores(network, batch) for network in networks).argmax(dim=1)

    model = cg.GraphClassifier(epochs=GRAPH_EPOCHS)
    case = partial(Case, size=len(graphs), unit="graphs")
    job, ours = "`GraphClassifier.fit`", partial(model.fit, graphs, features, labels)
    yield case(f"{job}, {GRAPH_EPOCHS} epochs", ours=ours, peers={"PyG's GIN": fit})
    # So few epochs would leave the default a linear model, which does less than the peer.
    networks_only = cg.GraphClassifier("powers", epochs=1).fit(graphs, features, labels)
    ours = partial(networks_only.predict, graphs, features)
    yield case("`GraphClassifier.predict`", ours=ours, peers={"PyG's GIN": predict})


def cases(folder):
    for count in inputs.NODES:
        graph, features, labels = inputs.citations(count)
        yield from nodes(graph, features, labels, np.flatnonzero(labels >= 0)[::5], NODE_EPOCHS)
    for count in inputs.GRAPHS:
        yield from whole_graphs(*inputs.molecules(count))
