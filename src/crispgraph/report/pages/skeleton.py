"""The report on a skeleton model and its scores."""

from crispgraph.core.writing import PathLike
from crispgraph.report.pages.live import Streamed, live_section
from crispgraph.report.pages.model import model_section
from crispgraph.report.pages.page import write_page
from crispgraph.report.pages.scores import Scored, scores_section
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.skeleton.recognizer import Recognizer

__all__ = ["Scored", "Streamed", "write_report"]


def write_report(
    path: PathLike,
    title: str,
    model: Recognizer,
    examples: Dataset,
    scored: Scored | None,
    streamed: Streamed | None = None,
) -> None:
    """`examples` show which joints matter."""
    write_page(
        path,
        "skeleton.html",
        title=title,
        scores=scored and scores_section(model, scored),
        live=streamed and live_section(streamed),
        model=model_section(model, examples),
    )
