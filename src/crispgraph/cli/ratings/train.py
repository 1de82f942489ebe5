"""`crispgraph complete train`."""

from pathlib import Path
from typing import Any

from crispgraph.cli.output import note, progress_bar, show, stop_unless_leader
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.ratings.use import read_noting, score_line, scores_of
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
    stop_unless_leader()  # The sampler shares no work.
    check_outputs((output, MODEL))
    ratings = read_noting(read_ratings, path)
    tested = read_noting(read_ratings, test) if test else None
    given = {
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

    pairs = len(model.fitted_.rated)
    if repeats := len(ratings.values) - pairs:
        note(f"{path}: {repeats:,} rows repeat a user and item. Each pair has its mean rating.")
    result: dict[str, Any] = {
        "model": str(output),
        "kind": model.KIND,
        "users": len(model.rows_),
        "items": len(model.columns_),
        "ratings": pairs,
        "weights": model.n_weights_,
        "strengths": {
            name.replace("row", "user").replace("column", "item"): strength
            for name, strength in model.strengths_.items()
        },
        "validation": model.validation_,
    }
    lines = [_validation_line(model)]
    for name, strength in model.strengths_.items():
        use = f"strength {strength:g}" if strength else "no clear gain for ids that have ratings"
        lines.append(f"{sides[name]}: {use}.")
    if tested:
        result["test"] = scores_of(model, tested)
        lines.append(score_line(result["test"]))
    lines.append(
        f"Saved {output}: {result['users']:,} users and {result['items']:,} items from "
        f"{pairs:,} ratings, {output.stat().st_size / 1000:,.0f} kB."
    )
    show(result, lines, as_json)


def _validation_line(model: MatrixCompleter) -> str:
    if (scores := model.validation_) is None:
        return "No estimate: too few ratings to hold any out."
    unaided = f"{scores['without_graphs']:#.4g} without graphs, " * bool(model.strengths_)
    return (
        f"Validation: RMSE {scores['rmse']:#.4g} on {scores['ratings']:,} held-out ratings "
        f"({unaided}{scores['biases_only']:#.4g} with biases alone). "
        "These were short runs, so expect the saved model to do better."
    )
