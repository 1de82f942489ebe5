"""Features that remember the file they came from."""

from collections.abc import Collection, Sequence
from typing import Any, Self

import numpy as np

NODE_LABEL = "node label "
"""How the name of a one-hot column starts."""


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
