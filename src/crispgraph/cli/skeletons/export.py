"""`crispgraph export`."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson, Model
from crispgraph.cli.output import show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.live_options import Background, Threshold, classes_named
from crispgraph.core.file_kinds import C_HEADER, C_SOURCE, ONNX
from crispgraph.skeleton.recognizer import Recognizer


def export(
    model_path: Model,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FILE", help="FILE.onnx, or FILE.c, which comes with FILE.h."
        ),
    ],
    live: Annotated[
        bool, typer.Option("--live", help="Export the live recogniser, which takes a frame a call.")
    ] = False,
    threshold: Threshold = None,
    background: Background = None,
    as_json: AsJson = False,
) -> None:
    """Write the clip classifier or the live recogniser as ONNX, or the live recogniser as C."""
    header = output.with_suffix(".h") if output.suffix.lower() == ".c" else None
    check_outputs((output, C_SOURCE if header else ONNX), (header, C_HEADER))
    model: Recognizer = open_model(model_path, "skeleton")
    model.export(output, live, threshold, classes_named(model, background))
    live = live or header is not None
    size, shape = output.stat().st_size, ["frames"] * (not live) + [*model.intake.shape]
    result = {"path": str(output), "bytes": size, "input": shape, "labels": model.classes_.tolist()}
    given = f"{'frame' if live else 'clip'} is float32 ({', '.join(map(str, shape))})."
    line = f"Wrote {output}, {size / 1000:.0f} kB. Its input {given}"
    if header:
        from crispgraph.skeleton.deploy.c.export import prefix_of

        result |= {"header": str(header), "prefix": prefix_of(output)}
        line = f"Wrote {output} and {header}. Names begin with {result['prefix']}_, and a {given}"
    show(result, [line], as_json)
