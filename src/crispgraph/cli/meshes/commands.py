"""The list of `crispgraph mesh`'s commands."""

from crispgraph.cli.group import group_of
from crispgraph.cli.meshes.evaluate import evaluate
from crispgraph.cli.meshes.inspect import inspect
from crispgraph.cli.meshes.match import match
from crispgraph.cli.meshes.segment import segment
from crispgraph.cli.meshes.spectrum import spectrum
from crispgraph.cli.meshes.train import train

app = group_of(
    "Match surfaces, name their parts, check them, or plot a spectrum.",
    [train, match, segment, evaluate, inspect, spectrum],
    [
        "crispgraph mesh match sitting.obj standing.ply -o map.csv --plot map.png",
        "crispgraph mesh train scans -o MODEL",
        "crispgraph mesh match MODEL sitting.obj standing.ply -o map.csv",
        "crispgraph mesh segment MODEL sitting.obj -o parts.csv --plot parts.png",
    ],
)
