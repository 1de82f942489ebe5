"""The list of commands."""

from typing import Annotated

import typer

from crispgraph.cli import inspect
from crispgraph.cli.graphs.commands import app as graph
from crispgraph.cli.group import group_of, leave_to_the_leader
from crispgraph.cli.meshes.commands import app as mesh
from crispgraph.cli.ratings.commands import app as complete
from crispgraph.cli.skeletons import (
    count,
    demo,
    evaluate,
    export,
    predict,
    record,
    segment,
    store,
    stream,
    track,
    train,
)

GROUPS = {"graph": graph, "mesh": mesh, "complete": complete}

app = group_of(
    "Train a tiny recogniser from skeleton recordings, then run it live or export it. "
    "`graph`, `mesh` and `complete` learn on graphs, surfaces and ratings.",
    [
        demo.demo,
        track.track,
        record.record,
        train.train,
        evaluate.evaluate,
        predict.predict,
        stream.stream,
        segment.segment,
        count.count,
        inspect.inspect,
        export.export,
        store.store,
    ],
    [
        "crispgraph inspect gestures --plot clip.png",
        "crispgraph train gestures -o model.safetensors",
        "crispgraph predict model.safetensors clip.csv",
        "my_tracker | crispgraph stream model.safetensors",
        "crispgraph count workout.npy --plot workout.png",
    ],
    name="crispgraph",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name, group in GROUPS.items():
    app.add_typer(group, name=name, short_help=group.info.help, callback=leave_to_the_leader)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"crispgraph {version('crispgraph')}")
        raise typer.Exit


@app.callback()
def _before_a_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand not in GROUPS:
        leave_to_the_leader(context)
