"""Telling the meshes that a model was trained on, and scoring without them."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crispgraph.mesh.mesh import Mesh


def digests_of(meshes: Sequence[Mesh]) -> np.ndarray:
    """Of the vertices, in any order. Model files hold these, so they must not change."""
    # Adding 0 makes −0 and 0 the same bytes.
    points = (np.unique(mesh.vertices.astype("<f4") + np.float32(0), axis=0) for mesh in meshes)
    hashes = (hashlib.blake2b(own.tobytes(), digest_size=8).digest() for own in points)
    return np.frombuffer(b"".join(hashes), "<i8").copy()


def to_score(copies: np.ndarray, fewest: int = 2) -> tuple[list[int], dict[str, int]]:
    """The meshes that are no `copies`, or all if that leaves too few; and the counts to report."""
    kept = np.flatnonzero(~copies).tolist()
    kept = kept if len(kept) >= fewest else list(range(len(copies)))
    return kept, {"copies": int(copies.sum()), "left_out": len(copies) - len(kept)}


def unfairness(counts: Mapping[str, Any]) -> str | None:
    if counts["copies"] == counts["left_out"]:
        return None
    return f"{counts['copies']:,} of these meshes were trained on, so this is no fair test."
