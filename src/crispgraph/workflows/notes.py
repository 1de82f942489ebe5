"""How a workflow tells what it has assumed or left out."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from crispgraph.core.writing import PathLike

Note = Callable[[str], None]


@contextmanager
def passed_to(note: Note) -> Iterator[list[str]]:
    """A list for the `notes` of a reader or an estimator."""
    notes: list[str] = []
    yield notes
    for text in notes:
        note(text)


def split_to_score(
    split: str | None, stated: Collection[str], source: PathLike, thing: str, note: Note
) -> str | None:
    """The split that was asked for, or else the test split if the data states one."""
    if split is None and "test" in stated:
        note(f"Scoring the test split of {source}. Add --split all for every {thing}.")
        return "test"
    return split
