"""`crispgraph predict`."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from crispgraph.cli.arguments import AsJson, Model, open_model, read_for
from crispgraph.cli.output import note, show
from crispgraph.cli.reading import with_read_options
from crispgraph.formats.skeletons.datasets import read_unlabelled
from crispgraph.skeleton.recognizer import Recognizer


@with_read_options
def predict(
    model_path: Model,
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Clips, or folders of them.")
    ],
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Print each clip's name, likeliest class and its probability, separated by tabs."""
    model: Recognizer = open_model(model_path, "skeleton")
    data = read_for(model, read_unlabelled, paths, reading)
    note(*data.notes)
    classes, probabilities = model.classes_.tolist(), model.predict_proba(data.clips, data.sources)
    window = (model.reading | reading).get("window")
    for row, clip in enumerate(data.clips):
        if window and len(clip) >= 2 * window:
            probabilities[row] = _mean_over_windows(model, clip, window)
    result = [
        {
            "path": source,
            "label": classes[row.argmax()],
            "confidence": float(row.max()),
            "probabilities": dict(zip(classes, row.tolist(), strict=True)),
        }
        for source, row in zip(data.sources, probabilities, strict=True)
    ]
    show(result, ("{path}\t{label}\t{confidence:.3f}".format(**row) for row in result), as_json)


def _mean_over_windows(model: Recognizer, clip: np.ndarray, window: int) -> np.ndarray:
    """A model that learned from windows of long recordings knows no other time scale."""
    parts = np.array_split(clip, round(len(clip) / window))
    seen = [part for part in parts if not np.isnan(part[:, model.joints_]).all()]
    return model.predict_proba(seen).mean(axis=0)
