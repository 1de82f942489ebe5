"""From a list of detections, a person or an animal each, to frames."""

import math

import numpy as np

from crispgraph.formats.files import check_size
from crispgraph.formats.tables.coded_words import Coded, coded


def by_frame(
    source: str, numbers: np.ndarray, who: list[str], detections: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct frame numbers, and (frames, people, …) with NaN for whoever is absent."""
    numbers, frames = np.unique(numbers, return_inverse=True)
    seats = seats_of(coded(who), frames)
    if len(np.unique(frames * len(who) + seats)) < len(who):  # the names do not tell them apart
        order = frames.argsort(kind="stable")
        seats[order] = np.arange(len(who)) - np.searchsorted(frames[order], frames[order])
    shape = (len(numbers), int(seats.max()) + 1, *detections.shape[1:])
    check_size(source, 4 * math.prod(shape))
    values = np.full(shape, np.nan, np.float32)
    values[frames, seats] = detections
    return numbers, values


def seats_of(people: Coded, frames: np.ndarray) -> np.ndarray:
    """Each row's person, numbered from 0 with no more numbers than people at one time."""
    count = len(people.names)
    by_name = sorted(range(count), key=lambda code: (len(people.names[code]), people.names[code]))
    codes = np.argsort(by_name)[people.codes]
    pairs, pair_of_row = np.unique(frames * count + codes, return_inverse=True)
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs, pairs - pairs % count)
    return codes if ranks.max() + 1 == count else ranks[pair_of_row]
