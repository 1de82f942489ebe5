"""`crispgraph predict`."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from crispgraph.cli.arguments import AsJson, Model, Table
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import show_classes
from crispgraph.cli.skeletons.reading import read_for, with_read_options
from crispgraph.core.file_kinds import CLASSES
from crispgraph.formats.skeletons.datasets import read_unlabelled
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
    """Print each clip's name, likeliest class and its probability, separated by tabs."""
    check_outputs((output, CLASSES), inputs=paths)
    model: Recognizer = open_model(model_path, "skeleton")
    data = read_for(model, read_unlabelled, paths, reading)
    note(*data.notes)
    classes, probabilities = model.classes_.tolist(), model.predict_proba(data.clips, data.sources)
    window = (model.reading | reading).get("window")
    for row, clip in enumerate(data.clips):
        if window and len(clip) >= 2 * window:
            probabilities[row] = _mean_over_windows(model, clip, window)
    show_classes("path", data.sources, classes, probabilities, output, as_json)


def _mean_over_windows(model: Recognizer, clip: np.ndarray, window: int) -> np.ndarray:
    """A model that learned from windows of long recordings knows no other time scale."""
    parts = np.array_split(clip, round(len(clip) / window))
    seen = [part for part in parts if not np.isnan(part[:, model.joints_]).all()]
    return model.predict_proba(seen).mean(axis=0)
