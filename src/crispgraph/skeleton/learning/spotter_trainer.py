"""Training a spotter on a clip network, and finding the threshold at which it works best."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.learning.footage import Footage, Mark
from crispgraph.skeleton.learning.motions import seen_afresh
from crispgraph.skeleton.learning.recipes import Recipe, Variation
from crispgraph.skeleton.learning.scenes import LONGEST_GESTURE, SCENE_TICKS, Cast, Splicer
from crispgraph.skeleton.learning.symmetry import Symmetry
from crispgraph.skeleton.learning.trainable_spotter import TrainableSpotter, truth_of
from crispgraph.skeleton.live.detector import THRESHOLD, is_background
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.profile import ASSUMED_FRAME_RATE, by_class
from crispgraph.skeleton.model.spotter import Spotter
from crispgraph.skeleton.scoring.trial import LOWEST_THRESHOLD, Trial
from crispgraph.training.dice import Dice

Train = Callable[..., list[float]]
"""The training loop, as (loss_at, optimizers, steps, state)."""

_SCENES_A_STEP, _FEWEST_SCENES, _MOST_SCENES = 2.0, 8, 2000
_VIEWS_A_SCENE = 3
_TICK_SECONDS, _LONGEST_TICK_SECONDS = 0.1, 1 / 3
# A usual gesture has at most so many ticks, and the briefest class at least so many.
_MOST_TICKS, _FEWEST_TICKS = 32, 5
_TRIAL_SCENES, _TRIAL_STRETCHES, _TRIAL_TICKS = 32, 64, 1000
# The score at which most data sets work best. A trial moves it as far as its evidence goes.
_USUAL_SCORE, _SCORE_SPREAD = 0.29, 0.5
_SCORES = np.geomspace(0.05, 0.8, 33)


class SpotterTrainer:
    """The same spotter learns on the rehearsal's clip network, and then on the finished one."""

    def __init__(
        self,
        footage: Footage,
        model: ClipModel,
        held: np.ndarray,
        paced: np.ndarray,
        symmetries: list[Symmetry],
        recipe: Recipe,
        seed: int,
        device: torch.device,
    ) -> None:
        self.footage, self.recipe, self.random = footage, recipe, np.random.default_rng(seed)
        rows = range(len(footage.targets))
        frames = [len(clip.frames) * clip.pace for clip in map(footage.clip, rows)]
        lengths = by_class(np.array(frames), footage.targets, 0.5)
        silent = np.array([is_background(label) for label in model.classes_.tolist()])
        lasting = held | silent | bool(model.window)
        timed = lengths[~lasting] if not lasting.all() else np.array([model.window or 30.0])
        tick = _tick_for(timed, footage.rate or ASSUMED_FRAME_RATE)
        lasting = lasting | footage.bouts | footage.is_tiled | (lengths > LONGEST_GESTURE * tick)
        self.cast = Cast(held, lasting, silent, paced, tick, symmetries)
        self.step_gain = float(np.median(timed)) / recipe.chunks / tick
        self.power = _power_for(_USUAL_SCORE)
        self.network = TrainableSpotter(recipe, len(held), Dice(seed, device))

    def learn(self, model: ClipModel, rows: np.ndarray, steps: int, train: Train) -> list[float]:
        """From scenes of the clips at `rows`, as this model's clip network sees them."""
        splicer = Splicer(self.footage, rows, self.cast, self.random)
        count = min(max(round(_SCENES_A_STEP * steps), _FEWEST_SCENES), _MOST_SCENES)
        features = np.empty((count, SCENE_TICKS, self.recipe.pose_width), np.float32)
        truths, anatomy, variation = [], self.footage.anatomy, self.recipe.variation or Variation()
        for number, own in enumerate(features):
            if number % _VIEWS_A_SCENE == 0:
                scene, marks = splicer.scene()
                truth = truth_of(marks, self.cast.lasting)
                # A finger's joints must not be moved as far as a thigh's.
                bones = np.linalg.norm(scene[::16] - scene[::16, anatomy.parents], axis=-1)
                bones = np.minimum(bones.mean(axis=0), anatomy.size)[:, None]
            poses = seen_afresh(scene[:SCENE_TICKS], bones, variation, self.random)
            moves = np.diff(poses, axis=0, prepend=poses[:1]) * self.step_gain
            own[...] = model.forward.pose_features(poses, moves)
            truths.append(truth)
        network = self.network
        batches = network.study(features, np.stack(truths), self.footage.is_tiled)
        return train(lambda _: network.loss(*next(batches)), network.optimizers(), steps, [batches])

    def spotter(self) -> Spotter:
        (weights, hindsight), cast = self.network.freeze(), self.cast
        timing = cast.tick, self.step_gain, cast.lasting.tolist()
        return Spotter(weights, *timing, self.power, hindsight, self.footage.is_tiled)

    def try_out(self, model: ClipModel, rows: np.ndarray, is_held_out: bool) -> Trial:
        """Stream the recordings around the clips at `rows`, or else scenes spliced from those.

        Held-out clips set the operating point.
        """
        recordings, basis = self._marked(model, rows), "marked recordings"
        if not recordings:
            recordings, basis = self._spliced(model, rows), "spliced clips"
            rate = 1 / model.profile.period  # only with a rate does a frame stand for a whole tick
            model = replace(model, profile=replace(model.profile, frame_rate=rate))
        trial = Trial.of(model, self.spotter(), recordings, basis=basis, is_held_out=is_held_out)
        trial = replace(trial, clips=len(rows))
        if not is_held_out:
            return trial
        before, self.power = self.power, _power_for(_best_score(trial, self.power))
        return trial.raised_to(self.power / before)

    def _marked(self, model: ClipModel, rows: np.ndarray) -> list[Recording]:
        stretches, found = self.footage.stretches(rows), []
        for one in stretches[:: -(-len(stretches) // _TRIAL_STRETCHES) or 1]:
            reach = one.marks[0].stop + _TRIAL_TICKS * self.cast.tick / one.pace
            marks = [mark for mark in one.marks if mark.stop <= reach]
            stop = min([round(reach), *(mark.start for mark in one.marks if mark.stop > reach)])
            first = max(marks[0].start - round(_TRIAL_TICKS * self.cast.tick / one.pace), 0)
            own = slice(first, max(stop, *(mark.stop for mark in marks)))
            times = None if one.times is None else one.times[own]
            spans = _spans(model, [Mark(t, a - first, b - first) for t, a, b in marks])
            found.append(Recording(one.frames[own], times, spans, str(one.source)))
        return found

    def _spliced(self, model: ClipModel, rows: np.ndarray) -> list[Recording]:
        splicer, found = Splicer(self.footage, rows, self.cast, self.random), []
        for number in range(min(_TRIAL_SCENES, self.recipe.steps_for(len(rows)))):
            poses, marks = splicer.scene()
            frames = np.full((len(poses), *model.intake.shape), np.nan, np.float32)
            frames[:, self.footage.anatomy.joints] = poses
            times = np.arange(len(poses)) * self.cast.tick * model.profile.period
            found.append(Recording(frames, times, _spans(model, marks), f"splice {number + 1}"))
        return found


def _spans(model: ClipModel, marks: list[Mark]) -> list[Span]:
    return [Span(str(model.classes_[target]), start, stop - 1) for target, start, stop in marks]


def _tick_for(lengths: np.ndarray, rate: float) -> int:
    frames = max(_TICK_SECONDS * rate, np.median(lengths) / _MOST_TICKS)
    return max(1, round(min(frames, lengths.min() / _FEWEST_TICKS, _LONGEST_TICK_SECONDS * rate)))


def _power_for(score: float) -> float:
    return float(np.log(THRESHOLD) / np.log(score))


def _best_score(trial: Trial, power: float) -> float:
    """The mean of the scores, weighted by a prior and by how well each did in the trial."""
    curve = [trial.scores(max(score**power, LOWEST_THRESHOLD)) for score in _SCORES]
    f1, gestures = np.array([one["f1"] for one in curve]), max(curve[0]["gestures"], 1)
    # F1's standard error, but a trial on a short rehearsal is never worth more than 0.02.
    error = max(0.4 / gestures**0.5, 0.02)
    belief = (f1 - f1.max()) / error - (np.log(_SCORES / _USUAL_SCORE) / _SCORE_SPREAD) ** 2 / 2
    return float(np.exp(np.average(np.log(_SCORES), weights=np.exp(belief))))
