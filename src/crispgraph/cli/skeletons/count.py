"""`crispgraph count`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Plot, Table
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, check_picture, open_model
from crispgraph.cli.skeletons.reading import read_for, with_read_options
from crispgraph.core.file_kinds import MANIFEST, PICTURE
from crispgraph.formats.skeletons.finding.name_words import label_from_name
from crispgraph.formats.skeletons.read import read_unlabelled
from crispgraph.report.tables import write_manifest
from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.counting.repetitions import Repetition, find_repetitions
from crispgraph.skeleton.data.dataset import Dataset, Span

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
    check_outputs((output, MANIFEST), (plot, PICTURE), inputs=paths)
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
        _write(output, data, found, joints)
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


def _write(
    path: Path, data: Dataset, found: list[list[Repetition]], joints: tuple[str, ...]
) -> None:
    marks = []
    for clip, own in enumerate(found):
        for one in own:
            label = label_from_name(data.sources[clip]) if one.label is None else one.label
            measures = (getattr(one, name) for name in _MEASURES)
            cells = ["" if value is None else round(value, 6) for value in measures]
            marks.append((clip, Span(label, one.start, one.end), [*cells, joints[one.joint]]))
    write_manifest(path, data, [*_MEASURES, "joint"], marks)
    note(f"Wrote {len(marks):,} repetitions to {path}.")


def _plot(
    data: Dataset, found: list[list[Repetition]], joints: tuple[str, ...], path: Path
) -> None:
    from crispgraph.report.repetitions import repetitions_figure
    from crispgraph.report.saving import save_figure

    recordings = list(zip(data.sources, data.clips, found[:_MOST_PLOTTED], strict=False))
    save_figure(repetitions_figure(recordings, joints), path)
    note(f"Drew {len(recordings)} of {len(found)} recordings in {path}.")
