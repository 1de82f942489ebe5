"""The scikit-learn estimator for skeleton clips."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.skeleton.body.bones import bones_of
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.clip import Clip, times_of
from crispgraph.skeleton.data.clips import Namer, as_sequence, checked_times, namer
from crispgraph.skeleton.data.copies import digest_of, originals
from crispgraph.skeleton.data.dataset import Dataset, Recording
from crispgraph.skeleton.learning.cue_trials import CueTrials, sittings_of
from crispgraph.skeleton.learning.footage import Footage, Place, places_of
from crispgraph.skeleton.learning.holdout import HELD_OUT, apart_from_training, choose_held_out
from crispgraph.skeleton.learning.recipes import Recipe, resolve_recipe
from crispgraph.skeleton.learning.trainer import Fitted, Trainer
from crispgraph.skeleton.learning.whole_fit import learn
from crispgraph.skeleton.live.stream import Stream
from crispgraph.skeleton.model.clip_model import ClipModel, Clips, Sources
from crispgraph.skeleton.model.cues import Cues, checked_choices
from crispgraph.skeleton.model.intake import Intake
from crispgraph.skeleton.model.profile import ASSUMED_FRAME_RATE, GestureProfile, duration_of
from crispgraph.skeleton.model.training_intake import take_in
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.scoring.metrics import scores
from crispgraph.skeleton.scoring.trial import Trial
from crispgraph.skeleton.segmenting.segmentation import Segmentation
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.device import running_on
from crispgraph.training.labels import as_labels, encode_all
from crispgraph.training.protocol import held_out_of, seed_of

CURVE_POINTS = 50
# A model knows its training clips again by nine bytes each, unless that would bloat it.
MOST_RECALLED = 5000
FEWEST_RECORDINGS = 4


class SkeletonClassifier(ClassifierMixin, BaseEstimator):
    """A small recogniser of gestures and actions, with crisp learned connectivity.

    Clips are a list of arrays (frames, joints, 2 or 3) of any lengths. A joint that is NaN, masked,
    all 0 or all −1 was not seen, and a second person's joints follow the first's.

    Args:
        recipe: "default", "tiny", "micro", "paper" or a `Recipe`.
        layout: a `Layout`, the name of a built-in one, a layout file, or a list of bones as pairs
            of joint indices. Without one, that of the clips is used, or bones are inferred.
        random_state: the same seed, machine and number of threads give the same model.
        mirror: also learn each clip's mirror image, for left-handers. It merges classes that are
            each other's mirror image, such as swipes to the left and to the right.
        device: where torch trains; "auto" takes CUDA if it is there and should gain.
        cues: force "speed", "size" or "place" on or off, as in `{"place": False}`. Otherwise each
            is used for the classes that only it tells apart, across people or recordings.

    Attributes:
        recognizer_: the trained `Recognizer`, which predicts without torch.
        validation_score_: the rehearsal's accuracy on the held-out clips, or None.
        held_out_: the positions of the clips held out of the rehearsal, and the probabilities that
            it gave them; None if no clip could be held out.
        live_trial_: the rehearsal's run over whole recordings, which estimates live quality.
    """

    def __init__(
        self,
        recipe: str | Recipe = "default",
        layout: Any = None,
        random_state: int | np.random.RandomState | None = 0,
        mirror: bool = False,
        device: str = "cpu",
        cues: Mapping[str, bool] | None = None,
    ) -> None:
        self.recipe = recipe
        self.layout = layout
        self.random_state = random_state
        self.mirror = mirror
        self.device = device
        self.cues = cues

    def fit(
        self,
        clips: Clips | Dataset,
        labels: Sequence | None = None,
        groups: Sequence | None = None,
        *,
        times: Sequence[np.ndarray] | None = None,
        validation: Any = None,
        sources: Sources = None,
        progress: Progress | None = None,
        checkpoint: PathLike | None = None,
    ) -> Self:
        """Rehearse without a fifth of the clips, calibrate on those, then learn from all.

        Args:
            clips: a list of clips, or a `Dataset`. That gives the arguments left out, its layout,
                its reading options and whatever lies between the marks of its recordings. Its test
                split is never used, nor counted in positions.
            groups: who performed each clip. Whole groups are then held out.
            times: each clip's frame times in seconds, so that streams know the frame rate.
            validation: the share of the clips to hold out, or their positions or a mask.
                Those with a copy among the other clips are trained on.
            sources: the clips' names, for error messages.
            progress: called with the steps done and the steps in all.
            checkpoint: a file that keeps the state of long training, from which the same call
                resumes. It is removed at the end.
        """
        recipe, own, reading = resolve_recipe(self.recipe), None, {}
        choices = checked_choices(self.cues)
        if self.mirror and not recipe.variation:
            raise InputError(f"The recipe {recipe.name} has no augmentation, so it cannot mirror.")
        recordings: Sequence[Recording] = []
        if isinstance(clips, Dataset):
            data = clips.part("train", "validation")
            clips, own, reading = data.clips, data.layout, dict(data.reading)
            recordings = data.recordings
            labels = data.labels if labels is None else labels
            groups = data.subjects if groups is None else groups
            times, sources = data.times if times is None else times, sources or data.sources
            if validation is None:
                validation = [
                    i for i, s in enumerate(data.splits or ()) if s == "validation"
                ] or None
        elif labels is None:
            raise InputError("The clips have no labels. Give one a clip, or give a Dataset.")
        given, name = as_sequence(clips), namer(sources)
        _check_lengths(len(given), labels=labels, groups=groups, times=times)
        classes, targets = encode_all(_in_one_type(labels), len(given), "clip")
        arrays, layout = take_in(given, self.layout, own, name)
        times = _times(given, times, name)
        joints, dimensions = arrays[0].shape[1:]
        if all(len(clip) == 1 for clip in arrays):  # still poses have no start or end to spot
            recipe = replace(recipe, spotter_width=0)

        seed = seed_of(self.random_state)
        places = places_of(given, recordings)
        held_out = _held_out(originals(arrays), targets, classes, groups, validation, places, seed)

        def as_model(fitted: Fitted, cues: Cues | None) -> ClipModel:
            network, readout, profile = fitted.network, fitted.readout, _profile(fitted, cues)
            boned = _with_bones(layout, fitted)
            return ClipModel(network, classes, boned, dimensions, readout, profile, reading, cues)

        run = arrays, targets, held_out, layout, recipe, self.mirror, seed, times, places
        with (
            Checkpoint(checkpoint, *run) as saved,
            running_on(self.device, recipe.work_for(joints), saved) as device,
            threadpool_limits(1, "blas"),  # NumPy's products are small, and its threads would spin
        ):
            trainer = Trainer(
                arrays, targets, times, name, layout, recipe, self.mirror, seed, device, saved
            )
            intake = Intake(layout, dimensions)
            footage = Footage(arrays, targets, times, recordings, places, intake, trainer.anatomy)
            sittings = sittings_of(targets, groups, sources)
            trials = CueTrials(trainer.chunks, targets, _seconds(arrays, times), sittings, choices)
            model, spotter, shares, trial, losses = learn(
                trainer, footage, trials, held_out, as_model, seed, progress
            )

        self.classes_, self.held_out_, self.live_trial_, estimate = classes, None, trial, None
        if shares is not None:
            self.held_out_ = np.flatnonzero(held_out), shares.T
            estimate = scores(targets[held_out].tolist(), shares.argmax(axis=0).tolist())
        self.validation_score_ = estimate["accuracy"] if estimate else None
        training = {
            "recipe": recipe.name,
            "clips": len(arrays),
            "taught": " ".join(map(digest_of, arrays)) if len(arrays) <= MOST_RECALLED else "",
            "held_out": estimate,
            "live": trial and trial.summary(),
            "losses": {run: _curve(own) for run, own in losses.items()},
        }
        self.recognizer_ = Recognizer(**model.__getstate__(), training=training, spotter=spotter)
        return self

    def predict(self, clips: Clips) -> np.ndarray:
        return self._trained.predict(clips)

    def predict_proba(self, clips: Clips) -> np.ndarray:
        return self._trained.predict_proba(clips)

    def familiarity(self, clips: Clips) -> np.ndarray:
        return self._trained.familiarity(clips)

    def is_unfamiliar(self, clips: Clips) -> np.ndarray:
        return self._trained.is_unfamiliar(clips)

    def looks_mirrored(self, clips: Clips) -> np.ndarray:
        return self._trained.looks_mirrored(clips)

    def transform(self, clips: Clips) -> np.ndarray:
        return self._trained.transform(clips)

    def read(self, path: PathLike, **options: Any) -> Clip:
        return self._trained.read(path, **options)

    def stream(self, **options: Any) -> Stream:
        return self._trained.stream(**options)

    def segment(self, frames: Any, times: Any = None, **options: Any) -> Segmentation:
        return self._trained.segment(frames, times, **options)

    def segment_scores(self, recordings: Sequence[Recording]) -> dict[str, Any]:
        return self._trained.segment_scores(recordings)

    def replay(self, recordings: Sequence[Recording], **options: Any) -> Trial:
        return self._trained.replay(recordings, **options)

    def trained_on(self, clips: Clips) -> np.ndarray:
        return self._trained.trained_on(clips)

    def export(self, path: PathLike, **options: Any) -> None:
        self._trained.export(path, **options)

    def save(self, path: PathLike) -> None:
        self._trained.save(path)

    @property
    def connectivity_(self) -> np.ndarray:
        return self._trained.connectivity_

    @property
    def cues_(self) -> dict[str, list[Any]]:
        return self._trained.cues_

    @property
    def joints_(self) -> np.ndarray:
        return self._trained.joints_

    @property
    def n_weights_(self) -> int:
        return self._trained.n_weights_

    @property
    def _trained(self) -> Recognizer:
        if not hasattr(self, "recognizer_"):  # scikit-learn's check is slow beside a prediction
            check_is_fitted(self)
        return self.recognizer_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.allow_nan = True
        return tags


def _in_one_type(labels: Sequence) -> list[Any]:
    """Numbers among words become words."""
    given = as_labels(list(labels), len(labels), "clip")
    return given if None in given else np.array(given).tolist()


def _check_lengths(clips: int, **lists: Sequence | None) -> None:
    if not clips:
        raise InputError("There are no clips to train on.")
    for what, values in lists.items():
        if values is not None and len(values) != clips:
            raise InputError(f"There are {clips} clips but {len(values)} {what}. Give one a clip.")


def _held_out(
    first: np.ndarray,
    targets: np.ndarray,
    classes: np.ndarray,
    groups: Sequence | None,
    validation: Any,
    places: dict[int, Place],
    seed: int,
) -> np.ndarray:
    share, named = held_out_of(validation, len(targets), HELD_OUT, from_end=True)
    if not share:
        return np.zeros(len(targets), dtype=bool)
    if named is not None:
        if len(untaught := np.setdiff1d(targets[named], targets[~named])):
            raise InputError(
                f"Every example of {', '.join(map(str, classes[untaught]))} is marked for "
                "validation. Leave some of each class to train on."
            )
        if (marked := apart_from_training(named, first)).any():
            return marked
    if len(places) == len(targets) and (groups is None or len(set(groups)) < 2):
        # A whole recording shows live quality best, where there are enough to spare one.
        recordings = [places[row].recording for row in range(len(targets))]
        held_out = choose_held_out(targets, recordings, first, np.random.default_rng(seed), share)
        if FEWEST_RECORDINGS <= len(set(recordings)) < len(targets) and held_out.any():
            return held_out
    return choose_held_out(targets, groups, first, np.random.default_rng(seed), share)


def _times(clips: Sequence, times: Sequence | None, name: Namer) -> list[np.ndarray] | None:
    """Those given, or else those that every clip carries."""
    if times is None:
        times = [times_of(clip) for clip in clips]
        if any(stamps is None for stamps in times):
            return None
    return [checked_times(times[i], len(clip), name(i)) for i, clip in enumerate(clips)]


def _seconds(clips: Sequence[np.ndarray], times: list[np.ndarray] | None) -> np.ndarray:
    timed = zip_longest(map(len, clips), times or ())
    return np.array([duration_of(frames, own, 1 / ASSUMED_FRAME_RATE) for frames, own in timed])


def _profile(fitted: Fitted, cues: Cues | None) -> GestureProfile:
    """Familiarity is one class's lead over the rest, and means nothing if all of them are alike."""
    if cues and not cues.families.any() and cues.trust[0] < 0.5:
        return replace(fitted.profile, usual_familiarity=[0.01] * len(cues.families))
    return fitted.profile


def _with_bones(layout: Layout, fitted: Fitted) -> Layout:
    anatomy = fitted.network.anatomy
    joints = anatomy.joints.tolist()
    inferred = tuple((joints[a], joints[b]) for a, b in bones_of(anatomy.parents))
    return layout if layout.bones else replace(layout, bones=inferred)


def _curve(losses: list[float]) -> dict[str, Any]:
    parts = np.array_split(losses, min(CURVE_POINTS, len(losses)))
    return {"steps": len(losses), "loss": [round(float(part.mean()), 4) for part in parts]}
