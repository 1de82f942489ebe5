"""A column of nodes' labels: which of them are unknown, and which features only repeat them."""

import math
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from crispgraph.formats.files import read_text, split_name
from crispgraph.formats.tables.columns import words_in
from crispgraph.formats.tables.numbers import MISSING, to_number
from crispgraph.formats.tables.table import Table
from crispgraph.formats.words import word_key
from crispgraph.graph.features import CATEGORY, NamedFeatures, category_of
from crispgraph.skeleton.body.layout import name_key

# "None" and "Na" may well be classes.
_UNLABELLED = MISSING - {"none", "na"}
_REGIONS = {"EU", "SA", "AS", "AF", "OC", "AN", "APAC", "EMEA", "LATAM", "MEA", "MENA", "ANZ"}
# The odds against chance, for each column, from which a feature is taken for the labels.
ODDS_IF_EQUAL, ODDS_IF_RECODED = 10, 1000
LEAST_FILLED = 0.8


def labels_in(table: Table, column: int, notes: list[str]) -> list[str | None]:
    """With None for the unknown."""
    found = words_in(table, column)
    words, unknown = found.words(), {w for w in found.names if w.casefold() in _UNLABELLED}
    if "NA" in found.names:
        # The first word may be a header that only the ids will give away.
        others = set(words if table.header else words[1:]) - unknown - {"NA", "-1"}
        is_class = _is_na_a_class(table.source, others, bool(unknown) or "-1" in found.names)
        if is_class is None:
            raise table.error(
                words.index("NA"),
                f"NA could be a class, like {min(others)}, or mean unknown. For a class, rename "
                'it or write "NA" in quotes; for unknown, leave those cells empty.',
            )
        unknown |= set() if is_class else {"NA"}
        notes.append(
            f"{table.source}: the label NA is a class. Leave its cells empty if it means unknown."
            if is_class
            else f"{table.source}: the label NA means unknown. Rename it if it is a class."
        )
    if any("," in word for word in found.names) and None not in map(to_number, words):
        table.body.numbers([column])  # refuses 1,234 where that could be a thousand or one
    return [None if word in unknown else word for word in words]


def is_minus_one_a_value(labels: Iterable[str | None]) -> bool:
    """It is one among fractions or other negative numbers; among counts and classes, unknown."""
    numbers = [to_number(label) for label in set(labels) - {"-1"} if label]
    return None not in numbers and any(n < 0 or n % 1 for n in numbers if n is not None)


def _is_na_a_class(path: str, others: Collection[str], has_other_mark: bool) -> bool | None:
    """North America or Namibia stands among other codes. None if the file does not tell."""
    codes = [word for word in others if word.isalpha() and word.isupper()]
    regions = _REGIONS.intersection(codes)
    if not regions and (2 * len(codes) <= len(others) or 2 not in map(len, codes)):
        return False
    if split_name(path)[1] == ".parquet" or '"NA"' in (text := read_text(path)):
        return True
    # R puts quotes round every word but its missing value.
    if f'"{min(codes)}"' in text:
        return False
    return True if has_other_mark or 2 * len(regions) > len(others) else None


def columns_holding(
    features: NamedFeatures, labels: Sequence[str | None], name: str | None
) -> list[int]:
    """Those from a column that has the labels' name, their values, or one for each class."""
    sources: dict[str | int, list[int]] = {}
    for column, own in enumerate(features.names or [""] * features.shape[1]):
        sources.setdefault(category_of(own) or column, []).append(column)
    groups, names = list(sources.values()), features.names
    keys = [name_key(category_of(names[g[0]]) or names[g[0]]) if names else "" for g in groups]
    named = [index for index, key in enumerate(keys) if name and key == name_key(name) != ""]
    found = {*named, *_repeating(features, groups, labels)}
    return sorted(column for index in found for column in groups[index])


def _repeating(
    features: NamedFeatures, groups: list[list[int]], labels: Sequence[str | None]
) -> list[int]:
    """Each group is a column of numbers, or the one-hot columns of some categories."""
    rows = [row for row, label in enumerate(labels) if label is not None]
    classes, codes, sizes = np.unique(
        [labels[row] or "" for row in rows], return_inverse=True, return_counts=True
    )
    if len(classes) < 2:
        return []
    table = np.asarray(features)[rows]
    values = table[:, [group[0] for group in groups]]
    expected = np.tile(np.array(list(map(to_number, classes)), float)[:, None], len(groups))
    for index, group in enumerate(groups):
        if features.names and category_of(features.names[group[0]]):
            flags = table[:, group]
            values[:, index] = np.where(flags.any(axis=1), flags.argmax(axis=1), np.nan)
            places = {features.names[c].partition(CATEGORY)[2]: n for n, c in enumerate(group)}
            expected[:, index] = [places.get(word_key(label), np.nan) for label in classes]
    of_class = np.fmax.reduceat(values[codes.argsort()], sizes.cumsum() - sizes)
    agrees = values == of_class[codes]
    follows = (agrees | np.isnan(values)).all(axis=0) & (agrees.mean(axis=0) >= LEAST_FILLED)
    is_equal = (expected == of_class).all(axis=0)
    is_recoded = (np.diff(np.sort(of_class, axis=0), axis=0) > 0).all(axis=0)
    # A few labels can match a column by chance: one in as many as there are ways to deal them.
    odds = math.lgamma(len(rows) + 1) - sum(map(math.lgamma, sizes + 1)) - math.log(len(follows))
    is_equal &= odds >= math.log(ODDS_IF_EQUAL)
    is_recoded &= odds - math.lgamma(len(classes) + 1) >= math.log(ODDS_IF_RECODED)
    return np.flatnonzero(follows & (is_equal | is_recoded)).tolist()
