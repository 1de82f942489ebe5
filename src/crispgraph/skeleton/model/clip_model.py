"""The part of a trained model that labels clips, with NumPy alone."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from crispgraph.core.arrays import Array, Namespace
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.unseen import mark_unseen
from crispgraph.skeleton.data.clip import times_of
from crispgraph.skeleton.data.clips import Namer, as_sequence, check_values, namer, shifted
from crispgraph.skeleton.model.cues import Cues, cue_values
from crispgraph.skeleton.model.intake import Intake
from crispgraph.skeleton.model.long_clips import in_windows
from crispgraph.skeleton.model.mirror import mirror_images, opposite_joints
from crispgraph.skeleton.model.network import CLIPS_AT_ONCE, BoundNetwork, Network, QuickNetwork
from crispgraph.skeleton.model.networks.geometry import movement
from crispgraph.skeleton.model.profile import GestureProfile, duration_of
from crispgraph.skeleton.model.readout import Looks, Readout
from crispgraph.skeleton.model.resampling import clips_last, resample
from crispgraph.skeleton.model.unfamiliar import are_mirrored, are_unfamiliar

Clips = Iterable[np.ndarray]
Sources = Sequence[str] | None


class _Pass(NamedTuple):
    """A few clips on their way through the network."""

    clips: list[np.ndarray]
    seconds: Sequence[float]
    means: np.ndarray
    embeddings: np.ndarray
    outputs: np.ndarray


Measure = Callable[[_Pass], np.ndarray]
"""It gives an array with the clips last."""


@dataclass(frozen=True, eq=False, repr=False)
class ClipModel:
    """Weights, with the classes and the skeleton that they are for.

    Methods take a list of clips (frames, joints, coordinates) of any lengths, as `Intake` does.
    Their `sources` name the clips in error messages.

    Attributes:
        reading: the options with which the training files were read.
        cues: for classes that differ only in speed, size or place.
    """

    network: Network
    classes_: np.ndarray
    layout: Layout
    dimensions: int
    readout: Readout
    profile: GestureProfile
    reading: dict[str, Any] = field(default_factory=dict)
    cues: Cues | None = None

    def predict(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        if self.window or self.cues:
            return self.classes_[self.predict_proba(clips, sources).argmax(axis=1)]
        logits = self._measured(clips, sources, lambda one: one.outputs)
        return self.classes_[logits[: len(self.classes_)].argmax(axis=0)]

    def predict_proba(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Calibrated probabilities (clips, classes), in the order of `classes_`."""
        return self._measured(clips, sources, self._probabilities).T

    def familiarity(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """About 1 for a clip like those trained on, and lower for a gesture never taught."""
        return self._measured(clips, sources, lambda one: self.readout.familiarity(*one[3:]))

    def is_unfamiliar(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Whether each clip is like nothing that was taught, so that its label means little."""

        def judge(one: _Pass) -> np.ndarray:
            movements = movement(np, clips_last(one.means), self.forward.anatomy)
            found = are_unfamiliar(one.clips, movements, *one[3:], self.readout, self.profile)
            return np.maximum(found, self._mirrored(one))

        return self._measured(clips, sources, judge) > 0.5

    def looks_mirrored(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Whether each clip's mirror image is far more like what was taught than it is itself."""
        return self._measured(clips, sources, self._mirrored) > 0.5

    def looks(self, clips: Clips) -> Looks:
        """What a stream would make of each clip as a window, with a row for each."""

        def look(one: _Pass) -> np.ndarray:
            moved = movement(np, clips_last(one.means), self.forward.anatomy)
            own = self.readout.looks(np, *one[3:], self._probabilities(one), moved)
            return np.concatenate(own)

        found = self._measured(clips, None, look).T
        return Looks._make(np.split(found, len(self.classes_) + np.arange(4), axis=1))

    def probabilities(self, xp: Namespace, outputs: Array, chunks: Array, seconds: Array) -> Array:
        """(classes, clips), from the network's outputs for these chunks, and any cues."""
        found = self.readout.probabilities(outputs, xp)
        if not self.cues:
            return found
        return self.cues.weigh(xp, found, cue_values(xp, chunks, self.forward.anatomy, seconds))

    def shows_somebody(self, frames: np.ndarray) -> np.ndarray:
        """For each of these arranged frames, whether a joint in use is seen."""
        marked = mark_unseen(np, frames, self.layout)[..., 0]
        return ~np.isnan(marked.take(self.network.anatomy.joints, axis=1)).all(axis=1)

    def transform(self, clips: Clips, sources: Sources = None) -> np.ndarray:
        """Embeddings (clips, features)."""
        return self._measured(clips, sources, lambda one: one.embeddings).T

    @property
    def connectivity_(self) -> np.ndarray:
        """The matrices Aₖ (terms, nodes, joints in `joints_`). A node is a joint, but for micro."""
        return self.network.operators.copy()

    @property
    def joints_(self) -> np.ndarray:
        """The joints of a clip that the model uses: all, unless there are very many."""
        return self.network.anatomy.joints.copy()

    @property
    def window(self) -> int:
        """The length of the windows that long recordings were cut into for training, or 0."""
        return self.reading.get("window") or 0

    @cached_property
    def is_timed(self) -> bool:
        """Whether a clip's times matter."""
        return bool(self.cues and self.cues.classes_of("speed").any() and self.profile.frame_rate)

    @cached_property
    def intake(self) -> Intake:
        drops_z = self.dimensions == self.reading.get("dimensions") == 2
        return Intake(self.layout, self.dimensions, drops_z)

    @cached_property
    def forward(self) -> BoundNetwork:
        return self.network.bind()

    @cached_property
    def quick(self) -> QuickNetwork:
        return QuickNetwork(self.network)

    def _probabilities(self, one: _Pass) -> np.ndarray:
        if not self.cues:
            return self.readout.probabilities(one.outputs)
        seconds = np.array(one.seconds, np.float32)
        return self.probabilities(np, one.outputs, clips_last(one.means), seconds)

    def _mirrored(self, one: _Pass) -> np.ndarray:
        images = mirror_images(one.means, opposite_joints(self.layout, self.network.anatomy))
        found = are_mirrored(one[3:], map(self.quick, images), self.readout, self.profile)
        return found.astype(np.float32)

    def _measured(self, clips: Clips, sources: Sources, measure: Measure) -> np.ndarray:
        """A long clip gets the mean over its windows."""
        given, found = as_sequence(clips), []
        for number, (arrays, name) in enumerate(self._taken_in(given, namer(sources))):
            if self.window and max(map(len, arrays)) >= 2 * self.window:
                found.append(self._over_windows(arrays, name, measure))
            elif self.is_timed:
                first = number * CLIPS_AT_ONCE
                times = [times_of(clip) for clip in given[first : first + CLIPS_AT_ONCE]]
                found.append(self._block(arrays, name, measure, times))
            else:
                found.append(self._block(arrays, name, measure))
        if not found:
            pose = np.ones((1, *self.intake.shape), np.float32)
            return self._block([pose], str, measure)[..., :0]
        return found[0] if len(found) == 1 else np.concatenate(found, axis=-1)

    def _taken_in(self, clips: Clips, name: Namer) -> Iterator[tuple[list[np.ndarray], Namer]]:
        given = as_sequence(clips)
        # A list's misfits are all told at once. A store is read a block at a time.
        if is_list := isinstance(given, list):
            given = self.intake.arrange(given, name)
        for start in range(0, len(given), CLIPS_AT_ONCE):
            block: Any = given[start : start + CLIPS_AT_ONCE]
            own = shifted(name, start)
            yield self.intake.clean(block if is_list else self.intake.arrange(block, own), own), own

    def _block(
        self, clips: list[np.ndarray], name: Namer, measure: Measure, times: Iterable = ()
    ) -> np.ndarray:
        means = resample(clips, self.network.anatomy, self.network.chunks, name)
        timed = zip_longest(clips, times) if self.cues else ()
        seconds = [duration_of(len(clip), own, self.profile.period) for clip, own in timed]
        return measure(_Pass(clips, seconds, means, *self.quick(means)))

    def _over_windows(self, clips: list[np.ndarray], name: Namer, measure: Measure) -> np.ndarray:
        check_values(clips, name)
        cut = [in_windows(clip, self.window, self.network.anatomy.joints) for clip in clips]
        counts = np.array([len(own) for own in cut])
        windows = [window for own in cut for window in own]
        names = [name(index) for index, own in enumerate(cut) for _ in own]
        blocks = [slice(at, at + CLIPS_AT_ONCE) for at in range(0, len(windows), CLIPS_AT_ONCE)]
        found = [self._block(windows[rows], namer(names[rows]), measure) for rows in blocks]
        sums = np.add.reduceat(np.concatenate(found, axis=-1), counts.cumsum() - counts, axis=-1)
        return sums / counts.astype(np.float32)

    def __getstate__(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}
