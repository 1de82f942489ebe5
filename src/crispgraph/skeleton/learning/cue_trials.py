"""Finding the classes that only a cue tells apart, on evidence across people or recordings.

Two classes are *alike* if their shapes, judged without a clip's own sitting, are often mistaken
for each other. A cue is used for them if, judged in the same way, it is seldom mistaken.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtr

from crispgraph.core.groups import members_of
from crispgraph.skeleton.learning.chunk_cache import ChunkCache
from crispgraph.skeleton.model.cues import CUES, Cues, cue_values
from crispgraph.skeleton.model.networks.geometry import bones_and_size
from crispgraph.skeleton.model.resampling import clips_last

MOST_COMPARED = 1500
# Shares of two classes' clips that are mistaken: by shape at least, and by a cue at most.
ALIKE, SELDOM = 0.3, 0.1
# The chance that any of the cues tried, if no better than the shapes, would make so few mistakes.
FLUKE = 0.03
# The spread of the log of the size.
SAME_SCALE = 0.2
_RIDGE = 0.01
# In the units of `cue_values`: nobody repeats a duration, a size or a place more exactly.
_LEAST_SPREAD = 0.05


def sittings_of(
    targets: np.ndarray, groups: Sequence | None, sources: Sequence[str] | None
) -> np.ndarray:
    """A number for each clip: its person's; else its recording's, if that has only one class."""
    if groups is not None and len(set(groups)) > 1:
        return np.unique(np.asarray(groups, str), return_inverse=True)[1]
    own = np.arange(len(targets))
    if not sources:
        return own
    files = np.unique([str(one).rsplit("[", 1)[0] for one in sources], return_inverse=True)[1]
    for rows in members_of(files):
        if len(set(targets[rows])) == 1:
            own[rows] = rows[0]
    return own


@dataclass(frozen=True)
class CueTrials:
    """`choices` force a cue on for every class, or off."""

    chunks: ChunkCache
    targets: np.ndarray
    seconds: np.ndarray
    sittings: np.ndarray
    choices: dict[str, bool]

    def values(self, rows: np.ndarray) -> np.ndarray:
        chunks, anatomy = clips_last(self.chunks[rows]), self.chunks.anatomy.arrays()
        return cue_values(np, chunks, anatomy, self.seconds[rows].astype(np.float32))

    def cues(self, rows: np.ndarray) -> Cues | None:
        """From the clips at these positions."""
        rows = self._sample(rows)
        targets, values = self.targets[rows], self.values(rows).T.astype(float)
        sittings = np.unique(self.sittings[rows], return_inverse=True)[1]
        mistaken = _confusions(self._outlines(rows), targets, sittings)
        classes, members = len(mistaken), members_of(targets)
        links = {name: np.full((classes, classes), self.choices.get(name, False)) for name in CUES}
        alike = np.argwhere(np.triu(mistaken >= ALIKE, 1))
        # Most pairs that seem alike among very many classes only have too few clips.
        most_fluke = FLUKE / len(CUES) / max(len(alike), 1)
        for first, second in alike:
            pair = np.concatenate([members[first], members[second]])
            if 0.5 ** len(pair) > most_fluke:
                continue
            for name in [name for name in CUES if name not in self.choices]:
                own = values[pair, CUES[name]], targets[pair] == second, sittings[pair]
                errors = _errors(*own)
                fluke = bdtr(errors, len(pair), min(mistaken[first, second], 0.5))
                links[name][first, second] = errors <= SELDOM * len(pair) and fluke <= most_fluke
        return _fitted(links, mistaken, values, targets) if np.any([*links.values()]) else None

    def share_a_scale(self) -> bool:
        """Whether sittings agree in size, as they do under one camera."""
        rows = self._sample(np.arange(len(self.targets)))
        sizes, sittings = self.values(rows)[CUES["size"]][0], self.sittings[rows]
        usual = [np.median(sizes[sittings == one]) for one in np.unique(sittings)]
        return self.choices.get("size", bool(np.std(usual) < SAME_SCALE))

    def _sample(self, rows: np.ndarray) -> np.ndarray:
        members = members_of(self.targets[rows])
        most = max(MOST_COMPARED // len(members), 1) if len(rows) > MOST_COMPARED else len(rows)
        return rows[np.concatenate([own[:: -(-len(own) // most)] for own in members])]

    def _outlines(self, rows: np.ndarray) -> np.ndarray:
        """Poses and paths alone: velocities would show a clip's length through its noise."""
        chunks = clips_last(self.chunks[rows])
        bones, lengths, size = bones_and_size(np, chunks, self.chunks.anatomy.arrays())
        parts = [chunks - chunks.mean(axis=axis, keepdims=True) for axis in (1, 2)]
        parts = [*(part / size for part in parts), bones / (lengths + 0.05 * size)]
        flat = [part.reshape(-1, len(rows)).T for part in parts]
        return np.hstack([(one - one.mean(0)) / (one.var(0).sum() ** 0.5 + 1e-3) for one in flat])


