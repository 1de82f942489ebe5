"""`crispgraph export`."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Model
from crispgraph.cli.output import show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.live_options import Background, Threshold, classes_named
from crispgraph.core.file_kinds import ONNX
from crispgraph.skeleton.recognizer import Recognizer


def export(
    model_path: Model,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.onnx", help="The file to write.")
    ],
    live: Annotated[
        bool, typer.Option("--live", help="Export the live recogniser, which takes a frame a call.")
    ] = False,
    threshold: Threshold = None,
    background: Background = None,
    as_json: AsJson = False,
) -> None:
    """Write the clip classifier, or the live recogniser, as one ONNX file."""
    check_outputs((output, ONNX))
    model: Recognizer = open_model(model_path, "skeleton")
    model.export(output, live, threshold, classes_named(model, background))
    size, shape = output.stat().st_size, ["frames"] * (not live) + [*model.intake.shape]
    result = {"path": str(output), "bytes": size, "input": shape, "labels": model.classes_.tolist()}
    given = f"Its input {'frame' if live else 'clip'} is float32 ({', '.join(map(str, shape))})."
    line = f"Wrote {output}, {size / 1000:.0f} kB. {given}"
    show(result, [line], as_json)
