"""Improving a rough map along the surface: it should keep distances, directions and areas."""

import numpy as np

from crispgraph.shapes.matching.pairs import Pairs
from crispgraph.shapes.matching.placing import unlikeness, view_costs
from crispgraph.shapes.matching.sketch import Sketch

REACHES = (0.6, 0.3, 0.15)
"""How far away anchors still count, in each pass."""
TOO_NEAR = 0.1
"""Nearer anchors count less, or a twisted limb would hold itself in place."""
ANCHORS = 80
UNLIKENESS_WEIGHT, LANDMARK_WEIGHT = 0.08, 10.0
TEMPERATURE, BALANCINGS = 0.005, 60
ROOM_FOR_A_PART = 1.4


def transported(source: Sketch, target: Sketch, pairs: Pairs, landmarks: np.ndarray) -> Pairs:
    """Spread each cell over those that see the same, and take the result as the next anchors."""
    if (scale := pairs.scale) > 1:
        return transported(target, source, pairs.swapped(), landmarks[:, ::-1]).swapped()
    unlike = UNLIKENESS_WEIGHT * unlikeness(source, target, scale)
    is_part = bool(source.is_rim.any())
    room = target.areas * (ROOM_FOR_A_PART if is_part else 1)
    for reach in REACHES:
        pairs = pairs.with_landmarks(landmarks, LANDMARK_WEIGHT)
        anchors, images = source.cells[pairs.sources], target.cells[pairs.targets]
        distances = scale * source.distances[:, anchors]
        fading = 1 - 0.99 * np.exp(-np.minimum((distances / TOO_NEAR) ** 2, 30))
        weights = pairs.weights.astype(np.float32) * fading / (distances + reach) ** 2
        costs = unlike + view_costs(distances, source.bearings[:, anchors], weights, target, images)
        plan = _plan(costs, source.areas * scale**2, room, is_part)

        ours = np.arange(len(plan))[:ANCHORS]
        theirs = np.flatnonzero(plan.sum(axis=0) > 0.7 * target.areas)[:ANCHORS]
        anchors = np.append(ours, (plan[:, theirs].T / source.areas).argmax(axis=1))
        images = np.append((plan[ours] / target.areas).argmax(axis=1), theirs)
        pairs = Pairs.alike(source.centres[anchors], target.centres[images], scale)
    shares = plan / plan.max(axis=1, keepdims=True)
    rows, columns = np.nonzero(shares > 0.05)
    weights = plan[rows, columns] * len(plan)
    return Pairs(source.centres[rows], target.centres[columns], weights, scale)


def _plan(costs: np.ndarray, areas: np.ndarray, room: np.ndarray, is_part: bool) -> np.ndarray:
    """The area that each row sends to each column (Sinkhorn 1964). A part need not fill them."""
    excess = (costs - costs.min(axis=1, keepdims=True)) / TEMPERATURE
    kernel, columns = np.exp(-np.minimum(excess, 40)), room
    for _ in range(BALANCINGS):
        rows = areas / (kernel @ columns)
        columns = np.minimum(room / (rows @ kernel), room if is_part else np.inf)
    return rows[:, None] * kernel * columns
