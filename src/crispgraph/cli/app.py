"""The list of commands."""

import typer

from crispgraph.cli import (
    complete,
    demo,
    evaluate,
    export,
    graph,
    inspect,
    mesh,
    predict,
    store,
    stream,
    train,
)

app = typer.Typer(
    name="crispgraph",
    help="Train a tiny recogniser from skeleton recordings, then run it live or export it. "
    "`graph`, `mesh` and `complete` learn on graphs, surfaces and ratings.",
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
    store.store,
):
    app.command()(command)
app.add_typer(graph.app, name="graph")
app.add_typer(mesh.app, name="mesh")
app.add_typer(complete.app, name="complete")
