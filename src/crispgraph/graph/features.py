"""Features that remember the file they came from, and categories as one-hot columns."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any, Self

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.memory import check_memory

CATEGORY = " = "
"""Stands between a column's name and a value, in the name of a one-hot column."""
FEW_CATEGORIES, MOST_CATEGORIES = 20, 1000
_TRUTHS = {"yes": "true", "no": "false"}


class NamedFeatures(np.ndarray):
    """An array (nodes, channels) that carries what a model matches it by.

    A part of it, or anything computed from it, has none of these attributes set.

    Attributes:
        names: of the columns.
        ids: of the rows' nodes.
        whole: the file's columns, if some are left out here because they hold the labels.
        left_out: their positions in `whole`.
    """

    names: list[str] | None = None
    ids: Sequence[str] | None = None
    whole: "NamedFeatures | None" = None
    left_out: Sequence[int] = ()

    @classmethod
    def of(
        cls, values: np.ndarray, names: list[str] | None, ids: Sequence[str] | None = None
    ) -> Self:
        features = values.view(cls)
        features.names, features.ids = names, ids
        return features

    def without(self, columns: Collection[int]) -> "NamedFeatures":
        kept = [column for column in range(self.shape[1]) if column not in columns]
        names = self.names and [self.names[column] for column in kept]
        part = self.of(np.asarray(self)[:, kept], names, self.ids)
        part.whole, part.left_out = self, sorted(columns)
        return part

    def copy(self, *arguments: Any, **options: Any) -> Self:
        return self._naming(super().copy(*arguments, **options))

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return self._naming(super().astype(*arguments, **options))

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()

    def _naming(self, twin: Any) -> Any:
        if isinstance(twin, NamedFeatures):
            vars(twin).update(vars(self))
        return twin

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedFeatures.of, (np.asarray(self), None), vars(self)

    def __setstate__(self, state: Any) -> None:
        vars(self).update(state)


def names_of(features: Any) -> list[str] | None:
    """The names of the columns, if they came from a file or a data frame."""
    if isinstance(features, NamedFeatures):
        return features.names
    names = list(getattr(features, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def with_categories(features: Any) -> Any:
    """A pandas data frame as `encoded` numbers. Anything else is left as it is."""
    if not hasattr(features, "iloc") or features.ndim != 2 or not features.shape[1]:
        return features
    columns: list[tuple[str, np.ndarray | list[str]]] = []
    for name, column in features.infer_objects().items():
        if column.dtype.kind in "iuf":
            columns.append((str(name), column.to_numpy(float, na_value=np.nan)))
        else:
            words = np.where(column.isna(), "", column.to_numpy(object))
            columns.append((str(name), list(map(str, words))))
    table, texts = encoded(columns)
    if texts:
        raise InputError(f"The column {texts[0]!r} holds text, not a few categories. Drop it.")
    if names_of(features) is None and not any(map(category_of, table.names or ())):
        table.names = None
    return table


def category_of(name: str) -> str | None:
    """The column whose one value a one-hot column stands for."""
    column, mark, _ = name.partition(CATEGORY)
    return column if mark else None


def encoded(
    columns: Sequence[tuple[str, np.ndarray | list[str]]],
) -> tuple[NamedFeatures, list[str]]:
    """Numbers as they are, and categories one-hot; and the names of any columns of free text.

    An empty word belongs to no category, and letter case does not count.

    >>> encoded([("age", np.array([30, 40])), ("land", ["UK", "fr"])])[0].names
    ['age', 'land = fr', 'land = uk']
    """
    blocks, names, texts = [np.empty((len(columns[0][1]), 0))], [], []
    for name, column in columns:
        if isinstance(column, np.ndarray):
            blocks.append(column[:, None])
            names.append(name)
            continue
        words = list(map(one_spelling, column))
        values, filled = sorted(set(words) - {""}), len(words) - words.count("")
        if len(values) > min(max(FEW_CATEGORIES, filled // 2), MOST_CATEGORIES):
            texts.append(name)
            continue
        remedy = "Group its values, or remove it."
        check_memory(32.0 * len(words) * len(values), f"The categories of {name!r}", remedy)
        position = {value: index for index, value in enumerate(values)}
        codes = np.array([position.get(word, -1) for word in words])
        blocks.append(codes[:, None] == np.arange(len(values)))
        names += [name + CATEGORY + value for value in values]
    return NamedFeatures.of(np.hstack(blocks), names), texts


@lru_cache(maxsize=4096)
def one_spelling(word: str) -> str:
    """Yes is true, and a final full stop is dropped. Capitals count only in single letters."""
    word = re.sub(r"(?<=\w)\.$", "", unicodedata.normalize("NFKC", word).strip())
    return _TRUTHS.get(word.casefold(), word.casefold()) if len(word) > 1 else word
