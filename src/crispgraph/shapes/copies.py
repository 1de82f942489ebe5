"""Telling the meshes that a model was trained on, and scoring without them."""

import hashlib
import warnings
from collections.abc import Sequence

import numpy as np

from crispgraph.mesh.mesh import Mesh


def digests_of(meshes: Sequence[Mesh]) -> np.ndarray:
    """Of the vertices, in any order. Model files hold these, so they must not change."""
    # Adding 0 makes −0 and 0 the same bytes.
    points = (np.unique(mesh.vertices.astype("<f4") + np.float32(0), axis=0) for mesh in meshes)
    hashes = (hashlib.blake2b(own.tobytes(), digest_size=8).digest() for own in points)
    return np.frombuffer(b"".join(hashes), "<i8").copy()


def without_copies(
    meshes: Sequence[Mesh], labels: Sequence[np.ndarray], copies: np.ndarray
) -> tuple[Sequence[Mesh], Sequence[np.ndarray]]:
    """The meshes and labels that are no `copies`; all of them, if that leaves no pair."""
    kept = np.flatnonzero(~copies).tolist()
    if len(kept) >= 2:
        return [meshes[number] for number in kept], [labels[number] for number in kept]
    if copies.any():
        message = f"{copies.sum():,} of these meshes were trained on, so this is no fair test."
        warnings.warn(message, stacklevel=3)
    return meshes, labels
