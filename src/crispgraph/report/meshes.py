"""Plots of a mesh's spectrum, of its parts, and of a map between two."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image

from crispgraph.mesh.mesh import Mesh
from crispgraph.report.fonts import typeset
from crispgraph.report.graphs import draw_eigenvalues
from crispgraph.report.mesh_colours import QUALITY_SCALE, part_colours, upright
from crispgraph.report.mesh_images import map_images, mesh_image
from crispgraph.report.names import line_count, wrapped
from crispgraph.shapes.matching.quality import Correspondence

VECTORS_DRAWN = 5


def _show(axes: Axes, image: Image.Image, title: str = "") -> None:
    axes.imshow(image)
    axes.set_title(title, fontsize=9)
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
        colours = colormaps["coolwarm"](0.5 + vector / (2 * abs(vector).max()), bytes=True)[:, :3]
        title = f"φ{index}, λ = {spectrum.eigenvalues[index]:.3g}"
        _show(below.add_subplot(1, len(drawn), place), mesh_image(mesh, points, colours), title)
    return figure


def map_figure(source: Mesh, target: Mesh, found: Correspondence, colours: np.ndarray) -> Figure:
    """`colours` are the target's."""
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    for place, (title, image) in enumerate(map_images(source, target, found, colours).items(), 1):
        _show(figure.add_subplot(1, 3, place), image, title)
    scale = LinearSegmentedColormap.from_list("quality", np.divide(QUALITY_SCALE, 255))
    figure.colorbar(ScalarMappable(Normalize(0, 1), scale), ax=figure.axes[-1], shrink=0.6)
    return figure


def parts_figure(mesh: Mesh, names: Sequence[object], parts: np.ndarray) -> Figure:
    """From two sides. `parts` has each vertex's place among the names."""
    colours, points = part_colours(len(names)), upright(mesh)
    labels = [wrapped(name, 30) for name in names]
    figure = Figure(figsize=(8, max(4, 0.25 * line_count(*labels))), layout="constrained")
    for place, turn in enumerate([(1, 1, 1), (-1, 1, -1)], 1):
        _show(figure.add_subplot(1, 2, place), mesh_image(mesh, points * turn, colours[parts]))
    patches = [Patch(color=colour) for colour in colours / 255]
    figure.legend(patches, labels, loc="outside right center", frameon=False)
    return typeset(figure)
