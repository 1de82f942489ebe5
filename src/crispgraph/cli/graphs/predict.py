"""`crispgraph graph predict`."""

from pathlib import Path

from crispgraph.cli.arguments import AsJson, Model, Table
from crispgraph.cli.graphs.arguments import KINDS, Data, Features
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.rows import show_classes, show_rows
from crispgraph.core.errors import blaming
from crispgraph.core.file_kinds import CLASSES, VALUES


def predict(
    model_path: Model,
    data: Data,
    features: Features = None,
    output: Table = None,
    as_json: AsJson = False,
) -> None:
    """Print each node's or graph's id, then its class and probability or its value, with tabs."""
    from crispgraph.formats.graphs.reading import files_in
    from crispgraph.workflows.graph_data import read_graph_data
    from crispgraph.workflows.graph_models import answers_of, is_regressor

    # The model tells which of the two it is, so that is checked once it is open.
    check_outputs((output, CLASSES | VALUES), inputs=[*map(Path, files_in(data)), features])
    model = open_model(model_path, *KINDS)
    check_outputs((output, VALUES if is_regressor(model) else CLASSES))
    directed = model.reading_.get("directed", False)
    found = read_graph_data(data, features, directed=directed, note=note)
    with blaming(f"{model_path} does not fit {features or data}"):
        ids, answers = answers_of(model, found, note)
    if is_regressor(model):
        pairs = list(zip(ids, answers.tolist(), strict=True))
        rows = ({"id": id, "value": value} for id, value in pairs)
        lines = (f"{id}\t{value:.7g}" for id, value in pairs)
        show_rows(rows, lines, (VALUES, ["id", "predicted value"], pairs), output, as_json)
    else:
        show_classes("id", ids, model.classes_.tolist(), answers, output, as_json)
