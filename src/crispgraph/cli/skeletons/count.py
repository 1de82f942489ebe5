"""`crispgraph count`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Plot, Table
from crispgraph.cli.output import note, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.reading import read_noting, with_read_options
from crispgraph.core.file_kinds import MANIFEST, PICTURE
from crispgraph.formats.skeletons.read import read_unlabelled
from crispgraph.skeleton.counting.repetitions import Repetition, find_repetitions
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.workflows.skeleton_reading import layout_of
from crispgraph.workflows.skeleton_recordings import describe_repetitions, write_repetitions

_MOST_PLOTTED = 12


@with_read_options
def count(
    paths: Annotated[
        list[Path], typer.Argument(metavar="RECORDING", help="Recordings, or folders of them.")
    ],
    model_path: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="Count by exercise.")
    ] = None,
    plot: Plot = None,
    output: Table = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find each repetition of a movement, with its duration and range. It needs no training."""
    check_outputs((output, MANIFEST), (plot, PICTURE), inputs=paths)
    model = open_model(model_path, "skeleton").with_reading(**reading) if model_path else None
    data = read_noting(model, read_unlabelled, paths, whole=True, **reading)
    joints = layout_of(data).joints
    found = [find_repetitions(clip, model=model) for clip in data.clips]
    if output:
        write_repetitions(output, data, found)
        note(f"Wrote {sum(map(len, found)):,} repetitions to {output}.")
    if plot:
        _plot(data, found, joints, plot)
    results = [
        {"path": source} | describe_repetitions(own, joints)
        for source, own in zip(data.sources, found, strict=True)
    ]
    lines = (line for result in results for line in _lines(result, in_full=not output))
    show(results, lines, as_json)


def _lines(result: dict[str, Any], in_full: bool) -> Iterator[str]:
    total = f"{result['count']} repetition" + "s" * (result["count"] != 1)
    kinds = ", ".join(f"{number} {label}" for label, number in result["counts"].items())
    yield f"{result['path']}: {total}" + (f" ({kinds})" if kinds else "")
    for number, one in enumerate(result["repetitions"] if in_full else (), 1):
        took = ("{} frames" if one["start_time"] is None else "{:.2f} s").format(one["duration"])
        frames = f"{one['start']}-{one['end']}"
        yield (
            f"{number:>4}  {frames:>13}  {took:>10}  "
            f"joint {one['joint_name']} moves {one['range_of_motion']:.4g}"
            + ("" if one["label"] is None else f"  {one['label']}")
        )


def _plot(
    data: Dataset, found: list[list[Repetition]], joints: tuple[str, ...], path: Path
) -> None:
    from crispgraph.report.repetitions import repetitions_figure
    from crispgraph.report.saving import save_figure

    recordings = list(zip(data.sources, data.clips, found[:_MOST_PLOTTED], strict=False))
    save_figure(repetitions_figure(recordings, joints), path)
    note(f"Drew {len(recordings)} of {len(found)} recordings in {path}.")
