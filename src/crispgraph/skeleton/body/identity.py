"""Keeping several people or hands in their own slots when a tracker reorders or loses them."""

from itertools import combinations

import numpy as np

# The tracker's own order stands unless another fits clearly better.
_SWAP_GAIN = 0.9
# Someone whom the tracker puts in an unused slot is new, unless they are within this share of
# their own size of where a known person should be.
_NEWCOMER_DISTANCE = 0.5
# Someone seen all along is likelier than a flicker, or someone long gone, by this share of
# their size. Absence is a running mean over about this many frames.
_ABSENCE_DISTANCE = 0.25
_ABSENCE_FRAMES = 4


class IdentityKeeper:
    """Follows people from frame to frame. It is causal and remembers one pose for each.

    A frame is (people × joints, coordinates), one person after another, with NaN where a joint
    is not seen. Each person goes to the slot whose last pose, moved on at its last speed, is
    nearest.
    """

    def __init__(self, people: int) -> None:
        self.people = people
        self._absence = np.ones(people)
        self._poses: np.ndarray | None = None
        self._previous: np.ndarray = np.empty(0)
        self._velocities: np.ndarray = np.empty(0)

    def assign(self, frame: np.ndarray) -> np.ndarray:
        """The same frame, with each person in the slot that they had before."""
        if self.people == 1:
            return frame
        found = frame.reshape(self.people, -1, frame.shape[-1])
        if self._poses is None:
            self._poses = np.full(found.shape, np.nan)
            self._previous = np.full(found.shape, np.nan)
            self._velocities = np.zeros((self.people, 1, found.shape[-1]))
        found = found[_cheapest_order(_costs(found, self._poses + self._velocities, self._absence))]
        self._absence += (np.isnan(found).all(axis=(1, 2)) - self._absence) / _ABSENCE_FRAMES
        steps = np.nan_to_num(_mean_of_seen(found - self._previous, axis=1))
        self._velocities = (self._velocities + steps[:, None]) / 2
        # Joints that are hidden for a while move along with the rest of their person.
        moved = np.nan_to_num(_mean_of_seen(found - self._poses, axis=1))
        self._poses = np.where(np.isnan(found), self._poses + moved[:, None], found)
        self._previous = found.copy()
        return found.reshape(frame.shape)


def keep_identities(clip: np.ndarray, people: int) -> np.ndarray:
    """A whole clip (frames, people × joints, coordinates) through one `IdentityKeeper`."""
    if people == 1 or _cannot_swap(clip.reshape(len(clip), people, -1, clip.shape[-1])):
        return clip
    keeper = IdentityKeeper(people)
    return np.stack([keeper.assign(frame) for frame in clip])


def _cannot_swap(clip: np.ndarray) -> bool:
    """A quick test for the usual clip: one slot in use, or people who stay seen and far apart."""
    unseen = np.isnan(clip)
    if unseen.any():
        return int(np.count_nonzero(~unseen.all(axis=0).all(axis=(1, 2)))) < 2
    moves = clip[1:, :, None] - clip[:-1, None]
    distances = np.sqrt(np.einsum("...c,...c", moves, moves)).mean(axis=-1)
    own = np.eye(clip.shape[1], dtype=bool)
    # The speed moves an expected pose by at most the longest step, so each slot's own person stays
    # within two such steps of it, and everybody else beyond that.
    return bool((distances[:, ~own] > 3 * distances[:, own].max(initial=0)).all())


def _costs(found: np.ndarray, expected: np.ndarray, absence: np.ndarray) -> np.ndarray:
    """How badly each found person (rows) fits each slot (columns)."""
    costs = _mean_of_seen(np.linalg.norm(found[:, None] - expected, axis=-1), axis=-1)
    if not (np.ptp(absence) or np.isnan(costs).any()):
        return costs
    centres, slot_centres = _mean_of_seen(found, axis=1), _mean_of_seen(expected, axis=1)
    between_centres = np.linalg.norm(centres[:, None] - slot_centres, axis=-1)
    sizes = np.linalg.norm(np.fmax.reduce(found, axis=1) - np.fmin.reduce(found, axis=1), axis=-1)
    costs = np.where(np.isnan(costs), between_centres, costs)
    costs += _ABSENCE_DISTANCE * np.outer(sizes, absence)
    present, used = ~np.isnan(centres[:, 0]), ~np.isnan(slot_centres[:, 0])
    costs[:, ~used] = np.fmax.reduce(costs, axis=None, initial=0) * 2
    if present.sum() <= used.sum():
        new = np.flatnonzero(present & ~used)
        costs[new, new] = _NEWCOMER_DISTANCE * sizes[new]
    costs[~present] = 0
    # A cost that someone pays in every slot says nothing about where they belong.
    return costs - costs.min(axis=1, keepdims=True)


def _cheapest_order(costs: np.ndarray) -> list[int]:
    """The found person for each slot. Swapping pairs is exact for two, and good for a few."""
    cost = costs.tolist()
    order = list(range(len(cost)))
    improved = True
    while improved:
        improved = False
        for a, b in combinations(range(len(order)), 2):
            first, second = cost[order[a]], cost[order[b]]
            if first[b] + second[a] < _SWAP_GAIN * (first[a] + second[b]):
                order[a], order[b] = order[b], order[a]
                improved = True
    return order


def _mean_of_seen(values: np.ndarray, axis: int) -> np.ndarray:
    """`np.nanmean`, without its warning where nothing is seen."""
    seen = ~np.isnan(values)
    counts = seen.sum(axis)
    return np.where(seen, values, 0).sum(axis) / np.where(counts, counts, np.nan)
