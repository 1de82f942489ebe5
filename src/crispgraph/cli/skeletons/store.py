"""`crispgraph store`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.skeletons.reading import Data, with_read_options


@with_read_options
def store(
    data: Data,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.clips", help="The store to write.")
    ],
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Pack recordings into one file that opens at once and need not fit in memory."""
    from crispgraph.formats.skeletons.write import write_store

    with progress_bar("Storing") as progress:
        stored = write_store(data, output, progress=progress, **reading)
    note(*stored.notes)
    clips, classes, size = len(stored.clips), sorted(set(stored.labels)), output.stat().st_size
    result = {"path": str(output), "clips": clips, "classes": classes, "bytes": size}
    line = f"Wrote {output}: {clips:,} clips of {len(classes)} classes, {size / 1e6:,.1f} MB."
    show(result, [f"{line} Give it wherever DATA is asked for."], as_json)