def _confusions(outlines: np.ndarray, targets: np.ndarray, sittings: np.ndarray) -> np.ndarray:
    """(classes, classes): the share of two classes' clips that kernel ridge regression, without
    their own sitting, ranks the wrong way round."""
    products = (outlines @ outlines.T).astype(float)
    squares = np.maximum(products.diagonal()[:, None] + products.diagonal() - 2 * products, 0)
    kernel = np.exp(-squares / (squares.mean() + 1e-12))
    inverse = np.linalg.inv(kernel + _RIDGE * np.eye(len(kernel)))
    wanted = np.eye(targets.max() + 1)[targets]
    scores, duals = wanted.copy(), inverse @ wanted
    for rows in members_of(sittings):
        scores[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    leads = scores[np.arange(len(targets)), targets, None] - scores
    counts, sizes = wanted.T @ (leads < 1e-6), wanted.sum(axis=0)
    return (counts + counts.T) / (sizes[:, None] + sizes)


def _errors(values: np.ndarray, is_second: np.ndarray, sittings: np.ndarray) -> int:
    """How many clips lie nearer to the other class's mean, both taken from the other sittings."""
    errors, values = 0, values / _spread(values, is_second.astype(int))
    for sitting in np.unique(sittings):
        own = sittings == sitting
        others = values[~own & ~is_second], values[~own & is_second]
        if not all(map(len, others)):
            return len(values)
        first, second = (((values[own] - one.mean(axis=0)) ** 2).sum(axis=1) for one in others)
        errors += int(np.where(is_second[own], second >= first, first >= second).sum())
    return errors


def _spread(values: np.ndarray, targets: np.ndarray) -> np.ndarray:
    offsets = [
        values[rows] - values[rows].mean(axis=0) for rows in members_of(targets) if len(rows)
    ]
    return np.sqrt((np.concatenate(offsets) ** 2).mean(axis=0) + _LEAST_SPREAD**2)


def _fitted(
    links: dict[str, np.ndarray], mistaken: np.ndarray, values: np.ndarray, targets: np.ndarray
) -> Cues:
    centres = np.array([values[rows].mean(axis=0) for rows in members_of(targets)], np.float32)
    families, gains = np.full(len(centres), -1, np.int32), np.zeros_like(centres)
    trust, linked = np.ones((len(centres), 1), np.float32), np.any([*links.values()], axis=0)
    for family in members_of(connected_components(linked, directed=False)[1]):
        if len(family) > 1:
            own, pairs = np.isin(targets, family), np.ix_(family, family)
            spread, families[family] = _spread(values[own], targets[own]), family[0]
            for name in [name for name in CUES if links[name][pairs].any()]:
                gains[family, CUES[name]] = 1 / spread[CUES[name]]
            apart = mistaken[pairs][np.triu_indices(len(family), 1)]
            trust[family] = np.clip(1 - 2 * apart.mean(), 0, 1)
    return Cues(families, centres, gains, trust)
