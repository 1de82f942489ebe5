"""The list of commands."""

import typer

from crispgraph.cli import demo, evaluate, export, graph, inspect, predict, stream, train

app = typer.Typer(
    name="crispgraph",
    help="Train a tiny recogniser from skeleton recordings, then run it live or export it. "
    "`crispgraph graph` learns on graphs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    train.train,
    evaluate.evaluate,
    predict.predict,
    stream.stream,
    inspect.inspect,
    export.export,
):
    app.command()(command)
app.add_typer(graph.app, name="graph")
