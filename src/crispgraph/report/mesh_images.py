"""Shaded images of meshes, and of a map between two. Reports and plots show the same ones."""

import numpy as np
from PIL import Image, ImageDraw

from crispgraph.mesh.mesh import Mesh
from crispgraph.mesh.surface import area_vectors, lengths
from crispgraph.report.mesh_colours import map_colours, quality_colours, upright
from crispgraph.report.poses import in_pixels
from crispgraph.shapes.matching.quality import Correspondence

WIDTH, HEIGHT = 440, 560
LIGHT = np.array([0.3, 0.4, 0.87])


def mesh_image(mesh: Mesh, points: np.ndarray, colours: np.ndarray) -> Image.Image:
    """With its vertices at `points`, seen from +z. Colours are RGB up to 255, one a vertex."""
    pixels = in_pixels(points[mesh.triangles, :2], WIDTH, HEIGHT, margin=4)
    # Most triangles of a fine mesh lie between the pixels' centres.
    shown = (np.ceil(pixels.min(axis=1)) <= pixels.max(axis=1)).all(axis=1)
    triangles, outlines = mesh.triangles[shown], pixels[shown].round().reshape(-1, 6).tolist()
    corners = points[triangles]
    normals = area_vectors(corners)
    shades = 0.55 + 0.45 * abs(normals @ LIGHT) / lengths(normals)
    fills = (colours[triangles].mean(axis=1) * shades[:, None]).astype(int).tolist()
    image = Image.new("RGB", (WIDTH, HEIGHT), "white")
    pen = ImageDraw.Draw(image)
    for triangle in np.argsort(corners[..., 2].sum(axis=1)).tolist():
        pen.polygon(outlines[triangle], tuple(fills[triangle]))
    return image


def map_images(
    source: Mesh, target: Mesh, found: Correspondence, colours: np.ndarray
) -> dict[str, Image.Image]:
    """By caption: the source in its matches' `colours`, the target, and each match's quality."""
    ours, theirs = upright(source), upright(target)
    # Turn the source as the target stands.
    weights = source.mass * found.has_counterpart
    left, _, right = np.linalg.svd((ours.T * weights) @ theirs[found.matches])
    left[:, 2] *= np.linalg.det(left @ right)
    ours = ours @ left @ right
    quality = f"quality {found.quality:.2f}" + ": poor" * found.is_poor
    quality += "" if found.has_counterpart.all() else "\n(grey: no counterpart)"
    return {
        "source": mesh_image(source, ours, map_colours(colours, found)),
        "target": mesh_image(target, theirs, colours),
        quality: mesh_image(source, ours, quality_colours(found)),
    }
