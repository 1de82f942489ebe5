"""Results with a row for each clip, node or pair: printed, as JSON, or written as a table."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from crispgraph.cli.output import note, show
from crispgraph.core.writing import write_atomically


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


def write_table(path: Path, header: Sequence[str], rows: Sequence[Iterable[Any]]) -> None:
    from crispgraph.report.predictions import as_text

    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(header)
    writer.writerows([as_text(one) if isinstance(one, str) else one for one in row] for row in rows)
    write_atomically(path, table.getvalue().encode(errors="replace"))
    note(f"Wrote {len(rows):,} rows to {path}.")
