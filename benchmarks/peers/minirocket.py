"""aeon's MiniRocketClassifier on 32 resampled frames, with joints relative to the first."""

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier

from benchmarks.peers.frames import FRAMES, resampled


class MiniRocket:
    def __init__(self, seed):
        self.model = MiniRocketClassifier(n_jobs=1, random_state=seed)

    def fit(self, clips, labels):
        self.model.fit(self.series(clips), np.asarray(labels))
        return self

    def predict(self, clips):
        return self.model.predict(self.series(clips))

    @staticmethod
    def series(clips):
        frames = np.stack([resampled(clip) for clip in clips])
        frames[:, :, 1:] -= frames[:, :, :1]
        return np.ascontiguousarray(frames.reshape(len(clips), FRAMES, -1).transpose(0, 2, 1))
