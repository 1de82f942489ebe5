"""Ranking for a user whom the fit never met."""

from dataclasses import dataclass, replace

import numpy as np

from crispgraph.completion.ranking import history
from crispgraph.completion.ranking.ragged import Ragged
from crispgraph.completion.ranking.ranker import Ranker

# One item says little, so a newcomer starts partly as a stranger does: from what is popular.
STRANGER_SHARE = 0.4


@dataclass(frozen=True)
class Newcomers:
    """What takes a history to a profile and boosts, as the fit did for the known rows.

    Attributes:
        levels: of the training ratings.
        damping: for each item; times its axes, it gives its part in a profile.
        gains: of each axis: for the lasting history, for the recent one, and a constant.
        links: from an item of the lasting history, and then from one of the recent, to others.
        trust: in the predicted rating, as an array of one number.
    """

    levels: np.ndarray
    damping: np.ndarray
    gains: np.ndarray
    links: Ragged
    trust: np.ndarray

    def ranker(self, known: Ranker, columns: np.ndarray, values: np.ndarray) -> Ranker:
        """For the one row that gave these ratings, the oldest first."""
        liking, size = history.enthusiasm(values, self.levels), len(known.axes)
        ages = np.arange(len(columns))[::-1]
        weights = np.stack([history.lasting(liking, len(columns)), history.recent(liking, ages)])
        parts = (weights * self.damping[columns]) @ known.axes[columns]
        profile = (parts * self.gains[:2]).sum(axis=0) + self.gains[2]
        profile += STRANGER_SHARE / len(columns) * known.profiles[-1]
        sources, linked, strengths = self.links.taken(np.append(columns, columns + size))
        boosts = np.bincount(linked, weights.ravel()[sources] * strengths, size)
        row = known.ratings.fitted_row(columns, values)
        ratings = replace(known.ratings, tables=(row[None], known.ratings.tables[1]))
        ragged = Ragged(np.array([0, size]), np.arange(size), boosts)
        return Ranker(ratings, profile[None], known.axes, known.head, ragged, self.trust)
