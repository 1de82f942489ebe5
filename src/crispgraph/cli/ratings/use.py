"""`crispgraph complete evaluate`, `predict` and `recommend`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import write_table
from crispgraph.completion import scoring
from crispgraph.completion.completer import MatrixCompleter
from crispgraph.completion.ids import as_ids
from crispgraph.core.file_kinds import PREDICTED_RATINGS, RECOMMENDATIONS, FileKind
from crispgraph.formats.ratings.reading import Ratings, read_pairs, read_ratings

Read = TypeVar("Read")


def read_noting(reader: Callable[..., Read], *arguments: Any) -> Read:
    notes: list[str] = []
    found = reader(*arguments, notes)
    note(*notes)
    return found


def evaluate(model_path: Path, path: Path, as_json: bool) -> None:
    scores = scores_of(
        open_model(model_path, MatrixCompleter.KIND), read_noting(read_ratings, path)
    )
    show(scores, [score_line(scores)], as_json)


def scores_of(model: MatrixCompleter, ratings: Ratings) -> dict[str, Any]:
    rows, columns = _positions(model, 0, ratings.rows), _positions(model, 1, ratings.columns)
    return scoring.scores_of(model.fitted_, rows, columns, ratings.values)


def score_line(scores: dict[str, Any]) -> str:
    if not scores["ratings"]:
        return f"No test: all {scores['trained_on']:,} of these pairs were trained on."
    line = "Test: RMSE {rmse:#.4g} and mean absolute error {mae:#.4g} on {ratings:,} ratings."
    if scores["trained_on"]:
        line += " Left out {trained_on:,} whose pairs were trained on."
    return line.format(**scores)


def predict(model_path: Path, path: Path, output: Path | None, as_json: bool) -> None:
    check_outputs((output, PREDICTED_RATINGS), inputs=[path])
    model, (users, items) = (
        open_model(model_path, MatrixCompleter.KIND),
        read_noting(read_pairs, path),
    )
    ratings = model.fitted_.predict(_positions(model, 0, users), _positions(model, 1, items))
    rows = list(zip(users, items, ratings.tolist(), strict=True))
    _put_out(PREDICTED_RATINGS, ("user", "item", "rating"), rows, output, as_json)


def recommend(
    model_path: Path, users: list[str] | None, top: int, output: Path | None, as_json: bool
) -> None:
    check_outputs((output, RECOMMENDATIONS))
    model = open_model(model_path, MatrixCompleter.KIND)
    users = users or list(map(str, model.rows_.tolist()))
    rankings = model.fitted_.rankings(_positions(model, 0, users), top)
    if finished := [user for user, ranking in zip(users, rankings, strict=True) if not ranking]:
        note(f"Users who have rated every item: {len(finished):,}, such as {finished[0]!r}.")
    rows = [
        (user, rank, str(item), rating)
        for user, ranking in zip(users, rankings, strict=True)
        for rank, (item, rating) in enumerate(ranking, 1)
    ]
    _put_out(RECOMMENDATIONS, ("user", "rank", "item", "rating"), rows, output, as_json)


def _positions(model: MatrixCompleter, side: int, ids: Any) -> np.ndarray:
    names = as_ids(ids)
    found = model.fitted_.ids[side].find(names)
    if len(unknown := names[found < 0]):
        note(
            f"{('Users', 'Items')[side]} that the model does not know, and treats as newcomers: "
            f"{len(set(unknown)):,}, such as {unknown[0]!r}."
        )
    return found


def _put_out(
    kind: FileKind, header: Sequence[str], rows: list[Any], output: Path | None, as_json: bool
) -> None:
    """Each row ends with a rating."""
    if output:
        write_table(output, kind, header, [[*row[:-1], f"{row[-1]:#.6g}"] for row in rows])
    if as_json:
        show([dict(zip(header, row, strict=True)) for row in rows], [], as_json)
    elif not output:
        show(None, ("\t".join([*map(str, row[:-1]), f"{row[-1]:#.4g}"]) for row in rows), as_json)
