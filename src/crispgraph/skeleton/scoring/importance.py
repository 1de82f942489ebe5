"""Which joints matter for each class."""

import numpy as np

from crispgraph.skeleton.data.clips import namer
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.resampling import clips_last, resample


def joint_importance(model: ClipModel, clips: list[np.ndarray], targets: np.ndarray) -> np.ndarray:
    """For each clip and used joint, how far the true class's lead over the mean logit falls when
    the joint's signal is replaced by its average over these clips."""
    network, forward = model.network, model.forward
    name = namer(None)
    clips = model.intake.clean(model.intake.arrange(clips, name), name)
    signal = forward.describe(clips_last(resample(clips, network.anatomy, network.chunks, name)))

    def lead(signal: np.ndarray) -> np.ndarray:
        logits = forward.from_signal(signal)[1][: network.classes]
        return logits[targets, np.arange(len(clips))] - logits.mean(axis=0)

    average, whole = signal.mean(axis=2, keepdims=True), lead(signal)
    joints = np.arange(len(signal))[:, None, None]
    falls = [whole - lead(np.where(joints == joint, average, signal)) for joint in joints]
    return np.stack(falls, axis=1)
