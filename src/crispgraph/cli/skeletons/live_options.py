"""The options of the commands that stream, or export a stream."""

from typing import Annotated, Any

import typer

from crispgraph.skeleton.recognizer import Recognizer

Threshold = Annotated[
    float | None,
    typer.Option(help="The least confidence of an event; 0 rejects nothing.", show_default="0.7"),
]
Background = Annotated[
    list[str] | None, typer.Option(metavar="CLASS", help="A class that gives no events.")
]


def classes_named(model: Recognizer, names: list[str] | None) -> list[Any] | None:
    """A model's classes may be numbers."""
    label_of = {str(label): label for label in model.classes_.tolist()}
    return [label_of.get(name, name) for name in names] if names else None
