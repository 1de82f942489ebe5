"""The files that a command is given: opening models, and checking outputs before any work."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import PICTURE, FileKind
from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import check_writable
from crispgraph.loading import model_in
from crispgraph.training.ranks import is_leader
from crispgraph.workflows.model_facts import COMMANDS


def open_model(path: Path, *kinds: str) -> Any:
    """The saved model, if it is of one of these kinds; else name the command that takes it."""
    file = ModelFile.read(path)
    kind = str(file.kind)
    if kind in COMMANDS and kind not in kinds:
        raise InputError(
            f"{path} holds a {kind} model, which this command does not take. "
            f"See `{COMMANDS[kind]} --help`."
        )
    return model_in(file, path)


def check_picture(plot: Path | None, suffixes: Sequence[str] = (".png", ".svg", ".pdf")) -> None:
    if plot and plot.suffix.lower() not in suffixes:
        raise InputError(f"{plot} is not a picture's name. End it in {' or '.join(suffixes)}.")


def check_outputs(
    *outputs: tuple[Path | None, FileKind], inputs: Iterable[Path | None] = ()
) -> None:
    """Refuse a path that cannot or may not be written, or that is already in use.

    Its kind protects an input, so `inputs` need hold only those that can be of an output's kind.
    """
    taken = {os.path.realpath(path) for path in inputs if path}
    for path, kind in outputs:
        if path is None:
            continue
        if kind is PICTURE:
            check_picture(path)
        if (real := os.path.realpath(path)) in taken:
            raise InputError(
                f"{path} is named twice, and would be overwritten. Choose another name."
            )
        taken.add(real)
        if is_leader():
            check_writable(path, kind)
