"""The ranking's arrays in a model file."""

from dataclasses import fields

import numpy as np

from crispgraph.completion.factors import Factors
from crispgraph.completion.ranking import history
from crispgraph.completion.ranking.newcomers import Newcomers
from crispgraph.completion.ranking.ragged import Ragged
from crispgraph.completion.ranking.ranker import Ranker


def stored(ranker: Ranker, newcomers: Newcomers) -> dict[str, np.ndarray]:
    arrays: dict[str, np.ndarray] = {}
    for prefix, part in (("ranking", ranker), ("newcomers", newcomers)):
        for field in fields(part):
            name, value = f"{prefix}.{field.name}", getattr(part, field.name)
            if isinstance(value, Ragged):
                arrays |= value.stored(name)
            elif isinstance(value, np.ndarray):
                arrays[name] = value
    return arrays


def from_stored(arrays: dict[str, np.ndarray], ratings: Factors) -> tuple[Ranker, Newcomers | None]:
    if "ranking.axes" not in arrays:
        return Ranker.by_rating(ratings), None
    (rows, columns), width = map(len, ratings.tables), arrays["ranking.axes"].shape[-1]

    head = arrays["ranking.head"]
    if head.dtype.kind != "i" or (np.diff(head, prepend=-1, append=columns - 1) < 1).any():
        raise ValueError("its items are not in order")

    def array(name: str, *shape: int) -> np.ndarray:
        if arrays[name].shape != shape:
            raise ValueError("its arrays do not fit each other")
        return arrays[name]

    return Ranker(
        ratings,
        array("ranking.profiles", rows, width),
        array("ranking.axes", columns, width),
        head,
        Ragged.from_stored(arrays, "ranking.boosts", (rows, columns)),
        array("ranking.trust", rows),
    ), Newcomers(
        array("newcomers.levels", history.LEVELS),
        array("newcomers.damping", columns),
        array("newcomers.gains", 3, width),
        Ragged.from_stored(arrays, "newcomers.links", (2 * columns, columns)),
        array("newcomers.trust", 1),
    )
