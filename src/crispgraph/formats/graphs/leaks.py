"""Finding the features that only repeat the labels."""

import math
from collections.abc import Sequence

import numpy as np

from crispgraph.core.names import name_key
from crispgraph.formats.tables.numbers import to_number
from crispgraph.graph.features import CATEGORY, NamedFeatures, category_of, one_spelling

# The odds against chance, for each column, from which a feature is taken for the labels.
ODDS_IF_EQUAL, ODDS_IF_RECODED = 10, 1000
LEAST_FILLED = 0.8


def columns_holding(
    features: NamedFeatures, labels: Sequence[str | None], name: str | None, measured: bool
) -> tuple[list[int], list[int]]:
    """Those that have the labels' name, their values, or one number for each of their classes.

    Then the doubtful: those that settle the labels as a true feature may, being categories in
    other words, or numbers of which `measured` labels are a function.
    """
    names = features.names or [""] * features.shape[1]
    sources: dict[str | int, list[int]] = {}
    for column, own in enumerate(names):
        sources.setdefault(category_of(own) or column, []).append(column)
    groups = list(sources.values())
    equal, recoded = _repeating(np.asarray(features), names, groups, labels)
    sure, doubtful = [], []
    for group, is_equal, is_recoded in zip(groups, equal, recoded, strict=True):
        category = category_of(names[group[0]])
        is_named = name and name_key(category or names[group[0]]) == name_key(name) != ""
        if is_named or is_equal or (is_recoded and not category and not measured):
            sure += group
        elif is_recoded:
            doubtful += group
    return sure, doubtful


def _repeating(
    table: np.ndarray, names: list[str], groups: list[list[int]], labels: Sequence[str | None]
) -> tuple[np.ndarray, np.ndarray]:
    """Which groups equal the labels, and which recode them.

    A group is a column of numbers, or the one-hot columns of some categories.
    """
    rows = [row for row, label in enumerate(labels) if label is not None]
    classes, codes, sizes = np.unique(
        [labels[row] or "" for row in rows], return_inverse=True, return_counts=True
    )
    if len(classes) < 2:
        return np.zeros(len(groups), bool), np.zeros(len(groups), bool)
    values = table[np.ix_(rows, [group[0] for group in groups])]
    expected = np.tile(np.array(list(map(to_number, classes)), float)[:, None], len(groups))
    for index, group in enumerate(groups):
        if category_of(names[group[0]]):
            flags = table[np.ix_(rows, group)]
            values[:, index] = np.where(flags.any(axis=1), flags.argmax(axis=1), np.nan)
            places = {names[c].partition(CATEGORY)[2]: place for place, c in enumerate(group)}
            expected[:, index] = [places.get(one_spelling(label), np.nan) for label in classes]
    of_class = np.fmax.reduceat(values[codes.argsort()], sizes.cumsum() - sizes)
    agrees = values == of_class[codes]
    follows = (agrees | np.isnan(values)).all(axis=0) & (agrees.mean(axis=0) >= LEAST_FILLED)
    is_equal = ((expected == of_class) | np.isnan(of_class)).all(axis=0)
    is_recoded = (np.diff(np.sort(of_class, axis=0), axis=0) > 0).all(axis=0)
    # A few labels can match a column by chance: one in as many as there are ways to deal them.
    odds = math.lgamma(len(rows) + 1) - sum(map(math.lgamma, sizes + 1)) - math.log(len(follows))
    is_equal &= odds >= math.log(ODDS_IF_EQUAL)
    is_recoded &= odds - math.lgamma(len(classes) + 1) >= math.log(ODDS_IF_RECODED)
    return follows & is_equal, follows & is_recoded
