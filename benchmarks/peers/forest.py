"""The plain way to label animals' frames: a random forest on windowed distances and speeds."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

WINDOWS = (5, 15, 45)
EVERY = 5


def features(frames):
    table = pd.DataFrame(np.asarray(frames).reshape(len(frames), -1))
    points = table.interpolate(limit_direction="both").fillna(0).to_numpy().reshape(frames.shape)
    first, second = np.triu_indices(points.shape[1], 1)
    distances = np.linalg.norm(points[:, first] - points[:, second], axis=-1)
    speeds = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=-1)
    values = pd.DataFrame(np.hstack([distances, speeds]))
    windows = [values.rolling(length, min_periods=1, center=True) for length in WINDOWS]
    return np.hstack([part for one in windows for part in (one.mean(), one.std(ddof=0))])


def forest_labels(training, recordings, seed):
    """A label for each frame of each recording, learned from the marked frames of `training`."""
    rows, labels = [], []
    for one in training:
        own = features(one.frames)
        for label, start, end in one.spans:
            rows.append(own[start : end + 1 : EVERY])
            labels += [label] * len(rows[-1])
    forest = RandomForestClassifier(
        100, min_samples_leaf=20, class_weight="balanced", max_samples=0.3, random_state=seed
    )
    forest.fit(np.vstack(rows), labels)
    return [forest.predict(features(one.frames)) for one in recordings]
