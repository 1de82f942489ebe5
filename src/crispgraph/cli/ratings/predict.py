"""`crispgraph complete predict` and `recommend`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Model, Table
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.ratings.arguments import KIND
from crispgraph.cli.rows import show_rows
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import PREDICTED_RATINGS, RECOMMENDATIONS, FileKind
from crispgraph.workflows.notes import passed_to


def predict(
    model_path: Model,
    pairs: Annotated[Path, typer.Argument(metavar="PAIRS", help="A table of user and item.")],
    output: Table = None,
    as_json: AsJson = False,
) -> None:
    """Print each pair's user, item and predicted rating, separated by tabs."""
    from crispgraph.formats.ratings.reading import read_pairs
    from crispgraph.workflows.ratings import rate

    check_outputs((output, PREDICTED_RATINGS), inputs=[pairs])
    model = open_model(model_path, KIND)
    with passed_to(note) as notes:
        users, items = read_pairs(pairs, notes)
    if model.fitted_.is_of_clicks:
        note(f"{model_path} learned from clicks, so all its ratings are equal. Use `recommend`.")
    rows = list(zip(users, items, rate(model, users, items, note).tolist(), strict=True))
    _show_rated(PREDICTED_RATINGS, ("user", "item", "rating"), rows, output, as_json)


def recommend(
    model_path: Model,
    users: Annotated[
        list[str] | None, typer.Argument(metavar="USER", help="By default, every user.")
    ] = None,
    top: Annotated[int, typer.Option("--top", "-n", min=1, help="Items for each user.")] = 10,
    liked: Annotated[
        list[str] | None,
        typer.Option(metavar="ITEM", help="Recommend for a new user who liked this. Repeatable."),
    ] = None,
    by_rating: Annotated[
        bool, typer.Option("--by-rating", help="Rank by predicted rating alone.")
    ] = False,
    output: Table = None,
    as_json: AsJson = False,
) -> None:
    """Print what a user is likely to choose and like: user, rank, item and predicted rating."""
    from crispgraph.workflows.ratings import recommendations

    if liked and (users or by_rating):
        raise InputError("--liked describes a new user. Leave out the users, and --by-rating.")
    check_outputs((output, RECOMMENDATIONS))
    rows = recommendations(open_model(model_path, KIND), users, liked, top, by_rating, note)
    _show_rated(RECOMMENDATIONS, ("user", "rank", "item", "rating"), rows, output, as_json)


def _show_rated(
    kind: FileKind, header: Sequence[str], rows: list[Any], output: Path | None, as_json: bool
) -> None:
    """Each row ends with a rating."""
    named = (dict(zip(header, row, strict=True)) for row in rows)
    lines = ("\t".join([*map(str, row[:-1]), f"{row[-1]:#.4g}"]) for row in rows)
    cells = ([*row[:-1], f"{row[-1]:#.6g}"] for row in rows)
    show_rows(named, lines, (kind, header, cells), output, as_json)
