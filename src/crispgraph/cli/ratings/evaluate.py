"""`crispgraph complete evaluate`."""

from typing import Any

from crispgraph.cli.arguments import AsJson, Model
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import open_model
from crispgraph.cli.ratings.arguments import KIND, Ratings
from crispgraph.workflows.notes import passed_to


def evaluate(model_path: Model, ratings: Ratings, as_json: AsJson = False) -> None:
    """Score the predictions and the lists on ratings that the model has not seen."""
    from crispgraph.formats.ratings.reading import read_ratings
    from crispgraph.workflows.ratings import score

    model = open_model(model_path, KIND)
    with passed_to(note) as notes:
        tested = read_ratings(ratings, notes)
    scores = score(model, tested, note)
    show(scores, score_lines(scores), as_json)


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
