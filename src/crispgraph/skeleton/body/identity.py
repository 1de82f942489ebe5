"""People's order over whole clips, in NumPy."""

from collections.abc import Sequence

import numpy as np

from crispgraph.skeleton.body.order import fresh_order, keep_order

_CLIPS_AT_ONCE = 64


def keep_identities(clip: np.ndarray, people: int) -> np.ndarray:
    """A clip (frames, people × joints, coordinates) through `keep_order`, from a fresh start."""
    return keep_identities_in([clip], people)[0]


def keep_identities_in(clips: Sequence[np.ndarray], people: int) -> list[np.ndarray]:
    ordered = list(clips)
    if people > 1:
        doubtful = [at for at, clip in enumerate(ordered) if not _cannot_swap(clip, people)]
        doubtful.sort(key=lambda at: -len(ordered[at]))
        for start in range(0, len(doubtful), _CLIPS_AT_ONCE):
            block = doubtful[start : start + _CLIPS_AT_ONCE]
            for at, clip in zip(block, _follow([ordered[at] for at in block], people), strict=True):
                ordered[at] = clip
    return ordered


def _follow(clips: list[np.ndarray], people: int) -> list[np.ndarray]:
    """Clips side by side, the longest first, since a step costs little more for many than one."""
    lengths = np.array([len(clip) for clip in clips])
    frames, starts = np.concatenate(clips, dtype=np.float32), lengths.cumsum() - lengths
    memory, done = fresh_order(len(clips), people, *frames.shape[1:]), 0
    for going in range(len(clips), 0, -1):
        memory = {name: values[:going] for name, values in memory.items()}
        for rows in starts[:going] + np.arange(done, lengths[going - 1])[:, None]:
            frames[rows], memory = keep_order(np, memory, frames.take(rows, axis=0), people)
        done = lengths[going - 1]
    return np.split(frames, starts[1:])


def _cannot_swap(frames: np.ndarray, people: int) -> bool:
    """A quick test for the usual clip: one slot in use, or people who stay seen and far apart."""
    clip = frames.reshape(len(frames), people, -1, frames.shape[-1])
    unseen = np.isnan(clip)
    if unseen.any():
        return int(np.count_nonzero(~unseen.all(axis=0).all(axis=(1, 2)))) < 2
    moves = clip[1:, :, None] - clip[:-1, None]
    distances = np.sqrt(np.einsum("...c,...c", moves, moves)).mean(axis=-1)
    own = np.eye(people, dtype=bool)
    # The speed moves an expected pose by at most the longest step, so each slot's own person stays
    # within two such steps of it, and everybody else beyond that.
    return bool((distances[:, ~own] > 3 * distances[:, own].max(initial=0)).all())


def presence(values: np.ndarray) -> np.ndarray:
    """How many joints of each are seen, from (frames, people, joints, coordinates)."""
    return (~np.isnan(values[..., 0])).sum(axis=2)


def seat(found: np.ndarray, people: int) -> tuple[np.ndarray, bool]:
    """A block of joints for each of `people`, and whether somebody was left out.

    Args:
        found: (frames, more people than that, joints, coordinates). Those seen most are kept.
    """
    frames, seats, _, coordinates = found.shape
    flat = (frames, -1, coordinates)
    found = keep_identities(found.reshape(flat), seats).reshape(found.shape)
    seen = presence(found)
    if (seen > 0).sum(axis=1).max() <= people:
        # Never more at once than there are seats: those who come later take the free ones.
        order = np.argsort(seen == 0, axis=1, kind="stable")[:, :people, None, None]
        return np.take_along_axis(found, order, axis=1).reshape(flat), False
    ranking = np.argsort(-seen.sum(axis=0), kind="stable")
    return found[:, np.sort(ranking[:people])].reshape(flat), True
