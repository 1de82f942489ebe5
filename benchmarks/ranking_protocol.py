"""How every recommender is measured. Nothing here uses the library's own splits or scores.

A fifth of each user's ratings is the test, and a fifth of the rest is the validation: at random,
or the latest. A held-out rating is a hit if it is 4 stars or more; among clicks, every one is.
All items that the user has not rated in training are ranked, and users with a hit are averaged.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks import completion

SHARE, TOP = 0.2, 10
# The source, whether the latest are held out, and the lowest hit: None makes clicks of the ratings.
TASKS = {
    "latest-small": ("latest-small", False, 4),
    "latest-small, by time": ("latest-small", True, 4),
    "latest-small as clicks": ("latest-small", False, None),
    "MovieLens-100K": ("MovieLens-100K", False, 4),
    "Douban": ("Douban", False, 4),
    "Flixster": ("Flixster", False, 4),
    "YahooMusic as clicks": ("YahooMusic", False, None),
}


class Part(NamedTuple):
    users: np.ndarray
    items: np.ndarray
    values: np.ndarray
    times: np.ndarray | None

    def where(self, chosen):
        return Part(*(column if column is None else column[chosen] for column in self))


class Task(NamedTuple):
    train: Part
    held_out: Part
    lowest_hit: float
    shape: tuple[int, int]
    by_time: bool
    graphs: list

    def validation(self):
        train, held_out = split(self.train, self.by_time, seed=1)
        return self._replace(train=train, held_out=held_out)

    def matrix(self, values):
        """These values in the places of the training ratings."""
        places = self.train.users.astype(np.int32), self.train.items.astype(np.int32)
        return sparse.csr_matrix((values, places), self.shape, np.float32)

    def scores(self, lists):
        """nDCG and recall of each user's list of `TOP` items."""
        hits = self.held_out.where(self.held_out.values >= self.lowest_hit)
        counts = np.bincount(hits.users, minlength=self.shape[0])
        listed = np.arange(self.shape[0])[:, None] * self.shape[1] + lists
        found = np.isin(listed, hits.users * self.shape[1] + hits.items)[counts > 0]
        counts, gains = counts[counts > 0], 1 / np.log2(np.arange(TOP) + 2)
        ndcg = found @ gains / gains.cumsum()[counts.clip(max=TOP) - 1]
        return float(ndcg.mean()), float((found.sum(axis=1) / counts).mean())


def split(part, by_time, seed):
    random = np.random.default_rng(seed)
    chance, counts = random.random(len(part.users)), np.bincount(part.users)
    order = np.lexsort([chance, *([-part.times] if by_time else []), part.users])
    place = np.empty(len(order), int)
    place[order] = np.arange(len(order)) - (counts.cumsum() - counts)[part.users[order]]
    # Rounding at random gives users with few ratings their share, too.
    is_held = place < np.floor(SHARE * counts + random.random(len(counts)))[part.users]
    return part.where(~is_held), part.where(is_held)


def task_of(name):
    source, by_time, lowest_hit = TASKS[name]
    if source == "latest-small":
        path, graphs = Path(os.environ["CRISPGRAPH_MOVIELENS"]) / "ratings.csv", []
        users, items, values, times = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
        users, items = (np.unique(ids, return_inverse=True)[1] for ids in (users, items))
        shape = users.max() + 1, items.max() + 1
    else:
        train, test, graphs = completion.read(source)
        (users, items, values), times = map(np.concatenate, zip(train, test, strict=True)), None
        sides = zip((users, items), graphs, strict=True)
        shape = tuple(graph.n_nodes if graph else ids.max() + 1 for ids, graph in sides)
    whole = Part(users, items, values if lowest_hit else np.ones(len(values)), times)
    return Task(*split(whole, by_time, seed=0), lowest_hit or 1, shape, by_time, graphs)
