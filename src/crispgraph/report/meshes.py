"""Drawing meshes, their spectra and maps between them."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.surface import area_vectors, lengths
from crispgraph.report.colours import position_colours, upright
from crispgraph.report.drawing import BLUE
from crispgraph.report.graphs import draw_eigenvalues

MOST_TRIANGLES_DRAWN = 100_000
VECTORS_DRAWN = 5
LIGHT = np.array([0.3, 0.4, 0.87])


def draw_mesh(axes: Axes, mesh: Mesh, points: np.ndarray, colours: np.ndarray, title: str) -> None:
    """Shaded, with its vertices at `points` and seen from +z. Colours are RGB from 0 to 1."""
    triangles = mesh.triangles
    if is_fine := len(triangles) > MOST_TRIANGLES_DRAWN:
        chances = mesh.surface.areas / mesh.area
        triangles = np.random.default_rng(0).choice(triangles, MOST_TRIANGLES_DRAWN, p=chances)
    triangles = triangles[np.argsort(points[triangles, 2].sum(axis=1))]
    normals = area_vectors(corners := points[triangles])
    shades = 0.55 + 0.45 * abs(normals @ LIGHT) / lengths(normals)
    shaded = (colours[triangles].mean(axis=1) * shades[:, None]).clip(0, 1)
    if is_fine:
        x, y, _ = corners.mean(axis=1).T
        # Through gaps between smaller dots, the far side would show, and look like wrong matches.
        axes.scatter(x, y, c=shaded, s=10, linewidths=0, rasterized=True)
    else:
        faces = PolyCollection(
            corners[..., :2], facecolors=shaded, edgecolors=shaded, linewidths=0.3
        )
        axes.add_collection(faces).set_rasterized(True)
    axes.set_title(title, fontsize=9, parse_math=False)
    axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def spectrum_figure(mesh: Mesh, k: int) -> Figure:
    """The k lowest eigenvalues, above the smoothest eigenfunctions that are not constant."""
    spectrum = mesh.spectrum(k)
    figure = Figure(figsize=(10, 6), layout="constrained")
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=(4, 5))[:, 0]
    draw_eigenvalues(above.add_subplot(), spectrum.eigenvalues, "Laplace–Beltrami operator")
    drawn = np.flatnonzero(spectrum.eigenvalues > 0)[:VECTORS_DRAWN]
    points = upright(mesh)
    for place, index in enumerate(drawn, 1):
        vector = spectrum.eigenvectors[:, index]
        colours = colormaps["coolwarm"](0.5 + vector / (2 * abs(vector).max()))[:, :3]
        title = f"φ{index}, λ = {spectrum.eigenvalues[index]:.3g}"
        draw_mesh(below.add_subplot(1, len(drawn), place), mesh, points, colours, title)
    return figure


def map_figure(source: Mesh, target: Mesh, matches: np.ndarray) -> Figure:
    """Vertices that are matched have the same colour, and the source is turned like the target."""
    ours, theirs, colours = upright(source), upright(target), position_colours(target) / 255
    left, _, right = np.linalg.svd((ours.T * source.mass) @ theirs[matches])
    left[:, 2] *= np.linalg.det(left @ right)
    figure = Figure(figsize=(5.4, 3.8), layout="constrained")
    draw_mesh(figure.add_subplot(1, 2, 1), source, ours @ left @ right, colours[matches], "source")
    draw_mesh(figure.add_subplot(1, 2, 2), target, theirs, colours, "target")
    return figure


def curve_figure(errors: Sequence[float], shares: Sequence[float]) -> Figure:
    figure = Figure(figsize=(5, 3.2), layout="constrained")
    axes = figure.add_subplot()
    axes.plot(errors, 100 * np.array(shares), color=BLUE, clip_on=False)
    axes.set(xlabel="geodesic error / √area", ylabel="% of matches within it")
    axes.set(xlim=(0, errors[-1]), ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
