"""The demo's files: synthetic hand gestures to imitate, and an animation of a model run live."""

import io
from pathlib import Path

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ANIMATION, ARRAY, FileKind
from crispgraph.core.writing import make_folder, write_atomically
from crispgraph.report.live_animation import live_animation
from crispgraph.skeleton.data.synthetic import (
    FRAME_RATE,
    GESTURES,
    synthetic_gestures,
    synthetic_session,
)
from crispgraph.skeleton.recognizer import Recognizer

README = """\
Written by `crispgraph demo`. These hand gestures are synthetic.
Arrange your own the same way: train/<class>/<clip>.npy, each an array (frames, joints, 3).
"""
ANIMATED = ["victory", "swipe_right", "wave"]


def claim_folder(folder: Path) -> None:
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


def write_gestures(folder: Path) -> None:
    """Clips in train/ and test/, and session.npy, a recording of each gesture in turn."""
    for seed, (part, performers) in enumerate({"train": 6, "test": 4}.items()):
        clips, labels, _ = synthetic_gestures(performers, takes=2, seed=seed)
        for number, (clip, label) in enumerate(zip(clips, labels, strict=True)):
            _save(folder / part / label / f"{number:03}.npy", clip)
    _save(folder / "session.npy", synthetic_session(list(GESTURES), seed=2)[0])


def write_animation(path: Path, model: Recognizer) -> None:
    """Of a hand that the model has not seen."""
    frames, [(_, start, _), *_] = synthetic_session(ANIMATED, seed=3)
    frames = frames[start - FRAME_RATE // 2 :]  # a long rest would make a dull beginning
    write_atomically(path, live_animation(model.stream(), frames, FRAME_RATE), ANIMATION)


def _save(path: Path, clip: np.ndarray) -> None:
    make_folder(path.parent)
    content = io.BytesIO()
    np.save(content, clip)
    write_atomically(path, content.getvalue(), ARRAY)
