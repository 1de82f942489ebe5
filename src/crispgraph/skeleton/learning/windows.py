"""Training windows: the clips, varied as people, cameras and a live stream would vary them."""

import math
from collections.abc import Callable, Sequence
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
from crispgraph.training.dice import Dice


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


# Drawing is mostly small arithmetic, so several batches cost little more than one. On a GPU, each
# drawing also waits for the device.
BATCHES_AT_ONCE, BATCHES_AT_ONCE_ON_A_GPU = 4, 32
NON_GESTURES = 0.2
_NOISES = 16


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
        dice: Dice,
    ) -> None:
        self.recipe, self.variation, self.dice = recipe, recipe.variation or Variation(), dice
        self.take_grids, self.has_held = grids.taker_on(dice.device), bool(held.any())
        self.targets, self.held = self._put(targets), self._put(held)
        self.symmetries = [
            (self._put(one.order), self._put(one.matrix), self._put(one.classes))
            for one in symmetries
        ]
        # A finger's joints must not be moved as far as a thigh's.
        poses = self._put(grids.gather(lambda block: block[:, grids.shape[1] // 2]))
        bones = (poses - poses[:, self._put(anatomy.parents).long()]).norm(dim=-1).mean(dim=0)
        self.bone_lengths = bones.clamp(max=float(anatomy.size[0]))[:, None]

    def drawing(self, clips: np.ndarray, non_gestures: np.ndarray) -> Callable[[], list[Batch]]:
        """It draws a few batches of these clips, with every class equally likely, and of the chunk
        means of any real movement that is no gesture."""
        pool, others, size = self._put(clips), self._put(non_gestures), self.recipe.batch_size
        rarity = 1 / self.targets[pool].bincount()[self.targets[pool]]
        count = BATCHES_AT_ONCE if self.dice.device.type == "cpu" else BATCHES_AT_ONCE_ON_A_GPU

        def draw() -> list[Batch]:
            picks = torch.multinomial(rarity, size * count, True, generator=self.dice.generator)
            means, *truth = self._draw(pool[picks], others)
            chunks = self._reshape(means.unflatten(0, (count, size)).permute(0, 4, 3, 2, 1))
            return list(map(Batch, chunks, *(part.split(size) for part in truth)))

        return draw

    def _draw(self, clips: Tensor, others: Tensor) -> tuple[Tensor, ...]:
        targets, dice = self.targets[clips], self.dice
        start, end = self._spans(len(clips))
        means = self._with_surroundings(clips, start + (end - start) * self._pace(len(clips)))
        overlap, edges = self._placement(targets, start, end)
        if len(others):
            rows = (dice.uniform(len(clips)) < NON_GESTURES).nonzero()[:, 0]
            means[rows], overlap[rows] = others[dice.below(len(others), len(rows))], 0
        for order, matrix, classes in self.symmetries:
            rows = ((dice.uniform(len(clips)) < 0.5) & classes[targets]).nonzero()[:, 0]
            means[rows] = means[rows][:, :, order] @ matrix
        return means, targets, overlap, edges

    def _spans(self, count: int) -> tuple[Tensor, Tensor]:
        trims = self.variation.trim * self.dice.signed(2, count, 1) ** 3
        start, end = trims[0], 1 - trims[1]
        length = torch.exp(self.dice.signed(count, 1) * math.log(3.5))
        middle = 0.5 + self.dice.signed(count, 1) * (0.5 + 0.6 * length)
        stray = self.dice.uniform(count, 1) < self.variation.strays
        return start.where(~stray, middle - length / 2), end.where(~stray, middle + length / 2)

    def _pace(self, count: int) -> Tensor:
        even = torch.linspace(0, 1, self.recipe.chunks + 1, device=self.dice.device)
        waves = torch.stack([torch.sin(math.pi * even), torch.sin(2 * math.pi * even) / 2])
        return even + self.variation.warp * self.dice.signed(count, 2) @ waves

    def _placement(self, targets: Tensor, start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
        held = self.held[targets, None]
        first, last = start.clamp(0, 1) * held, end.clamp(0, 1).where(held, 1)
        inside = (end.minimum(last) - start.maximum(first)).clamp(min=0)
        overlap = inside / (end.maximum(last) - start.minimum(first))
        return overlap[:, 0], torch.cat([first - start, last - end], dim=1) / (end - start)

    def _with_surroundings(self, clips: Tensor, edges: Tensor) -> Tensor:
        middles, widths = (edges[:, 1:] + edges[:, :-1]) / 2, edges.diff()
        grids = self.take_grids(clips)
        if self.has_held:
            # A pose may be held more steadily than in any clip, or by a quieter tracker.
            calm = (2 * self.dice.signed(len(clips))).clamp(0, 1) * self.held[self.targets[clips]]
            grids = grids.lerp(grids[:, grids.shape[1] // 2, None], calm[:, None, None, None])
        means = self._means(grids, middles, widths)

        beyond = middles - middles.clamp(0, 1)
        far = (beyond.abs().amax(dim=1) > 0.1) & (self.dice.uniform(len(clips)) < 0.7)
        rows = far.nonzero()[:, 0]
        others = (rows - 1) % len(clips)
        beyond = beyond[rows]
        passage = 0.05 + 1.5 * self.dice.uniform(len(rows), 1) ** 2
        # The neighbour stops short of being a whole gesture itself.
        into = (beyond.abs() - passage).clamp(0, 0.4)
        neighbours = self._means(
            grids.index_select(0, others), into.where(beyond > 0, 1 - into), widths[rows]
        )
        end_centres = grids[:, :: grids.shape[1] - 1].mean(dim=2)
        shifts = end_centres[rows] - end_centres[others].flip(1)
        shift = shifts[:, 1:].where(beyond[..., None] > 0, shifts[:, :1])[:, :, None]
        blend = (beyond.abs() / passage).clamp(max=1)[..., None, None]
        means[rows] = means[rows].lerp(neighbours + shift, blend)
        return means

    def _means(self, grids: Tensor, middles: Tensor, widths: Tensor) -> Tensor:
        times = grids.shape[1]
        places = torch.arange(0.5, times, device=grids.device)
        offsets = (middles.clamp(0, 1) * times)[..., None] - places
        weights = chunk_weights(xp, offsets, widths[..., None] * times)
        means = weights @ grids.flatten(2)
        return means.unflatten(2, grids.shape[2:])

    def _reshape(self, means: Tensor) -> Tensor:
        """Another body, another vigour, noise and another viewpoint, for batches of chunks."""
        batches, coordinates, joints, chunks, size = means.shape
        variation, dice, bones = self.variation, self.dice, self.bone_lengths[:, :, None]
        means = means.contiguous()
        vigour = variation.vigour * dice.signed(batches, 1, 1, 1, size)
        build = variation.build * bones * dice.normal(batches, coordinates, joints, 1, size)
        means = torch.addcmul(build - vigour * means.mean(dim=3, keepdim=True), means, 1 + vigour)

        noise = bones * dice.normal(coordinates, joints, chunks, _NOISES)
        strength = variation.jitter * dice.uniform(batches, 1, 1, 1, size) ** 2
        means.addcmul_(noise.tile(-(-size // _NOISES))[..., :size], strength)

        views = self._turns(batches * size, coordinates)
        views += variation.shear * dice.normal(*views.shape)
        views = views.unflatten(0, (batches, size, 1, 1)).permute(4, 0, 5, 2, 3, 1).contiguous()
        seen = means[:, :1] * views[0]
        for axis in range(1, coordinates):
            seen.addcmul_(means[:, axis, None], views[axis])
        return seen

    def _turns(self, count: int, coordinates: int) -> Tensor:
        """Rodrigues' formula about axes of every direction, since "up" is not known."""
        axes = self.dice.normal(count, coordinates, coordinates)
        axes = axes - axes.mT
        axes *= math.sqrt(2) / axes.norm(dim=(1, 2), keepdim=True).clamp(min=1e-9)
        angles = math.radians(self.variation.turn) * self.dice.uniform(count, 1, 1)
        unturned = torch.eye(coordinates, device=axes.device)
        return unturned + angles.sin() * axes + (1 - angles.cos()) * axes @ axes

    def _put(self, values: np.ndarray) -> Tensor:
        kind = torch.float32 if values.dtype.kind == "f" else None  # some devices have no float64
        return torch.tensor(values, dtype=kind, device=self.dice.device)
