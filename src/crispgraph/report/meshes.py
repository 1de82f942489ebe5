"""Drawing meshes, their spectra and maps between them."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.surface import area_vectors, lengths
from crispgraph.report.colours import NO_COUNTERPART, map_colours, part_colours, upright
from crispgraph.report.drawing import BLUE
from crispgraph.report.graphs import draw_eigenvalues
from crispgraph.shapes.matching.quality import Correspondence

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


def map_figure(source: Mesh, target: Mesh, found: Correspondence, colours: np.ndarray) -> Figure:
    """The target in its `colours`; the source, turned like it, in its matches' and by quality."""
    ours, theirs = upright(source), upright(target)
    weights = source.mass * found.has_counterpart
    left, _, right = np.linalg.svd((ours.T * weights) @ theirs[found.matches])
    left[:, 2] *= np.linalg.det(left @ right)
    ours = ours @ left @ right
    scale = ScalarMappable(Normalize(0, 1), "RdYlBu")
    qualities = scale.to_rgba(found.vertex_quality)[:, :3]
    qualities[~found.has_counterpart] = np.divide(NO_COUNTERPART, 255)
    title = f"quality {found.quality:.2f}" + ": poor" * found.is_poor
    title += "" if found.has_counterpart.all() else "\ngrey: no counterpart"

    figure = Figure(figsize=(8, 3.8), layout="constrained")
    axes = [figure.add_subplot(1, 3, place) for place in (1, 2, 3)]
    draw_mesh(axes[0], source, ours, map_colours(colours, found) / 255, "source")
    draw_mesh(axes[1], target, theirs, colours / 255, "target")
    draw_mesh(axes[2], source, ours, qualities, title)
    figure.colorbar(scale, ax=axes[2], shrink=0.6)
    return figure


def parts_figure(mesh: Mesh, names: Sequence[object], parts: np.ndarray) -> Figure:
    """From two sides. `parts` has each vertex's place among the names."""
    colours, points = part_colours(len(names)) / 255, upright(mesh)
    figure = Figure(figsize=(7, 4), layout="constrained")
    for place, turn in enumerate([(1, 1, 1), (-1, 1, -1)], 1):
        draw_mesh(figure.add_subplot(1, 2, place), mesh, points * turn, colours[parts], "")
    patches = [Patch(color=colour) for colour in colours]
    legend = figure.legend(
        patches, list(map(str, names)), loc="outside right center", frameon=False
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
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
