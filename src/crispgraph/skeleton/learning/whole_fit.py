"""One whole fit: the clip network, then the spotter on it, each with its rehearsal."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from crispgraph.core.progress import Progress, Tally
from crispgraph.skeleton.learning.footage import Footage
from crispgraph.skeleton.learning.spotter_trainer import SpotterTrainer
from crispgraph.skeleton.learning.trainer import Fitted, Trainer
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.spotter import Spotter
from crispgraph.skeleton.scoring.trial import Trial


class Learned(NamedTuple):
    """`held_out_logits` are the rehearsal's, and `losses` has a list for each run."""

    model: ClipModel
    spotter: Spotter | None
    held_out_logits: np.ndarray | None
    trial: Trial | None
    losses: dict[str, list[float]]


def learn(
    trainer: Trainer,
    footage: Footage,
    held_out: np.ndarray,
    as_model: Callable[[Fitted], ClipModel],
    seed: int,
    progress: Progress | None,
) -> Learned:
    recipe, steps = trainer.recipe, trainer.steps(held_out)
    first, second = (math.ceil(part * recipe.spotting * recipe.has_spotter) for part in steps)
    tally = Tally(progress, sum(steps) + first + second)
    rehearsal, finished = trainer.run(held_out, footage, tally)
    losses = ({"rehearsal": rehearsal.losses} if rehearsal else {}) | {"all clips": finished.losses}
    model, logits = as_model(finished), rehearsal.held_out_logits if rehearsal else None
    if not recipe.has_spotter:
        return Learned(model, None, logits, None, losses)

    footage = replace(footage, rate=model.profile.frame_rate)
    live = SpotterTrainer(
        footage, model, trainer.held, trainer.symmetries, recipe, seed, trainer.device
    )
    everything, loop = np.arange(len(held_out)), partial(trainer.loop, tally)
    if rehearsal:
        live.learn(as_model(rehearsal), everything[~held_out], first, loop)
        trial = live.try_out(as_model(rehearsal), everything[held_out], is_held_out=True)
    live.learn(model, everything, second, loop)
    if not rehearsal:
        trial = live.try_out(model, everything, is_held_out=False)
    return Learned(model, live.spotter(), logits, trial, losses)
