"""`crispgraph complete`: the arguments. The work is imported on use, so that others start fast."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Model, Output, Seed, Table
from crispgraph.cli.group import group_of

Ratings = Annotated[
    Path,
    typer.Argument(metavar="RATINGS", help="A table of user, item, and perhaps rating and time."),
]
Edges = Annotated[
    Path | None, typer.Option(metavar="EDGES", help="Two ids and perhaps a weight in each row.")
]
Features = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="An id and its numbers or categories in each row."),
]


def train(
    ratings: Ratings,
    output: Output,
    user_graph: Edges = None,
    item_graph: Edges = None,
    user_features: Features = None,
    item_features: Features = None,
    test: Annotated[
        Path | None, typer.Option(metavar="RATINGS", help="Ratings to score and never train on.")
    ] = None,
    rank: Annotated[int, typer.Option(min=0, help="Factors for each user and item.")] = 15,
    sweeps: Annotated[
        int | None, typer.Option(min=1, help="Fewer are quicker; by default 80 to 300, by size.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Learn from ratings or clicks. Each graph is used only as far as it helps on held-out ones."""
    from crispgraph.cli.ratings.train import run

    sides = {"row_graph": user_graph, "column_graph": item_graph}
    sides |= {"row_features": user_features, "column_features": item_features}
    settings = {"rank": rank, "sweeps": sweeps, "random_state": seed}
    run(ratings, {k: path for k, path in sides.items() if path}, test, output, settings, as_json)


def evaluate(model_path: Model, ratings: Ratings, as_json: AsJson = False) -> None:
    """Score the predictions and the lists on ratings that the model has not seen."""
    from crispgraph.cli.ratings import use

    use.evaluate(model_path, ratings, as_json)


def predict(
    model_path: Model,
    pairs: Annotated[Path, typer.Argument(metavar="PAIRS", help="A table of user and item.")],
    output: Table = None,
    as_json: AsJson = False,
) -> None:
    """Print each pair's user, item and predicted rating, separated by tabs."""
    from crispgraph.cli.ratings import use

    use.predict(model_path, pairs, output, as_json)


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
    from crispgraph.cli.ratings import use

    use.recommend(model_path, users, liked, top, by_rating, output, as_json)


app = group_of(
    "Predict ratings and recommend items, helped by graphs of users or items.",
    [train, evaluate, predict, recommend],
    [
        "crispgraph complete train ratings.csv -o MODEL --item-features films.csv",
        "crispgraph complete recommend MODEL ann bob -n 5",
        "crispgraph complete recommend MODEL --liked Alien --liked Brazil",
    ],
)
