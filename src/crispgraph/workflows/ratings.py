"""A `Recommender` in terms of users and items, with a note on each id that it lacks."""

from collections.abc import Mapping, Sequence
from typing import Any
from warnings import warn

import numpy as np

from crispgraph.completion.data.ids import as_ids
from crispgraph.completion.recommender import Recommender
from crispgraph.core.writing import PathLike
from crispgraph.formats.ratings.reading import Ratings
from crispgraph.formats.ratings.sides import read_side_features, read_side_graph
from crispgraph.workflows.notes import Note, passed_to

USERS, ITEMS = 0, 1


def read_sides(
    ratings: Ratings, files: Mapping[str, PathLike], note: Note = warn
) -> dict[str, Any]:
    """Arguments for `fit`, such as `row_graph` and `column_features`, from a file each."""
    sides = {}
    for name, path in files.items():
        read = read_side_graph if name.endswith("graph") else read_side_features
        ids = set(ratings.rows if name.startswith("row") else ratings.columns)
        with passed_to(note) as notes:
            sides[name] = read(path, ids, notes)
    return sides


def describe_trained(
    model: Recommender, ratings: Ratings, source: PathLike = "The ratings", note: Note = warn
) -> dict[str, Any]:
    pairs, of_clicks = len(model.fitted_.rated), model.fitted_.is_of_clicks
    if of_clicks:
        note(
            f"{source}: no ratings differ, so each row counts as a click, and the model only ranks."
        )
    if repeats := len(ratings.values) - pairs:
        rule = "counts once" if of_clicks else "has its mean rating"
        note(f"{source}: {repeats:,} rows repeat a user and item. Each pair {rule}.")
    return {
        "kind": model.KIND,
        "users": len(model.rows_),
        "items": len(model.columns_),
        "ratings": pairs,
        "weights": model.n_weights_,
        "strengths": _renamed(model.strengths_),
        "signals": _renamed(model.signals_),
        "validation": model.validation_,
    }


def score(model: Recommender, ratings: Ratings, note: Note = warn) -> dict[str, Any]:
    _note_unknown(model, USERS, ratings.rows, note)
    _note_unknown(model, ITEMS, ratings.columns, note)
    return model.evaluate(ratings)


def rate(model: Recommender, users: Any, items: Any, note: Note = warn) -> np.ndarray:
    _note_unknown(model, USERS, users, note)
    _note_unknown(model, ITEMS, items, note)
    return model.predict(users, items)


def recommendations(
    model: Recommender,
    users: Sequence[str] | None = None,
    liked: Sequence[str] | None = None,
    top: int = 10,
    by_rating: bool = False,
    note: Note = warn,
) -> list[tuple[str, int, str, float]]:
    """Rows of user, rank, item and rating: for these users, all, or a new one who `liked` those."""
    if liked:
        users, rankings = ["new"], [model.recommend_from(liked, n=top)]
        _note_unknown(model, ITEMS, liked, note, "passes over")
    else:
        _note_unknown(model, USERS, users or [], note)
        users = users or list(map(str, model.rows_.tolist()))
        rankings = model.recommend(users, top, "rating" if by_rating else "choice")
    if finished := [user for user, ranking in zip(users, rankings, strict=True) if not ranking]:
        note(f"Users who have rated every item: {len(finished):,}, such as {finished[0]!r}.")
    return [
        (user, rank, str(item), rating)
        for user, ranking in zip(users, rankings, strict=True)
        for rank, (item, rating) in enumerate(ranking, 1)
    ]


def _note_unknown(
    model: Recommender, side: int, ids: Any, note: Note, treatment: str = "treats as newcomers"
) -> None:
    names = as_ids(ids)
    if len(unknown := names[model.fitted_.ids[side].find(names) < 0]):
        note(
            f"{('Users', 'Items')[side]} that the model does not know, and {treatment}: "
            f"{len(set(unknown)):,}, such as {unknown[0]!r}."
        )


def _renamed(values: dict[str, float]) -> dict[str, float]:
    return {
        name.replace("row_", "user_").replace("column_", "item_"): value
        for name, value in values.items()
    }
