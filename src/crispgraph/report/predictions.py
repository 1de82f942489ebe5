"""A table with a row for each clip."""

import csv
import io
import re

from crispgraph.core.writing import PathLike, write_atomically
from crispgraph.skeleton.evaluation import Evaluation


def as_text(cell: str) -> str:
    """With a leading apostrophe where a spreadsheet would run the cell as a formula."""
    is_formula = re.match(r"\s*[-+=@]|[\t\r]", cell) and not re.fullmatch(r"-\d+(\.\d+)?", cell)
    return f"'{cell}" if is_formula else cell


def write_predictions(path: PathLike, evaluation: Evaluation) -> None:
    data = evaluation.data
    table = io.StringIO()
    writer = csv.writer(table)
    shares = [f"p({label})" for label in evaluation.classes]
    writer.writerow(["path", "subject", "label", "predicted", "correct", "confidence", *shares])
    for row, source in enumerate(data.sources):
        truth, predicted = evaluation.truth[row], evaluation.predicted[row]
        texts = [source, data.subjects[row] if data.subjects else "", truth, predicted]
        numbers = [evaluation.confidences[row], *evaluation.probabilities[row]]
        writer.writerow(
            [*map(as_text, texts), int(truth == predicted), *(f"{n:.6f}" for n in numbers)]
        )
    write_atomically(path, table.getvalue().encode(errors="replace"))
