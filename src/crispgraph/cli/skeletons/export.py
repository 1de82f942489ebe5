"""`crispgraph export`."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Model
from crispgraph.cli.output import show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.core.file_kinds import ONNX
from crispgraph.skeleton.recognizer import Recognizer


def export(
    model_path: Model,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.onnx", help="The file to write.")
    ],
    as_json: AsJson = False,
) -> None:
    """Write one ONNX file that takes a clip's raw frames to probabilities."""
    check_outputs((output, ONNX))
    model: Recognizer = open_model(model_path, "skeleton")
    model.export(output)
    size, shape = output.stat().st_size, ["frames", len(model.layout.joints), model.dimensions]
    result = {"path": str(output), "bytes": size, "input": shape, "labels": model.classes_.tolist()}
    line = "Wrote {}, {:.0f} kB. Its input is float32 ({}, {}, {}).".format(
        output, size / 1000, *shape
    )
    show(result, [line], as_json)
