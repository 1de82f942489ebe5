"""A plain network for signs: one pose layer for both hands, then convolutions over time."""

import numpy as np
import torch
from torch import nn

FRAMES, STEPS, BATCH = 24, 4000, 64


def described(clip):
    """(frames, 2, 66): each hand's shape in its own size, its wrist's path, and if it shows."""
    hands = np.asarray(clip).reshape(len(clip), 2, 21, 3)
    shown = np.flatnonzero(np.isfinite(hands).any(axis=(1, 2, 3)))
    hands = hands[shown[np.linspace(0, len(shown) - 1, FRAMES).round().astype(int)]]
    shapes = hands - hands[:, :, :1]
    sizes = np.sqrt((shapes**2).sum(axis=3).mean(axis=2))
    paths = (hands[:, :, 0] - np.nanmean(hands[:, :, 0], axis=(0, 1))) / np.nanmean(sizes) / 3
    shapes = (shapes / sizes[..., None, None]).reshape(FRAMES, 2, -1)
    shapes[..., :3] = paths
    return np.nan_to_num(np.concatenate([shapes, *[np.isfinite(sizes)[..., None]] * 3], axis=2))


class Convolutional:
    def __init__(self, seed):
        self.seed = seed

    def fit(self, clips, labels):
        torch.manual_seed(self.seed)
        self.classes_, targets = np.unique(labels, return_inverse=True)
        inputs, targets = self._inputs(clips), torch.from_numpy(targets)
        self.pose = nn.Sequential(nn.Linear(66, 96), nn.ReLU(), nn.Linear(96, 48), nn.ReLU())
        layers = [(nn.Conv1d(96, 96, 3, padding=1), nn.BatchNorm1d(96), nn.ReLU()) for _ in "abc"]
        self.time = nn.Sequential(*sum(layers, ()))
        self.head = nn.Sequential(nn.Dropout(0.3), nn.Linear(192, len(self.classes_)))
        everything = nn.ModuleList([self.pose, self.time, self.head])
        optimizer = torch.optim.AdamW(everything.parameters(), weight_decay=0.1)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=STEPS)
        for _ in range(STEPS):
            rows = torch.randint(len(inputs), (BATCH,))
            logits = self._logits(_varied(inputs[rows]))
            nn.functional.cross_entropy(logits, targets[rows], label_smoothing=0.1).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        everything.eval()
        return self

    def predict(self, clips):
        return self.classes_[self._logits(self._inputs(clips)).argmax(dim=1)]

    def _inputs(self, clips):
        return torch.tensor(np.array([described(clip) for clip in clips]), dtype=torch.float32)

    def _logits(self, inputs):
        motions = self.time(self.pose(inputs).flatten(2).mT)
        return self.head(torch.cat([motions.mean(dim=2), motions.amax(dim=2)], dim=1))


def _varied(inputs):
    """With the hands exchanged, mirrored, and a little askew."""
    is_swapped, is_mirrored = torch.rand(2, len(inputs), 1, 1, 1) < 0.5
    points = inputs.where(is_swapped, inputs.flip(2)).unflatten(3, (22, 3))
    views = torch.eye(3) + 0.12 * torch.randn(len(inputs), 1, 1, 3, 3)
    views[..., 0] *= 1 - 2 * is_mirrored.float()
    return torch.cat([points[..., :21, :] @ views, points[..., 21:, :]], dim=3).flatten(3)
