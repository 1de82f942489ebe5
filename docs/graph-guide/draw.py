"""Draws the guide's pictures beside this file: python docs/graph-guide/draw.py"""

from pathlib import Path

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

import crispgraph as cg
from crispgraph.report.graphs import draw_signal
from crispgraph.report.saving import save_figure

POINTS = np.random.default_rng(1).random((500, 2)) * (1.25, 1)
GRAPH = cg.Graph.from_points(POINTS)
CENTRE = np.linalg.norm(POINTS - POINTS.mean(axis=0), axis=1).argmin()
IMPULSE = 1.0 * (np.arange(len(POINTS)) == CENTRE)


def panels(columns, rows=1):
    figure = Figure(figsize=(2.3 * columns, 2.05 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns)


def eigenvectors():
    figure, row = panels(4)
    spectrum = GRAPH.spectrum(31, kind="random_walk")
    for axes, k in zip(row, (1, 2, 5, 30), strict=True):
        title = f"φ{k}, λ = {spectrum.eigenvalues[k]:.3f}"
        draw_signal(axes, GRAPH, POINTS, spectrum.eigenvectors[:, k], title)
    return figure


def locality():
    figure, row = panels(4)
    spectrum = GRAPH.spectrum(kind="symmetric")
    smooth = np.exp(-4 * spectrum.eigenvalues)
    rough = smooth * np.random.default_rng(0).choice([-1, 1], len(smooth))
    for (curve, picture), name, gains in zip(
        row.reshape(2, 2), ("smooth", "rough"), (smooth, rough), strict=True
    ):
        curve.plot(spectrum.eigenvalues, gains, linewidth=0.7)
        curve.set_title(f"a {name} τ(λ)", fontsize=9)
        curve.set(xlabel="λ", ylim=(-1.05, 1.05))
        response = spectrum.filter(IMPULSE, lambda _, gains=gains: gains)
        draw_signal(picture, GRAPH, POINTS, response, "its response to an impulse")
    return figure


def basis_dependence():
    figure, row = panels(4)
    graphs = {"8 neighbours": GRAPH, "12 neighbours": cg.Graph.from_points(POINTS, neighbours=12)}
    signal = GRAPH.filter(IMPULSE, lambda values: np.exp(-values))
    free = cg.nn.SpectralConv(1, 1, 100, generator=torch.Generator().manual_seed(0))
    polynomial = cg.nn.ChebConv(1, 1, 6, generator=torch.Generator().manual_seed(3))
    for pair, layer in zip(row.reshape(2, 2), (free, polynomial), strict=True):
        for axes, (name, graph) in zip(pair, graphs.items(), strict=True):
            response = layer(torch.tensor(signal[:, None]).float(), graph).detach().numpy()[:, 0]
            draw_signal(axes, graph, POINTS, response, f"{type(layer).__name__}, {name}")
    return figure


def isotropy():
    figure, row = panels(4)
    pixels = np.indices((15, 15)).reshape(2, -1).T
    grid = cg.Graph(abs(pixels[:, None] - pixels).sum(axis=2) == 1)
    layer = cg.nn.ChebConv(1, 4, 7, generator=torch.Generator().manual_seed(0))
    responses = layer(torch.eye(225)[112, :, None], grid).detach().numpy().T
    for number, (axes, response) in enumerate(zip(row, responses, strict=True), start=1):
        draw_signal(axes, grid, pixels, response, f"random filter {number}")
    return figure


def coarsening():
    figure, row = panels(4)
    points = POINTS[:64]
    levels = cg.coarsen(cg.Graph.from_points(points, neighbours=5), levels=3)
    sizes = np.ones(len(points))
    for level, (axes, graph) in enumerate(zip(row, levels.graphs, strict=True)):
        roots = np.arange(graph.n_nodes)
        for parents in levels.parents[level:]:
            roots = parents[roots]
        axes.add_collection(LineCollection(points[graph.edge_index.T], colors="0.75", lw=0.6))
        axes.scatter(*points.T, c=colormaps["tab10"](roots % 10), s=18 * sizes, zorder=2)
        axes.set(xlim=(-0.05, 1.3), ylim=(-0.05, 1.05), aspect="equal")
        axes.set_title(f"level {level}: {graph.n_nodes} nodes", fontsize=9)
        axes.set_axis_off()
        if level < len(levels.parents):
            sums = [np.bincount(levels.parents[level], sizes * x) for x in (1, *points.T)]
            sizes, points = sums[0], np.transpose(sums[1:] / sums[0])
    return figure


if __name__ == "__main__":
    for draw in (eigenvectors, locality, basis_dependence, isotropy, coarsening):
        path = Path(__file__).with_name(draw.__name__.replace("_", "-") + ".png")
        save_figure(draw(), path, dpi=100)
        Image.open(path).quantize(128).save(path, optimize=True)
