"""What the four `train` commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from crispgraph.cli.output import note, progress_bar, stop_unless_leader
from crispgraph.core.errors import blaming
from crispgraph.core.progress import Progress
from crispgraph.core.writing import has_content


def checkpoint_for(output: Path, given: Path | None) -> Path:
    """The file of `--checkpoint`, with a note if training will resume from it."""
    path = given or Path(f"{output}.checkpoint")
    if has_content(path):
        note(f"Found the checkpoint {path}.")
    return path


@contextmanager
def training_on(data: Path) -> Iterator[Progress]:
    """Around `fit`. Under `torchrun`, only the first process goes on after it."""
    with blaming(f"Cannot train on {data}"), progress_bar("Training") as progress:
        yield progress
    stop_unless_leader()


def saved_line(output: Path, what: str) -> str:
    return f"Saved {output}: {what}, {output.stat().st_size / 1000:,.0f} kB."
