"""A table with a row for each clip."""

from crispgraph.core.file_kinds import SCORED_CLIPS
from crispgraph.core.writing import PathLike
from crispgraph.report.tables import write_csv
from crispgraph.skeleton.scoring.evaluation import Evaluation


def write_predictions(path: PathLike, evaluation: Evaluation) -> None:
    data, rows = evaluation.data, []
    for row, source in enumerate(data.sources):
        truth, predicted = evaluation.truth[row], evaluation.predicted[row]
        texts = [source, data.subjects[row] if data.subjects else "", truth, predicted]
        numbers = [evaluation.confidences[row], *evaluation.probabilities[row]]
        rows.append([*texts, int(truth == predicted), *(f"{n:.6f}" for n in numbers)])
    shares = [f"p({label})" for label in evaluation.classes]
    header = ["path", "subject", "label", "predicted", "correct", "confidence", *shares]
    write_csv(path, SCORED_CLIPS, header, rows)
