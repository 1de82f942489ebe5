"""Standard output and standard error that may fail, as on a full disk."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import IO, Any, cast

from crispgraph.core.errors import InputError


@contextmanager
def guarded_console() -> Iterator[None]:
    """A result that cannot be printed is an `InputError`; a note that cannot is dropped."""
    for output in (sys.stdout, sys.stderr):
        output.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    results, notes = _Guarded(sys.stdout, _stop), _Guarded(sys.stderr, lambda error: None)
    with redirect_stdout(cast(IO[str], results)), redirect_stderr(cast(IO[str], notes)):
        yield


def _stop(error: OSError) -> None:
    if isinstance(error, BrokenPipeError):  # the reader has had enough, as `head` does
        raise error
    raise InputError(
        f"standard output cannot be written: {error.strerror}. Make room, or send it elsewhere."
    ) from error


class _Guarded:
    def __init__(self, stream: IO[str], on_failure: Callable[[OSError], None]) -> None:
        self._stream, self._on_failure = stream, on_failure

    def write(self, text: str) -> int:
        """Flushes each line, so that no failure is left for the program's exit."""
        try:
            if text or not isinstance(text, str):  # Typer probes a stream with empty writes
                self._stream.write(text)
            if "\n" in text:
                self._stream.flush()
        except OSError as error:
            self._fail(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._fail(error)

    def _fail(self, error: OSError) -> None:
        # Python would otherwise try again, and complain, at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        self._on_failure(error)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
