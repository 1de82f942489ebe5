"""`crispgraph complete train`."""

from pathlib import Path
from typing import Any

from crispgraph.cli.output import note, progress_bar, show, stop_unless_leader
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.ratings.use import lists_line, read_noting, score_lines, scores_of
from crispgraph.completion.completer import MatrixCompleter
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import MODEL
from crispgraph.formats.ratings.reading import read_ratings
from crispgraph.formats.ratings.sides import read_side_features, read_side_graph


def run(
    path: Path,
    sides: dict[str, Path],
    test: Path | None,
    output: Path,
    settings: dict[str, Any],
    as_json: bool,
) -> None:
    """`sides` has a file for each argument of `fit` that is given."""
    stop_unless_leader()  # The sampler shares no work between processes.
    check_outputs((output, MODEL))
    ratings = read_noting(read_ratings, path)
    tested = read_noting(read_ratings, test) if test else None
    given: dict[str, Any] = {
        name: read_noting(
            read_side_graph if name.endswith("graph") else read_side_features,
            side,
            set(ratings.rows if name.startswith("row") else ratings.columns),
        )
        for name, side in sides.items()
    }
    try:
        with progress_bar("Training") as progress:
            model = MatrixCompleter(**settings).fit(ratings, **given, progress=progress)
    except InputError as error:
        raise InputError(f"Cannot train on {path}: {error}") from error
    model.save(output)

    pairs, of_clicks = len(model.fitted_.rated), model.fitted_.is_of_clicks
    if of_clicks:
        note(f"{path}: no ratings differ, so each row counts as a click, and the model only ranks.")
    if repeats := len(ratings.values) - pairs:
        rule = "counts once" if of_clicks else "has its mean rating"
        note(f"{path}: {repeats:,} rows repeat a user and item. Each pair {rule}.")
    result: dict[str, Any] = {
        "model": str(output),
        "kind": model.KIND,
        "users": len(model.rows_),
        "items": len(model.columns_),
        "ratings": pairs,
        "weights": model.n_weights_,
        "strengths": _renamed(model.strengths_),
        "signals": _renamed(model.signals_),
        "validation": model.validation_,
    }
    lines = _validation_lines(model) or ["No estimate: too few ratings to hold any out."]
    for name, strength in model.strengths_.items():
        use = f"strength {strength:g}" if strength else "no clear gain for ids that have ratings"
        in_ratings = "" if of_clicks else f"; in predicting ratings, {use}"
        lines.append(f"{sides[name]}: {model.signals_[name]:.0%} of the ranking{in_ratings}.")
    if tested:
        result["test"] = scores_of(model, tested)
        lines += score_lines(result["test"])
    lines.append(
        f"Saved {output}: {result['users']:,} users and {result['items']:,} items from "
        f"{pairs:,} {'clicks' if of_clicks else 'ratings'}, {output.stat().st_size / 1000:,.0f} kB."
    )
    show(result, lines, as_json)


def _renamed(values: dict[str, float]) -> dict[str, float]:
    return {
        name.replace("row_", "user_").replace("column_", "item_"): value
        for name, value in values.items()
    }


def _validation_lines(model: MatrixCompleter) -> list[str]:
    scores, lines = model.validation_ or {}, []
    if scores.get("users"):
        whose = "each user's latest" if scores["held_out"] == "latest" else "a random share"
        lines.append(f"Validation, with {whose} held out: {lists_line(scores)}")
    if "rmse" in scores:
        unaided = f"{scores['without_graphs']:#.4g} without graphs, " * bool(model.strengths_)
        lines.append(
            f"Validation: RMSE {scores['rmse']:#.4g} on {scores['ratings']:,} random held-out "
            f"ratings ({unaided}{scores['biases_only']:#.4g} with biases alone). "
            "These were short runs, so expect the saved model to do better."
        )
    return lines
