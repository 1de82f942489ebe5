"""DD-Net (Yang, Sakti, Wu and Nakamura 2019) with 16 filters and batch norm over channels.

Three streams (all distances between joints, slow motion, fast motion) feed a temporal CNN. Label
smoothing and weight decay are added in the peer's favour: without them it scores 88 to 90% on FPHA.
"""

import numpy as np
import torch
from torch import nn

from benchmarks.peers.frames import resampled

FILTERS = 16
EPOCHS = 600
BATCH_SIZE = 64
VARIANTS = 20


def block(inputs, outputs, width):
    return nn.Sequential(
        nn.Conv1d(inputs, outputs, width, padding=width // 2, bias=False),
        nn.BatchNorm1d(outputs),
        nn.LeakyReLU(0.2, inplace=True),
    )


def embedding(inputs, pool):
    return nn.Sequential(
        block(inputs, 2 * FILTERS, 1),
        block(2 * FILTERS, FILTERS, 3),
        block(FILTERS, FILTERS, 1),
        nn.MaxPool1d(pool),
    )


def stage(inputs, outputs, pool):
    return nn.Sequential(block(inputs, outputs, 3), block(outputs, outputs, 3), pool)


def dense(inputs):
    return nn.Sequential(
        nn.Linear(inputs, 128, bias=False), nn.BatchNorm1d(128), nn.LeakyReLU(0.2), nn.Dropout(0.5)
    )


class Network(nn.Module):
    def __init__(self, widths, classes):
        super().__init__()
        self.streams = nn.ModuleList(map(embedding, widths, (2, 2, 1)))
        self.backbone = nn.Sequential(
            stage(3 * FILTERS, 2 * FILTERS, nn.MaxPool1d(2)),
            stage(2 * FILTERS, 4 * FILTERS, nn.MaxPool1d(2)),
            stage(4 * FILTERS, 8 * FILTERS, nn.AdaptiveMaxPool1d(1)),
            nn.Flatten(),
            dense(8 * FILTERS),
            dense(128),
            nn.Linear(128, classes),
        )

    def forward(self, inputs):
        embedded = [stream(x) for stream, x in zip(self.streams, inputs, strict=True)]
        return self.backbone(torch.cat(embedded, dim=1))


def streams(clips):
    poses = torch.from_numpy(np.stack([resampled(clip) for clip in clips]))
    first, second = torch.triu_indices(poses.shape[2], poses.shape[2], 1)
    distances = (poses[:, :, first] - poses[:, :, second]).norm(dim=-1)
    motions = [frames.diff(dim=1, append=frames[:, -1:]) for frames in (poses, poses[:, ::2])]
    return [x.flatten(2).mT.contiguous() for x in (distances, *motions)]


def most_frames(clip, generator):
    """The only augmentation: a random stretch of at least 80% of the frames."""
    length = max(1, round(len(clip) * generator.uniform(0.8, 1)))
    start = generator.integers(len(clip) - length + 1)
    return clip[start : start + length]


class DDNet:
    def __init__(self, seed, epochs=EPOCHS):
        self.seed, self.epochs = seed, epochs

    def fit(self, clips, labels, after_epoch=lambda: None):
        torch.manual_seed(self.seed)
        generator = np.random.default_rng(self.seed)
        self.classes_, targets = np.unique(labels, return_inverse=True)
        # Drawn ahead, so that the time of an epoch is the network's alone.
        count = min(VARIANTS, self.epochs)
        variants = [streams([most_frames(c, generator) for c in clips]) for _ in range(count)]
        self.network = Network([x.shape[1] for x in variants[0]], len(self.classes_))
        self.n_weights_ = sum(weight.numel() for weight in self.network.parameters())
        optimizer = torch.optim.AdamW(self.network.parameters(), 3e-3, weight_decay=0.1, fused=True)
        rate = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, self.epochs, 1e-5)
        for epoch in range(self.epochs):
            for rows in torch.randperm(len(clips)).tensor_split(-(-len(clips) // BATCH_SIZE)):
                optimizer.zero_grad()
                logits = self.network([x[rows] for x in variants[epoch % VARIANTS]])
                wanted = torch.from_numpy(targets)[rows]
                nn.functional.cross_entropy(logits, wanted, label_smoothing=0.1).backward()
                optimizer.step()
            rate.step()
            after_epoch()
        return self

    @torch.no_grad()
    def predict(self, clips):
        return self.classes_[self.network.eval()(streams(clips)).argmax(dim=1).numpy()]
