"""`crispgraph demo`."""

import io
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs
from crispgraph.cli.skeletons.train import train
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ARRAY, MODEL, FileKind
from crispgraph.core.writing import write_atomically
from crispgraph.training.ranks import rank_and_count

README = """\
Written by `crispgraph demo`. These hand gestures are synthetic.
Arrange your own the same way: train/<class>/<clip>.npy, each an array (frames, joints, 3).
"""


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to leave the example.")] = Path(
        "crispgraph-demo"
    ),
    as_json: AsJson = False,
) -> None:
    """Train and evaluate on synthetic hand gestures, and leave an example to imitate."""
    from crispgraph.skeleton.data.synthetic import GESTURES, synthetic_gestures, synthetic_session

    if rank_and_count()[1] > 1:
        raise InputError("The demo runs in one process. Start it without torchrun.")
    _claim(folder)
    model = folder / "model.safetensors"
    check_outputs((model, MODEL))
    note(f"Writing synthetic hand gestures to {folder}. Real recordings are harder than these.")
    for seed, (part, performers) in enumerate({"train": 6, "test": 4}.items()):
        clips, labels, _ = synthetic_gestures(performers, takes=2, seed=seed)
        for number, (clip, label) in enumerate(zip(clips, labels, strict=True)):
            _save(folder / part / label / f"{number:03}.npy", clip)
    _save(folder / "session.npy", synthetic_session(list(GESTURES), seed=2)[0])

    note(f"crispgraph train {folder / 'train'} --test {folder / 'test'} -o {model}")
    train(
        data=folder / "train",
        output=model,
        test=folder / "test",
        layout="mediapipe-hand",
        as_json=as_json,
    )
    note(
        "Try next:",
        f"  crispgraph predict {model} {folder / 'test' / 'wave'}",
        f"  crispgraph stream {model} {folder / 'session.npy'}",
        f"  crispgraph evaluate {model} {folder / 'test'} --report {folder / 'report.html'}",
        f"  crispgraph export {model} -o {folder / 'model.onnx'}",
    )


def _claim(folder: Path) -> None:
    """Only an empty folder or an earlier demo's may be written into."""
    readme = folder / "README.txt"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = any(folder.iterdir()) and not (readme.is_file() and readme.read_text() == README)
    except OSError as error:
        raise InputError(f"{folder} cannot be made: {error.strerror}. Name another.") from error
    if taken:
        raise InputError(f"{folder} already holds other files. Name a new folder for the demo.")
    write_atomically(readme, README.encode(), FileKind("the demo's README", rb"Written by"))


def _save(path: Path, clip: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    content = io.BytesIO()
    np.save(content, clip)
    write_atomically(path, content.getvalue(), ARRAY)
