"""The chunk means of all training clips: kept if they are few, else made when asked for."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor

from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.data.clips import Namer
from crispgraph.skeleton.model.resampling import resample

MOST_KEPT_BYTES = 1 << 29
CLIPS_A_BLOCK = 256


class ChunkCache:
    """Stands for an array (clips, chunks, joints, coordinates), to be indexed by clip positions.

    Args:
        centred: move each clip so that its mean is at the origin.
    """

    def __init__(
        self,
        clips: Sequence[np.ndarray],
        anatomy: Anatomy,
        chunks: int,
        name: Namer,
        centred: bool = False,
    ) -> None:
        self.clips, self.anatomy, self.name, self.centred = clips, anatomy, name, centred
        self.shape = (len(clips), chunks, len(anatomy.joints), clips[0].shape[2])
        self._kept: np.ndarray | None = None
        if 4 * np.prod(self.shape) <= MOST_KEPT_BYTES:
            self._kept = self.gather(lambda means: means)

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        if self._kept is not None:
            return self._kept.take(rows, axis=0)
        clips = [self.clips[row] for row in rows.tolist()]
        means = resample(clips, self.anatomy, self.shape[1], lambda at: self.name(int(rows[at])))
        if self.centred:
            means -= means.mean(axis=(1, 2), keepdims=True)
        return means

    def taker_on(self, device: torch.device) -> Callable[[Tensor], Tensor]:
        """Indexing for tensors on that device, where all the means are kept if there is room."""
        if 4 * np.prod(self.shape) > room_on(device):
            return lambda rows: torch.from_numpy(self[rows.numpy(force=True)]).to(device)
        kept = torch.empty(self.shape, device=device)
        for rows in self._blocks():
            kept[rows[0] : rows[-1] + 1] = torch.from_numpy(self[rows])
        return partial(kept.index_select, 0)

    def gather(self, measure: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """What `measure` would give for the whole array, an entry a clip, a block at a time."""
        # A view would keep its whole block alive.
        return np.concatenate(
            [np.ascontiguousarray(measure(self[rows])) for rows in self._blocks()]
        )

    def _blocks(self) -> list[np.ndarray]:
        return np.array_split(np.arange(len(self)), -(-len(self) // CLIPS_A_BLOCK))


def room_on(device: torch.device) -> int:
    """Bytes: half of what a GPU has free. Elsewhere a `ChunkCache` already keeps what it may."""
    return torch.cuda.mem_get_info(device)[0] // 2 if device.type == "cuda" else 0
