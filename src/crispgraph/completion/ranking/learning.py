"""From ratings to a ranker: trials on held-out ratings, and then the signals of them all."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from crispgraph.completion.factors import Factors
from crispgraph.completion.ranking import blend
from crispgraph.completion.ranking.newcomers import Newcomers
from crispgraph.completion.ranking.quality import NO_QUALITY
from crispgraph.completion.ranking.ranker import Ranker
from crispgraph.completion.ranking.signals import BANDS, TIMED, Signals, Weights
from crispgraph.completion.ranking.taste import rank_for
from crispgraph.completion.ranking.trials import Trials
from crispgraph.core.progress import Progress

# The latest are harder to foresee than random ones, which would otherwise drown them.
LATEST_EMPHASIS = 1.5
# Taste's first axis is popularity too, in proportion to the user's activity.
POPULARITY = {"popular", "taste 0"}
TIE_BREAK = 0.002


class Ranking(NamedTuple):
    """`shares` are the signals' parts in the highest scores, and `quality` is on held-out data."""

    ranker: Ranker
    newcomers: Newcomers
    shares: dict[str, float]
    quality: dict[str, Any]


class Choice(NamedTuple):
    weights: Weights
    unrated: Weights
    quality: dict[str, Any]


def fit_ranking(trials: Trials, ratings: Factors, progress: Progress) -> Ranking:
    """From all of the trials' ratings. If none is held out, the weights are the usual ones."""
    entries, choice = trials.entries, _choose(trials, progress) if trials.held_out.is_any else None
    if not (choice and choice.weights.keys() & TIMED):
        entries = replace(entries, times=None)
    signals = Signals(entries, trials.graphs, ratings, rank_for(entries), trials.seed)
    heights = blend.heights(signals)
    usual = blend.usual_weights(heights)
    weights, unrated, quality = choice or (usual, _impersonal(signals, usual), NO_QUALITY)
    weights, unrated = _settled(weights, heights), _settled(unrated, heights)
    shares = {name: weight * heights[name] for name, weight in weights.items()}
    shares["taste"] = sum(shares.pop(name) for name in BANDS)
    ranker = signals.ranker(weights, unrated, np.arange(entries.shape[0]))
    progress(3, 3)
    return Ranking(ranker, signals.newcomers(weights), shares, quality)


def _choose(trials: Trials, progress: Progress) -> Choice | None:
    """The latest ratings tell what a user wants next, and random ones what they like for good.

    Both count. Times that tell nothing about the latest are ignored altogether, and so is
    everything else if it does not clearly beat popularity.
    """
    evidence, latest = [], trials.latest()
    if latest and blend.is_gain([found := latest.evidence(latest.usual)], latest.usual, TIMED):
        evidence.append(found._replace(targets=LATEST_EMPHASIS * found.targets))
    else:
        trials = replace(trials, entries=replace(trials.entries, times=None))
    progress(1, 3)
    if not (folds := trials.others()):
        return None
    usual = folds[0].usual
    evidence = evidence * len(folds) + [fold.evidence(usual) for fold in folds]
    if blend.is_gain(evidence, usual, usual.keys() - POPULARITY):
        weights = blend.fitted_weights(evidence, usual)
    else:
        weights = dict.fromkeys(usual, 0.0) | {"popular": 1.0}
    unrated = _impersonal(folds[0].signals, usual)
    if folds[0].signals.friends:
        unrated = blend.fitted_weights([fold.evidence(unrated) for fold in folds], unrated)
    progress(2, 3)
    if trials.held_out.named is not None:
        shown, kind = folds[0], "named"
    else:
        shown, kind = (latest, "latest") if latest else (folds[0], "random")
    return Choice(weights, unrated, shown.quality(weights, unrated) | {"held_out": kind})


def _settled(weights: Weights, heights: Weights) -> Weights:
    """Their highest scores add up to 1, and popularity orders what nothing else does."""
    total = sum(weight * heights[name] for name, weight in weights.items())
    scale = (1 - TIE_BREAK) / total if total else 0
    scaled = {name: scale * weight for name, weight in weights.items()}
    return scaled | {"popular": scaled["popular"] + 1 - scale * total}


def _impersonal(signals: Signals, weights: Weights) -> Weights:
    """Of the signals that need no ratings from the user."""
    return {name: weights[name] for name in (*signals.common, *signals.friends)}
