"""Results with a row for each clip, node or pair: printed, as JSON, or written as a table."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.cli.output import note, show
from crispgraph.core.file_kinds import CLASSES, FileKind
from crispgraph.report.tables import write_csv


def show_classes(
    key: str,
    names: Sequence[str],
    classes: list[Any],
    probabilities: np.ndarray,
    output: Path | None,
    as_json: bool,
    unfamiliar: np.ndarray | None = None,
) -> None:
    """Each thing's name, under the heading `key`, its likeliest class and the probabilities.

    Args:
        unfamiliar: for each thing, whether it is like nothing that the model was taught.
    """
    rows: list[dict[str, Any]] = [
        {key: name, "label": classes[row.argmax()], "confidence": float(row.max())}
        | ({} if unfamiliar is None else {"unfamiliar": bool(unfamiliar[index])})
        | {"probabilities": dict(zip(classes, row.tolist(), strict=True))}
        for index, (name, row) in enumerate(zip(names, probabilities, strict=True))
    ]
    flags = [] if unfamiliar is None else ["unfamiliar"]
    header = [key, "label", "confidence", *flags, *(f"p({label})" for label in classes)]
    cells = (
        [row[key], row["label"], f"{row['confidence']:.6f}"]
        + [int(row[flag]) for flag in flags]
        + [f"{share:.6f}" for share in row["probabilities"].values()]
        for row in rows
    )
    lines = (
        f"{row[key]}\t{row['label']}\t{row['confidence']:.3f}"
        + "\tunfamiliar" * row.get("unfamiliar", False)
        for row in rows
    )
    show_rows(rows, lines, (CLASSES, header, cells), output, as_json)


def show_rows(
    rows: Iterable[dict[str, Any]],
    lines: Iterable[str],
    table: tuple[FileKind, Sequence[str], Iterable[Iterable[Any]]],
    output: Path | None,
    as_json: bool,
) -> None:
    """The same rows for JSON, as lines, and as a table's kind, header and cells."""
    kind, header, cells = table
    if output:
        write_csv(output, kind, header, cells := list(cells))
        note(f"Wrote {len(cells):,} rows to {output}.")
    if as_json or not output:
        show(list(rows) if as_json else None, lines, as_json)
