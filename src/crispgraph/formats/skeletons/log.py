"""The problems and the notes of one reading, gathered so that all are told at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

from crispgraph.core.errors import InputError, raise_together
from crispgraph.tracking.libraries import TrackerMissing

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class Log:
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def each(self, step: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results of the step for those items on which it raises no `InputError`."""
        results = []
        for item in items:
            try:
                results.append(step(item))
            except TrackerMissing:
                raise
            except InputError as error:
                self.problems.append(str(error))
        return results

    def note_once(self, text: str, source: str) -> None:
        """Note something that may hold for every file, naming only the first."""
        if not any(note.startswith(text) for note in self.notes):
            self.notes.append(f"{text}, first in {source}.")

    def settle(self, skip_broken: bool) -> None:
        if skip_broken:
            self.notes += [f"Left out: {problem}" for problem in self.problems]
            self.problems = []
        raise_together(self.problems, "clips cannot be read (--skip-broken goes on without them)")


def spread(items: list[Item], count: int = 16) -> list[Item]:
    """A few items from all over the list, to judge the whole by."""
    return items[:: -(-len(items) // count) or 1]
