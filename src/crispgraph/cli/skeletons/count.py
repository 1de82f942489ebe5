"""`crispgraph count`."""

import math
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from crispgraph.cli.arguments import AsJson, Plot, Table
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, check_picture, open_model
from crispgraph.cli.rows import write_table
from crispgraph.cli.skeletons.reading import read_for, with_read_options
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import PICTURE, REPETITIONS
from crispgraph.formats.skeletons.datasets import read_unlabelled
from crispgraph.formats.skeletons.folders import label_from_name
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.counting.repetitions import Repetition, find_repetitions
from crispgraph.skeleton.data.dataset import Dataset

_MEASURES = ("start_time", "end_time", "duration", "range_of_motion")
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
    check_picture(plot)
    check_outputs((output, REPETITIONS), (plot, PICTURE), inputs=paths)
    model = open_model(model_path, "skeleton").with_reading(**reading) if model_path else None
    if model:
        data = read_for(model, _read_whole, paths, reading)
    else:
        with progress_bar("Reading") as progress:
            data = _read_whole(paths, progress=progress, **reading)
    note(*data.notes)
    joints = (data.layout or Layout.numbered(data.clips[0].shape[1])).joints
    found = [find_repetitions(clip, model=model) for clip in data.clips]
    if output:
        header = ["path", "label", "start", "end", *_MEASURES, "joint"]
        write_table(output, REPETITIONS, header, list(_marks(data, found, joints, output)))
    if plot:
        _plot(data, found, joints, plot)
    results = [_result(*pair, joints) for pair in zip(data.sources, found, strict=True)]
    lines = (line for result in results for line in _lines(result, in_full=not output))
    show(results, lines, as_json)


def _read_whole(paths: list[Path], **options: Any) -> Dataset:
    return read_unlabelled(paths, whole=True, **options)


def _result(source: str, found: list[Repetition], joints: tuple[str, ...]) -> dict[str, Any]:
    return {
        "path": source,
        "count": len(found),
        "counts": dict(Counter(one.label for one in found if one.label is not None)),
        "repetitions": [asdict(one) | {"joint_name": joints[one.joint]} for one in found],
    }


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


def _marks(
    data: Dataset, found: list[list[Repetition]], joints: tuple[str, ...], output: Path
) -> Iterator[list[Any]]:
    """A manifest's rows: with paths from its own folder, and the files' own frame numbers."""
    frame_numbers = data.frame_numbers or [np.arange(len(clip)) for clip in data.clips]
    for source, own, numbers in zip(data.sources, found, frame_numbers, strict=True):
        if not Path(source).exists():
            raise InputError(
                f"{source} is one of several clips in a file, so a manifest cannot name it. "
                "Use --json instead of -o, or save each recording in a file of its own."
            )
        path = Path(os.path.relpath(os.path.realpath(source), output.parent.resolve())).as_posix()
        path = "./" * (path[0] in "-+=@") + path  # which a spreadsheet would take for a formula
        for one in own:
            label = label_from_name(source) if one.label is None else one.label
            span = math.ceil(numbers[one.start]), math.floor(numbers[one.end])
            measures = (getattr(one, name) for name in _MEASURES)
            cells = ("" if value is None else round(value, 6) for value in measures)
            yield [path, label, *span, *cells, joints[one.joint]]


def _plot(
    data: Dataset, found: list[list[Repetition]], joints: tuple[str, ...], path: Path
) -> None:
    from crispgraph.report.repetitions import repetitions_figure
    from crispgraph.report.saving import save_figure

    recordings = list(zip(data.sources, data.clips, found[:_MOST_PLOTTED], strict=False))
    save_figure(repetitions_figure(recordings, joints), path)
    note(f"Drew {len(recordings)} of {len(found)} recordings in {path}.")
