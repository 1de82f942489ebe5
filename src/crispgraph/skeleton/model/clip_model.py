"""The part of a trained model that labels clips, with NumPy alone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clips import as_clips, namer
from crispgraph.skeleton.model.network import (
    CLIPS_AT_ONCE,
    BoundNetwork,
    Network,
    QuickNetwork,
    joined,
)
from crispgraph.skeleton.model.profile import GestureProfile
from crispgraph.skeleton.model.readout import Readout
from crispgraph.skeleton.model.resampling import resample

Clips = Iterable[np.ndarray]
Sources = Sequence[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class ClipModel:
    """Weights, with the classes and the skeleton that they are for.

    Methods take a list of clips (frames, joints, coordinates) of any lengths, with NaN for a
    joint that was not seen. Their `sources` name the clips in error messages.
    """

    network: Network
    classes_: np.ndarray
    layout: Layout
    dimensions: int
    readout: Readout
    profile: GestureProfile

    def predict(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        return self.classes_[self._outputs(clips, sources)[1][: len(self.classes_)].argmax(axis=0)]

    def predict_proba(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Calibrated probabilities (clips, classes), in the order of `classes_`."""
        return self.readout.probabilities(self._outputs(clips, sources)[1]).T

    def familiarity(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """About 1 for a clip like those trained on, and lower for a gesture never taught."""
        return self.readout.familiarity(*self._outputs(clips, sources))

    def transform(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Embeddings (clips, features)."""
        return self._outputs(clips, sources)[0].T

    @property
    def connectivity_(self) -> np.ndarray:
        """The matrices Aₖ (terms, receivers, senders), over the joints in `joints_`."""
        return self.network.operators.copy()

    @property
    def joints_(self) -> np.ndarray:
        """The joints of a clip that the model uses: all, unless there are very many."""
        return self.network.anatomy.joints.copy()

    @cached_property
    def forward(self) -> BoundNetwork:
        return self.network.bind()

    @cached_property
    def quick(self) -> QuickNetwork:
        return QuickNetwork(self.network)

    def _outputs(self, clips: Clips, sources: Sources) -> tuple[np.ndarray, np.ndarray]:
        name = namer(sources)
        arrays = as_clips(clips, name, (len(self.layout.joints), self.dimensions))
        if not arrays:
            head = self.network.weights["head"]
            return head.T[:, :0], head[:, :0]
        parts = []
        for start in range(0, len(arrays), CLIPS_AT_ONCE):
            means = resample(
                arrays[start : start + CLIPS_AT_ONCE],
                self.network.anatomy,
                self.network.chunks,
                lambda index, start=start: name(start + index),  # type: ignore[misc]
            )
            parts.append(self.quick(means))
        return joined(parts)

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}
