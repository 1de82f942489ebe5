"""What a network's outputs mean, for any array library. Arrays have the clips last."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crispgraph.core.arrays import Array, Namespace
from crispgraph.skeleton.model.network import EDGE_GAIN
from crispgraph.skeleton.model.networks.forward import softmax


class Looks(NamedTuple):
    """What the clip network makes of windows. Each has an axis of 1, 2 or the classes.

    Attributes:
        movement: in bones, and 0 if it is only noise.
        edges: how much later the gesture starts and ends than the window does, in its lengths.
    """

    probabilities: Array
    wholeness: Array
    familiarity: Array
    movement: Array
    edges: Array


@dataclass(frozen=True)
class Readout:
    """Turns outputs into probabilities and scores.

    Attributes:
        sharpness: the calibrated factor on the logits.
        centre: the mean embedding of the training clips, of shape (features, 1).
        reach: the factor that gives a usual training clip a familiarity of 1.
    """

    classes: int
    sharpness: float
    centre: np.ndarray
    reach: float

    def probabilities(self, outputs: Array, xp: Namespace = np) -> Array:
        return softmax(xp, outputs[: self.classes, :] * self.sharpness)

    def familiarity(self, embeddings: Array, outputs: Array, xp: Namespace = np) -> Array:
        """The best class's lead over the mean logit, per unit of distance from the centre.

        A gesture that was never taught moves the embedding in directions that no class rewards.
        """
        logits = outputs[: self.classes, :]
        offsets = embeddings - xp.asarray(self.centre)
        lead = xp.max(logits, axis=0) - xp.sum(logits, axis=0) / self.classes
        return lead * self.reach / xp.sqrt(xp.sum(offsets * offsets, axis=0) + 1e-12)

    def gesture_score(self, outputs: Array, xp: Namespace = np) -> Array:
        """The probability that a window is one whole gesture, and of its best class."""
        return self.wholeness(outputs, xp) * xp.max(self.probabilities(outputs, xp), axis=0)

    def wholeness(self, outputs: Array, xp: Namespace = np) -> Array:
        """The probability that a window is one whole gesture, of any class."""
        return xp.sum(softmax(xp, outputs[: self.classes + 1])[: self.classes], axis=0)

    def looks(
        self, xp: Namespace, embeddings: Array, outputs: Array, probabilities: Array, moved: Array
    ) -> Looks:
        numbers = self.wholeness(outputs, xp), self.familiarity(embeddings, outputs, xp), moved
        return Looks._make([probabilities, *(one[None, :] for one in numbers), self.edges(outputs)])

    def edges(self, outputs: Array) -> Array:
        """How much later the gesture starts and ends than the window does, in window lengths."""
        if outputs.shape[0] == self.classes:  # it was not trained on windows
            return 0 * outputs[:2]
        return outputs[self.classes + 1 :] / EDGE_GAIN


def measure_readout(
    embeddings: np.ndarray, outputs: np.ndarray, classes: int, sharpness: float
) -> Readout:
    """From the training clips, whose median familiarity becomes 1."""
    centre = embeddings.mean(axis=1, keepdims=True)
    usual = np.median(Readout(classes, sharpness, centre, 1.0).familiarity(embeddings, outputs))
    return Readout(classes, sharpness, centre, 1 / max(float(usual), 1e-6))
