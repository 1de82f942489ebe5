"""The file from which killed training resumes."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np

from crispgraph.core import file_kinds
from crispgraph.core.errors import InputError
from crispgraph.core.model_file import CHECKPOINT, ModelFile
from crispgraph.core.writing import PathLike, check_writable, has_content
from crispgraph.training.fingerprint import fingerprint
from crispgraph.training.ranks import is_leader
from crispgraph.training.state import flatten, set_state, state_of, unflatten

SECONDS_BETWEEN_SAVES = 30.0


class Checkpoint:
    """Put round all the calls of `train` in one fit. The file goes when the block succeeds.

    It holds the latest state of each call. A resumed fit runs again from its start; calls that had
    finished take their last state and return at once, and the broken one goes on.

    Args:
        path: the file, or None to keep nothing.
        run: the data, seed and settings that decide the model; see `fingerprint`.

    Attributes:
        device: the kind on which the run trains, once that is known.
    """

    def __init__(self, path: PathLike | None, *run: Any) -> None:
        self.path = None if path is None else Path(path)
        self._calls: list[tuple[Any, dict[str, np.ndarray]]] = []
        self._call = -1
        self.device: str | None = None
        self._has_failed = False
        if self.path:
            self._run = fingerprint(version("crispgraph"), *run)
            if has_content(self.path):
                self._read(self.path)
            if is_leader():
                check_writable(self.path, file_kinds.CHECKPOINT)
        self._saved_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self.path and error is None and is_leader():
            with suppress(OSError):  # the model matters more
                if file_kinds.CHECKPOINT.matches(self.path):
                    self.path.resolve().unlink()

    def resume(self, holders: Sequence[Any], device: str) -> tuple[list[float], bool]:
        """Begin the next call: set the holders, and give its losses and whether it had finished."""
        if self.path and self.device not in (None, device):
            # Each kind of device has random numbers of its own.
            raise self._refusal(f"resumes only on the device {self.device!r}")
        self.device = device
        self._call += 1
        if self._call >= len(self._calls):
            return [], False
        try:
            losses, finished, states = unflatten(*self._calls[self._call])
            for holder, state in zip(holders, states, strict=True):
                set_state(holder, state)
            return losses.tolist(), finished
        except (AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise self._refusal("is damaged") from error

    def note(self, holders: Sequence[Any], losses: Sequence[float], finished: bool) -> None:
        """Told of every step; saves when it is time."""
        due = time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES
        if not (self.path and (due or finished) and is_leader()):
            return
        arrays: dict[str, np.ndarray] = {}
        state = [np.array(losses), finished, [state_of(holder) for holder in holders]]
        self._calls[self._call :] = [(flatten(state, arrays, f"{self._call}."), arrays)]
        if due:
            self._save(self.path)

    def _save(self, path: Path) -> None:
        """A failure costs only the chance to resume, so training goes on and tries again later."""
        settings = {"run": self._run, "device": self.device, "calls": [t for t, _ in self._calls]}
        merged = {name: array for _, own in self._calls for name, array in own.items()}
        try:
            ModelFile(CHECKPOINT, settings, merged).write(path)
        except InputError as error:
            if not self._has_failed:
                # Not `warnings`, whose filters could turn this into the end of training.
                logging.getLogger(__name__).warning(
                    "Training goes on without saving its checkpoint. %s", error
                )
            self._has_failed = True
        self._saved_at = time.monotonic()

    def _read(self, path: Path) -> None:
        try:
            file = ModelFile.read(path)
        except InputError as error:
            raise self._refusal("is damaged, or is not a checkpoint") from error
        if file.kind != CHECKPOINT or "calls" not in file.settings:
            raise InputError(f"{path} is a model, not a checkpoint. Name another checkpoint file.")
        if file.settings.get("run") != self._run:
            raise self._refusal(
                "is the checkpoint of another run: its data, settings, seed or version differ"
            )
        self.device = file.settings.get("device")
        for call, tree in enumerate(file.settings["calls"]):
            own = {name: a for name, a in file.arrays.items() if name.startswith(f"{call}.")}
            self._calls.append((tree, own))

    def _refusal(self, problem: str) -> InputError:
        return InputError(
            f"{self.path} {problem}. Delete it to start afresh, or name another checkpoint file."
        )
