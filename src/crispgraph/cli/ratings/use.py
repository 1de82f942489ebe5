"""`crispgraph complete evaluate`, `predict` and `recommend`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import write_table
from crispgraph.completion.data.ids import as_ids
from crispgraph.completion.recommender import Recommender
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import PREDICTED_RATINGS, RECOMMENDATIONS, FileKind
from crispgraph.formats.ratings.reading import Ratings, read_pairs, read_ratings

Read = TypeVar("Read")


def read_noting(reader: Callable[..., Read], *arguments: Any) -> Read:
    notes: list[str] = []
    found = reader(*arguments, notes)
    note(*notes)
    return found


def evaluate(model_path: Path, path: Path, as_json: bool) -> None:
    scores = scores_of(open_model(model_path, Recommender.KIND), read_noting(read_ratings, path))
    show(scores, score_lines(scores), as_json)


def scores_of(model: Recommender, ratings: Ratings) -> dict[str, Any]:
    _note_unknown(model, 0, ratings.rows)
    _note_unknown(model, 1, ratings.columns)
    return model.evaluate(ratings)


def score_lines(scores: dict[str, Any]) -> list[str]:
    if not scores["ratings"]:
        return [f"No test: all {scores['trained_on']:,} of these pairs were trained on."]
    lines = [f"Test: {lists_line(scores)}" if scores["users"] else "Test: no item here is liked."]
    if scores["rmse"] is not None:
        line = "Test: RMSE {rmse:#.4g} and mean absolute error {mae:#.4g} on {ratings:,} ratings."
        lines.append(line.format(**scores))
    if scores["trained_on"]:
        lines.append(f"Left out {scores['trained_on']:,} whose pairs were trained on.")
    return lines


def lists_line(scores: dict[str, Any]) -> str:
    return (
        "nDCG@10 {ndcg:.3f} and recall@10 {recall:.3f} for {users:,} users "
        "(most popular: {popular_ndcg:.3f} and {popular_recall:.3f})."
    ).format(**scores)


def predict(model_path: Path, path: Path, output: Path | None, as_json: bool) -> None:
    check_outputs((output, PREDICTED_RATINGS), inputs=[path])
    model, (users, items) = (
        open_model(model_path, Recommender.KIND),
        read_noting(read_pairs, path),
    )
    if model.fitted_.is_of_clicks:
        note(f"{model_path} learned from clicks, so all its ratings are equal. Use `recommend`.")
    _note_unknown(model, 0, users)
    _note_unknown(model, 1, items)
    ratings = model.predict(users, items)
    rows = list(zip(users, items, ratings.tolist(), strict=True))
    _put_out(PREDICTED_RATINGS, ("user", "item", "rating"), rows, output, as_json)


def recommend(
    model_path: Path,
    users: list[str] | None,
    liked: list[str] | None,
    top: int,
    by_rating: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    if liked and (users or by_rating):
        raise InputError("--liked describes a new user. Leave out the users, and --by-rating.")
    check_outputs((output, RECOMMENDATIONS))
    model = open_model(model_path, Recommender.KIND)
    if liked:
        users, rankings = ["new"], [model.recommend_from(liked, n=top)]
        _note_unknown(model, 1, liked, "passes over")
    else:
        _note_unknown(model, 0, users or [])
        users = users or list(map(str, model.rows_.tolist()))
        rankings = model.recommend(users, top, "rating" if by_rating else "choice")
    if finished := [user for user, ranking in zip(users, rankings, strict=True) if not ranking]:
        note(f"Users who have rated every item: {len(finished):,}, such as {finished[0]!r}.")
    rows = [
        (user, rank, str(item), rating)
        for user, ranking in zip(users, rankings, strict=True)
        for rank, (item, rating) in enumerate(ranking, 1)
    ]
    _put_out(RECOMMENDATIONS, ("user", "rank", "item", "rating"), rows, output, as_json)


def _note_unknown(
    model: Recommender, side: int, ids: Any, treatment: str = "treats as newcomers"
) -> None:
    names = as_ids(ids)
    if len(unknown := names[model.fitted_.ids[side].find(names) < 0]):
        note(
            f"{('Users', 'Items')[side]} that the model does not know, and {treatment}: "
            f"{len(set(unknown)):,}, such as {unknown[0]!r}."
        )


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
