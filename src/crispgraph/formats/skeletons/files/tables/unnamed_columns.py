"""The columns of a table without a header that hold labels, or number the clips."""

import numpy as np

from crispgraph.formats.skeletons.clues.headers import Columns
from crispgraph.formats.skeletons.clues.joint_names import part_named
from crispgraph.formats.skeletons.clues.proportions import USUAL_WIDTHS
from crispgraph.formats.skeletons.files.raw import File
from crispgraph.formats.skeletons.finding.companions import class_list_beside
from crispgraph.formats.skeletons.options import CLIPS, POSES
from crispgraph.formats.tables.coded_words import Coded
from crispgraph.formats.tables.numbers import to_number
from crispgraph.formats.tables.table import Table

_MOST_AT_AN_END = 2
# A column that mostly goes up by one through more values than this counts frames.
_MOST_IN_TURN = 8


def unnamed_columns(table: Table, file: File) -> Columns | None:
    """None if all columns are left to be divided into joints."""
    body = table.body
    width = body.width
    if width > 1 and body.is_blank(width - 1) and not body.is_blank(width - 2):
        width -= 1
    words = _word_columns(table, width)
    rest = [column for column in range(width) if column not in words]
    # A column of words that changes with every row names the row.
    tags = [column for column in words if len(body.coded(column).names) * 2 <= max(body.rows, 2)]
    if rest and may_be_numbered(file, has_label=bool(tags)):
        numbered = [rest[at] for at in numbered_columns(body.numbers(rest), file)]
        tags, rest = tags + numbered, [column for column in rest if column not in numbered]
    if len(rest) == body.width:
        return None
    sides = [at for at in tags if at in words and all(map(part_named, body.coded(at).names))]
    tags = [column for column in tags if column not in sides] or tags
    tags.sort(key=lambda column: (column not in words, len(body.coded(column).names)))
    return Columns(dict(zip(("label", "clip", "take"), tags, strict=False)), (), [], [], rest)


def _word_columns(table: Table, width: int) -> list[int]:
    body = table.body
    samples = list(zip(*map(body.row, (0, body.rows // 2, body.rows - 1)), strict=True))
    words = [
        at for at, cells in enumerate(samples * table.has_words) if not any(map(_is_number, cells))
    ]
    # Some classes may be digits and others words.
    for end in {0, width - 1} - set(words):
        if not any("." in cell or "," in cell for cell in samples[end]):
            names, codes = body.coded(end)
            counts = [
                count
                for name, count in zip(names, np.bincount(codes), strict=True)
                if not _is_number(name)
            ]
            if counts and max(counts) > 1 and len(names) * 2 <= body.rows:
                words.append(end)
    return sorted(words)


def _is_number(cell: str) -> bool:
    return to_number(cell) is not None


def may_be_numbered(file: File, has_label: bool = False) -> bool:
    """A file that is one clip, by its folder or for a model, has no classes or clips within it."""
    options, expect, _ = file.reading
    has_samples = has_label or options.rows in (POSES, CLIPS) or not (file.is_labelled or expect)
    return has_samples and not (file.whole or options.columns)


def numbered_columns(rows: np.ndarray, file: File) -> list[int]:
    """The columns at either end whose few whole numbers are classes or clips."""
    width, steps = rows.shape[1], np.diff(rows[:, 0])
    if width <= 2 * _MOST_AT_AN_END or len(rows) < 2:
        return []
    ends = [*range(_MOST_AT_AN_END), *range(width - _MOST_AT_AN_END, width)]
    counts = {at: len(set(rows[:, at].tolist())) for at in ends}
    whole = (rows % 1 == 0).all(axis=0)
    is_clock = counts[0] > min(_MOST_IN_TURN, len(rows) / 2) and (
        (steps == 1).mean() > 0.5 or (steps > 0).all()
    )
    tags = {
        at for at in ends if whole[at] and rows[:, at].min() >= 0 and counts[at] * 2 <= len(rows)
    }
    # Among fractions, a column of whole numbers that vary is no coordinate.
    sure = {at for at in tags if counts[at] > 1} if whole.mean() < 0.2 else set()
    cuts = [
        cut
        for first, last in np.ndindex(_MOST_AT_AN_END + 1, _MOST_AT_AN_END + 1)
        if sure <= (cut := {*range(first), *range(width - last, width)}) <= tags
    ]
    if is_clock or not cuts:
        return []
    best = min(
        cuts,
        key=lambda cut: (
            width - len(cut) not in USUAL_WIDTHS,
            len(cut),
            sum(map(counts.__getitem__, cut)),
        ),
    )
    return sorted(best) if file.reading.options.rows or any(counts[at] > 1 for at in best) else []


def class_names(file: File, labels: Coded) -> Coded:
    """Numbered classes get the names on the lines of a label file beside the table."""
    if not all(map(_is_number, labels.names)) or "" in labels.names:
        return labels
    labels = labels.merged(lambda name: f"{to_number(name):.15g}", rename=True)
    path, names = class_list_beside(file.path) or ("", [])
    if not all(name.isdecimal() and int(name) < len(names) for name in labels.names):
        return labels
    file.reading.log.notes.append(f"The classes of {file.path} are named by the lines of {path}.")
    return labels.merged(lambda name: names[int(name)], rename=True)
