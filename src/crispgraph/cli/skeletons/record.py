"""`crispgraph record`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.output import note, show
from crispgraph.cli.skeletons.reading import with_tracker_options


@with_tracker_options
def record(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A class's folder, such as gestures/wave.")
    ],
    camera: Annotated[
        str, typer.Option(help="A camera's number or name, or a video in its place.")
    ] = "0",
    takes: Annotated[int, typer.Option(help="How many takes to record.")] = 10,
    seconds: Annotated[float, typer.Option(help="The length of a take.")] = 2.0,
    pause: Annotated[float, typer.Option(help="Seconds to get ready before each take.")] = 2.0,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Record takes of one gesture from a camera. Only joints are kept. Ctrl-C stops early."""
    from crispgraph.video import live

    saved = []
    with suppress(KeyboardInterrupt):
        for path in live.record(
            folder, camera, takes=takes, seconds=seconds, pause=pause, prompt=note, **reading
        ):
            saved.append(str(path))
    show(saved, saved, as_json)
