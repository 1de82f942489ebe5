"""Reading recordings: the options, declared once for every command."""

import functools
import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.output import note, progress_bar
from crispgraph.formats.skeletons.options import ReadOptions
from crispgraph.skeleton.body.layouts import BUILT_IN
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.workflows.skeleton_reading import read_for

Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A folder DATA/<class>/<clip>, a manifest, a table, a benchmark or a store.",
    ),
]

_OPTIONS: dict[str, tuple[type, str]] = {
    "layout": (str, f"A file of joint names and bones, or one of {', '.join(BUILT_IN)}."),
    "dimensions": (int, "Coordinates a joint: 2 or 3."),
    "columns": (str, "The columns that hold the joints, counted from 0, such as 0-83."),
    "planar": (bool, "Whether rows without a header hold all x, then all y, then all z."),
    "joints": (str, "The joints to keep, by name or index, such as wrist,5-8."),
    "people": (int, "How many people or hands to keep."),
    "min_confidence": (
        float,
        f"Joints with a lower confidence are not seen. Default: {ReadOptions.min_confidence}.",
    ),
    "window": (int, "Cut long recordings into windows of this many frames; 0 never cuts."),
    "fps": (float, "Frames a second, for files that hold no times."),
    "rows": (str, "What rows without frame numbers or times are: frames, poses or clips."),
    "axes": (str, "An array's axes, such as CTVM: N clips, T frames, M people, V joints, C xyz."),
    "folders": (str, "What DATA's folders stand for: subject/class, class/subject or class."),
    "tracker": (str, "What to follow in videos: body (the default), hand, bodies or hands."),
    "track_fps": (int, "Track at most this many frames a second of a video."),
    "weights": (Path, "A folder or zip file with the tracker's weights, so none are fetched."),
    "skip_broken": (bool, "List broken clips and go on without them."),
}
_FLAGS = {"planar": "--planar/--interleaved"}


def with_read_options(
    command: Callable[..., None], names: Collection[str] = _OPTIONS
) -> Callable[..., None]:
    """Replace a command's `reading` parameter with the reading options.

    The command is called with `reading`, a dict of those options that the user gave.
    """

    @functools.wraps(command)
    def with_options(**arguments: Any) -> None:
        given = {name: arguments.pop(name, None) for name in names}
        reading = {name: value for name, value in given.items() if value is not None}
        command(**arguments, reading=reading)

    own = inspect.signature(command, eval_str=True).parameters
    parameters = [parameter for name, parameter in own.items() if name != "reading"]
    parameters += [_parameter(name, *_OPTIONS[name]) for name in names]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {item.name: item.annotation for item in parameters}
    return with_options


def with_tracker_options(command: Callable[..., None]) -> Callable[..., None]:
    return with_read_options(command, ("tracker", "track_fps", "weights"))


def _parameter(name: str, kind: type, text: str) -> inspect.Parameter:
    flag = _FLAGS.get(name, f"--{name.replace('_', '-')}")
    option = typer.Option(flag, help=text, show_default=False)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[kind | None, option],
    )


def read_noting(
    model: Recognizer | None, reader: Callable[..., Dataset], paths: Any, **options: Any
) -> Dataset:
    """With a progress bar, and printing the notes; for a model, as its training files were read."""
    read = functools.partial(read_for, model, reader) if model else reader
    with progress_bar("Reading") as progress:
        data = read(paths, progress=progress, **options)
    note(*data.notes)
    return data
