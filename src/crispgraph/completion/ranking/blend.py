"""Choosing the signals' weights, by least squares on ratings that are held out."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from crispgraph.completion.ranking.signals import BANDS, Signals, Weights

# Before any evidence, each signal's highest score is this share of taste's.
SHARES = {"popular": 0.03, "trending": 0.03, "rating": 0.05, "recent taste": 0.2}
LINKS_SHARE = 0.15
# The usual weights count as this many candidates' evidence.
PRIOR = 300.0
SAMPLED_USERS, SAMPLED_ITEMS = 100, 1000


def heights(signals: Signals) -> Weights:
    """Each signal's highest score, in the mean over some users."""
    rows = np.flatnonzero(signals.counts)
    rows = rows[:: -(-len(rows) // SAMPLED_USERS)]
    items = signals.common["popular"].argsort()[-SAMPLED_ITEMS:]
    dense = {name: left @ right[items].T for name, (left, right) in signals.low_rank(rows).items()}
    found = {name: scores.max(axis=1) for name, scores in dense.items()}
    found |= {name: signals.boosts({name: 1}, rows).max(axis=1) for name in signals.linked}
    return {name: abs(float(tops.mean())) for name, tops in found.items()}


def usual_weights(heights: Weights) -> Weights:
    """Taste's highest score is about 1."""
    weights = {
        name: SHARES.get(name, LINKS_SHARE) / height if height > 1e-6 else 0.0
        for name, height in heights.items()
    }
    return weights | dict.fromkeys(BANDS, 1 / sum(heights[name] for name in BANDS))


class Evidence(NamedTuple):
    """For users by candidates: each signal, and whether it is a hit. Every row sums to 0."""

    signals: dict[str, np.ndarray]
    targets: np.ndarray

    def errors(self, weights: Weights) -> np.ndarray:
        """Each user's sum of squares."""
        fitted = sum(weight * self.signals[name] for name, weight in weights.items())
        return np.square(self.targets - fitted).sum(axis=1)


def fitted_weights(evidence: Sequence[Evidence], usual: Weights) -> Weights:
    """None is negative, so no item far below the candidates can overtake them."""
    design = np.array([np.concatenate([e.signals[n].ravel() for e in evidence]) for n in usual])
    targets = np.concatenate([part.targets.ravel() for part in evidence])
    gram, moments, prior = design @ design.T, design @ targets, np.array(list(usual.values()))
    ridge = np.diag(gram) * PRIOR / len(targets)
    ridge[ridge == 0] = 1
    # The usual weights, at the size that fits best.
    prior *= max(prior @ moments / max(prior @ gram @ prior, 1e-30), 1e-3)
    root = np.linalg.cholesky(gram + np.diag(ridge))
    weights = nnls(root.T, np.linalg.solve(root, moments + ridge * prior))[0]
    return dict(zip(usual, weights.tolist(), strict=True))


def is_gain(evidence: Sequence[Evidence], usual: Weights, added: Collection[str]) -> bool:
    """Whether these signals lower users' errors by two standard errors."""
    fewer = {name: weight for name, weight in usual.items() if name not in added}
    without, within = fitted_weights(evidence, fewer), fitted_weights(evidence, usual)
    gains = np.concatenate([part.errors(without) - part.errors(within) for part in evidence])
    return bool(gains.mean() > 2 * gains.std() / np.sqrt(len(gains)))
