"""A labelled mesh as training takes it."""

from dataclasses import dataclass

import numpy as np
import torch

from crispgraph.core.errors import InputError
from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.learning.network import Architecture, Shape

AREA_TOLERANCE = 0.15


@dataclass(frozen=True)
class Example:
    """`targets` has each vertex's row of the template, or −1; `sizes` its claim to be sampled."""

    shape: Shape
    targets: np.ndarray
    sizes: np.ndarray


def examples_of(
    mesh: Mesh, targets: np.ndarray, design: Architecture, device: torch.device
) -> list[Example]:
    """The mesh twice, and its bare vertices once: their surface fuses the limbs that touch."""
    if design.on_patches:
        return [Example(Shape.of(mesh, design, device), targets, np.ones(len(targets)))]
    forms = [mesh, cloud] if (cloud := _cloud_like(mesh)) else [mesh]
    examples = [Example(Shape.of(form, design, device), targets, _areas(form)) for form in forms]
    return [examples[0], *examples]


def _cloud_like(mesh: Mesh) -> Mesh | None:
    """None if the mesh is a cloud already, or if its vertices are too few to outline it."""
    cloud = Mesh(mesh.vertices)
    try:
        is_like = len(mesh.faces) and abs(cloud.area / mesh.area - 1) < AREA_TOLERANCE
    except InputError:
        return None
    return cloud if is_like else None


def _areas(mesh: Mesh) -> np.ndarray:
    """Vertices that have no mass of their own share their stand-in's, and so can be learned."""
    surface = mesh.without_small_parts().surface
    return surface.mass[surface.stand_ins] / np.bincount(surface.stand_ins)[surface.stand_ins]
