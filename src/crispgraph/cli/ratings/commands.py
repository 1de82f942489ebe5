"""The list of `crispgraph complete`'s commands."""

from crispgraph.cli.group import group_of
from crispgraph.cli.ratings.evaluate import evaluate
from crispgraph.cli.ratings.predict import predict, recommend
from crispgraph.cli.ratings.train import train

app = group_of(
    "Predict ratings and recommend items, helped by graphs of users or items.",
    [train, evaluate, predict, recommend],
    [
        "crispgraph complete train ratings.csv -o MODEL --item-features films.csv",
        "crispgraph complete recommend MODEL ann bob -n 5",
        "crispgraph complete recommend MODEL --liked Alien --liked Brazil",
    ],
)
