"""Faults in a data set that spoil a model or flatter its score: copies, leaks and odd clips."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from crispgraph.skeleton.data.copies import equal_clips, usual_size
from crispgraph.skeleton.data.dataset import Dataset

MOSTLY_UNSEEN = 0.8
SIZE_FACTOR = 5
LENGTH_FACTOR = 8
JUMP_IN_SIZES = 3


@dataclass(frozen=True)
class Audit:
    """Clips are given by their index in the data set.

    Attributes:
        duplicates: groups of equal clips within one split.
        leaks: groups of equal clips that span splits.
        conflicts: those of both kinds of group whose labels differ.
        shared_subjects: who is in more than one split.
        odd: the reasons for which each odd clip is worth a look.
    """

    duplicates: list[list[int]]
    leaks: list[list[int]]
    conflicts: list[list[int]]
    shared_subjects: list[str]
    odd: dict[int, list[str]]


def audit(data: Dataset) -> Audit:
    splits = data.splits or ["train"] * len(data.clips)
    groups = equal_clips(data.clips)
    splits_of = defaultdict(set)
    for subject, split in zip(data.subjects or [], splits, strict=False):
        splits_of[subject].add(split)
    return Audit(
        duplicates=[group for group in groups if len({splits[i] for i in group}) == 1],
        leaks=[group for group in groups if len({splits[i] for i in group}) > 1],
        conflicts=[group for group in groups if len({data.labels[i] for i in group}) > 1],
        shared_subjects=sorted(name for name, found in splits_of.items() if len(found) > 1),
        odd=odd_clips(data),
    )


def odd_clips(data: Dataset) -> dict[int, list[str]]:
    """Clips that are unlike the rest in a way that points to a fault in recording."""
    people = data.layout.people if data.layout else 1
    persons = [np.asarray(c).reshape(len(c), people, -1, c.shape[-1]) for c in data.clips]
    sizes = np.array([usual_size(clip) for clip in persons])
    unseen = np.array([np.isnan(clip).mean() for clip in data.clips])
    lengths = defaultdict(list)
    for clip, label in zip(data.clips, data.labels, strict=True):
        lengths[label].append(len(clip))
    usual_lengths = {label: float(np.median(found)) for label, found in lengths.items()}
    common_size, usual_seen = float(np.median(sizes)), 1 - float(np.median(unseen))
    odd = {}
    for index, clip in enumerate(persons):
        reasons = []
        usual = usual_lengths[data.labels[index]]
        if not usual / LENGTH_FACTOR <= len(clip) <= usual * LENGTH_FACTOR:
            reasons.append(f"has {len(clip)} frames, where its class usually has {usual:.0f}")
        if 1 - unseen[index] < (1 - MOSTLY_UNSEEN) * usual_seen:
            reasons.append(f"has {unseen[index]:.0%} of its joints unseen")
        if common_size and not 1 / SIZE_FACTOR <= sizes[index] / common_size <= SIZE_FACTOR:
            reasons.append(
                f"is {sizes[index] / common_size:.3g} times the usual size: other units?"
            )
        steps = np.nan_to_num(np.linalg.norm(np.diff(clip, axis=0), axis=-1)).max(axis=(1, 2))
        if len(steps) > 1 and not steps.any():
            reasons.append("never moves: the tracker may have frozen")
        elif len(steps) and steps.max() > JUMP_IN_SIZES * sizes[index] > 0:
            reasons.append(
                f"jumps by {steps.max() / sizes[index]:.0f} times its size "
                f"at frame {steps.argmax() + 1}"
            )
        if reasons:
            odd[index] = reasons
    return odd
