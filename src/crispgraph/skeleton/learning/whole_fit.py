"""One whole fit: the clip network, then the spotter on it, each with its rehearsal."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from crispgraph.core.progress import Progress, Tally
from crispgraph.skeleton.learning.cue_trials import CueTrials
from crispgraph.skeleton.learning.footage import Footage
from crispgraph.skeleton.learning.spotter_trainer import SpotterTrainer
from crispgraph.skeleton.learning.trainer import Fitted, Trainer
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.cues import Cues
from crispgraph.skeleton.model.spotter import Spotter
from crispgraph.skeleton.scoring.trial import Trial


class Learned(NamedTuple):
    """`held_out_probabilities` are the rehearsal's, and `losses` has a list for each run."""

    model: ClipModel
    spotter: Spotter | None
    held_out_probabilities: np.ndarray | None
    trial: Trial | None
    losses: dict[str, list[float]]


def learn(
    trainer: Trainer,
    footage: Footage,
    trials: CueTrials,
    held_out: np.ndarray,
    as_model: Callable[[Fitted, Cues | None], ClipModel],
    seed: int,
    progress: Progress | None,
) -> Learned:
    recipe, steps = trainer.recipe, trainer.steps(held_out)
    # Real movement around the gestures is as much again to learn as the spliced scenes.
    spotting = recipe.spotting * recipe.has_spotter * (2 if footage.has_surroundings else 1)
    first, second = (math.ceil(part * spotting) for part in steps)
    tally = Tally(progress, sum(steps) + first + second)
    if footage.bouts.mean() >= 0.5 and trials.share_a_scale():
        trainer.keep_scale()  # one pose of an animal says little about its size
    rehearsal, finished = trainer.run(held_out, footage, tally)
    losses = ({"rehearsal": rehearsal.losses} if rehearsal else {}) | {"all clips": finished.losses}
    everything, early, probabilities = np.arange(len(held_out)), None, None
    model = as_model(finished, trials.cues(everything))
    if rehearsal:
        early = as_model(rehearsal, model.cues and trials.cues(everything[~held_out]))
        probabilities = early.readout.probabilities(rehearsal.held_out_logits)
        if early.cues:
            probabilities = early.cues.weigh(np, probabilities, trials.values(everything[held_out]))
    if not recipe.has_spotter:
        return Learned(model, None, probabilities, None, losses)

    footage, loop = replace(footage, rate=model.profile.frame_rate), partial(trainer.loop, tally)
    paced = footage.bouts & trials.choices.get("speed", True)
    paced |= model.cues.classes_of("speed") if model.cues else False
    live = SpotterTrainer(
        footage, model, trainer.held, paced, trainer.symmetries, recipe, seed, trainer.device
    )
    if early:
        live.learn(early, everything[~held_out], first, loop)
        trial = live.try_out(early, everything[held_out], is_held_out=True)
    live.learn(model, everything, second, loop)
    if not early:
        trial = live.try_out(model, everything, is_held_out=False)
    return Learned(model, live.spotter(), probabilities, trial, losses)
