"""`crispgraph track`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.skeletons.reading import with_tracker_options
from crispgraph.tracking.settings import DEFAULT_TRACKER


@with_tracker_options
def track(
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO", help="Videos, or folders of them.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the recordings go.")
    ],
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Turn videos into recordings of joints. It keeps class folders, and skips what is done."""
    from crispgraph.video import tracked_files

    with progress_bar("Tracking") as progress:
        results = tracked_files.track(videos, output, progress=progress, **reading)
    done, tracker = sum(one.was_done for one in results), reading.get("tracker", DEFAULT_TRACKER)
    note(f"Tracked {len(results) - done} with --tracker {tracker}; {done} were done before.")
    rows = [
        {"video": str(video), "recording": str(recording), "was_done": was_done}
        for video, recording, was_done in results
    ]
    show(rows, (str(one.recording) for one in results), as_json)
