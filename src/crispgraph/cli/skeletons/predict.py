"""`crispgraph predict`."""

from itertools import compress
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Model, Table
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import show_classes
from crispgraph.cli.skeletons.reading import read_noting, with_read_options
from crispgraph.core.file_kinds import CLASSES
from crispgraph.core.names import listed
from crispgraph.formats.skeletons.read import read_unlabelled
from crispgraph.skeleton.recognizer import Recognizer


@with_read_options
def predict(
    model_path: Model,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Clips, or folders of them.")],
    output: Table = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Print each clip's name, likeliest class and its probability, separated by tabs.

    A fourth field, "unfamiliar", marks movement like nothing that the model was taught.
    """
    check_outputs((output, CLASSES), inputs=paths)
    model: Recognizer = open_model(model_path, "skeleton").with_reading(**reading)
    data = read_noting(model, read_unlabelled, paths)
    probabilities = model.predict_proba(data.clips, data.sources)
    classes, unfamiliar = model.classes_.tolist(), model.is_unfamiliar(data.clips, data.sources)
    show_classes("path", data.sources, classes, probabilities, output, as_json, unfamiliar)
    odd = data.select(unfamiliar.nonzero()[0])
    if mirrored := list(compress(odd.sources, model.looks_mirrored(odd.clips, odd.sources))):
        note(
            f"{len(mirrored)} would fit if mirrored: {listed(mirrored)}. If the camera shows a "
            "mirror image, or the other hand was used, train with --mirror."
        )
