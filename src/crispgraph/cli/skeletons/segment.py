"""`crispgraph segment`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Model, Plot
from crispgraph.cli.output import note, progress_bar, show
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.live_options import Background, Threshold, classes_named
from crispgraph.cli.skeletons.reading import read_noting, with_read_options
from crispgraph.core.file_kinds import MANIFEST, PICTURE
from crispgraph.formats.skeletons.read import read_unlabelled
from crispgraph.report.bouts import MOST_DRAWN, ethogram, write_bouts
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.skeleton.segmenting.segmentation import Segmentation
from crispgraph.workflows.skeleton_recordings import segment_each


@with_read_options
def segment(
    model_path: Model,
    paths: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="Recordings, or folders of them.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.csv", help="The bouts, as a manifest."),
    ] = None,
    plot: Plot = None,
    threshold: Threshold = None,
    background: Background = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Label every frame of whole recordings. Prints each class's bouts, total and mean time."""
    check_outputs((output, MANIFEST), (plot, PICTURE), inputs=paths)
    model: Recognizer = open_model(model_path, "skeleton").with_reading(**reading)
    data = read_noting(model, read_unlabelled, paths, whole=True)
    silent = classes_named(model, background)
    with progress_bar("Segmenting") as progress:
        found = segment_each(model, data, threshold, silent, progress, note)
    if output:
        write_bouts(output, data, found)
        note(f"Wrote {sum(len(one.spans) for one in found):,} bouts to {output}.")
    if plot:
        from crispgraph.report.saving import save_figure

        save_figure(ethogram(data.sources, found), plot)
        note(f"Wrote {plot}" + f", of the first {MOST_DRAWN}" * (len(found) > MOST_DRAWN) + ".")
    pairs = list(zip(data.sources, found, strict=True))
    results = [
        {"path": source, "summary": one.summary(), "events": list(map(asdict, one.events))}
        for source, one in pairs
    ]
    show(results, [line for pair in pairs for line in _lines(*pair)], as_json)


def _lines(source: str, found: Segmentation) -> list[str]:
    summary = found.summary()
    width = max((len(str(label)) for label in summary), default=0)
    title = f"{source}: {len(found.spans)} bouts in {found.seconds[-1] - found.seconds[0]:.1f} s"
    return [title] + [
        f"  {label!s:<{width}}  {own['count']:4} ×  total {own['total']:7.1f} s  "
        f"mean {own['mean']:5.1f} s"
        for label, own in summary.items()
    ]
