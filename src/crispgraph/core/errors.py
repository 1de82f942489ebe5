"""The error that every mistake in a user's input raises."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral

LISTED_PROBLEMS = 50


class InputError(ValueError):
    """A mistake in the input. The message names the file, the place and the remedy."""


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Start the message of any `InputError` with this place, such as a file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def check_whole(name: str, value: object, lowest: int) -> None:
    if not (isinstance(value, Integral) and int(value) >= lowest):
        raise InputError(f"{name} must be a whole number of at least {lowest}, not {value!r}.")


def raise_together(problems: Sequence[str], heading: str) -> None:
    """Raise one `InputError` that lists the problems, if there are any."""
    if len(problems) == 1:
        raise InputError(problems[0])
    if problems:
        lines = [f"  {problem}" for problem in problems[:LISTED_PROBLEMS]]
        if len(problems) > LISTED_PROBLEMS:
            lines.append(f"  and {len(problems) - LISTED_PROBLEMS} more")
        raise InputError("\n".join([f"{len(problems)} {heading}:", *lines]))
