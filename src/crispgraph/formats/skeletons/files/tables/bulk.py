"""A short cut for plain CSV files: one large one, or many small ones with one header."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.clues.clocks import in_seconds, time_unit
from crispgraph.formats.skeletons.clues.headers import Columns, understand
from crispgraph.formats.skeletons.files.raw import File, Raw, with_names
from crispgraph.formats.skeletons.options import Reading
from crispgraph.formats.tables.arrow import has_arrow
from crispgraph.formats.tables.cells import split_line
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table, parse_table

_SMALL_BYTES = 1 << 19
_FEWEST_FILES, _FILES_AT_ONCE = 64, 128


def large_table(file: File) -> Table | None:
    """The table that `parse_table` gives, if its first line is the header and nothing is odd."""
    if not (file.is_large and has_arrow()) or "[" in file.head:
        return None
    from crispgraph.formats.tables.bulk import BulkBody, parse_in_bulk

    first, *rows = file.head.split("\n")
    if not (header := _plain_header(file.path, first, rows)):
        return None
    cells = zip(*(split_line(row, ",") for row in rows[:20]), strict=False)
    are_numbers = [
        any("." in cell for cell in own) and None not in map(to_number, own) for own in cells
    ]
    if len(are_numbers) != len(header) or not any(are_numbers):
        return None
    if (parsed := parse_in_bulk(file.path, are_numbers, skip=1)) is None:
        return None
    body = BulkBody(parsed, lambda: parse_table(file.path, file.text).body)
    return None if body.has_blank_start() else Table(file.path, header, body)


def _plain_header(path: str, first: str, rows: list[str]) -> tuple[str, ...] | None:
    with suppress(InputError):
        table = parse_table(path, "\n".join([first, *rows[:20]]))
        if table.header == tuple(split_line(first, ",")) and table.body.rows == len(rows[:20]):
            return table.header
    return None


def read_ahead(paths: list[str], reading: Reading) -> Iterator[Raw | None]:
    """For each path, the clip that `clips.read` would give, or None if it must be read by itself.

    A second thread parses the next files meanwhile.
    """
    if (
        sum(path.endswith(".csv") for path in paths) < _FEWEST_FILES
        or not has_arrow()
        or reading.options.rows
    ):
        yield from [None] * len(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        waiting = []
        for start in range(0, len(paths), _FILES_AT_ONCE):
            some = paths[start : start + _FILES_AT_ONCE]
            waiting.append((some, pool.submit(_clips, _small_files(some), reading)))
            while waiting and (len(waiting) > 2 or start + _FILES_AT_ONCE >= len(paths)):
                some, clips = waiting.pop(0)
                yield from map(clips.result().get, some)


def _small_files(paths: list[str]) -> dict[bytes, dict[str, bytes]]:
    """The rows of each file, by its first line."""
    found: dict[bytes, dict[str, bytes]] = defaultdict(dict)
    for path in paths:
        with suppress(OSError):
            if path.endswith(".csv") and 0 < os.stat(path).st_size < _SMALL_BYTES:
                with open(path, "rb", buffering=0) as file:
                    first, _, rows = file.read().partition(b"\n")
                if rows:
                    found[first][path] = rows if rows.endswith(b"\n") else rows + b"\n"
    return found


@np.errstate(over="ignore", invalid="ignore")
def _clips(files: dict[bytes, dict[str, bytes]], reading: Reading) -> dict[str, Raw]:
    from crispgraph.formats.tables.bulk import as_matrix, parse_in_bulk

    clips: dict[str, Raw] = {}
    for first, rows in files.items():
        if len(rows) < 2 or not (found := _wide_columns(first, next(iter(rows.values())), reading)):
            continue
        header, columns = found
        ends = np.cumsum([own.count(b"\n") for own in rows.values()])
        parsed = parse_in_bulk(b"".join(rows.values()), [True] * len(header))
        if parsed is not None and parsed.num_rows == ends[-1]:
            clips |= _split(list(rows), ends, as_matrix(parsed), header, columns)
    return clips


def _wide_columns(
    first: bytes, rows: bytes, reading: Reading
) -> tuple[tuple[str, ...], Columns] | None:
    """If a row is a frame of named joints, perhaps with its number and its time."""
    with suppress(InputError, UnicodeDecodeError):
        line = first.decode("utf-8-sig").rstrip("\r")
        if header := _plain_header("", line, rows.decode().splitlines()[:2]):
            columns = understand(
                header, reading.chosen_columns(header), reading.options.dimensions == 2
            )
            if any(columns.joints) and columns.roles.keys() <= {"frame", "time"}:
                return header, columns
    return None


def _split(
    paths: list[str],
    ends: np.ndarray,
    numbers: np.ndarray,
    header: tuple[str, ...],
    columns: Columns,
) -> Iterator[tuple[str, Raw]]:
    roles, scores = columns.roles, np.array(columns.confidences)
    values = numbers.astype(np.float32).take(columns.coordinates, axis=1)
    values = values.reshape(len(numbers), len(columns.joints), -1)
    confidence = np.where(scores < 0, np.nan, numbers[:, scores]) if scores.max() >= 0 else None
    whole = with_names(Raw("", values, confidence=confidence), columns.joints)
    clocks = [numbers[:, roles[role]].copy() for role in ("frame", "time") if role in roles]
    is_odd = ~np.isfinite(numbers.sum(axis=1))
    if clocks:
        # Frames that are out of order, or times that only count the frames.
        steps = np.diff(clocks[0], append=np.inf)
        steps[ends - 1] = np.inf
        is_odd |= (steps <= 0) | ((steps == 1) & ("frame" not in roles))
    starts = np.append(0, ends[:-1])
    are_odd = np.logical_or.reduceat(is_odd, starts).tolist()
    for path, rows, odd in zip(
        paths, map(slice, starts.tolist(), ends.tolist()), are_odd, strict=True
    ):
        if not odd:
            yield (
                path,
                Raw(
                    path,
                    whole.values[rows],
                    whole.layout,
                    confidence=None if whole.confidence is None else whole.confidence[rows],
                    frame_numbers=clocks[0][rows] if "frame" in roles else None,
                    times=in_seconds(clocks[-1][rows], time_unit(header[roles["time"]]))
                    if "time" in roles
                    else None,
                    is_picked=True,
                    is_still=False if clocks else None,
                ),
            )
