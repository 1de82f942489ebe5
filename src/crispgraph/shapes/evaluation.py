"""The Princeton protocol (Kim et al. 2011): how far along the surface each match is off."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.mesh.mesh import Mesh
from crispgraph.shapes.labels import checked_labels, label_centres
from crispgraph.shapes.matching.correspondence import correspondence
from crispgraph.shapes.matching.quality import Correspondence

THRESHOLDS = np.linspace(0, 0.25, 101)
MOST_PAIRS = 200
MOST_POINTS = 10_000
UNREACHABLE = 1.0


def geodesic_errors(target: Mesh, found: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """The distance from each vertex found to the true one, over √area; 1 between two parts."""
    errors = target.geodesic_distance(truth, found) / np.sqrt(target.area)
    return np.where(np.isfinite(errors), errors, UNREACHABLE)


@dataclass(frozen=True)
class PairResult:
    """`errors` belong to the source's `vertices`; `found` is the whole map."""

    source: int
    target: int
    found: Correspondence
    vertices: np.ndarray
    errors: np.ndarray


def summary_of(results: Sequence[PairResult]) -> dict[str, Any]:
    """Every pair counts equally. The curve is the share of matches within each threshold."""
    curves = [
        np.searchsorted(np.sort(r.errors), THRESHOLDS, "right") / len(r.errors) for r in results
    ]
    curve = np.mean(curves, axis=0)
    return {
        "pairs": len(results),
        "mean_error": float(np.mean([result.errors.mean() for result in results])),
        "exact": float(curve[0]),
        "quality": float(np.mean([result.found.quality for result in results])),
        "curve": {"error": THRESHOLDS.round(4).tolist(), "share": curve.tolist()},
    }


def evaluate_pairs(
    meshes: Sequence[Mesh],
    labels: Sequence[ArrayLike] | None,
    describe: Callable[[Mesh], np.ndarray] | None,
    refine: bool | None = None,
    progress: Progress | None = None,
) -> list[PairResult]:
    """Match each mesh to each later one, and score the labels that the two share.

    Past 200 pairs, or 10,000 labels in a pair, a fixed random sample is scored.
    """
    given, random = checked_labels(meshes, labels), np.random.default_rng(0)
    centres = list(map(label_centres, meshes, given))
    pairs = np.array(list(itertools.combinations(range(len(meshes)), 2)))
    pairs = pairs[np.sort(random.permutation(len(pairs))[:MOST_PAIRS])]
    results, remembered = [], describe and cache(describe)
    for done, (source, target) in enumerate(pairs.tolist(), 1):
        (ours, vertices), (theirs, truths) = centres[source], centres[target]
        shared = np.stack(np.intersect1d(ours, theirs, return_indices=True)[1:])
        rows, columns = random.permutation(shared, axis=1)[:, :MOST_POINTS]
        if len(rows):
            found = correspondence(meshes[source], meshes[target], remembered, None, refine)
            errors = geodesic_errors(meshes[target], found.matches[vertices[rows]], truths[columns])
            results.append(PairResult(source, target, found, vertices[rows], errors))
        if progress:
            progress(done, len(pairs))
    if not results:
        raise InputError("There is no pair to score. Give at least two meshes that share a label.")
    return results
