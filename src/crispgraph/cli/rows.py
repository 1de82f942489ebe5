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
) -> None:
    """Each thing's name, under the heading `key`, its likeliest class and the probabilities."""
    rows = [
        (name, classes[row.argmax()], float(row.max()), row.tolist())
        for name, row in zip(names, probabilities, strict=True)
    ]
    if output:
        header = [key, "label", "confidence", *(f"p({label})" for label in classes)]
        write_table(
            output,
            CLASSES,
            header,
            [[name, label, *(f"{p:.6f}" for p in (top, *each))] for name, label, top, each in rows],
        )
    if as_json or not output:
        result = [
            {
                key: name,
                "label": label,
                "confidence": top,
                "probabilities": dict(zip(classes, each, strict=True)),
            }
            for name, label, top, each in rows
        ]
        show(result, (f"{name}\t{label}\t{top:.3f}" for name, label, top, _ in rows), as_json)


def write_table(
    path: Path, kind: FileKind, header: Sequence[str], rows: Sequence[Iterable[Any]]
) -> None:
    write_csv(path, kind, header, rows)
    note(f"Wrote {len(rows):,} rows to {path}.")
