"""Keeping several people or hands in their own slots when a tracker reorders or loses them."""

from functools import lru_cache

import numpy as np

from crispgraph.core.arrays import Array, Namespace

# The tracker's own order stands unless another fits clearly better.
_SWAP_GAIN = 0.9
# Someone whom the tracker puts in an unused slot is new, unless they are within this share of
# their own size of where a known person should be.
_NEWCOMER_DISTANCE = 0.5
# Someone seen all along is likelier than a flicker, or someone long gone, by this share of
# their size. Presence is a running mean over about this many frames.
_ABSENCE_DISTANCE = 0.25
_ABSENCE_FRAMES = 4
_FAR = 1e15

Memory = dict[str, Array]


def fresh_order(batch: int, people: int, joints: int, coordinates: int) -> Memory:
    """What `keep_order` remembers before any frame. `joints` counts those of all people."""
    if people == 1:
        return {}
    each = joints // people
    shapes = {
        "poses": (each, coordinates),
        "velocities": (1, coordinates),
        "ever_seen": (1, each),
        "just_seen": (1, each),
        "presence": (),
    }
    return {name: np.zeros((batch, people, *shape), np.float32) for name, shape in shapes.items()}


def keep_order(xp: Namespace, memory: Memory, frames: Array, people: int) -> tuple[Array, Memory]:
    """The frames with each person in the slot that they had before, and the next memory.

    Each person goes to the slot whose last pose, moved on at its last speed, is nearest.

    Args:
        frames: (batch, people × joints, coordinates), one person after another, with NaN where a
            joint is not seen and no infinity.
    """
    if people == 1:
        return frames, memory
    poses, velocities = memory["poses"], memory["velocities"]
    found = xp.reshape(frames, (-1, *poses.shape[1:]))
    unseen = xp.isnan(found @ _ones(poses.shape[-1]))
    found = xp.where(unseen, 0.0, found)
    # As a row, so that a product with it sums over the seen joints.
    seen = xp.astype(~unseen, frames.dtype)[:, :, None, :, 0]

    costs = _costs(xp, found, seen, poses + velocities, memory["ever_seen"], memory["presence"])
    if (order := _cheapest_order(xp, costs)) is not None:
        found, seen = (
            xp.reshape(order @ xp.reshape(one, (*poses.shape[:2], -1)), one.shape)
            for one in (found, seen)
        )

    moves, visible = found - poses, seen[:, :, 0, :, None] > 0
    present = xp.minimum(seen @ _ones(seen.shape[-1]), 1.0)[:, :, 0, 0]
    memory = {
        # Joints that are hidden for a while move along with the rest of their person.
        "poses": xp.where(visible, found, poses + _mean(xp, seen * memory["ever_seen"], moves)),
        "velocities": (velocities + _mean(xp, seen * memory["just_seen"], moves)) / 2,
        "ever_seen": xp.maximum(memory["ever_seen"], seen),
        "just_seen": seen,
        "presence": memory["presence"] + (present - memory["presence"]) / _ABSENCE_FRAMES,
    }
    return xp.reshape(xp.where(visible, found, np.nan), frames.shape), memory


def _costs(
    xp: Namespace, found: Array, seen: Array, expected: Array, known: Array, presence: Array
) -> Array:
    """(batch, found people, slots): how badly each fits each."""
    shared, each_joint = seen[:, :, None] * known[:, None], _ones(seen.shape[-1])
    overlaps = (shared @ each_joint)[..., 0, 0]
    distances = (shared @ _lengths(xp, found[:, :, None] - expected[:, None]))[..., 0, 0]
    plain = distances / xp.maximum(overlaps, 1.0)
    is_usual = (overlaps > 0) & (presence[:, :, None] == presence[:, None])
    if xp is np and is_usual.all():  # only a short cut
        return plain

    centres = _mean(xp, seen, found) - _mean(xp, known, expected)[:, None, :, 0]
    hidden = (1 - seen[:, :, 0, :, None]) * _FAR
    sizes = _lengths(xp, xp.max(found - hidden, axis=2) - xp.min(found + hidden, axis=2))
    present = xp.minimum(seen @ each_joint, 1.0)[..., 0]
    used = xp.minimum(known @ each_joint, 1.0)[:, None, :, 0, 0]
    costs = xp.where(overlaps > 0, plain, _lengths(xp, centres)[..., 0])
    costs = (costs + _ABSENCE_DISTANCE * sizes * (1 - presence[:, None])) * (present * used)

    each_slot, diagonal = _ones(presence.shape[1]), _diagonal(presence.shape[1])
    has_room = present[:, None, :, 0] @ each_slot <= used @ each_slot
    dearest = xp.max(costs, axis=(1, 2), keepdims=True)
    unused = xp.where(has_room & (diagonal > 0), _NEWCOMER_DISTANCE * sizes, 2 * dearest)
    costs = xp.where(used > 0, costs, unused * present)
    # A cost that someone pays in every slot says nothing about where they belong.
    costs = costs - xp.min(costs, axis=2, keepdims=True)
    all_usual = xp.min(xp.astype(is_usual, plain.dtype), axis=(1, 2), keepdims=True) > 0
    return xp.where(all_usual, plain, costs)


def _cheapest_order(xp: Namespace, costs: Array) -> Array | None:
    """Permutation matrices (batch, slots, found people), or None if it is known that none moves.

    Swapping the best pair again and again is exact for two, and good for a few.
    """
    people, order = costs.shape[1], None
    diagonal = _diagonal(people)
    for _ in range(2 * people - 3):
        own = (costs * diagonal) @ _ones(people)
        kept, crossed = own + own[:, None, :, 0], costs + xp.permute_dims(costs, (0, 2, 1))
        pays = crossed < _SWAP_GAIN * kept
        if xp is np and not pays.any():  # only a short cut
            break
        gains = xp.where(pays, kept - crossed, 0.0)
        best = pays & (gains == xp.max(gains, axis=(1, 2), keepdims=True))
        ranks = xp.astype(best, costs.dtype) * _pair_ranks(people)
        swap = xp.astype(best & (ranks == xp.max(ranks, axis=(1, 2), keepdims=True)), costs.dtype)
        swap = swap + diagonal * (1 - swap @ _ones(people))
        costs, order = swap @ costs, swap if order is None else swap @ order
    return order


def _mean(xp: Namespace, weights: Array, values: Array) -> Array:
    """Over the joints whose weight is 1; zero if there is none."""
    return (weights @ values) / xp.maximum(weights @ _ones(weights.shape[-1]), 1.0)


def _lengths(xp: Namespace, vectors: Array) -> Array:
    return xp.sqrt((vectors * vectors) @ _ones(vectors.shape[-1]))


@lru_cache(maxsize=64)
def _ones(count: int) -> np.ndarray:
    """A product with this column sums a short axis several times quicker than `sum` does."""
    return np.ones((count, 1), np.float32)


@lru_cache(maxsize=64)
def _diagonal(people: int) -> np.ndarray:
    return np.eye(people, dtype=np.float32)


@lru_cache(maxsize=64)
def _pair_ranks(people: int) -> np.ndarray:
    """A number of its own for each pair of slots, highest for the first, to settle ties."""
    ranks = np.arange(people * people, 0, -1, dtype=np.float32).reshape(people, people)
    return np.maximum(ranks, ranks.T)
