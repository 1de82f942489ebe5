"""Colours that show a map, smooth over the target and carried back to the source; or parts."""

import colorsys
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.labels import label_centres
from crispgraph.shapes.matching.quality import Correspondence

NO_COUNTERPART = (200, 200, 200)
QUALITY_SCALE = ((165, 0, 38), (244, 140, 80), (255, 245, 190), (145, 191, 219), (49, 54, 149))
"""From 0 to 1, in equal steps."""
FEWEST_LABELS = 50
"""Fewer would paint a mesh in patches too large to show a map."""


def upright(mesh: Mesh) -> np.ndarray:
    """The vertices, turned so that y is the longest axis and z, toward the viewer, the shortest."""
    centred = mesh.vertices - mesh.mass @ mesh.vertices / mesh.area
    axes = np.linalg.eigh((centred.T * mesh.mass) @ centred)[1][:, [1, 2, 0]]
    # Of the two ways up, take the one nearer to the file's own.
    axes *= np.sign(axes[abs(axes).argmax(axis=0), range(3)])
    axes[:, 0] *= np.linalg.det(axes)
    return centred @ axes


def position_colours(mesh: Mesh) -> np.ndarray:
    """uint8 (vertices, 3), from where each vertex lies along the shape's own axes."""
    points = upright(mesh)[mesh.surface.stand_ins]
    spans = np.ptp(points, axis=0)
    shares = (points - points.min(axis=0)) / np.maximum(spans, 0.01 * spans.max())
    return (30 + 220 * shares).astype(np.uint8)


def shared_colours(meshes: Sequence[Mesh], labels: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The first mesh's `position_colours`, carried by the labels, so that they mean one thing."""
    known, vertices = label_centres(meshes[0], labels[0])
    palette, found = position_colours(meshes[0])[vertices], []
    for mesh, own in zip(meshes, labels, strict=True):
        if len(shared := np.flatnonzero(np.isin(own, known))) < FEWEST_LABELS:
            found.append(position_colours(mesh))
            continue
        nearest = shared[KDTree(mesh.vertices[shared]).query(mesh.vertices)[1]]
        found.append(palette[np.searchsorted(known, own[nearest])])
    return found


def map_colours(target_colours: np.ndarray, found: Correspondence) -> np.ndarray:
    """For each source vertex, the colour of its match; grey if it has no counterpart."""
    colours = target_colours[found.matches]
    colours[~found.has_counterpart] = NO_COUNTERPART
    return colours


def quality_colours(found: Correspondence) -> np.ndarray:
    """For each source vertex, its place on the scale; grey if it has no counterpart."""
    steps = np.linspace(0, 1, len(QUALITY_SCALE))
    channels = [np.interp(found.vertex_quality, steps, own) for own in np.transpose(QUALITY_SCALE)]
    return np.where(found.has_counterpart[:, None], np.transpose(channels), NO_COUNTERPART)


def part_colours(count: int) -> np.ndarray:
    """uint8 (parts, 3): hues round the circle, of which every other one is darker."""
    colours = [colorsys.hsv_to_rgb(n / count, 0.65, 0.95 - 0.3 * (n % 2)) for n in range(count)]
    return (255 * np.array(colours)).astype(np.uint8)
