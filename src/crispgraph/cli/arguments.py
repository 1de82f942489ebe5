"""Arguments that several commands share, and reading data the way a model's was read."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from crispgraph.cli.output import note, progress_bar
from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import check_writable
from crispgraph.formats.skeletons.datasets import read_dataset
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.loading import load
from crispgraph.skeleton.dataset import Dataset
from crispgraph.skeleton.layout import Layout
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.training.ranks import is_leader

Read = TypeVar("Read")

COMMANDS = {
    "skeleton": "crispgraph predict",
    "node classifier": "crispgraph graph",
    "graph classifier": "crispgraph graph",
    "shape matcher": "crispgraph mesh",
    "matrix completer": "crispgraph complete",
}
"""The command that uses each kind of model."""

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A saved model.")]
Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA",
        help="A folder DATA/<class>/<clip>, a manifest, a table, a benchmark or a store.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write a self-contained report.")
]
Output = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Same seed, same model.")]
Device = Annotated[
    str, typer.Option(help="Where torch trains: cpu, cuda, or auto for CUDA when it should gain.")
]
Checkpoint = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Where long training keeps its state, so that the same command resumes after a kill.",
        show_default="MODEL.checkpoint",
    ),
]


def checkpoint_for(output: Path, given: Path | None) -> Path:
    """The file of `--checkpoint`, with a note if training will resume from it."""
    path = given or Path(f"{output}.checkpoint")
    if path.is_file():
        note(f"Found the checkpoint {path}.")
    return path


def open_model(path: Path, *kinds: str) -> Any:
    """The saved model, if it is of one of these kinds; else name the command that takes it."""
    kind = str(ModelFile.read(path).kind)
    if kind == "checkpoint":
        raise InputError(f"{path} is the checkpoint of unfinished training. Run that again.")
    if kind in COMMANDS and kind not in kinds:
        raise InputError(
            f"{path} holds a {kind} model, which this command does not take. "
            f"See `{COMMANDS[kind]} --help`."
        )
    return load(path)


def read_for(
    model: Recognizer, reader: Callable[..., Read], paths: Any, reading: dict[str, Any]
) -> Read:
    """Read with the options that the model was trained with, unless the user gave others."""
    expect = Expectation(model.layout, model.dimensions)
    with progress_bar("Reading") as progress:
        return reader(paths, expect=expect, progress=progress, **model.reading | reading)


def read_test(path: Path, training: Dataset, reading: dict[str, Any]) -> Dataset:
    """The clips of `--test`, read like the training clips; only its test split if it has one."""
    joints, dimensions = training.clips[0].shape[1:]
    expect = Expectation(training.layout or Layout.numbered(joints), dimensions)
    with progress_bar("Reading") as progress:
        test = read_dataset(path, expect=expect, progress=progress, **reading | training.reading)
    return test.part("test") if "test" in (test.splits or ()) else test


def check_picture(plot: Path | None) -> None:
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{plot} is not a picture's name. End it in .png, .svg, .pdf.")


def check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is already in use."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(
                f"{path} is named twice, and would be overwritten. Choose another name."
            )
        taken.add(path.resolve())
        if is_leader():
            check_writable(path)
