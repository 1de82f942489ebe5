"""When each rating was given. Only the order matters, so any unit will do."""

from datetime import UTC, datetime

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table


def times_in(table: Table, column: int) -> np.ndarray:
    """Numbers as they are, ISO dates as seconds, and NaN for anything else."""
    try:
        return table.body.numbers([column])[:, 0]
    except InputError:
        names, codes = table.body.coded(column)
        return np.array(
            [_seconds(word) if (n := to_number(word)) is None else n for word in names]
        )[codes]


def are_times(table: Table, column: int) -> bool:
    """Whether a column without a name holds dates, or Unix times in seconds or milliseconds."""
    if not np.isnan(_seconds(first := table.body.row(0)[column])) and not first.isdigit():
        return True
    values = times_in(table, column)
    spans = ((values >= 3e8 * unit) & (values < 4e9 * unit) for unit in (1, 1000))
    return any(inside.all() for inside in spans)


def _seconds(word: str) -> float:
    try:
        moment = datetime.fromisoformat(word.replace("/", "-").removesuffix(" UTC"))
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
