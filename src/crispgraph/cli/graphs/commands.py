"""The list of `crispgraph graph`'s commands."""

from crispgraph.cli.graphs.evaluate import evaluate
from crispgraph.cli.graphs.predict import predict
from crispgraph.cli.graphs.spectrum import spectrum
from crispgraph.cli.graphs.train import train
from crispgraph.cli.group import group_of

app = group_of(
    "Label nodes or whole graphs, or plot a spectrum.",
    [train, evaluate, predict, spectrum],
    [
        "crispgraph graph train edges.csv --features nodes.csv --labels labels.csv -o MODEL",
        "crispgraph graph predict MODEL edges.csv --features nodes.csv -o predictions.csv",
    ],
)
