"""Training windows: the clips, varied as people, cameras and a live stream would vary them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import array_api_compat.torch as xp
import numpy as np
import torch
from torch import Tensor

from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.learning.recipes import Recipe, Variation
from crispgraph.skeleton.learning.symmetry import Symmetry
from crispgraph.skeleton.model.chunking import chunk_weights
from crispgraph.training.rounds import Rounds


class Batch(NamedTuple):
    """Windows, and what each shows.

    Attributes:
        chunks: (coordinates, joints, chunks, windows).
        overlap: each window's intersection over union with its gesture.
        edges: (windows, 2); how much later the gesture starts and ends than the window does, in
            window lengths.
    """

    chunks: Tensor
    targets: Tensor
    overlap: Tensor
    edges: Tensor


# Drawing is mostly small arithmetic, so several batches cost little more than one.
BATCHES_AT_ONCE = 2
NON_GESTURES = 0.2


class Windows:
    """Draws windows from `grids`, the clips as (clips, times, joints, coordinates).

    Time runs from 0 to 1 within a clip. Outside it the end pose is held, or passes into another
    clip: that is what a stream shows before and after a gesture.

    Args:
        held: for each class, whether it is a held pose, of which any part is the whole.
    """

    def __init__(
        self,
        grids: ChunkCache,
        targets: np.ndarray,
        held: np.ndarray,
        anatomy: Anatomy,
        symmetries: Sequence[Symmetry],
        recipe: Recipe,
        generator: torch.Generator,
    ) -> None:
        self.grids = grids
        self.targets = torch.from_numpy(targets)
        self.held = torch.from_numpy(held)
        self.symmetries = symmetries
        self.recipe = recipe
        self.variation = recipe.variation or Variation()
        self.generator = generator
        # A finger's joints must not be moved as far as a thigh's.
        poses = torch.from_numpy(grids.gather(lambda block: block[:, grids.shape[1] // 2]))
        bones = (poses - poses[:, anatomy.parents]).norm(dim=-1).mean(dim=0)
        self.bone_lengths = bones.clamp(max=float(anatomy.size[0]))[:, None]

    def batches(self, clips: np.ndarray, non_gestures: np.ndarray) -> Rounds[Batch]:
        """Endless batches of these clips, with every class equally likely, and of the chunk means
        of any real movement that is no gesture."""
        pool, others = torch.from_numpy(clips), torch.from_numpy(non_gestures)
        rarity = 1 / self.targets[pool].bincount()[self.targets[pool]]
        size = self.recipe.batch_size

        def draw() -> list[Batch]:
            picks = torch.multinomial(
                rarity, size * BATCHES_AT_ONCE, True, generator=self.generator
            )
            drawn = [part.split(size) for part in self._draw(pool[picks], others)]
            return [
                Batch(means.permute(3, 2, 1, 0).contiguous(), *truth)
                for means, *truth in zip(*drawn, strict=True)
            ]

        return Rounds(draw, self.generator)

    def _draw(self, clips: Tensor, others: Tensor) -> tuple[Tensor, ...]:
        targets = self.targets[clips]
        start, end = self._spans(len(clips))
        means = self._with_surroundings(clips, start + (end - start) * self._pace(len(clips)))
        overlap, edges = self._placement(targets, start, end)
        if len(others):
            rows = (self._uniform(len(clips)) < NON_GESTURES).nonzero()[:, 0]
            picks = torch.randint(len(others), rows.shape, generator=self.generator)
            means[rows], overlap[rows] = others[picks], 0
        return self._reshape(means, targets), targets, overlap, edges

    def _spans(self, count: int) -> tuple[Tensor, Tensor]:
        trims = self.variation.trim * self._signed(2, count, 1) ** 3
        start, end = trims[0], 1 - trims[1]
        length = torch.exp(self._signed(count, 1) * math.log(3.5))
        middle = 0.5 + self._signed(count, 1) * (0.5 + 0.6 * length)
        stray = self._uniform(count, 1) < self.variation.strays
        return start.where(~stray, middle - length / 2), end.where(~stray, middle + length / 2)

    def _pace(self, count: int) -> Tensor:
        even = torch.linspace(0, 1, self.recipe.chunks + 1)
        waves = torch.stack([torch.sin(math.pi * even), torch.sin(2 * math.pi * even) / 2])
        return even + self.variation.warp * self._signed(count, 2) @ waves

    def _placement(self, targets: Tensor, start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
        held = self.held[targets, None]
        first, last = start.clamp(0, 1) * held, end.clamp(0, 1).where(held, 1)
        inside = (end.minimum(last) - start.maximum(first)).clamp(min=0)
        overlap = inside / (end.maximum(last) - start.minimum(first))
        return overlap[:, 0], torch.cat([first - start, last - end], dim=1) / (end - start)

    def _with_surroundings(self, clips: Tensor, edges: Tensor) -> Tensor:
        middles, widths = (edges[:, 1:] + edges[:, :-1]) / 2, edges.diff()
        grids = torch.from_numpy(self.grids[clips.numpy()])
        if self.held.any():
            # A pose may be held more steadily than in any clip, or by a quieter tracker.
            calm = (2 * self._signed(len(clips))).clamp(0, 1) * self.held[self.targets[clips]]
            grids = grids.lerp(grids[:, grids.shape[1] // 2, None], calm[:, None, None, None])
        means = self._means(grids, middles, widths)

        beyond = middles - middles.clamp(0, 1)
        far = (beyond.abs().amax(dim=1) > 0.1) & (self._uniform(len(clips)) < 0.7)
        rows = far.nonzero()[:, 0]
        others = (rows - 1) % len(clips)
        beyond = beyond[rows]
        passage = 0.05 + 1.5 * self._uniform(len(rows), 1) ** 2
        # The neighbour stops short of being a whole gesture itself.
        into = (beyond.abs() - passage).clamp(0, 0.4)
        neighbours = self._means(
            grids.index_select(0, others), into.where(beyond > 0, 1 - into), widths[rows]
        )
        end_centres = grids[:, [0, -1]].mean(dim=2)
        shifts = end_centres[rows] - end_centres[others].flip(1)
        shift = shifts[:, 1:].where(beyond[..., None] > 0, shifts[:, :1])[:, :, None]
        blend = (beyond.abs() / passage).clamp(max=1)[..., None, None]
        means[rows] = means[rows].lerp(neighbours + shift, blend)
        return means

    def _means(self, grids: Tensor, middles: Tensor, widths: Tensor) -> Tensor:
        times = grids.shape[1]
        offsets = (middles.clamp(0, 1) * times)[..., None] - (torch.arange(times) + 0.5)
        weights = chunk_weights(xp, offsets, widths[..., None] * times)
        means = weights @ grids.flatten(2)
        return means.unflatten(2, grids.shape[2:])

    def _reshape(self, means: Tensor, targets: Tensor) -> Tensor:
        """Another body, another vigour, noise and another viewpoint."""
        count, chunks, joints, coordinates = means.shape
        variation = self.variation
        for symmetry in self.symmetries:
            rows = (self._uniform(count).numpy() < 0.5) & symmetry.classes[targets.numpy()]
            means[rows] = torch.from_numpy(symmetry(means.numpy()[rows]))

        vigour = variation.vigour * self._signed(count, 1, 1, 1)
        build = variation.build * self.bone_lengths * self._normal(count, 1, joints, coordinates)
        means = torch.addcmul(build - vigour * means.mean(dim=1, keepdim=True), means, 1 + vigour)

        noise = self._normal(BATCHES_AT_ONCE * 8, chunks, joints, coordinates) * self.bone_lengths
        strength = variation.jitter * self._uniform(count, 1, 1, 1) ** 2
        means.addcmul_(noise.index_select(0, torch.arange(count) % len(noise)), strength)

        views = self._turns(count, coordinates)
        views += variation.shear * self._normal(count, coordinates, coordinates)
        return (means.flatten(1, 2) @ views).view_as(means)

    def _turns(self, count: int, coordinates: int) -> Tensor:
        """Rodrigues' formula about axes of every direction, since "up" is not known."""
        axes = self._normal(count, coordinates, coordinates)
        axes = axes - axes.mT
        axes *= math.sqrt(2) / axes.norm(dim=(1, 2), keepdim=True).clamp(min=1e-9)
        angles = math.radians(self.variation.turn) * self._uniform(count, 1, 1)
        return torch.eye(coordinates) + angles.sin() * axes + (1 - angles.cos()) * axes @ axes

    def _uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator)

    def _signed(self, *shape: int) -> Tensor:
        return 2 * self._uniform(*shape) - 1

    def _normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator)
