"""Temperature scaling (Guo et al. 2017), so that a probability of 0.9 is right 9 times in 10."""

import numpy as np

from crispgraph.skeleton.model.networks.forward import softmax

SHARPNESSES = np.geomspace(0.05, 4, 121)


def best_sharpness(logits: np.ndarray, targets: np.ndarray) -> float:
    """The factor on held-out logits (classes, clips) that gives the least cross entropy.

    As in Platt scaling, the targets allow for one unseen mistake: a few clips that all happen to
    be right must not make the model certain.
    """
    classes, clips = logits.shape
    doubt = 1 / (clips + 2)
    wanted = softmax(np, np.where(np.arange(classes)[:, None] == targets, -np.inf, logits)) * doubt
    wanted[targets, np.arange(clips)] = 1 - doubt
    losses = [
        -(wanted * np.log(softmax(np, factor * logits.astype(np.float64)) + 1e-300)).sum()
        for factor in SHARPNESSES
    ]
    return float(SHARPNESSES[np.argmin(losses)])
