"""Plots of signals on graphs, and of spectra."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.sparse.csgraph import connected_components, dijkstra

from crispgraph.graph.graph import Graph
from crispgraph.report.palette import BLUE, GREY

MOST_EDGES_DRAWN = 20_000
PIVOTS = 30
VECTORS_DRAWN = 3


def positions_of(graph: Graph) -> np.ndarray:
    """(nodes, 2) for a connected graph, by scaling its hops to a few pivots (Brandes, Pich 2006).

    A layout by eigenvectors would crush most nodes of a social network into one spot.
    """
    adjacency = graph.adjacency
    hops = [dijkstra(adjacency, indices=0, unweighted=True)]
    for _ in range(min(PIVOTS, graph.n_nodes)):
        farthest = np.min(hops, axis=0).argmax()
        hops.append(dijkstra(adjacency, indices=farthest, unweighted=True))
    squares = np.transpose(hops) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    axes, lengths, _ = np.linalg.svd(squares, full_matrices=False)
    positions = axes[:, :2] * np.sqrt(lengths[:2])
    # Nodes with the same neighbours would hide each other.
    return positions + np.random.default_rng(0).normal(0, 0.03 * positions.std(), positions.shape)


def draw_signal(
    axes: Axes, graph: Graph, positions: np.ndarray, signal: np.ndarray, title: str = ""
) -> None:
    """Red is positive and blue negative. The largest values are drawn on top."""
    ends = graph.edge_index.T
    ends = ends[ends[:, 0] < ends[:, 1]]
    if len(ends) <= MOST_EDGES_DRAWN:
        lines = LineCollection(list(positions[ends]), colors=GREY, linewidths=0.4, alpha=0.35)
        axes.add_collection(lines)
    order, reach = np.argsort(abs(signal)), abs(signal).max() or 1.0
    axes.scatter(
        positions[order, 0],
        positions[order, 1],
        c=signal[order],
        s=np.clip(5000 / graph.n_nodes, 2, 60),
        cmap="coolwarm",
        vmin=-reach,
        vmax=reach,
        linewidths=0,
        zorder=2,
        rasterized=graph.n_nodes > MOST_EDGES_DRAWN,
    )
    axes.set_title(title, fontsize=9)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def draw_eigenvalues(axes: Axes, eigenvalues: np.ndarray, operator: str) -> None:
    axes.plot(eigenvalues, "o", color=BLUE, markersize=4)
    axes.set(xlabel="k", ylabel="λₖ", title=f"The lowest eigenvalues of the {operator}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def spectrum_figure(graph: Graph, k: int, kind: str) -> Figure:
    """The k lowest eigenvalues, above the smoothest eigenvectors of the largest component."""
    _, component = connected_components(graph.adjacency)
    inside = np.flatnonzero(component == np.bincount(component).argmax())
    is_whole = len(inside) == graph.n_nodes
    part = graph if is_whole else Graph(graph.adjacency[inside][:, inside])
    drawn = min(VECTORS_DRAWN, part.n_nodes - 1)

    figure = Figure(figsize=(9, 5.6), layout="constrained")
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=(4, 5))[:, 0]
    draw_eigenvalues(above.add_subplot(), graph.spectrum(k, kind).eigenvalues, f"{kind} Laplacian")
    if drawn:
        spectrum = part.spectrum(k if is_whole and k > drawn else drawn + 1, kind)
        positions = positions_of(part)
        for index in range(1, drawn + 1):
            title = f"φ{index}, λ = {spectrum.eigenvalues[index]:.3g}"
            vector = spectrum.eigenvectors[:, index]
            draw_signal(below.add_subplot(1, drawn, index), part, positions, vector, title)
    if not is_whole:
        below.suptitle(f"The largest component: {len(inside):,} of {graph.n_nodes:,} nodes")
    return figure
